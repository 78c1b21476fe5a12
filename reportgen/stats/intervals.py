"""Closed forms for 95% intervals and p-values."""

import math
from collections.abc import Callable, Sequence
from statistics import NormalDist
from typing import Literal

import numpy as np

from reportgen.predictions import Floats
from reportgen.results.estimate import Estimate

Z = NormalDist().inv_cdf(0.975)
Interval = tuple[float, float]
Scale = Literal["linear", "log", "logit"]
ENOUGH_OF_A_CLASS = 30
"""The coverage study holds intervals to their 95% from this size up."""
HANDFUL = 5
"""Up to this many effective rows of a class, an interval makes its whole allowance for them."""


def t_quantile(degrees: float) -> float:
    """Student's 97.5% point."""
    # Importing SciPy would slow the audits that never need it.
    from scipy.special import stdtrit

    return float(stdtrit(degrees, 0.975))


def largest_variance(sd: float, values: int) -> float:
    """The upper end of the 95% interval of a variance, from that many normal values."""
    from scipy.special import chdtri

    return float(sd**2 * (values - 1) / chdtri(values - 1, 0.975))


def two_sided_p(z: float) -> float:
    return math.erfc(abs(z) / math.sqrt(2))


def with_interval(value: float, interval: Interval | None, n: float) -> Estimate:
    """A value with its interval, stretched to contain the value if it does not."""
    if interval is None:
        return Estimate(value=value, n=round(n))
    return Estimate(
        value=value, low=min(value, interval[0]), high=max(value, interval[1]), n=round(n)
    )


def undefined(reason: str, n: float) -> Estimate:
    return Estimate(reason=reason, n=round(n))


def wilson(share: float, size: float, z: float = Z) -> Interval:
    """Wilson's (1927) score interval for a proportion."""
    pull = z * z / size
    centre = (share + pull / 2) / (1 + pull)
    half = math.sqrt(pull * share * (1 - share) + pull * pull / 4) / (1 + pull)
    return (0.0 if share == 0 else centre - half, 1.0 if share == 1 else centre + half)


def normal(value: float, variance: float, scale: Scale = "linear") -> Interval | None:
    """The normal interval on a scale, by the delta method. None where it would have no width."""
    half = Z * math.sqrt(variance)
    if half <= 1e-12 * abs(value):
        return None
    if scale == "linear":
        return value - half, value + half
    if value <= 0 or (scale == "logit" and value >= 1):
        return None
    if scale == "log":
        factor = math.exp(min(half / value, 50))
        return value / factor, value * factor
    factor = math.exp(min(half / (value * (1 - value)), 50))
    odds = value / (1 - value)
    return odds / (odds + factor), odds * factor / (1 + odds * factor)


def scarcity(weight: Floats, squares: Floats) -> float:
    """From 1 if a class has only a handful of effective rows, down to 0 if each has enough.

    The arguments are each class's total weight and total squared weight. Entities do not count
    here: a few large ones can pin a metric down, and the variance already allows for their number.
    """
    fewest = (weight**2 / squares).min() if squares.all() else 0
    return float(np.interp(fewest, [HANDFUL, ENOUGH_OF_A_CLASS], [1, 0]))


def stretched(usual: Interval, cautious: Interval, share: float) -> Interval:
    """Each end moved that share of the way to the cautious one, if that lies farther out."""
    low, high = min(usual[0], cautious[0]), max(usual[1], cautious[1])
    return low + (1 - share) * (usual[0] - low), high - (1 - share) * (high - usual[1])


def over_folds(
    values: Sequence[float],
    test_share: float,
    class_sizes: Sequence[float],
    pooled: Callable[[], Estimate],
) -> Interval:
    """The interval of a mean over folds whose training rows overlap (Nadeau and Bengio, 2003).

    `test_share` is a fold's test rows over its training rows. Folds can agree exactly, and those
    of few cases often nearly do, so the interval then spans that of their `pooled` rows as well.
    """
    variance = float(np.var(values, ddof=1)) * (1 / len(values) + test_share)
    half = t_quantile(len(values) - 1) * math.sqrt(variance)
    mean = float(np.mean(values))
    ends = [mean - half, mean + half]
    if np.ptp(values) < 1e-12 or not has_enough_cases(class_sizes):
        together = pooled()
        ends += [end for end in (together.low, together.high) if end is not None]
    return min(ends), max(ends)


def has_enough_cases(class_sizes: Sequence[float]) -> bool:
    """Whether enough effective rows lie outside the commonest class."""
    return round(sum(class_sizes) - max(class_sizes)) >= ENOUGH_OF_A_CLASS


def reach(estimate: Estimate) -> tuple[float, float, float]:
    """A defined metric's value, and how far its interval runs below and above it."""
    if estimate.value is None or estimate.low is None or estimate.high is None:
        raise ValueError("the figure has no interval")
    return estimate.value, estimate.value - estimate.low, estimate.high - estimate.value


def difference(first: Estimate, second: Estimate, correlation: float = 0.0) -> Estimate:
    """First minus second, from their intervals (Zou and Donner, 2008)."""

    def combined(a: float, b: float) -> float:
        return math.sqrt(max(0.0, a * a + b * b - 2 * correlation * a * b))

    one, one_below, one_above = reach(first)
    two, two_below, two_above = reach(second)
    gap = one - two
    interval = gap - combined(one_below, two_above), gap + combined(one_above, two_below)
    return with_interval(gap, interval, first.n or 0)


def widened(estimate: Estimate, tests: int, span: float) -> Estimate:
    """A difference with an interval that holds for that many at once, by Bonferroni.

    `span` is the largest size that the difference can have.
    """
    if estimate.low is None:
        return estimate
    value, below, above = reach(estimate)
    stretch = NormalDist().inv_cdf(1 - 0.025 / tests) / Z
    interval = max(-span, value - stretch * below), min(span, value + stretch * above)
    return with_interval(value, interval, estimate.n or 0)


def p_of(gap: Estimate) -> float:
    """The p-value of "no difference" that a difference's interval implies."""
    value, below, above = reach(gap)
    towards_zero = below if value > 0 else above
    if towards_zero == 0:
        return float(value == 0)
    return two_sided_p(Z * value / towards_zero)


def holm(p_values: Sequence[float]) -> list[float]:
    """P-values corrected for their number (Holm, 1979)."""
    order = np.argsort(p_values)
    scaled = np.asarray(p_values, dtype=float)[order] * np.arange(len(order), 0, -1)
    adjusted = np.empty(len(order))
    adjusted[order] = np.minimum(1, np.maximum.accumulate(scaled))
    return [float(p) for p in adjusted]
