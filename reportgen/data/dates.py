"""Dates however they are written. One without a time zone is taken to be in UTC."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from reportgen.data.numbers import GAPS
from reportgen.data.table import Column, Mask, distinct, is_date, is_text, mask, sampled
from reportgen.errors import InputError
from reportgen.predictions import Codes, Floats

Instants = NDArray[np.datetime64]

YEAR_FIRST = r"^\d{4}(?:-\d\d$|[-/.]\d{1,2}[-/.]\d{1,2}(?:$|[T ]))"
YEAR_LAST = r"^(\d{1,2})[-/.] ?(\d{1,2})[-/.] ?(\d{4}|\d{2})(?:,? +(\d.*))?$"
MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
MONTH_NAMED = (
    rf"^(?:[a-z]+,? )?(?:\d{{1,2}}(?:st|nd|rd|th|\.)?[- /]?{MONTH},?[- /]?\d{{2,4}}"
    rf"|{MONTH}[- /]\d{{1,2}}(?:st|nd|rd|th)?,?[- /]\d{{2,4}}|{MONTH}[- /]\d{{4}})\b"
)
ANY_SHAPE = re.compile(f"{YEAR_FIRST}|{YEAR_LAST}|{MONTH_NAMED}", re.IGNORECASE)
SPELLINGS = (
    (YEAR_FIRST, "ISO8601"),
    (r":\d\d:\d\d [AP]M$", "%Y-%m-%d %I:%M:%S %p"),
    (r" \d+:\d\d [AP]M$", "%Y-%m-%d %I:%M %p"),
    (f"{YEAR_FIRST}|{MONTH_NAMED}", "mixed"),
)
"""Each is tried on the values of its shape that are still unread."""
DATE_NAME = re.compile(r"(?i:date|datum|fecha|timestamp|^day$|^time$)|_(at|on|day|dt)$")
SERIAL_DAYS = (20_000, 80_000)
"""The spreadsheet serial numbers of the years 1954 to 2119."""
SPREADSHEET_EPOCH = np.datetime64("1899-12-30", "us")


@dataclass(frozen=True)
class Dates:
    values: Instants
    """In microseconds; NaT for a gap or a stray."""
    strays: Mask


def is_dated(column: Column, date_format: str | None) -> bool:
    """Whether the column holds dates, going by a sample."""
    if is_date(column.values) or not is_text(column.values):
        return is_date(column.values)
    cells = (cell.strip() for cell in sampled(column.values).to_pylist())
    texts = [cell for cell in cells if cell.lower() not in GAPS]
    dated = np.array([ANY_SHAPE.match(text) is not None for text in texts], dtype=bool)
    if date_format is not None:
        dated |= ~np.isnat(_parse(pd.Series(texts, dtype=object), date_format))
    return bool(dated.sum() > 0.8 * len(dated))


def read_dates(column: Column, date_format: str | None) -> Dates:
    """Whatever dates the column holds. Only an unclear order of day and month is an error."""
    if is_date(column.values):
        instants = column.values.cast(pa.timestamp("us"), safe=False).to_numpy()
        return Dates(instants, np.zeros(len(column), dtype=bool))
    codes, spellings = distinct(column.values)
    trimmed = pc.utf8_trim_whitespace(spellings.cast(pa.string()))
    gap = mask(pc.is_in(pc.utf8_lower(trimmed), pa.array(GAPS)))
    texts = trimmed.to_pandas()
    instants = np.full(len(texts), np.datetime64("NaT", "us"))
    if date_format is not None:
        instants = _parse(texts, date_format)
    else:
        texts = _year_first(texts, column, codes)
    for pattern, spelling in SPELLINGS:
        shaped = mask(pc.match_substring_regex(pa.array(texts), pattern, ignore_case=True))
        left = np.isnat(instants) & shaped
        instants[left] = _parse(texts[left], spelling)
    return Dates(
        values=np.append(instants, np.datetime64("NaT", "us"))[codes],
        strays=np.append(np.isnat(instants) & ~gap, False)[codes],
    )


def checked_dates(column: Column, found: Dates, date_format: str | None) -> Instants:
    if found.strays.any():
        expected = f'in the form "{date_format}"' if date_format else "in a known form"
        raise column.error(
            found.strays,
            f"is not a date {expected}. Correct it, or give the form with --date-format.",
        )
    return found.values


def numbered_dates(values: Floats) -> Instants | None:
    """Spreadsheet serial numbers or numbers like 20240131 as dates, if all are one or the other."""
    known = values[~np.isnan(values)]
    if len(known) == 0:
        return None
    if SERIAL_DAYS[0] <= known.min() and known.max() <= SERIAL_DAYS[1]:
        seconds = np.round(values * 86_400).astype("timedelta64[s]")
        return np.asarray(SPREADSHEET_EPOCH + seconds)
    if known.min() >= 1900_01_01 and known.max() <= 2199_12_31 and (known % 1 == 0).all():
        codes, days = pd.factorize(values)
        instants = _parse(pd.Series(days.astype(np.int64).astype(str)), "%Y%m%d")
        if not np.isnat(instants).any():
            return np.append(instants, np.datetime64("NaT", "us"))[codes]
    return None


def _parse(texts: "pd.Series[Any]", spelling: str) -> Instants:
    try:
        parsed = pd.to_datetime(texts, format=spelling, errors="coerce", utc=True)
    except (ValueError, re.error) as error:
        raise InputError(
            f'--date-format "{spelling}" is not valid: {error}. An example is %d/%m/%Y.'
        ) from None
    return np.array(parsed.dt.tz_localize(None), dtype="datetime64[us]")


def _year_first(texts: "pd.Series[Any]", column: Column, codes: Codes) -> "pd.Series[Any]":
    """Rewrite dates like 31/01/2024, in the one order of day and month that fits them all."""
    shaped = mask(pc.match_substring_regex(pa.array(texts), YEAR_LAST))
    if not shaped.any():
        return texts
    fields = texts[shaped].str.extract(YEAR_LAST)
    first, second, year = (fields[field].astype(int) for field in range(3))
    day_first, month_first = (first > 12) & (second <= 12), (second > 12) & (first <= 12)
    if day_first.any() == month_first.any():
        doubtful = np.zeros(len(texts) + 1, dtype=bool)
        doubtful[:-1][shaped] = (first != second) & (month_first | (second <= 12) & (first <= 12))
        if doubtful.any():
            raise column.error(
                doubtful[codes],
                "is in a column whose dates do not settle whether the day or the month comes "
                "first. Give the form with --date-format, such as %d/%m/%Y or %m/%d/%Y.",
            )
    day, month = (fields[0], fields[1]) if day_first.any() else (fields[1], fields[0])
    # Two digits mean 1969 to 2068, as for strptime.
    year = year.where(year >= 100, (year + 31) % 100 + 1969)
    dates = year.astype(str) + "-" + month.str.zfill(2) + "-" + day.str.zfill(2)
    rewritten = texts.copy()
    rewritten[shaped] = (dates + " " + fields[3].fillna("")).str.strip()
    return rewritten
