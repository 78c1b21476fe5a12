"""Dates however they are written. They come out as instants in UTC."""

import re
from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.dataset.values.zones import Instants, in_utc, on_the_clock, split_offsets
from reportgen.errors import InputError
from reportgen.predictions import Codes, Floats
from reportgen.sources.numerals import GAPS, is_gap, matching
from reportgen.sources.table import Column, Mask, distinct, is_date, is_text, mask, sampled

YEAR_FIRST = r"^\d{4}(?:-\d\d$|[-/.]\d{1,2}[-/.]\d{1,2}(?:$|[T ]))"
YEAR_LAST = r"^(\d{1,2})[-/.] ?(\d{1,2})[-/.] ?(\d{4}|\d{2})(?:,? +(\d.*))?$"
MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
DAY = r"\d{1,2}(?:st|nd|rd|th|\.)?"
WEEKDAY = r"(?:[a-z]+,? )?"
BEFORE_YEAR = rf"{WEEKDAY}(?:{DAY}[- /]?{MONTH},?[- /]?|{MONTH}[- /]{DAY},?[- /])"
MONTH_NAMED = rf"^(?:{BEFORE_YEAR}\d{{2,4}}|{WEEKDAY}{MONTH}[- /]\d{{4}})\b"
CENTURIES = (("19", r"69|[7-9]\d"), ("20", r"\d\d"))
"""Two digits mean 1969 to 2068, as for strptime. pandas would go by today's date."""
UNKNOWN_ZONE = r"(?i)(?::\d\d|\d ?[ap]m).*[-+b-lnoq-z]|\d ?(?:gmt|ut)"
"""Anything but AM or PM after a time, such as CST, which some versions of pandas ignore."""
ANY_SHAPE = re.compile(f"{YEAR_FIRST}|{YEAR_LAST}|{MONTH_NAMED}", re.IGNORECASE)
SPELLINGS = (
    (YEAR_FIRST, "ISO8601"),
    (r":\d\d:\d\d [AP]M$", "%Y-%m-%d %I:%M:%S %p"),
    (r" \d+:\d\d [AP]M$", "%Y-%m-%d %I:%M %p"),
    (f"{YEAR_FIRST}|{MONTH_NAMED}", "mixed"),
)
"""Each is tried on the values of its shape that are still unread."""
SPREADSHEET_ORIGIN = date(1899, 12, 30)
SPREADSHEET_DAYS = (20_000, 80_000)
"""The years 1954 to 2119."""
UNIX_SECONDS = (1e9, 4e9)
"""The years 2001 to 2096."""
NO_DATE = np.datetime64("NaT", "us")
NO_OFFSET = np.timedelta64("NaT", "m")
UTC_OFFSET = np.timedelta64(0, "m")


@dataclass(frozen=True)
class Dates:
    values: Instants
    """In microseconds; NaT for a gap or a stray."""
    strays: Mask
    zoneless: Mask
    notes: tuple[str, ...] = ()


def is_dated(values: pa.ChunkedArray, date_format: str | None) -> bool:
    """Whether a column holds dates, going by a sample."""
    if not is_text(values):
        return is_date(values)
    cells = (cell.strip() for cell in sampled(values).to_pylist())
    texts = [cell for cell in cells if cell.lower() not in GAPS]
    dated = np.array([ANY_SHAPE.match(text) is not None for text in texts], dtype=bool)
    if date_format is not None:
        dated |= ~np.isnat(_parse(pd.Series(texts, dtype=object), date_format))
    return bool(dated.sum() > 0.8 * len(dated))


