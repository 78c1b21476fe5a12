"""The time column, and the window that `last` cuts from it."""

import re
from datetime import UTC, datetime, timedelta

import numpy as np

from reportgen.dataset.values.dates import Dates, checked_dates, is_dated, numbered_dates
from reportgen.dataset.values.numbers import checked, read_numbers
from reportgen.dataset.values.zones import Instants, on_the_clock
from reportgen.errors import InputError
from reportgen.predictions import Floats
from reportgen.results.data import Period
from reportgen.sources.table import Column, Mask

UNITS = {"min": "minutes", "h": "hours", "d": "days", "w": "weeks"}
CLOCK_SLACK = np.timedelta64(10, "m")
"""A row this far ahead was written during the run, or by a clock that is a little fast."""
FARTHEST_EAST = np.timedelta64(14, "h")


def parse_window(last: str) -> timedelta:
    parts = re.fullmatch(r"(\d{1,5}(?:\.\d+)?) ?([a-z]+)", last.strip().lower())
    for short, unit in UNITS.items():
        if parts and parts[2] in (short, unit, unit[:-1]) and float(parts[1]) > 0:
            return timedelta(**{unit: float(parts[1])})
    raise InputError(
        f'--last "{last}" is not a length of time. Write a number and min, h, d or w, as in 7d.'
    )


def read_times(column: Column, date_format: str | None, needs_dates: bool) -> Dates | Floats:
    """Dates, or the column's own numbers if they can stand for none."""
    has_origin = column.style.date_origin is not None
    if (date_format is not None and not has_origin) or is_dated(column.values, date_format):
        return checked_dates(column, date_format)
    found = read_numbers(column)
    if found.strays.sum() > np.isfinite(found.values).sum():
        return checked_dates(column, date_format)
    dates = numbered_dates(column, checked(column, found).values)
    if dates is None and has_origin:
        raise InputError(f'date_origin needs numbers of days, and "{column.name}" holds none.')
    if dates is None and needs_dates:
        raise InputError(
            f'--last needs dates, but the column "{column.name}" holds plain numbers. If they '
            "are dates, give their form with --date-format, or their day 0 as date_origin; "
            "otherwise use --keep."
        )
    return dates or found.values


def outside(times: Instants, window: timedelta, now: datetime) -> Mask:
    """Rows older than the window or later than now. A blank is not outside; it is blank."""
    return np.asarray((times < _instant(now) - np.timedelta64(window)) | (times > _instant(now)))


def in_future(times: Instants, now: datetime) -> Mask:
    return np.asarray(times > _instant(now) + CLOCK_SLACK)


def check_not_local(column: Column, dates: Dates, future: Mask, now: datetime) -> None:
    """Refuse times that are in the future only if they are taken to be in UTC."""
    # When a report is verified `now` is long past, and the rows added since are no sign.
    ahead = future & in_future(dates.values, datetime.now(UTC))
    local = ahead & dates.zoneless & (dates.values <= _instant(now) + FARTHEST_EAST)
    if column.style.zone is None and local.any():
        raise column.error(
            local,
            "has no time zone and is still to come in UTC, so it is probably local time. Name "
            "the zone with --timezone, such as Asia/Tokyo, or UTC if it is that.",
        )


def _instant(now: datetime) -> np.datetime64:
    return np.datetime64((now.astimezone(UTC) if now.tzinfo else now).replace(tzinfo=None), "us")


def period(times: Instants | Floats, zone: str | None) -> Period:
    ends = np.array([np.nanmin(times), np.nanmax(times)])
    if times.dtype.kind == "M":
        ends = on_the_clock(ends.astype("datetime64[us]"), zone)
        whole_days = (ends == ends.astype("datetime64[D]")).all()
        start, end = np.datetime_as_string(ends, unit="D" if whole_days else "s")
    else:
        start, end = (repr(float(number)).removesuffix(".0") for number in ends)
    return Period(start=str(start), end=str(end))
