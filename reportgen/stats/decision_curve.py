"""Whether acting on the probabilities beats flagging everyone and flagging no one."""

import numpy as np

from reportgen.predictions import Floats
from reportgen.results.estimate import Curve
from reportgen.results.performance import DecisionCurve
from reportgen.stats import auc
from reportgen.stats.intervals import Z
from reportgen.stats.resampling import unit_weight
from reportgen.stats.score_table import ScoreTable

WORTHWHILE = 0.01
"""The least gain in net benefit that counts, as a share of what a perfect model has."""
BEYOND_NOISE = 2.58
"""Standard errors. More than for one threshold, since a hundred are tried."""
_TOPS = (1e-4, 2e-4, 5e-4, 0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5)


def net_benefit(tp: Floats, fp: Floats, total: Floats | float, threshold: Floats | float) -> Floats:
    """Vickers and Elkin's (2006) worth of acting on the flags, in true positives per case."""
    return (tp - fp * threshold / (1 - threshold)) / total


def decision_curve(table: ScoreTable, operating_point: float | None) -> DecisionCurve:
    """Up to at least five times the prevalence, and beyond the operating point."""
    total, prevalence = float(table.totals.sum()), table.totals[1] / table.totals.sum()
    needed = max(5 * prevalence, 1.1 * (operating_point or 0))
    top = next((top for top in _TOPS if top >= needed), 1)
    thresholds = (top * np.arange(1, 100 + (top < 1)) / 100).round(8)
    flagged = table.flagged_at(thresholds)
    model = net_benefit(flagged[1], flagged[0], total, thresholds)
    everyone = net_benefit(table.totals[1:], table.totals[:1], total, thresholds)

    cleared = np.maximum(table.totals[:, None] - flagged, 0)
    over_none, over_all = (_standard_error(table, rows, thresholds) for rows in (flagged, cleared))
    least = WORTHWHILE * prevalence
    ahead = model > np.maximum(BEYOND_NOISE * over_none, least)
    ahead &= model - everyone > np.maximum(BEYOND_NOISE * over_all, least)
    runs = np.flatnonzero(np.diff(ahead, prepend=False, append=False)).reshape(-1, 2)
    useful = None
    if len(runs):
        start, end = runs[np.argmax(runs[:, 1] - runs[:, 0])]
        useful = (thresholds[start], thresholds[end - 1])
    x = tuple(thresholds)
    y, low, high = (tuple((model + side * Z * over_none).round(8)) for side in (0, -1, 1))
    return DecisionCurve(
        model=Curve(x=x, y=y, low=low, high=high),
        flag_all=Curve(x=x, y=tuple(everyone.round(8))),
        useful=useful,
    )


def _standard_error(table: ScoreTable, rows: Floats, thresholds: Floats) -> Floats:
    """Of the net benefit in `rows`, which is each class's weight per threshold.

    A few rows that are all of one class show no variance, so it is at least what they would have
    if their risk were the threshold itself.
    """
    tally, total = table.tally, table.totals.sum()
    unit = unit_weight(table.totals, tally.squares.reshape(2, -1).sum(axis=1))
    worth = np.stack([-thresholds / (1 - thresholds), np.ones(len(thresholds))])
    break_even = np.stack([1 - thresholds, thresholds]) * rows.sum(axis=0)
    seen = (
        unit @ (rows * worth**2) - (rows * worth).sum(axis=0) ** 2 * tally.squares.sum() / total**2
    )
    variance = np.maximum(seen, unit @ (break_even * worth**2))
    if tally.members is not None:
        level = (table.positive - table.totals[1] / total) / total
        variance *= max(tally.design_effect(level), tally.design_effect(auc.influence(table)))
    return np.asarray(np.sqrt(variance) / total)
