"""Spreadsheets: the right sheet, and its cells as the text that a CSV would hold."""

from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook

from reportgen.data.header import SEARCHED_ROWS, find_header, folded, likeness
from reportgen.data.numbers import decimal_mark
from reportgen.data.table import Opened, Style
from reportgen.errors import InputError, did_you_mean, listed


def open_workbook(path: Path, name: str, sheet: str | None, wanted: Sequence[str]) -> Opened:
    """Without `sheet`, the first sheet that names the most wanted columns is read."""
    try:
        with CalamineWorkbook.from_path(path) as book:
            titles = _titles(book.sheet_names, name, sheet)
            title, above, rows = _best_sheet(book, titles, wanted)
    except CalamineError as error:
        raise InputError(f"{name} cannot be read as a workbook: {error}.") from None
    if not rows:
        raise InputError(f"{name} is empty.")
    top = _top(rows)
    position = find_header(top, wanted)
    body = rows[position + 1 :]
    # Cells stored as numbers say nothing about how the ones typed as text are written.
    mark = decimal_mark([cell for row in body[:SEARCHED_ROWS] for cell in row if type(cell) is str])

    def fetch(positions: Sequence[int]) -> list[pa.ChunkedArray]:
        columns = ([_text(row[at], mark) or None for row in body] for at in positions)
        return [pa.chunked_array([cells], pa.string()) for cells in columns]

    style = Style(typed=False, decimal=mark)
    notes = (f'Of the sheets in {name}, "{title}" was read.',) if len(titles) > 1 else ()
    return Opened(top[position], fetch, style, notes, first_row=above + position + 2)


def _titles(titles: list[str], name: str, sheet: str | None) -> list[str]:
    if sheet is None:
        return titles
    matches = [title for title in titles if folded(title) == folded(sheet)]
    if not matches:
        hint = did_you_mean(sheet, titles) or f" Its sheets are {listed(titles)}."
        raise InputError(f'{name} has no sheet "{sheet}".{hint}')
    return matches[:1]


def _best_sheet(
    book: CalamineWorkbook, titles: list[str], wanted: Sequence[str]
) -> tuple[str, int, Sequence[Sequence[object]]]:
    """Its title, the number of empty rows at its top, and the other rows."""
    best: tuple[str, int, Sequence[Sequence[object]]] = ("", 0, [])
    best_rank = (-1, False)
    for title in titles:
        sheet = book.get_sheet_by_name(title, load_merged_cells=False)
        rows = sheet.to_python(preserve_errors=True)
        named, filled = max((likeness(row, wanted) for row in _top(rows)), default=(0, 0))
        if (named, filled > 1) > best_rank:
            best, best_rank = (title, (sheet.start or (0, 0))[0], rows), (named, filled > 1)
        if best_rank == (len(set(map(folded, wanted))), True):
            break
    return best


def _top(rows: Sequence[Sequence[object]]) -> list[list[str]]:
    return [[_text(cell) for cell in row] for row in rows[:SEARCHED_ROWS]]


def _text(cell: object, mark: str | None = None) -> str:
    """A stored number is written with the decimal mark of the numbers typed around it."""
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0").replace(".", mark or ".")
    return str(cell)