def read_dates(column: Column, date_format: str | None) -> Dates:
    """Whatever dates the column holds. Only an unclear order of day and month is an error."""
    if is_date(column.values):
        times = column.values.cast(pa.timestamp("us"), safe=False).to_numpy()
        return _all_dates(column, times, zoned=getattr(column.values.type, "tz", None) is not None)
    codes, spellings = distinct(column.values)
    trimmed = pc.utf8_trim_whitespace(spellings.cast(pa.string()))
    bare, offsets = split_offsets(trimmed)
    texts = _with_centuries(bare).to_pandas()
    times = np.full(len(texts), NO_DATE)
    if date_format is None:
        texts = _year_first(texts, column, codes)
    else:
        times = _parse(trimmed.to_pandas(), date_format)
        if "%z" in date_format.lower():
            offsets[~np.isnat(times)] = UTC_OFFSET
    readable = ~matching(bare, UNKNOWN_ZONE)
    for pattern, spelling in SPELLINGS:
        shaped = mask(pc.match_substring_regex(pa.array(texts), pattern, ignore_case=True))
        left = np.isnat(times) & shaped & readable
        times[left] = _parse(texts[left], spelling)
    return Dates(
        values=np.append(in_utc(times, offsets, column.style.zone), NO_DATE)[codes],
        strays=np.append(np.isnat(times) & ~is_gap(trimmed), False)[codes],
        zoneless=np.append(np.isnat(offsets), False)[codes],
    )


def checked_dates(column: Column, date_format: str | None) -> Dates:
    """A column that may hold only dates and gaps."""
    found = read_dates(column, date_format)
    if found.strays.any():
        expected = f'in the form "{date_format}"' if date_format else "in a known form"
        raise column.error(
            found.strays,
            f"is not a date {expected}. Correct it, or give the form with --date-format.",
        )
    return found


def iso_instant(text: str, zone: str | None) -> np.datetime64:
    """NaT unless the text is a date or a time in ISO 8601."""
    bare, offsets = split_offsets(pa.array([text]))
    return np.datetime64(in_utc(_parse(bare.to_pandas(), "ISO8601"), offsets, zone)[0])


def numbered_dates(column: Column, values: Floats) -> Dates | None:
    """The dates that a column's numbers stand for, if all fit one reading, which is noted."""
    known = values[~np.isnan(values)]
    if len(known) == 0:
        return None
    low, high = known.min(), known.max()
    origin = column.style.date_origin or SPREADSHEET_ORIGIN
    days = ((date.min - origin).days, (date.max - origin).days)
    first, last = days if column.style.date_origin else SPREADSHEET_DAYS
    if first <= low and high <= last:
        times = np.datetime64(origin, "us") + np.round(values * 86_400).astype("timedelta64[s]")
        reading = f"days since {origin}"
        if column.style.date_origin is None:
            reading += ", as in a spreadsheet (for SAS or Stata, set date_origin to 1960-01-01)"
        return _all_dates(column, times, zoned=False, reading=reading)
    if low >= 1900_01_01 and high <= 2199_12_31 and (known % 1 == 0).all():
        codes, numbers = pd.factorize(values)
        times = _parse(pd.Series(numbers.astype(np.int64).astype(str)), "%Y%m%d")
        if not np.isnat(times).any():
            times = np.append(times, NO_DATE)[codes]
            return _all_dates(column, times, zoned=False, reading="year, month and day")
    for unit, per_second in (("seconds", 1), ("milliseconds", 1_000)):
        if UNIX_SECONDS[0] <= low / per_second and high / per_second <= UNIX_SECONDS[1]:
            times = np.round(values / per_second * 1e6).astype("datetime64[us]")
            return _all_dates(column, times, zoned=True, reading=f"Unix {unit}")
    return None


def _all_dates(column: Column, times: Instants, zoned: bool, reading: str = "") -> Dates:
    """`times` are in UTC if `zoned`. `reading` says how they were made from numbers."""
    zone = column.style.zone
    instants = in_utc(times, np.full(len(times), UTC_OFFSET if zoned else NO_OFFSET), zone)
    notes = []
    if reading:
        ends = on_the_clock(np.array([np.nanmin(instants), np.nanmax(instants)]), zone)
        start, end = np.datetime_as_string(ends, unit="D")
        notes = [f'The numbers in "{column.name}" were read as {reading}: {start} to {end}.']
    return Dates(instants, np.zeros(len(times), bool), np.full(len(times), not zoned), tuple(notes))


def _with_centuries(texts: pa.Array) -> pa.Array:
    for century, years in CENTURIES:
        short = rf"(?i)^({BEFORE_YEAR})((?:{years})(?:$|[^\d:]))"
        texts = pc.replace_substring_regex(texts, short, rf"\1{century}\2")
    return texts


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
    shaped = matching(pa.array(texts), YEAR_LAST)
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
