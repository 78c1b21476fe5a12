"""How far apart the slices' rates lie, from each slice's confusion matrix.

The intervals hold for all pairs of slices at once.
"""

from collections.abc import Sequence
from statistics import NormalDist

import numpy as np

from reportgen.predictions import Floats
from reportgen.results.estimate import Estimate
from reportgen.stats.confusion import Confusion
from reportgen.stats.intervals import Interval, undefined, wilson, with_interval

PARITY = ("demographic_parity_ratio", "equalized_odds_difference")


def demographic_parity_ratio(slices: Sequence[Confusion]) -> Estimate:
    """The lowest share flagged in any slice, over the highest."""
    rates = _rates(slices, "tp fp", "positives negatives", families=1)
    if rates is None:
        return undefined("there is only one slice", _rows(slices))
    if rates[0].max() == 0:
        return undefined("nothing is predicted positive", _rows(slices))
    low, high = _widest_gap(np.log(np.maximum(rates, 1e-12)))
    ratio = float(rates[0].min() / rates[0].max())
    return with_interval(ratio, (float(np.exp(-high)), float(np.exp(-low))), _rows(slices))


def equalized_odds_difference(slices: Sequence[Confusion]) -> Estimate:
    """The widest gap between two slices, in recall or in the false positive rate."""
    recall = _rates(slices, "tp", "positives", families=2)
    fpr = _rates(slices, "fp", "negatives", families=2)
    if recall is None or fpr is None:
        return undefined("it needs each class in at least two slices", _rows(slices))
    low, high = np.maximum(_widest_gap(recall), _widest_gap(fpr))
    widest = float(max(np.ptp(recall[0]), np.ptp(fpr[0])))
    return with_interval(widest, (float(low), min(1.0, float(high))), _rows(slices))


def _rows(slices: Sequence[Confusion]) -> float:
    return sum(matrix.tally.rows.sum() for matrix in slices)


def _rates(slices: Sequence[Confusion], hits: str, among: str, families: int) -> Floats | None:
    """Rows of value, low and high, for the slices that have the rate; None for fewer than two."""
    matrices = [matrix for matrix in slices if matrix.tally.rows[matrix.cells(among)].any()]
    if len(matrices) < 2:
        return None
    pairs = families * len(matrices) * (len(matrices) - 1) / 2
    z = NormalDist().inv_cdf(1 - 0.025 / pairs)
    shares = [each.tally.share(each.cells(hits), each.cells(among)) for each in matrices]
    return np.array([(share, *wilson(share, size, z)) for share, size in shares]).T


def _widest_gap(rates: Floats) -> Interval:
    value, below, above = rates[0], rates[0] - rates[1], rates[2] - rates[0]
    low = high = 0.0
    for index in range(len(value)):
        others = np.arange(len(value)) != index
        gap = value[index] - value[others]
        low = max(low, float(np.max(gap - np.hypot(below[index], above[others]))))
        high = max(high, float(np.max(gap + np.hypot(above[index], below[others]))))
    return low, high
