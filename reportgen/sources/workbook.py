"""Spreadsheets: the right sheet, and its cells as the text that a CSV would hold."""

import re
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from reportgen.errors import InputError, did_you_mean, listed
from reportgen.sources.header import SEARCHED_ROWS, check_header, find_header, folded, likeness
from reportgen.sources.numerals import decimal_mark, looks_like_number
from reportgen.sources.table import Opened, Style

Cells = list[list[Any]]


def open_workbook(path: Path, name: str, sheet: str | None, wanted: Sequence[str]) -> Opened:
    """Without `sheet`, the first visible sheet that names the most wanted columns is read."""
    has_merges = path.suffix.lower() != ".ods"
    try:
        with CalamineWorkbook.from_path(path) as book:
            has_several = sheet is None and len(book.sheet_names) > 1
            chosen, rows = _best_sheet(book, _titles(book, name, sheet), wanted, has_merges)
    except CalamineError as error:
        raise InputError(f"{name} cannot be read as a workbook: {error}.") from None
    if not rows:
        raise InputError(f"{name} is empty.")
    if not has_merges:
        _check_unmerged(path, name)
    merged = _fill_merged(rows, _merges(chosen) if has_merges else [])
    top = _top(rows)
    position, header = _header(top, merged, wanted)
    check_header(header, top[:position], top[position + 1 :], wanted, name)
    body = rows[position + 1 :]
    # Cells stored as numbers say nothing about how the ones typed as text are written.
    mark = decimal_mark([cell for row in body[:SEARCHED_ROWS] for cell in row if type(cell) is str])

    def fetch(positions: Sequence[int]) -> list[pa.ChunkedArray]:
        columns = ([_text(row[at], mark) or None for row in body] for at in positions)
        return [pa.chunked_array([cells], pa.string()) for cells in columns]

    style = Style(typed=False, decimal=mark)
    notes = (f'Of the sheets in {name}, "{chosen.name}" was read.',) if has_several else ()
    above = (chosen.start or (0, 0))[0]
    return Opened(header, fetch, style, notes, first_row=above + position + 2)


def _titles(book: CalamineWorkbook, name: str, sheet: str | None) -> list[str]:
    titles = book.sheet_names
    if sheet is None:
        shown = [
            one.name for one in book.sheets_metadata if one.visible == SheetVisibleEnum.Visible
        ]
        if not shown:
            raise InputError(f"{name} has no visible sheet. Name a hidden one with --sheet.")
        return shown
    matches = [title for title in titles if folded(title) == folded(sheet)]
    if not matches:
        hint = did_you_mean(sheet, titles) or f" Its sheets are {listed(titles)}."
        raise InputError(f'{name} has no sheet "{sheet}".{hint}')
    return matches[:1]


def _best_sheet(
    book: CalamineWorkbook, titles: list[str], wanted: Sequence[str], has_merges: bool
) -> tuple[CalamineSheet, Cells]:
    """The sheet, and its cells from the first row and column that are used."""
    best_rank = (-1, False)
    for title in titles:
        sheet = book.get_sheet_by_name(title, load_merged_cells=has_merges)
        rows = sheet.to_python(preserve_errors=True)
        named, filled = max((likeness(row, wanted) for row in _top(rows)), default=(0, 0))
        if (named, filled > 1) > best_rank:
            best, best_rank = (sheet, rows), (named, filled > 1)
        if best_rank == (len(set(map(folded, wanted))), True):
            break
    return best


def _check_unmerged(path: Path, name: str) -> None:
    """calamine does not say which cells of an OpenDocument sheet are merged."""
    with zipfile.ZipFile(path) as archive:
        if re.search(rb'number-rows-spanned="(?!1")', archive.read("content.xml")):
            raise InputError(f"{name} has cells merged across rows. Save it as .xlsx.")


def _merges(sheet: CalamineSheet) -> list[tuple[slice, slice]]:
    """The rows and columns of each merged cell, counted from the first that are used."""
    row, column = sheet.start or (0, 0)
    return [
        (slice(top - row, bottom - row + 1), slice(left - column, right - column + 1))
        for (top, left), (bottom, right) in sheet.merged_cell_ranges
        if top >= row and left >= column
    ]


def _fill_merged(rows: Cells, merges: list[tuple[slice, slice]]) -> set[int]:
    """Give each merged cell's value to all that it covers. Returns the rows that go on below."""
    continued = set[int]()
    for down, across in merges:
        covered = rows[down]
        # A title or a footnote has its rows to itself, and stays one cell.
        if sum(cell != "" for row in covered for cell in row) < 2 or not covered[0][across]:
            continue
        value = covered[0][across.start]
        for row in covered:
            row[across] = [value] * len(row[across])
        continued.update(range(down.start, max(down.stop - 1, down.start + 1)))
    return continued


def _header(top: list[list[str]], merged: set[int], wanted: Sequence[str]) -> tuple[int, list[str]]:
    """The position of its last row, and the names. A row with merged cells may head the next."""
    rows = list(top)
    stacked = [
        at + 1
        for at in sorted(merged)
        if at + 1 < len(top) and not any(map(looks_like_number, top[at + 1]))
    ]
    for at in stacked:
        rows[at] = [
            f"{upper} {lower}".strip()
            if top[at].count(lower) > 1 and lower != upper
            else lower or upper
            for upper, lower in zip(rows[at - 1], top[at], strict=True)
        ]
    position = find_header(rows, wanted)
    named = likeness(rows[position], wanted)[0]
    while position + 1 in stacked and likeness(rows[position + 1], wanted)[0] >= named > 0:
        position += 1
    return position, rows[position]


def _top(rows: Sequence[Sequence[object]]) -> list[list[str]]:
    return [[_text(cell) for cell in row] for row in rows[:SEARCHED_ROWS]]


def _text(cell: object, mark: str | None = None) -> str:
    """A stored number is written with the decimal mark of the numbers typed around it."""
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0").replace(".", mark or ".")
    return str(cell)
