"""A saved model's columns, typed as pandas would have read them when it was fitted."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from reportgen.dataset.dataset import SavedInputs
from reportgen.dataset.values.kinds import words
from reportgen.dataset.values.numbers import checked, read_numbers
from reportgen.results.data import Unseen
from reportgen.sources.header import folded
from reportgen.sources.table import Column, Table, is_text

PANDAS_GAPS = frozenset(
    {"NA", "N/A", "n/a", "#N/A", "#NA", "<NA>", "NaN", "nan", "NULL", "null", "None"}
)
"""The words that `pandas.read_csv` takes for a gap unless it is told otherwise."""


def saved_frame(table: Table, columns: Sequence[str], model: SavedInputs) -> pd.DataFrame:
    """NA among text is a category if the model may know it as one, and otherwise a gap."""
    gaps = frozenset() if model.words is None else PANDAS_GAPS - model.words
    values = {
        own: _as_pandas_reads(table.column(name), gaps, own in model.text_columns)
        for own, name in zip(model.features or columns, columns, strict=True)
    }
    return pd.DataFrame(values, index=pd.RangeIndex(len(table.rows)), copy=False)


def _as_pandas_reads(column: Column, gaps: frozenset[str], as_text: bool) -> "pd.Series[Any]":
    series: pd.Series[Any] | None
    if column.style.typed or not is_text(column.values):
        series = column.values.to_pandas()
    elif as_text or (series := _parsed(column)) is None:
        text = column.values.to_pandas()
        series = text.mask(text.isin(gaps))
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


def in_known_spelling(frame: pd.DataFrame, model: SavedInputs) -> tuple[pd.DataFrame, list[str]]:
    """GRADUATE as graduate, if the model knows only that. Also gives a note per column."""
    respelt, notes = {}, []
    for name, known in _text_columns(frame, model):
        spellings = Counter(map(folded, known))
        spelling = {folded(word): word for word in known if spellings[folded(word)] == 1}
        changes = {
            word: spelling[folded(word)]
            for word in frame[name].dropna().unique()
            if isinstance(word, str) and word not in known and folded(word) in spelling
        }
        if changes:
            respelt[name] = frame[name].astype(object).replace(changes)
            notes.append(
                f'In "{name}", values that differ only in case or spaces from those that '
                f'"{model.name}" knows were given its spelling.'
            )
    return frame.assign(**respelt) if respelt else frame, notes


def unseen(frame: pd.DataFrame, model: SavedInputs) -> Iterator[Unseen]:
    """Most encoders take a category that they do not know for none at all, in silence."""
    for name, known in _text_columns(frame, model):
        rows = int((frame[name].notna() & ~frame[name].isin(known)).sum())
        yield Unseen(model=model.name, column=name, rows=rows)


def _text_columns(frame: pd.DataFrame, model: SavedInputs) -> list[tuple[str, frozenset[str]]]:
    return [(name, known) for name, known in model.categories.items() if name in frame]
