"""How far apart the slices' rates lie, from each slice's TN, FP, FN and TP.

The intervals hold for all pairs of slices at once.
"""

from collections.abc import Sequence
from statistics import NormalDist

import numpy as np

from reportgen.predictions import Floats
from reportgen.results.estimate import Estimate
from reportgen.stats.intervals import Interval, estimate, undefined, wilson
from reportgen.stats.label_methods import cells
from reportgen.stats.tally import Tally


def demographic_parity_ratio(slices: Sequence[Tally]) -> Estimate:
    """The lowest share flagged in any slice, over the highest."""
    rates = _rates(slices, "tp fp", "tp fp tn fn", families=1)
    if rates is None:
        return undefined("there is only one slice", _rows(slices))
    if rates[0].max() == 0:
        return undefined("nothing is predicted positive", _rows(slices))
    low, high = _widest_gap(np.log(np.maximum(rates, 1e-12)))
    ratio = float(rates[0].min() / rates[0].max())
    return estimate(ratio, (float(np.exp(-high)), float(np.exp(-low))), _rows(slices))


def equalized_odds_difference(slices: Sequence[Tally]) -> Estimate:
    """The widest gap between two slices, in recall or in the false positive rate."""
    recall = _rates(slices, "tp", "tp fn", families=2)
    fpr = _rates(slices, "fp", "fp tn", families=2)
    if recall is None or fpr is None:
        return undefined("it needs each class in at least two slices", _rows(slices))
    low, high = np.maximum(_widest_gap(recall), _widest_gap(fpr))
    widest = float(max(np.ptp(recall[0]), np.ptp(fpr[0])))
    return estimate(widest, (float(low), min(1.0, float(high))), _rows(slices))


def _rows(slices: Sequence[Tally]) -> float:
    return sum(tally.rows.sum() for tally in slices)


def _rates(slices: Sequence[Tally], hits: str, among: str, families: int) -> Floats | None:
    """Rows of value, low and high, for the slices that have the rate; None for fewer than two."""
    tallies = [tally for tally in slices if tally.rows[cells(among)].any()]
    if len(tallies) < 2:
        return None
    pairs = families * len(tallies) * (len(tallies) - 1) / 2
    z = NormalDist().inv_cdf(1 - 0.025 / pairs)
    shares = [tally.share(cells(hits), cells(among)) for tally in tallies]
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
