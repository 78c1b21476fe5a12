"""How far apart two samples of one variable lie, and whether chance explains it."""

import math
from dataclasses import dataclass

import numpy as np

from reportgen.predictions import Floats

MOST_CATEGORIES = 20


@dataclass(frozen=True)
class Side:
    values: Floats
    weight: Floats
    size: float
    """The number of independent rows that the sample is worth."""


def number_shift(first: Side, second: Side) -> tuple[float, float]:
    """The Kolmogorov–Smirnov distance and its p-value. Gaps count as the largest value."""
    shares = _shares(first, second)
    distance = min(1.0, float(np.abs(np.cumsum(shares[0] - shares[1])).max()))
    return distance, min(1.0, 2 * math.exp(-2 * _joint_size(first, second) * distance**2))


def category_shift(first: Side, second: Side) -> tuple[float, float]:
    """The total variation distance and a chi-squared p-value. Rare categories are pooled."""
    shares = _shares(first, second)
    sizes = np.array([first.size, second.size])
    overall = sizes @ shares / sizes.sum()
    common = np.argsort(-overall, kind="stable")[:MOST_CATEGORIES]
    common = common[overall[common] * sizes.min() >= 5]
    shares = np.column_stack([shares[:, common], np.delete(shares, common, axis=1).sum(axis=1)])
    overall = sizes @ shares / sizes.sum()
    gap = (shares[0] - shares[1])[overall > 0]
    if len(gap) < 2:
        return 0.0, 1.0
    # The pooled cell may be too thin for the test, so it is taken to expect at least five rows.
    expected = np.maximum(overall[overall > 0], 5 / sizes.min())
    statistic = _joint_size(first, second) * float((gap**2 / expected).sum())
    return float(np.abs(gap).sum() / 2), _chi_squared_tail(statistic, len(gap) - 1)


def _shares(first: Side, second: Side) -> Floats:
    """Each side's share of its weight per distinct value, in rising order."""
    distinct, codes = np.unique(np.concatenate([first.values, second.values]), return_inverse=True)
    parts = zip((first, second), np.split(codes, [len(first.values)]), strict=True)
    return np.array(
        [np.bincount(part, side.weight, len(distinct)) / side.weight.sum() for side, part in parts]
    )


def _joint_size(first: Side, second: Side) -> float:
    return first.size * second.size / (first.size + second.size)


def _chi_squared_tail(statistic: float, degrees: int) -> float:
    """The finite series for whole degrees of freedom, which spares importing SciPy."""
    half, odd = statistic / 2, degrees % 2
    terms = (half**power / math.gamma(power + 1) for power in np.arange(odd / 2, degrees / 2))
    return min(1.0, odd * math.erfc(math.sqrt(half)) + math.exp(-half) * float(sum(terms)))
