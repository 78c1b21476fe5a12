"""The time column, and the window that `last` cuts from it."""

import re
from datetime import UTC, datetime, timedelta

import numpy as np

from reportgen.data.dates import (
    DATE_NAME,
    Instants,
    checked_dates,
    is_dated,
    numbered_dates,
    read_dates,
)
from reportgen.data.numbers import checked, read_numbers
from reportgen.data.table import Column, Mask
from reportgen.errors import InputError
from reportgen.predictions import Floats
from reportgen.results.data import Period

UNITS = {"min": "minutes", "h": "hours", "d": "days", "w": "weeks"}
UNIX_SECONDS = (1e9, 4e9)
"""The years 2001 to 2096."""


def parse_window(last: str) -> timedelta:
    parts = re.fullmatch(r"(\d{1,5}(?:\.\d+)?) ?([a-z]+)", last.strip().lower())
    for short, unit in UNITS.items():
        if parts and parts[2] in (short, unit, unit[:-1]) and float(parts[1]) > 0:
            return timedelta(**{unit: float(parts[1])})
    raise InputError(
        f'--last "{last}" is not a length of time. Write a number and min, h, d or w, as in 7d.'
    )


def read_times(column: Column, date_format: str | None, needs_dates: bool) -> Instants | Floats:
    """Dates, or the column's own numbers if nothing says that they stand for dates."""
    if date_format is None and not is_dated(column, None):
        found = read_numbers(column)
        if found.strays.sum() <= np.isfinite(found.values).sum():
            values = checked(column, found).values
            if needs_dates or DATE_NAME.search(column.name):
                return _as_dates(column, values, needs_dates)
            return values
    return checked_dates(column, read_dates(column, date_format), date_format)


def _as_dates(column: Column, values: Floats, needs_dates: bool) -> Instants | Floats:
    if (instants := numbered_dates(values)) is not None:
        return instants
    for per_second in (1, 1_000):
        seconds = values / per_second
        if not ((seconds < UNIX_SECONDS[0]) | (seconds > UNIX_SECONDS[1])).any():
            return np.round(seconds * 1e6).astype("datetime64[us]")
    if needs_dates:
        raise InputError(
            f'--last needs dates, but the column "{column.name}" holds plain numbers. '
            "If they are dates, give their form with --date-format; otherwise use --keep."
        )
    return values


def outside(times: Instants | Floats, window: timedelta, now: datetime) -> Mask:
    """Rows older than the window or later than now. A blank is not outside; it is blank."""
    end = np.datetime64((now.astimezone(UTC) if now.tzinfo else now).replace(tzinfo=None), "us")
    return np.asarray((times < end - np.timedelta64(window)) | (times > end))


def period(times: Instants | Floats) -> Period:
    ends = np.array([times.min(), times.max()])
    if times.dtype.kind == "M":
        whole_days = (ends == ends.astype("datetime64[D]")).all()
        start, end = np.datetime_as_string(ends, unit="D" if whole_days else "s")
    else:
        start, end = (repr(float(number)).removesuffix(".0") for number in ends)
    return Period(start=str(start), end=str(end))
