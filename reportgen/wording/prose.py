"""Small changes that fit the results' words into a sentence."""

import json
import re


def setting(value: object) -> str:
    """A setting's value as text."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def upper_first(clause: str) -> str:
    """A clause at the start of a sentence. Jinja's `capitalize` would turn AUC into Auc."""
    return clause[:1].upper() + clause[1:]


def lower_first(label: str) -> str:
    """A label within a sentence. Initials and the names of people keep their capitals."""
    keeps = re.match(r"\w[A-Z\d]|Brier|Cohen|Kolmogorov|Matthews|McNemar", label)
    return label if keeps else label[:1].lower() + label[1:]


def curled(sentence: str) -> str:
    """A sentence of the results, with curly quotes. The names inside them stay as they are."""
    return re.sub(
        r"""(?<!\w)"([^"]*)"(?!\w)|(?<=\w)'(?=s\b)""",
        lambda mark: "’" if mark[1] is None else f"“{mark[1]}”",
        sentence,
    )
