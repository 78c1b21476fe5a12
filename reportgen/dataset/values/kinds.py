"""Deciding whether a column holds numbers, booleans, dates or categories."""

import re
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.dataset.outcomes.target import SPREADSHEET_ERROR
from reportgen.dataset.values.dates import checked_dates, is_dated
from reportgen.dataset.values.labels import (
    Labels,
    known_pair,
    natural,
    read_labels,
    shown,
    with_cases_merged,
)
from reportgen.dataset.values.numbers import Numbers, checked, read_numbers
from reportgen.dataset.values.zones import on_the_clock
from reportgen.sources.numerals import GAPS, looks_like_number, matching
from reportgen.sources.table import Column, is_text, sampled

Kind = Literal["number", "boolean", "category", "date"]
WITH_UNIT = r"^\s*(?P<number>[-+]?[\d.,]*\d)\s?(?P<unit>[A-Za-zµ°][A-Za-z/²³°]{0,9})\s*$"
FEW_VALUES = 20
"""Up to this many numbers beside words, as in 1, 2, 3 and "4 or more", are categories."""


@dataclass(frozen=True)
class Typed:
    kind: Kind
    values: "pd.Series[Any]"
    notes: tuple[str, ...] = ()
    decimal_commas: bool = False


def typed(column: Column, date_format: str | None) -> Typed:
    kind = column.values.type
    if pa.types.is_dictionary(kind):
        return Typed("category", categories(read_labels(column)))
    if is_dated(column.values, date_format):
        times = on_the_clock(checked_dates(column, date_format).values, column.style.zone)
        return Typed("date", pd.Series(times, copy=False))
    if is_text(column.values) and not _may_be_numbers(column):
        return words(column)
    found = read_numbers(column)
    if found.strays.any():
        return _mixed(column, found)
    checked(column, found)
    values = pd.Series(found.values, copy=False)
    if pa.types.is_boolean(kind):
        return Typed("boolean", values)
    return Typed("number", values, decimal_commas=found.decimal_commas)


def categories(labels: Labels) -> "pd.Series[Any]":
    names = [shown(spellings[0]) for spellings in labels.spellings]
    values = pd.Categorical.from_codes(labels.codes, pd.Index(names), ordered=labels.ordered)
    if not labels.ordered:
        values = values.reorder_categories(sorted(names, key=natural))
    return pd.Series(values, copy=False)


def _may_be_numbers(column: Column) -> bool:
    """False for text that is plainly words, or codes such as 00501, going by a sample."""
    cells = [cell.strip() for cell in pc.unique(sampled(column.values)).to_pylist()]
    cells = [cell for cell in cells if cell.lower() not in GAPS]
    padded = any(re.fullmatch(r"0\d+", cell) for cell in cells)
    if padded and not any(re.search(r"\d[.,]\d", cell) for cell in cells):
        return False
    return not cells or any(looks_like_number(cell) or re.match(WITH_UNIT, cell) for cell in cells)


def words(column: Column) -> Typed:
    labels = read_labels(column)
    keys = [name for name in labels.keys if name.lower() not in ("na", "nan", "null")]
    if known_pair(keys) == ("false", "true"):
        truths = [{"false": 0.0, "true": 1.0}.get(name, np.nan) for name in labels.keys]
        return Typed("boolean", pd.Series(np.array([*truths, np.nan])[labels.codes]))
    merged = with_cases_merged(labels)
    note = f'Values of "{column.name}" that differ only in letter case were read as one.'
    return Typed("category", categories(merged), () if merged is labels else (note,))


def _mixed(column: Column, found: Numbers) -> Typed:
    """Numbers beside text: a measure with its unit, a spoilt column of numbers, or codes."""
    strays = pc.unique(column.values.filter(found.strays)).cast(pa.string())
    measures = pc.extract_regex(strays, WITH_UNIT)
    spaced = matching(strays, r"\d\s\D")
    units = pc.unique(pc.struct_field(measures, "unit"))
    numbers = found.values[~np.isnan(found.values)]
    one_unit = measures.null_count == 0 and len(units) == 1
    if one_unit and not len(numbers) and (spaced.all() or len(strays) > FEW_VALUES):
        bare = pc.replace_substring_regex(column.values, WITH_UNIT, r"\1")
        values = checked(column, read_numbers(replace(column, values=bare))).values
        note = f'"{column.name}" was read as numbers, without its unit "{units[0]}".'
        return Typed("number", pd.Series(values), (note,))

    share = len(numbers) / (len(numbers) + found.strays.sum())
    spoilt = any(SPREADSHEET_ERROR.fullmatch(text.strip()) for text in strays[:100].to_pylist())
    measured = measures.null_count == 0 and spaced.all()
    varied = len(pd.unique(numbers)) > FEW_VALUES
    if len(numbers) and (spoilt or measured or (share >= 0.9 and varied)):
        raise column.error(
            found.strays,
            "is not a number, unlike others in the column. Correct or empty the cell, or leave "
            "the row out with --keep. In training, --drop leaves out the column.",
        )
    note = f'"{column.name}" holds both numbers and text, and was read as categories.'
    read = words(column)
    return replace(read, notes=(note, *read.notes)) if share > 0.5 else read
