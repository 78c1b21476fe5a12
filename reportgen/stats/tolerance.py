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
LIKELY = 0.8
"""The chance of a pass or a finding that the further rows must give."""
LEAST_TIMES = 1.25
MOST_TIMES = 100
"""A figure that needs more than this many times its rows to clear a limit is as good as on it."""
_TIMES = tuple(LEAST_TIMES * 1.1**step for step in range(120))
_NORMAL = NormalDist()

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

    def weigh(self, estimate: Estimate, tests: int = 1, fixed: float = 0) -> Weighed:
        """`tests` is the number of like estimates, any of which could be found by chance.

        `fixed` is the share of the variance that more test rows leave as it is.
        """
        if estimate.value is None or estimate.low is None or estimate.high is None:
            return Weighed("inconclusive")
        if self.holds(estimate.low) and self.holds(estimate.high):
            return Weighed("passed")
        value, low, high = map(self._even, (estimate.value, estimate.low, estimate.high))
        sides = math.isfinite(self.low) + math.isfinite(self.high)
        sure = -_NORMAL.inv_cdf(LEVEL / sides / tests)
        gap = value - self._even(self.ideal)
        error = (value - low if gap > 0 else high - value) / Z
        if not self.holds(estimate.value) and abs(gap) > sure * error:
            return Weighed("found")
        left = (fixed + (1 - fixed) / times for times in _TIMES)
        chances = (self._settles(value, (high - low) / (2 * Z), sure, each) for each in left)
        enough = (times for times, chance in zip(_TIMES, chances, strict=True) if chance >= LIKELY)
        return Weighed("inconclusive", next(enough, None))

    def is_well_beyond(self, estimate: Estimate) -> bool:
        """By more than a standard error."""
        if estimate.low is None:
            return False
        value, below, above = reach(estimate)
        return value - below / Z > self.high or value + above / Z < self.low

    def _even(self, value: float) -> float:
        return math.sqrt(max(value, 0)) if self.of_counts else value

    def _settles(self, value: float, error: float, sure: float, left: float) -> float:
        """The chance of a pass or a finding, once more rows leave that share of the variance.

        This is predictive power: the estimate may move as far as its present error allows.
        """
        ideal, least, most = map(self._even, (self.ideal, self.low, self.high))
        below = NormalDist(value, error * math.sqrt(max(1 - left, 1e-12))).cdf
        error *= math.sqrt(left)
        passes = max(0.0, below(most - Z * error) - below(least + Z * error))
        unfound = below(max(most, ideal + sure * error)) - below(min(least, ideal - sure * error))
        return passes + 1 - unfound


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
    width, room = below if value > limit else above, abs(value - limit)
    if not room or width > room * math.sqrt(MOST_TIMES):
        return None
    return max(LEAST_TIMES, (width / room) ** 2)


def more_rows(times: float | None, rows: int) -> int | None:
    """The rows to add, to two digits."""
    if times is None or not math.isfinite(times):
        return None
    return int(float(f"{max(1, (times - 1) * rows):.2g}"))
