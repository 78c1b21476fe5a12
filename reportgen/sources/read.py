"""Reading the needed columns of every input into one table."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import numpy as np
import pyarrow as pa

from reportgen.results.data import Source
from reportgen.settings.model import SourceSettings
from reportgen.sources.files import Input, reading
from reportgen.sources.frames import values_hash
from reportgen.sources.margins import empty_rows, margin_rows
from reportgen.sources.table import SourcePart, Style, Table, joined


def read_table(
    inputs: Sequence[Input],
    needed: Sequence[str],
    target: str,
    optional: dict[str, set[str]],
    settings: SourceSettings,
) -> tuple[Table, tuple[Source, ...]]:
    """`inputs` has the training table's first. The sources have the data's first.

    `optional` has the needed columns that the data, and the training table, can each do without.
    """
    positions = [_positions(one, needed, optional[one.role]) for one in inputs]
    # Hashing a file takes about as long as parsing it, and neither holds the interpreter.
    with ExitStack() as checks, ThreadPoolExecutor(1) as pool:
        # These run last, and after an error too, which a change to the file may have caused.
        for one in inputs:
            checks.callback(one.check_unchanged)
        hashing = pool.submit(
            lambda: [one.source() if callable(one.source) else one.source for one in inputs]
        )
        pieces = [
            _read(one, at, target, settings) for one, at in zip(inputs, positions, strict=True)
        ]
    sources = [
        source if source.sha256 else source.model_copy(update={"sha256": values_hash(cells)})
        for source, (_, cells) in zip(hashing.result(), pieces, strict=True)
    ]
    parts = tuple(part for part, _ in pieces)
    blanks = [(cells, pa.chunked_array([pa.nulls(part.rows)])) for part, cells in pieces]
    columns = {name: joined([cells.get(name, blank) for cells, blank in blanks]) for name in needed}
    rows = np.arange(sum(part.rows for part in parts))
    table = Table(columns, parts, _common_style(inputs, settings), rows)
    return table, tuple(sorted(sources, key=lambda source: source.role))


def _positions(one: Input, needed: Sequence[str], optional: set[str]) -> dict[str, int]:
    header = one.header
    present = (name for name in needed if name not in optional or header.find(name) is not None)
    return {name: header.require(name) for name in present}


def _read(
    one: Input, positions: dict[str, int], target: str, settings: SourceSettings
) -> tuple[SourcePart, dict[str, pa.ChunkedArray]]:
    with reading(one.header.place, settings):
        if not one.opened.style.typed:
            return _read_data_rows(one, positions, target)
        cells = dict(zip(positions, one.opened.fetch(list(positions.values())), strict=True))
    return SourcePart(one.header.place, one.role, len(cells[target]), frozenset(cells)), cells


def _read_data_rows(
    one: Input, positions: dict[str, int], target: str
) -> tuple[SourcePart, dict[str, pa.ChunkedArray]]:
    """The columns without their empty and margin rows."""
    names = one.header.names
    # The first column is where a totals row says what it is.
    read = sorted({0, *positions.values()})
    columns = one.opened.fetch(read)
    empty = empty_rows(columns)
    if empty.any():
        # A row that is blank only in the needed columns is data, and has to be counted.
        if unread := sorted(set(range(len(names))) - set(read)):
            empty &= empty_rows(one.opened.fetch(unread))
        columns = [values.filter(~empty) for values in columns]
    by_name = {names[at]: values for at, values in zip(read, columns, strict=True)}
    margins = margin_rows(by_name, names[positions[target]])
    cells = {name: by_name[names[at]] for name, at in positions.items()}
    if margins.any():
        cells = {name: values.filter(~margins) for name, values in cells.items()}
    first = one.opened.first_row
    numbers = None if first is None else first + np.flatnonzero(~empty)[~margins]
    rows, not_data = len(cells[target]), int(margins.sum())
    return SourcePart(one.header.place, one.role, rows, frozenset(cells), not_data, numbers), cells


def _common_style(inputs: Sequence[Input], settings: SourceSettings) -> Style:
    styles = [one.opened.style for one in inputs]
    marks = {style.decimal for style in styles} - {None}
    return Style(
        typed=all(style.typed for style in styles),
        decimal=marks.pop() if len(marks) == 1 else None,
        semicolons=any(style.semicolons for style in styles),
        zone=settings.timezone,
        date_origin=settings.date_origin,
    )
