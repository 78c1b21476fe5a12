"""Numbers however they are spelt, read exactly."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.predictions import Floats
from reportgen.sources.numerals import (
    COMMA,
    INFINITE,
    POINT,
    is_gap,
    matching,
    proven_mark,
    undecorated,
)
from reportgen.sources.table import Column, Mask, distinct, is_number, is_text


@dataclass(frozen=True)
class Numbers:
    values: Floats
    """NaN for a gap or a stray."""
    strays: Mask
    """Cells that hold something else."""
    decimal_commas: bool = False


def read_numbers(column: Column) -> Numbers:
    """Whatever numbers the column holds. Only an unclear decimal mark is an error."""
    values = column.values
    point_is_safe = column.style.decimal == "." or not (
        column.style.semicolons or column.style.decimal
    )
    if is_number(values) or pa.types.is_boolean(values.type) or (is_text(values) and point_is_safe):
        try:
            floats = values.cast(pa.float64(), safe=False).to_numpy()
            return Numbers(floats, np.zeros(len(column), dtype=bool))
        except pa.ArrowInvalid:
            pass
    return _respelt(column, point_is_safe)


def as_printed(column: Column) -> Column:
    """A single-precision 0.7 becomes 0.7, or it would fall just short of that threshold."""
    if not pa.types.is_float32(column.values.type):
        return column
    return replace(column, values=column.values.cast(pa.string()).cast(pa.float64()))


def numbers(column: Column) -> Numbers:
    """A column that may hold only finite numbers and gaps."""
    return checked(column, read_numbers(column))


def checked(column: Column, found: Numbers) -> Numbers:
    fix = "Correct or empty the cell, or leave the row out with --keep."
    if found.strays.any():
        raise column.error(found.strays, f"is not a number. {fix}")
    if (infinite := np.isinf(found.values)).any():
        raise column.error(infinite, f"is infinite. {fix}")
    return found


def _respelt(column: Column, point_is_safe: bool) -> Numbers:
    """Bring each distinct spelling to the one that Arrow parses."""
    codes, spellings = distinct(column.values)
    spellings = spellings.cast(pa.string())
    texts = undecorated(spellings)
    point, comma = matching(texts, POINT) | matching(texts, INFINITE), matching(texts, COMMA)
    either = point & comma & matching(texts, "[.,]")
    mark = proven_mark(point, comma) or (None if (point ^ comma).any() else column.style.decimal)
    if mark is None:
        unclear = either & matching(texts, ",") if point_is_safe else either
        if unclear.any():
            raise column.error(
                np.append(unclear, False)[codes],
                "could have a decimal mark or a thousands separator, and nothing in the file "
                "says which. Save the numbers without thousands separators, with decimal points "
                "and with commas between the columns.",
            )
    with_comma = comma & ~point | either & (mark == ",")
    plain = pc.if_else(
        with_comma,
        pc.replace_substring(pc.replace_substring(texts, ".", ""), ",", "."),
        pc.replace_substring(texts, ",", ""),
    )
    parsed = pc.if_else(point | comma, plain, "nan").cast(pa.float64())
    return Numbers(
        values=np.append(parsed.to_numpy(), np.nan)[codes],
        strays=np.append(~(point | comma | is_gap(spellings)), False)[codes],
        decimal_commas=bool(with_comma.any()),
    )
