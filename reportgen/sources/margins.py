"""Rows of a hand-made file that are not data: empty rows, units, totals and footnotes."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.sources.header import folded
from reportgen.sources.numerals import GAPS, looks_like_number
from reportgen.sources.table import Mask, mask

EDGE_ROWS = 10
_TOTALS = re.compile(
    r"((grand |sub-?)?totals?|sum|summe|gesamt|mean|average|median|overall)( \(.*\))?"
)
_TYPES = re.compile(r"continuous|discrete|string|text|time|basket|[cdst]")
_ROLES = re.compile(r"((class|meta|ignore|weight|[cmiw]|\S+=\S+)( +|$))+")
"""What Orange writes in the two rows under the header."""


def empty_rows(columns: list[pa.ChunkedArray]) -> Mask:
    empty = np.ones(len(columns[0]), dtype=bool)
    for values in columns:
        if not empty.any():
            break
        cells = values if empty.all() else values.filter(empty)
        empty[empty] = mask(pc.or_kleene(cells.is_null(), pc.utf8_is_space(cells)))
    return empty


def margin_rows(columns: dict[str, pa.ChunkedArray], target: str) -> Mask:
    """Repeated headers anywhere, units or types at the top, and totals or notes at either end."""
    size = len(columns[target])
    margins = _repeated_headers(columns, target)
    if size < 3:
        return margins
    margins[0] |= _is_units(columns, target) or _is_total(columns, target, 0)
    margins[: _declaring_rows(columns)] = True
    last = range(size - 1, max(size - 1 - EDGE_ROWS, 1), -1)
    for row in last:
        if not (_is_total(columns, target, row) or _is_note(columns, row)):
            break
        margins[row] = True
    return margins


def names_a_total(cell: str) -> bool:
    return bool(_TOTALS.fullmatch(folded(cell).rstrip(":")))


def _repeated_headers(columns: dict[str, pa.ChunkedArray], target: str) -> Mask:
    """Rows equal to the header, if one of its names is a word that no other row holds."""
    names = [name for name in dict.fromkeys([target, *columns]) if not name.startswith("Unnamed: ")]
    equal = np.full(len(columns[target]), len(columns) > 1)
    for name in names:
        if equal.any():
            equal &= mask(pc.equal(columns[name], name))
    words = (name for name in names if not looks_like_number(name))
    if equal.any() and any(_count(columns[word], word) == equal.sum() for word in words):
        return equal
    return np.zeros_like(equal)


def _filled(columns: dict[str, pa.ChunkedArray], row: int) -> dict[str, str]:
    cells = {name: values[row].as_py() for name, values in columns.items()}
    return {name: cell for name, cell in cells.items() if cell and cell.strip()}


def _count(values: pa.ChunkedArray, cell: str) -> int:
    return int(pc.sum(pc.equal(values, cell)).as_py() or 0)


def _is_total(columns: dict[str, pa.ChunkedArray], target: str, row: int) -> bool:
    """One word such as "Total", otherwise numbers, and no valid label unless beside a sum."""
    cells = _filled(columns, row)
    words = {name: cell for name, cell in cells.items() if not looks_like_number(cell)}
    # A merged cell gives its word to several columns.
    if len(set(words.values())) != 1:
        return False
    name, word = next(iter(words.items()))
    # A label after other cells could be a rare class.
    if not names_a_total(word) or (name == target and name != next(iter(cells))):
        return False
    has_label = target in cells and _count(columns[target], cells[target]) > 1
    if has_label and not any(_is_sum(columns[other], row) for other in cells.keys() - words):
        return False
    return _count(columns[name], word) == 1


def _is_sum(values: pa.ChunkedArray, row: int) -> bool:
    """Whether the cell is a number of about the size of all the others together."""
    numbers = pd.to_numeric(values.to_pandas(), errors="coerce")
    own, others = numbers[row], numbers.drop(row)
    return bool(own > others.max() and abs(own - others.sum()) < own / 2)


def _declaring_rows(columns: dict[str, pa.ChunkedArray]) -> int:
    """How many rows at the top give types and roles. A list of a column's values is a type."""
    types, roles = _filled(columns, 0), _filled(columns, 1)

    def is_value(name: str, cell: str) -> bool:
        return _count(columns[name][2:], cell) > 0

    def is_type(name: str, cell: str) -> bool:
        values = [word.replace("\\ ", " ") for word in re.split(r"(?<!\\) ", cell.strip())]
        is_list = len(values) > 1 and columns[name][2].as_py() in (*values, "?", None)
        return is_list or _TYPES.fullmatch(cell.strip()) is not None

    if not all(is_type(name, cell) for name, cell in types.items()):
        return 0
    has_roles = all(_ROLES.fullmatch(cell) and not is_value(at, cell) for at, cell in roles.items())
    # Classes may be called c and d, so one cell that is out of place is not enough.
    signs = sum(not is_value(name, cell) for name, cell in types.items())
    return 1 + has_roles if signs + (has_roles and bool(roles)) > 1 else 0


def _is_note(columns: dict[str, pa.ChunkedArray], row: int) -> bool:
    cells = _filled(columns, row)
    if len(cells) != 1 or len(columns) == 1:
        return False
    [(name, text)] = cells.items()
    is_prose = " " in text.strip() or text.startswith(("#", "*", "--", "```"))
    return is_prose and not looks_like_number(text) and _count(columns[name], text) == 1


def _is_units(columns: dict[str, pa.ChunkedArray], target: str) -> bool:
    """No number and no label, and some text that stands above a number."""
    first, second = _filled(columns, 0), _filled(columns, 1)
    if any(map(looks_like_number, first.values())):
        return False
    above_number = any(
        looks_like_number(second.get(name, "")) and (cell == "-" or folded(cell) not in GAPS)
        for name, cell in first.items()
    )
    return above_number and (target not in first or _count(columns[target], first[target]) == 1)
