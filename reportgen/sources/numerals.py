"""How files spell numbers and gaps."""

import re
from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc

from reportgen.sources.table import Mask, mask

GAPS = (
    "",
    "na",
    "n/a",
    "#n/a",
    "<na>",
    "nan",
    "nat",
    "null",
    "none",
    "\\n",
    "?",
    ".",
    "-",
    "–",
    "—",
)
"""What stands for a missing number or date, in lower case."""

EXACT_INTEGERS = 2**53
"""From here on, a float cannot tell neighbouring whole numbers apart."""

POINT = r"^[+-]?((\d+|[1-9]\d{0,2}(,\d{2,3})*,\d{3})(\.\d*)?|\.\d+)(e[+-]?\d+)?$"
COMMA = r"^[+-]?((\d+|[1-9]\d{0,2}(\.\d{3})+)(,\d+)?|,\d+)(e[+-]?\d+)?$"
INFINITE = r"^[+-]?inf(inity)?$"
DECORATIONS = (
    (r"^'", ""),
    (r"[\x{a0}\x{202f}\x{2009}]", " "),
    (r"[−–]", "-"),
    (r" ?[$€£¥₹] ?", ""),
    (r"^\((.+)\)$", r"-\1"),
    (r"^([\d.,]+)-$", r"-\1"),
    (r"(\d)[ '’](\d{3})\b", r"\1\2"),
    (r"(\d)[ '’](\d{3})\b", r"\1\2"),
    (r" ?%$", "e-2"),
)
"""Rewritten in order. Groups of thousands overlap, so they take two passes."""


def looks_like_number(cell: str) -> bool:
    return re.fullmatch(r"[-+−(\s$€£]*[.,]?\d[\d.,'\s]*([eE][-+]?\d+)?[)%\s$€£]*", cell) is not None


def decimal_mark(cells: Sequence[str]) -> str | None:
    """The mark that these cells prove, if they agree on one."""
    texts = undecorated(pa.array(cells, pa.string()))
    return proven_mark(matching(texts, POINT), matching(texts, COMMA))


def undecorated(texts: pa.Array) -> pa.Array:
    texts = pc.utf8_lower(pc.utf8_trim_whitespace(texts))
    decorated = matching(texts, r"[^\d.,e+-]|-$")
    some = texts.filter(decorated)
    for pattern, replacement in DECORATIONS:
        some = pc.replace_substring_regex(some, pattern, replacement)
    return pc.replace_with_mask(texts, decorated, some)


def matching(texts: pa.Array, pattern: str) -> Mask:
    return mask(pc.match_substring_regex(texts, pattern))


def is_gap(texts: pa.Array) -> Mask:
    return mask(pc.is_in(pc.utf8_lower(pc.utf8_trim_whitespace(texts)), pa.array(GAPS)))


def proven_mark(point: Mask, comma: Mask) -> str | None:
    only_point, only_comma = (point & ~comma).any(), (comma & ~point).any()
    if only_point == only_comma:
        return None
    return "." if only_point else ","
