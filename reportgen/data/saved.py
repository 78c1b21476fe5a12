"""A saved model's columns, typed as pandas would have read them when it was fitted."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from reportgen.data.kinds import words
from reportgen.data.numbers import checked, read_numbers
from reportgen.data.table import Column, Table, is_text


def saved_frame(table: Table, columns: Sequence[str], own_names: Sequence[str]) -> pd.DataFrame:
    values = {
        own: _as_pandas_reads(table.column(name))
        for own, name in zip(own_names, columns, strict=True)
    }
    return pd.DataFrame(values, index=pd.RangeIndex(len(table.rows)), copy=False)


def _as_pandas_reads(column: Column) -> "pd.Series[Any]":
    values = None if column.style.typed or not is_text(column.values) else _parsed(column)
    series: pd.Series[Any] = column.values.to_pandas() if values is None else values
    # Imputers know NaN as a gap, but not None.
    return series.where(series.notna(), np.nan) if series.dtype == object else series


def _parsed(column: Column) -> "pd.Series[Any] | None":
    """Integers, floats or booleans; None for text, dates included."""
    found = read_numbers(column)
    if found.strays.any():
        text = words(column)
        return text.values.map({0.0: False, 1.0: True}) if text.kind == "boolean" else None
    values = checked(column, found).values
    whole = (values % 1 == 0).all() and (np.abs(values) < 2**63).all()
    if whole and not pc.any(pc.match_substring_regex(column.values, r"\.00?$")).as_py():
        return pd.Series(values.astype(np.int64))
    return pd.Series(values, copy=False)
