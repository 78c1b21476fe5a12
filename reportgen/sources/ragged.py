"""Rows of a text file that have more or fewer cells than its header."""

import csv
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.csv

from reportgen.errors import InputError
from reportgen.sources.margins import names_a_total
from reportgen.sources.numerals import looks_like_number

_ENOUGH_SHORT_ROWS = 3
"""This many short rows, and no blank at the end of a whole one, show how the file was written."""


@dataclass(frozen=True)
class Layout:
    separator: str
    header: list[str]
    above: list[list[str]]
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
    columns = [_Profile.of([row[at] for row in whole]) for at in range(width)]
    short = sum(1 < row.actual_columns < width for row in ragged)
    drops_blanks = short >= _ENOUGH_SHORT_ROWS and "" not in columns[-1].words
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
        doubtful = not drops_blanks and _may_have_shifted(cells, columns, last_needed)
        if doubtful and not _is_remark(cells[0], columns[0], is_at_end):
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
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        raise InputError(f"{place} has a quotation mark that is never closed.") from None


@dataclass(frozen=True)
class _Profile:
    """What a column's first rows hold."""

    words: frozenset[str]
    span: tuple[float, float] | None
    has_fractions: bool
    is_free_text: bool

    @classmethod
    def of(cls, cells: Sequence[str]) -> "_Profile":
        read = [(cell.strip(), _number(cell)) for cell in cells]
        words = frozenset(cell for cell, number in read if number is None)
        numbers = [number for _, number in read if number is not None]
        span = (min(numbers), max(numbers)) if numbers else None
        has_fractions = any(number % 1 for number in numbers)
        return cls(words, span, has_fractions, len(words - {""}) > len(cells) / 2)

    def suits(self, cell: str, in_size: bool) -> bool:
        """Whether the cell is of its kind and, if asked, of about its size."""
        number = _number(cell)
        if number is None:
            return cell in self.words or (bool(cell) and self.is_free_text)
        if self.span is None or (number % 1 and not self.has_fractions):
            return False
        low, high = self.span
        return not in_size or low - 2 * (high - low) <= number <= high + 2 * (high - low)


def _number(cell: str) -> float | None:
    """Near enough to tell which column a cell resembles."""
    try:
        return float(cell.replace(",", ".")) if looks_like_number(cell.strip()) else None
    except ValueError:
        return None


def _may_have_shifted(cells: list[str], columns: Sequence[_Profile], last_needed: int) -> bool:
    """Whether the row's last cells would also suit later columns, as far back as a needed one."""
    missing = len(columns) - len(cells)
    # A lone cell is a footnote or a row without a prediction, and either is counted elsewhere.
    if missing <= 0 or len(cells) < 2:
        return False
    for at, cell in reversed(list(enumerate(map(str.strip, cells)))):
        # A cell that is at home where it stands takes more to be thought out of place.
        at_home = columns[at].suits(cell, in_size=True)
        if not any(later.suits(cell, at_home) for later in columns[at + 1 : at + 1 + missing]):
            return False
        # Remarks and ids that change places move no metric.
        if cell and at <= last_needed and not columns[at].is_free_text:
            return True
    return False


def _is_remark(first: str, column: _Profile, is_at_end: bool) -> bool:
    """A total, or a footnote that starts with words that no row does."""
    is_new_text = _number(first) is None and first.strip() not in column.words
    return names_a_total(first) or (is_at_end and is_new_text)
