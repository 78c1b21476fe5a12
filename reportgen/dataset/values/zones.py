"""Time zones: the one that a text states, and the one that `timezone` gives the rest."""

from zoneinfo import ZoneInfo, available_timezones

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from reportgen.errors import InputError, did_you_mean

Instants = NDArray[np.datetime64]
Offsets = NDArray[np.timedelta64]

STATED = (
    r"(?i)(?P<time>:\d\d(?:[.,]\d+)?|\dT\d+|\d ?[AP]M) ?"
    r"(?:Z|GMT|UTC?|(?:GMT|UTC?)? ?(?P<sign>[+-])(?P<hours>[01]?\d):?(?P<minutes>[0-5]\d)?"
    r"(?: [A-Z]{3,5})?)(?: \(.*\))?(?P<year> \d{4})?$"
)
"""Z, +02:00 or GMT-0400 after a time. JavaScript and Go add a name, and `date` the year."""
RULED_YEARS = np.array(["1900", "2200"], dtype="datetime64[us]")
"""Times beyond these, such as 9999-12-31, would overflow, and take the offset of the nearer."""


def check_zone(name: str | None) -> None:
    if name is None:
        return
    try:
        ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise InputError(
            f'--timezone "{name}" is not a known time zone. Give a name such as Asia/Tokyo or '
            f"UTC.{did_you_mean(name, sorted(available_timezones()))}"
        ) from None


def split_offsets(texts: pa.Array) -> tuple[pa.Array, Offsets]:
    """The texts without their zones, and how far each is ahead of UTC: NaT if it does not say.

    Left to pandas, GMT-0400 is read as POSIX reads it, with the opposite sign.
    """
    stated = pc.extract_regex(texts, STATED)

    def number(field: str) -> NDArray[np.float64]:
        digits = pc.utf8_lpad(pc.struct_field(stated, field), 1, "0")
        return np.asarray(digits.cast(pa.float64()))

    is_west = np.asarray(pc.equal(pc.struct_field(stated, "sign"), "-").fill_null(False))
    minutes = np.where(is_west, -1, 1) * (60 * number("hours") + number("minutes"))
    return pc.replace_substring_regex(texts, STATED, r"\1\5"), minutes.astype("timedelta64[m]")


def in_utc(times: Instants, offsets: Offsets, zone: str | None) -> Instants:
    """Times without an offset are in `zone`.

    One that the clocks showed twice is the first, and one that they skipped is the moment of
    the change.
    """
    local = times
    if zone is not None:
        ruled = np.clip(times, *RULED_YEARS)
        placed = pd.DatetimeIndex(ruled).tz_localize(
            zone, ambiguous=np.ones(len(times), dtype=bool), nonexistent="shift_forward"
        )
        local = placed.tz_convert(None).to_numpy() + (times - ruled)
    return np.where(np.isnat(offsets), local, times - offsets)


def on_the_clock(instants: Instants, zone: str | None) -> Instants:
    """What the zone's clocks showed at these times in UTC."""
    if zone is None:
        return instants
    ruled = np.clip(instants, *RULED_YEARS)
    shown = pd.DatetimeIndex(ruled, tz="UTC").tz_convert(zone).tz_localize(None)
    return np.asarray(shown.to_numpy() + (instants - ruled))
