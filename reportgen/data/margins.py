"""Rows of a hand-made file that are not data: empty rows, units, totals and footnotes."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.data.header import folded
from reportgen.data.numbers import GAPS, looks_like_number
from reportgen.data.table import Mask, mask

EDGE_ROWS = 10
_TOTALS = re.compile(
    r"((grand |sub-?)?totals?|sum|summe|gesamt|mean|average|median|overall)( \(.*\))?"
)


def empty_rows(columns: list[pa.ChunkedArray]) -> Mask:
    empty = np.ones(len(columns[0]), dtype=bool)
    for values in columns:
        if not empty.any():
            break
        cells = values if empty.all() else values.filter(empty)
        empty[empty] = mask(pc.or_kleene(cells.is_null(), pc.utf8_is_space(cells)))
    return empty


def margin_rows(columns: dict[str, pa.ChunkedArray], target: str) -> Mask:
    """Repeated headers anywhere, units at the top, and totals or notes at either end."""
    size = len(columns[target])
    margins = np.full(size, len(columns) > 1)
    for name in dict.fromkeys([target, *columns]):
        if margins.any() and not name.startswith("Unnamed: "):
            margins &= mask(pc.equal(columns[name], name))
    if size < 3:
        return margins
    margins[0] |= _is_units(columns, target) or _is_total(columns, target, 0)
    last = range(size - 1, max(size - 1 - EDGE_ROWS, 1), -1)
    for row in last:
        if not (_is_total(columns, target, row) or _is_note(columns, row)):
            break
        margins[row] = True
    return margins


def names_a_total(cell: str) -> bool:
    return bool(_TOTALS.fullmatch(folded(cell).rstrip(":")))


def _filled(columns: dict[str, pa.ChunkedArray], row: int) -> dict[str, str]:
    cells = {name: values[row].as_py() for name, values in columns.items()}
    return {name: cell for name, cell in cells.items() if cell and cell.strip()}


def _occurs_once(values: pa.ChunkedArray, cell: str) -> bool:
    return bool(pc.sum(pc.equal(values, cell)).as_py() == 1)


def _is_total(columns: dict[str, pa.ChunkedArray], target: str, row: int) -> bool:
    """One word such as "Total", and otherwise numbers. A label alone could be a rare class."""
    cells = _filled(columns, row)
    words = {name: cell for name, cell in cells.items() if not looks_like_number(cell)}
    if len(words) != 1:
        return False
    [(name, word)] = words.items()
    if name == target and name != next(iter(cells)):
        return False
    return names_a_total(word) and _occurs_once(columns[name], word)


def _is_note(columns: dict[str, pa.ChunkedArray], row: int) -> bool:
    cells = _filled(columns, row)
    if len(cells) != 1 or len(columns) == 1:
        return False
    [(name, text)] = cells.items()
    is_prose = " " in text.strip() or text.startswith(("#", "*", "--", "```"))
    return is_prose and not looks_like_number(text) and _occurs_once(columns[name], text)


def _is_units(columns: dict[str, pa.ChunkedArray], target: str) -> bool:
    """No number and no label, and some text that stands above a number."""
    first, second = _filled(columns, 0), _filled(columns, 1)
    if any(map(looks_like_number, first.values())):
        return False
    above_number = any(
        looks_like_number(second.get(name, "")) and (cell == "-" or folded(cell) not in GAPS)
        for name, cell in first.items()
    )
    return above_number and (target not in first or _occurs_once(columns[target], first[target]))
