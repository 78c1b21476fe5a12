"""The columns that results are broken down by."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.dataset.identifiers import is_personal, is_row_id, names_people
from reportgen.dataset.values.kinds import Typed, categories, typed
from reportgen.dataset.values.labels import read_labels
from reportgen.errors import InputError
from reportgen.settings import limits
from reportgen.sources.numerals import EXACT_INTEGERS
from reportgen.sources.table import Column, Table, distinct, is_number

NAMED_AS = {"date": pa.date32(), "boolean": pa.bool_()}


def read_slice(table: Table, name: str, date_format: str | None) -> Typed:
    """Numbers as they are, and the rest as categories. Dates go by day, month or year."""
    if is_row_id(table, name, date_format):
        raise InputError(
            f'--slice "{name}" has a different value in every row, like a row id, and a '
            "report must not name rows. Slice by a column that groups them."
        )
    column = table.column(name)
    readable = is_personal(name) or not is_number(column.values)
    if readable and names_people(name, _distinct_texts(column)):
        raise InputError(
            f'--slice "{name}" seems to identify people, and a report must not name them. '
            "Give it as --group, or rename it if it holds kinds of case."
        )
    found = typed(column, date_format)
    if found.values.isna().all():
        # With no number beside it, NA is a name such as North America's.
        return Typed("category", categories(read_labels(column)))
    if found.kind == "number" and found.values.abs().max() >= EXACT_INTEGERS:
        labels = read_labels(column)
        # Long runs of digits are codes, which floats would merge.
        if not pa.types.is_floating(column.values.type) and all(map(str.isdecimal, labels.keys)):
            return Typed("category", categories(labels))
    if found.kind not in NAMED_AS:
        return found
    values = pa.array(found.values, from_pandas=True).cast(NAMED_AS[found.kind], safe=False)
    if found.kind == "date":
        values = _periods(values)
    labels = read_labels(replace(column, values=pa.chunked_array([values])))
    return Typed("category", categories(labels), found.notes)


def _distinct_texts(column: Column) -> list[str]:
    """Of a column with very many values, enough to tell what they are."""
    codes, values = distinct(column.values)
    used = np.unique(codes[codes >= 0])[: limits.SLICES + 1]
    return [str(value) for value in values.take(used).to_pylist()]


def _periods(days: pa.Array) -> pa.Array:
    """Days, months or years: the finest of which there are no more than a month has days."""
    written = days.cast(pa.string())
    for length in (len("2024-01-31"), len("2024-01"), len("2024")):
        periods = pc.utf8_slice_codeunits(written, 0, length)
        if pc.count_distinct(periods).as_py() <= 31:
            break
    return periods
