"""Rows of a text file that have more or fewer cells than its header."""

import csv
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.csv

from reportgen.data.numbers import looks_like_number
from reportgen.errors import InputError

_A_NUMBER = "0"


@dataclass(frozen=True)
class Layout:
    separator: str
    header: list[str]
    sample: list[list[str]]
    """The first rows under the header."""
    start: int
    """The byte at which they begin."""


def with_ragged_rows(
    table: pa.Table,
    ragged: list[pyarrow.csv.InvalidRow],
    name: str,
    layout: Layout,
    last_needed: int,
) -> pa.Table:
    """The rows that Arrow set aside, back in their places with blanks added or removed at the end.

    A short row is refused if it could as well have lost a cell up to the column `last_needed`.
    """
    width = len(layout.header)
    whole = [row for row in layout.sample if len(row) >= width]
    kinds = [{_kind(row[at]) for row in whole} for at in range(width)]
    rows = []
    for before, row in enumerate(ragged):
        place = f"{name}, data row {row.number}"
        cells = _cells(row.text, layout.separator, place)
        is_at_end = row.number - before > len(table)
        if any(cell.strip() for cell in cells[width:]):
            raise InputError(
                f"{place} has {len(cells)} cells, but the header has {width}. "
                f"Put quotes around any value that contains {layout.separator!r}."
            )
        if _may_have_shifted(cells, kinds, last_needed) and not (
            is_at_end and _is_remark(cells, kinds)
        ):
            raise InputError(
                f"{place} has {len(cells)} cells, but the header has {width}, and which are "
                f"missing cannot be told. Give each blank cell its {layout.separator!r}."
            )
        rows.append((cells + [""] * width)[:width])

    positions = map(int, table.column_names)
    mended = [pa.array([row[at] or None for row in rows], pa.string()) for at in positions]
    table = pa.concat_tables([table, pa.table(mended, schema=table.schema)])
    is_mended = np.zeros(len(table), dtype=bool)
    is_mended[[row.number - 1 for row in ragged]] = True
    return table.take(np.argsort(np.argsort(is_mended, kind="stable")))


def _cells(line: str, separator: str, place: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=separator, strict=True))
    except csv.Error:
        raise InputError(f"{place} has a quotation mark that is never closed.") from None


def _kind(cell: str) -> str:
    """All numbers are alike, and other text is only like itself."""
    return _A_NUMBER if looks_like_number(cell.strip()) else cell.strip()


def _may_have_shifted(cells: list[str], kinds: Sequence[set[str]], last_needed: int) -> bool:
    """Whether the row's last cells would also suit later columns, as far back as a needed one."""
    missing = len(kinds) - len(cells)
    # A lone cell is a footnote or a row without an answer, and either is counted elsewhere.
    if missing <= 0 or len(cells) < 2:
        return False
    for at in reversed(range(len(cells))):
        kind, later = _kind(cells[at]), set().union(*kinds[at + 1 : at + 1 + missing])
        is_new_text = kind not in kinds[at] | {_A_NUMBER, ""} and later - {_A_NUMBER, ""}
        if not (kind in later or is_new_text):
            return False
        if kind and at <= last_needed:
            return True
    return False


def _is_remark(cells: list[str], kinds: Sequence[set[str]]) -> bool:
    """A total or a footnote starts with words that no row does."""
    return _kind(cells[0]) not in kinds[0] | {_A_NUMBER}
