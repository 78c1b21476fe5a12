"""Hold an estimate against a tolerance: a defect is found, ruled out, or left open."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from statistics import NormalDist
from typing import Literal

from reportgen.results.estimate import Estimate
from reportgen.stats.intervals import Z, reach

LEVEL = 0.005
"""Of each check's test. Strict, so that all of them together rarely alarm a sound audit."""
MOST_TIMES = 100
"""An estimate that needs more than this many times its rows lies as good as on the limit."""
_POWER = NormalDist().inv_cdf(0.9)

Status = Literal["found", "passed", "inconclusive"]


@dataclass(frozen=True)
class Weighed:
    status: Status
    times: float | None = None
    """How many times the rows would settle an inconclusive one. None if that cannot be said."""


@dataclass(frozen=True)
class Tolerance:
    ideal: float
    low: float = -math.inf
    high: float = math.inf
    of_counts: bool = False
    """Whether it is a ratio of counts, whose noise is even on the square-root scale."""

    def holds(self, value: float) -> bool:
        return self.low <= value <= self.high

    def weigh(self, estimate: Estimate, tests: int = 1) -> Weighed:
        """`tests` is the number of like estimates, any of which could be found by chance."""
        if estimate.value is None or estimate.low is None or estimate.high is None:
            return Weighed("inconclusive")
        if self.holds(estimate.low) and self.holds(estimate.high):
            return Weighed("passed")
        value, low, high, ideal, least, most = (
            math.sqrt(max(each, 0)) if self.of_counts else each
            for each in (
                estimate.value,
                estimate.low,
                estimate.high,
                self.ideal,
                self.low,
                self.high,
            )
        )
        if self.holds(estimate.value):
            needed = max(_ratio(value - low, value - least), _ratio(high - value, most - value))
        else:
            sides = math.isfinite(self.low) + math.isfinite(self.high)
            stretch = -NormalDist().inv_cdf(LEVEL / sides / tests) / Z
            needed = stretch * _ratio(value - low if value > ideal else high - value, value - ideal)
            if needed < 1:
                return Weighed("found")
        # Few rows say little of where the estimate will end up, so those that would let a sound
        # model pass are the better guide.
        sound = _ratio((high - low) / 2 * (1 + _POWER / Z), min(ideal - least, most - ideal)) ** 2
        if 1.25 < sound < needed**2:
            return Weighed("inconclusive", sound)
        return Weighed("inconclusive", _times(needed) if sound <= 1.25 else max(1.25, needed**2))


def together(parts: Iterable[Weighed]) -> Weighed:
    """Found if any part is, and passed only if all are."""
    unsettled = [each for each in parts if each.status != "passed"]
    if any(each.status == "found" for each in unsettled):
        return Weighed("found")
    if not unsettled:
        return Weighed("passed")
    times = [each.times for each in unsettled]
    return Weighed("inconclusive", None if None in times else max(filter(None, times)))


def times_to_clear(estimate: Estimate, limit: float) -> float | None:
    """How many times the rows would bring a limit outside the interval, if the value holds."""
    value, below, above = reach(estimate)
    return _times(_ratio(below if value > limit else above, value - limit))


def more_rows(times: float | None, rows: int) -> int | None:
    """The rows to add, to two digits."""
    return (
        None
        if times is None or not math.isfinite(times)
        else int(float(f"{max(1, (times - 1) * rows):.2g}"))
    )


def _ratio(width: float, room: float) -> float:
    return min(abs(width / room), 1e9) if room else 1e9


def _times(needed: float) -> float | None:
    return max(1.25, needed**2) if needed**2 <= MOST_TIMES else None
