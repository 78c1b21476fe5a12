"""Differences between two models that were judged on the same rows."""

import math

import numpy as np

from reportgen.predictions import Codes, Floats
from reportgen.results.estimate import Estimate
from reportgen.stats import auc
from reportgen.stats.intervals import Z, difference, normal, p_of, two_sided_p, with_interval
from reportgen.stats.resampling import add_slopes
from reportgen.stats.tallied import Tallied
from reportgen.stats.tally import Sample


def auc_influence(tallied: Tallied) -> Floats:
    """Per row, of a defined AUC; with several classes, of its macro average."""
    if tallied.table is not None:
        return auc.influence(tallied.table)[tallied.table.cell_of_row]
    present = np.flatnonzero(tallied.sample.shares)
    total = np.zeros(len(tallied.sample.y_true))
    for index in present:
        total = add_slopes(total, auc_influence(tallied.against_rest(int(index))))
    return total / len(present)


def auc_difference(
    sample: Sample, first: Estimate, second: Estimate, influence: Floats
) -> tuple[Estimate, float]:
    """First minus second, with the p-value of DeLong's paired test.

    `influence` is the first's minus the second's. If that shows no variance, as when the two
    rank the rows alike, or rests on too few cases, they are compared as if they were independent.
    """
    unpaired = difference(first, second)
    if sample.is_binary and not auc.shows_its_variance(sample.effective_rows):
        return unpaired, p_of(unpaired)
    # An entity's rows often offset each other in a difference, as two eyes of one patient do.
    variance = sample.tally.variance(influence, may_shrink=True)
    gap = unpaired.value or 0.0
    interval = normal(gap, variance) if variance > 1e-24 else None
    if interval is None:
        return unpaired, p_of(unpaired)
    within = max(-1.0, interval[0]), min(1.0, interval[1])
    return with_interval(gap, within, sample.rows), two_sided_p(gap / math.sqrt(variance))


def accuracy_difference(sample: Sample, first: Codes, second: Codes) -> tuple[Estimate, float]:
    """First minus second, with the p-value of McNemar's test: exact for plain rows."""
    gain = (first == sample.y_true).astype(np.intp) - (second == sample.y_true)
    tally = sample.tally.pool(gain + 1, 3)
    total = float(tally.weight.sum())
    gap = float(tally.weight[2] - tally.weight[0]) / total
    influence = (np.arange(-1.0, 2) - gap) / total
    size = total**2 / float(tally.squares.sum()) / tally.design_effect(influence)
    # One imagined disagreement each way keeps the width above zero (Bonett and Price, 2012).
    half = Z * math.sqrt(tally.variance(influence) + 2 / size**2)
    estimate = with_interval(gap, (max(-1.0, gap - half), min(1.0, gap + half)), sample.rows)
    if not tally.plain:
        return estimate, p_of(estimate)
    from scipy.special import betainc

    fewer, more = sorted(tally.rows[[0, 2]])
    return estimate, 1.0 if more == 0 else min(1.0, 2 * float(betainc(more, fewer + 1, 0.5)))
