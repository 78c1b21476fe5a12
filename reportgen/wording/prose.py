"""Small changes that fit the results' words into a sentence."""

import json
import re
from typing import Any


def setting(value: object) -> str:
    """A setting's value as text."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def upper_first(clause: str) -> str:
    """A clause at the start of a sentence. Jinja's `capitalize` would turn AUC into Auc."""
    return clause[:1].upper() + clause[1:]


def lower_first(label: str) -> str:
    """A label within a sentence. Initials and the names of people keep their capitals."""
    keeps = re.match(r"\w[A-Z\d]|\w+['’]s\b|Brier|Gini|Jeffreys|Kolmogorov|Matthews", label)
    return label if keeps else label[:1].lower() + label[1:]


def joint_before(loop: Any, word: str = "and", more: bool = False) -> str:
    """What a template's loop puts before an item of "a, b and c". `more` if the list is cut."""
    if loop.first:
        return ""
    return f" {word} " if loop.last and not more else ", "


def opening(text: str, most: int) -> str:
    """As many whole sentences as fit in `most` characters, or else the start of the first."""
    if len(text) <= most:
        return text
    stops = [stop.start() + 1 for stop in re.finditer(r'"[^"]*"|(\. )', text) if stop[1]]
    fitting = [stop for stop in stops if stop <= most]
    return text[: fitting[-1]] if fitting else f"{text[: most - 1].rstrip()}…"


def curled(sentence: str) -> str:
    """A sentence of the results, with curly quotes. The names inside them stay as they are."""
    return re.sub(
        r"""(?<!\w)"([^"]*)"(?!\w)|(?<=\w)'(?=s\b)""",
        lambda mark: "’" if mark[1] is None else f"“{mark[1]}”",
        sentence,
    )
