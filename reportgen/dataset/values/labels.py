"""Cells as labels: which spellings are one value, and how labels from elsewhere are matched."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal

import numpy as np
import pyarrow as pa

from reportgen.predictions import Codes, Floats
from reportgen.sources.table import Column, distinct

PAIRS = (("0", "1"), ("-1", "1"), ("false", "true"), ("no", "yes"), ("negative", "positive"))
"""Negative, then positive."""
POLARITY = {word: side for pair in PAIRS for side, word in enumerate(pair)}
NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|\.\d+)([eE][+-]?\d{1,3})?")
OPEN_END = re.compile(r"^([<>]=?|[≤≥]|under|over|below|above|up to|(less|more) than) ?(?=\d)")
FEW_LETTERS = 3
"""Up to this many, as in M, F and X, single letters are initials and not codes."""


@dataclass(frozen=True)
class Labels:
    codes: Codes
    """Each row's position in `keys`; -1 for a blank."""
    keys: list[str]
    """In the order of the categories if `ordered`. Each has at least one row."""
    spellings: list[list[str]]
    """Per key, the commonest first."""
    ordered: bool = False

    def sizes(self, count: Floats | None = None) -> Floats:
        """The rows of each key."""
        return np.bincount(self.codes + 1, count, len(self.keys) + 1)[1:].astype(float)


def key(spelling: str) -> str:
    """What is left of a label after trimming, dropping .0, and folding the binary words."""
    # An accent may be one character with its letter, or follow it.
    text = unicodedata.normalize("NFC", spelling.strip())
    if text.casefold() in POLARITY:
        return text.casefold()
    whole = re.fullmatch(r"(-?\d+)(?:\.0+|,00?)", text)
    text = whole[1] if whole else text
    return {"+1": "1", "-0": "0"}.get(text, text)


def loose(label: str) -> str | Decimal:
    """Equal for labels that differ only in case or in how a number is written."""
    return Decimal(label.replace(",", ".")) if NUMBER.fullmatch(label) else label.casefold()


def shown(spelling: str) -> str:
    """A label as the report writes it."""
    return spelling.strip() if key(spelling).isalpha() else key(spelling)


def read_labels(column: Column) -> Labels:
    codes, values = distinct(column.values)
    counts = np.bincount(codes + 1, minlength=len(values) + 1)[1:].tolist()
    texts = ["" if value is None or value != value else str(value) for value in values.to_pylist()]
    by_key: dict[str, list[int]] = {}
    for code, text in enumerate(texts):
        if counts[code] and text.strip():
            by_key.setdefault(key(text), []).append(code)
    recoded = np.full(len(texts) + 1, -1, dtype=np.int32)
    spellings = []
    for position, members in enumerate(by_key.values()):
        recoded[members] = position
        members.sort(key=lambda code: (-counts[code], texts[code]))
        spellings.append([texts[code] for code in members])
    kind = column.values.type
    ordered = pa.types.is_dictionary(kind) and kind.ordered
    return Labels(recoded[codes], list(by_key), spellings, ordered)


def with_cases_merged(labels: Labels) -> Labels:
    """North, north and NORTH as one value, under the commonest spelling.

    A column whose case carries meaning is left alone: one with codes such as aB beside Ab, or
    with many single letters.
    """
    groups: dict[str, list[int]] = {}
    for position, name in enumerate(labels.keys):
        groups.setdefault(name.casefold(), []).append(position)
    twins = [[labels.keys[at] for at in group] for group in groups.values() if len(group) > 1]
    odd = any(
        sum(not _plainly_cased(name) for name in names) > (len(names[0]) > 4) for names in twins
    )
    letters = len(groups) > FEW_LETTERS and any(len(names[0]) == 1 for names in twins)
    if not twins or odd or letters:
        return labels
    rows = labels.sizes()
    ranked = [
        sorted(group, key=lambda at: (-rows[at], labels.keys[at])) for group in groups.values()
    ]
    recoded = np.full(len(labels.keys) + 1, -1, dtype=np.int32)
    for position, group in enumerate(ranked):
        recoded[group] = position
    keys = [labels.keys[group[0]] for group in ranked]
    spellings = [[text for at in group for text in labels.spellings[at]] for group in ranked]
    return Labels(recoded[labels.codes], keys, spellings, labels.ordered)


def _plainly_cased(name: str) -> bool:
    return name in (name.lower(), name.upper(), name.title(), name.capitalize())


def known_pair(keys: Collection[str]) -> tuple[str, str] | None:
    """The pair, such as no and yes, that all of these belong to."""
    return next((pair for pair in PAIRS if keys and set(keys) <= set(pair)), None)


def match(labels: Sequence[str], keys: Sequence[str]) -> list[int | None]:
    """Each label's position in `keys`: exact, or else where the two then pair off one to one."""
    own = [key(label) for label in labels]
    exact = {name: position for position, name in enumerate(keys)}
    found = [exact.get(name) for name in own]
    theirs, ours = alike(keys), alike(dict.fromkeys(own))
    for index, name in enumerate(own):
        twins = theirs.get(loose(name), [])
        if found[index] is None and len(twins) == 1 and len(ours[loose(name)]) == 1:
            found[index] = exact[twins[0]]
    # True matches a target of 0 and 1, but -1 beside 0 is a class of its own.
    pair = known_pair(keys)
    polar = {name for name in own if name in POLARITY}
    # Beside other labels, a lone 1 is more likely the first of 1, 2 and 3.
    is_pair = known_pair(polar) and len(polar) in (2, len(set(own)))
    if pair and is_pair and all(position is None for position in found):
        return [exact.get(pair[POLARITY[name]]) if name in polar else None for name in own]
    return found


def alike(keys: Iterable[str]) -> dict[str | Decimal, list[str]]:
    groups: dict[str | Decimal, list[str]] = {}
    for name in keys:
        groups.setdefault(loose(name), []).append(name)
    return groups


def natural(label: str) -> tuple[object, ...]:
    """A sort key: numbers by value, then text with "item 2" before "item 10".

    A band such as "<25" goes by its number, and so comes before "25-34".
    """
    value = loose(label)
    if isinstance(value, Decimal):
        return (0, value, label)
    pieces = re.split(r"(\d{1,18})", OPEN_END.sub("", value))
    return (1, [int(piece) if odd % 2 else piece for odd, piece in enumerate(pieces)], label)
