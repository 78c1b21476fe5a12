"""Cells as they were read, each able to say which file and row it came from."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from reportgen.errors import InputError
from reportgen.predictions import Codes

Mask = NDArray[np.bool_]
TableRole = Literal["data", "train"]
SAMPLE_RUNS = 10
SAMPLE_RUN_ROWS = 10


@dataclass(frozen=True)
class Style:
    """What a file as a whole shows, or the settings say, about how its cells are written."""

    typed: bool = True
    """Whether the format has types of its own, so that text is text on purpose."""
    decimal: str | None = None
    """The decimal mark, if the first rows prove it."""
    semicolons: bool = False
    """Such files come from places where 1.234 may well be a thousand and more."""
    zone: str | None = None
    """Of times that state none. None is UTC."""
    date_origin: date | None = None
    """Day 0 of day numbers."""


@dataclass(frozen=True)
class Opened:
    """One file, query or DataFrame whose header is known."""

    header: list[str]
    fetch: Callable[[Sequence[int]], list[pa.ChunkedArray]]
    """Reads the columns at these positions."""
    style: Style = Style()
    notes: tuple[str, ...] = ()
    first_row: int | None = None
    """The number that a spreadsheet shows beside the first row under the header."""


@dataclass(frozen=True)
class SourcePart:
    """The rows that one file, query or DataFrame gave."""

    name: str
    role: TableRole
    rows: int
    columns: frozenset[str]
    not_data: int = 0
    sheet_rows: Codes | None = None
    """Each row's number in its worksheet."""


@dataclass(frozen=True)
class Column:
    name: str
    values: pa.ChunkedArray
    rows: Codes
    """Each value's position among the rows of all parts."""
    parts: tuple[SourcePart, ...]
    style: Style

    def __len__(self) -> int:
        return len(self.rows)

    def error(self, where: Mask, problem: str) -> InputError:
        """An error about the first marked cell. `problem` follows the cell's value."""
        index = int(np.argmax(where))
        row = int(self.rows[index])
        for part in self.parts:
            if row < part.rows:
                break
            row -= part.rows
        value = str(self.values[index].as_py())[:60]
        place = f"data row {row + 1}" if part.sheet_rows is None else f"row {part.sheet_rows[row]}"
        return InputError(f'{part.name}, {place}, column "{self.name}": "{value}" {problem}')


@dataclass(frozen=True)
class Table:
    """The parts end to end, training parts first, and which of their rows are still in."""

    cells: dict[str, pa.ChunkedArray]
    parts: tuple[SourcePart, ...]
    style: Style
    rows: Codes

    @property
    def train_size(self) -> int:
        return sum(part.rows for part in self.parts if part.role == "train")

    @property
    def train_rows(self) -> int:
        """How many of the rows still in are training rows."""
        return int(np.searchsorted(self.rows, self.train_size))

    def column(self, name: str) -> Column:
        values = self.cells[name]
        if len(values) != len(self.rows):
            kept = np.zeros(len(values), dtype=bool)
            kept[self.rows] = True
            values = values.filter(kept)
        return Column(name, values, self.rows, self.parts, self.style)

    def where(self, kept: Mask) -> "Table":
        return self if kept.all() else replace(self, rows=self.rows[kept])

    def everywhere(self, name: str) -> bool:
        return all(name in part.columns for part in self.parts)


def is_text(values: pa.ChunkedArray) -> bool:
    return bool(pa.types.is_string(values.type) or pa.types.is_large_string(values.type))


def is_number(values: pa.ChunkedArray) -> bool:
    return bool(pa.types.is_integer(values.type) or pa.types.is_floating(values.type))


def is_date(values: pa.ChunkedArray) -> bool:
    return bool(pa.types.is_timestamp(values.type) or pa.types.is_date(values.type))


def distinct(values: pa.ChunkedArray) -> tuple[Codes, pa.Array]:
    """Each row's code, -1 for a null, and the values that the codes stand for."""
    if pa.types.is_null(values.type) or len(values) == 0:
        return np.full(len(values), -1), pa.array([], pa.string())
    encoded = pc.dictionary_encode(values).combine_chunks()
    return encoded.indices.cast(pa.int32()).fill_null(-1).to_numpy(), encoded.dictionary


def sampled(values: pa.ChunkedArray) -> pa.ChunkedArray:
    """Some values that are not null, from all through the column, since it may be sorted."""
    step = max(len(values) // SAMPLE_RUNS, SAMPLE_RUN_ROWS)
    runs = [values.slice(start, SAMPLE_RUN_ROWS) for start in range(0, len(values), step)]
    sample = pa.chunked_array([chunk for run in runs for chunk in run.chunks], values.type)
    return sample.drop_null() or values.drop_null()[:SAMPLE_RUN_ROWS]


def mask(condition: pa.Array) -> Mask:
    return np.asarray(condition.fill_null(False), dtype=bool)


def joined(pieces: Sequence[pa.ChunkedArray]) -> pa.ChunkedArray:
    """One column from several parts. Where their types differ, text holds them all."""
    types = {piece.type for piece in pieces if not pa.types.is_null(piece.type)} or {pa.string()}
    common = types.pop() if len(types) == 1 else pa.string()
    chunks = [chunk for piece in pieces for chunk in piece.cast(common).chunks]
    return pa.chunked_array(chunks, common)
