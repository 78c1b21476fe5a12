"""CSV and its relatives: the separator, the header's line, and the cells under it."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from reportgen.errors import InputError
from reportgen.sources.header import SEARCHED_ROWS, check_header, find_header, likeness
from reportgen.sources.numerals import decimal_mark
from reportgen.sources.ragged import Layout, with_ragged_rows
from reportgen.sources.table import Opened, Style

SEPARATORS = ",;\t|"
BLOCK_BYTES = 1 << 21
"""Read at a time. It must hold the header, and any one row."""
SAMPLED_CHARACTERS = 100_000
"""Past this many, a few rows are enough to show how a wide file is laid out."""


def open_delimited(stream: Callable[[], pa.NativeFile], name: str, wanted: Sequence[str]) -> Opened:
    """`stream` opens the file afresh, as UTF-8."""
    with stream() as file:
        head = codecs.getincrementaldecoder("utf-8")().decode(file.read(BLOCK_BYTES))
    if "\0" in head:
        line = head.count("\n", 0, head.index("\0")) + 1
        raise InputError(
            f"{name}, line {line} holds a NUL byte, so the file is damaged or is not plain text. "
            "Export it again. If it is UTF-16, add --encoding utf-16-le or utf-16-be."
        )
    if not head.strip("\ufeff \t\r\n"):
        raise InputError(f"{name} is empty.")
    layout = _layout(head, wanted)
    check_header(layout.header, layout.above, layout.sample, wanted, name)
    style = Style(
        typed=False,
        decimal=decimal_mark([cell for row in layout.sample for cell in row]),
        semicolons=layout.separator == ";",
    )
    return Opened(layout.header, partial(_fetch, stream, name, layout), style)


def _layout(head: str, wanted: Sequence[str]) -> Layout:
    text = head.removeprefix("\ufeff")
    lines = list(islice(io.StringIO(text, newline=""), SEARCHED_ROWS))
    while len(lines) > 20 and sum(map(len, lines)) > SAMPLED_CHARACTERS:
        lines.pop()
    declared = re.fullmatch(r'"?sep=([ -~\t])"?\s*', lines[0], re.IGNORECASE)
    separators = declared[1] if declared else SEPARATORS
    mark = len(head[: len(head) - len(text)].encode())
    layouts = [_split(lines, separator, wanted, mark) for separator in separators]
    return max(layouts, key=lambda layout: likeness(layout.header, wanted))


def _split(lines: list[str], separator: str, wanted: Sequence[str], offset: int) -> Layout:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows, ends = [], []
    # The wrong separator can make one endless field of the file.
    with suppress(csv.Error):
        for row in reader:
            rows.append(row)
            ends.append(reader.line_num)
    if not rows:
        return Layout(separator, [""], [], [], offset)
    position = find_header(rows, wanted)
    end = ends[position]
    sample = [row for row in rows[position + 1 :] if any(row)]
    header = _as_wide_as_rows(rows[position], sample, "".join(lines[end : end + 1]))
    start = offset + len("".join(lines[:end]).encode())
    return Layout(separator, header, rows[:position], sample, start)


def _as_wide_as_rows(header: list[str], sample: list[list[str]], first_line: str) -> list[str]:
    """Allow for a trailing separator on one side only, and for R's unnamed row names."""
    if not sample:
        return header
    width = Counter(map(len, sample)).most_common(1)[0][0]
    if width <= len(header):
        return header if any(header[width:]) else header[:width]
    if not any(cell.strip() for row in sample for cell in row[len(header) :]):
        return header + [""] * (width - len(header))
    row_names = first_line.startswith('"') and len({row[0] for row in sample}) == len(sample)
    return ["", *header] if row_names and width == len(header) + 1 else header


def _fetch(
    stream: Callable[[], pa.NativeFile],
    name: str,
    layout: Layout,
    positions: Sequence[int],
) -> list[pa.ChunkedArray]:
    with stream() as file:
        ends_at_header = not file.read(layout.start + BLOCK_BYTES)[layout.start :].strip()
    if ends_at_header:
        return [pa.chunked_array([], pa.string()) for _ in positions]
    read = sorted({*positions, len(layout.header) - 1})
    table, ragged = _parse(stream, layout, read, threads=True)
    if ragged:
        # Arrow numbers the rows that it sets aside only when it reads in order.
        table, ragged = _parse(stream, layout, read, threads=False)
        table = with_ragged_rows(table, ragged, name, layout, max(positions, default=0))
    _check_last_cell(table, name, layout)
    return [_unquoted(table[str(position)]) for position in positions]


def _unquoted(values: pa.ChunkedArray) -> pa.ChunkedArray:
    """Arrow takes a quotation mark after a space, as in `1, "north"`, for part of the value."""
    if not pc.any(pc.starts_with(values, " ")).as_py():
        return values
    inside = pc.struct_field(pc.extract_regex(values, r'^ +"(?P<cell>(?:[^"]|"")*)" *$'), "cell")
    cells = pc.coalesce(pc.replace_substring(inside, '""', '"'), values)
    return pc.if_else(pc.equal(cells, ""), None, cells)


def _check_last_cell(table: pa.Table, name: str, layout: Layout) -> None:
    """Arrow lets a quotation mark that is never closed take in the rest of the file."""
    cell = table.columns[-1][-1].as_py() or ""
    lines = [line for line in cell.splitlines()[1:] if line]
    like_rows = all(line.count(layout.separator) >= len(layout.header) - 1 for line in lines)
    if lines and like_rows and (len(lines) > 2 or cell[-1] in "\r\n"):
        raise InputError(
            f"{name}, data row {len(table)} has a quotation mark that is never closed."
        )


def _parse(
    stream: Callable[[], pa.NativeFile], layout: Layout, positions: Sequence[int], threads: bool
) -> tuple[pa.Table, list[pyarrow.csv.InvalidRow]]:
    """Every cell as text, since only a column's role says whether 01 is 1 and NA is a gap."""
    ragged = []

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        ragged.append(row)
        return "skip"

    names = [str(position) for position in range(len(layout.header))]
    with stream() as file:
        file.read(layout.start)
        table = pyarrow.csv.read_csv(
            file,
            pyarrow.csv.ReadOptions(
                column_names=names, block_size=BLOCK_BYTES, use_threads=threads
            ),
            pyarrow.csv.ParseOptions(
                delimiter=layout.separator, newlines_in_values=True, invalid_row_handler=set_aside
            ),
            pyarrow.csv.ConvertOptions(
                include_columns=[names[position] for position in positions],
                column_types=dict.fromkeys(names, pa.string()),
                null_values=[""],
                strings_can_be_null=True,
            ),
        )
    return table, ragged
