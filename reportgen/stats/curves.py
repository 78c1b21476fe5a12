"""Curves read from a score table, thinned so that their size does not grow with the rows."""

import math

import numpy as np

from reportgen.predictions import Codes, Floats
from reportgen.results.estimate import Curve
from reportgen.results.performance import Decile, Distribution
from reportgen.stats.binned import Binned
from reportgen.stats.score_table import ScoreTable, steps_reaching

POINTS = 200
# An axis needs arithmetic on its ends, so scores beyond this are drawn at its edge.
FARTHEST = 1e300


def roc(table: ScoreTable, points: int = POINTS, binned: Binned | None = None) -> Curve:
    """Vertices of the ROC curve, evenly spaced along it; with a band if `binned` is given."""
    steps = _along_roc(table, points)
    fpr, tpr = np.pad(table.flagged[:, steps] / table.totals[:, None], ((0, 0), (1, 0)))
    if binned is None:
        return Curve(x=_rounded(fpr), y=_rounded(tpr))
    low, high = binned.roc_band(fpr, tpr)
    return Curve(x=_rounded(fpr), y=_rounded(tpr), low=_rounded(low), high=_rounded(high))


def precision_recall(table: ScoreTable) -> Curve:
    """Precision against recall. The first precision is carried back to a recall of 0."""
    fp, tp = table.flagged[:, _along_roc(table, POINTS)]
    precision = tp / (tp + fp)
    recall = tp / table.totals[1]
    return Curve(x=_rounded(np.append(0, recall)), y=_rounded(np.append(precision[0], precision)))


def distribution(table: ScoreTable, sign: int, probabilities: bool) -> Distribution:
    """Each class's histogram, on the scale that the scores were given in."""
    low, high, clipped = _span(table, probabilities)
    edges = _grid(low, high, 41 if table.rows >= 2_000 else 21)
    reached = table.flagged_at(edges[1:-1])
    counts = -np.diff(np.column_stack([table.totals, reached, np.zeros(2)]), axis=1)
    negatives, positives = counts[:, ::sign] / np.maximum(table.totals, 1e-300)[:, None]
    return Distribution(
        edges=tuple(sign * edges[::sign] + 0.0),
        negatives=_rounded(negatives),
        positives=_rounded(positives),
        clipped=clipped,
    )


def rates(table: ScoreTable, sign: int, probabilities: bool) -> dict[str, Curve]:
    """Recall, specificity and precision at each of a hundred thresholds."""
    low, high, _ = _span(table, probabilities)
    thresholds = _grid(low, high, 101)[::sign]
    fp, tp = table.flagged_at(thresholds)
    negatives, positives = table.totals
    with np.errstate(divide="ignore", invalid="ignore"):
        lines = {
            "recall": tp / positives,
            "specificity": 1 - fp / negatives,
            "precision": tp / (tp + fp),
        }
    return {
        key: Curve(
            x=tuple(sign * thresholds + 0.0),
            y=tuple(None if np.isnan(y) else y for y in _rounded(line)),
        )
        for key, line in lines.items()
        if not np.isnan(line).all()
    }


def deciles(table: ScoreTable) -> tuple[Decile, ...]:
    """Gains and lift by tenth of the rows, best scores first."""
    total, positives = table.totals.sum(), table.totals[1]
    shares = np.arange(1, 11) / 10
    seen = np.append(0, table.flagged.sum(axis=0))
    gains = np.interp(shares * total, seen, np.append(0, table.flagged[1])) / positives
    rate = np.clip(np.diff(gains, prepend=0) * positives / (total / 10), 0, 1)
    return tuple(
        Decile(share=share, gain=gain, lift=gain / share, rate=within)
        for share, gain, within in zip(shares, gains, rate, strict=True)
    )


def _along_roc(table: ScoreTable, points: int) -> Codes:
    length = table.flagged[0] / table.totals[0] + table.flagged[1] / table.totals[1]
    steps = np.searchsorted(length, np.linspace(0, length[-1], points))
    # The step before each is kept as well where a block of ties makes the curve jump.
    jumps = steps[(steps > 0) & (length[steps] - length[steps - 1] > 2 / points)]
    return np.union1d(steps, jumps - 1)


def _span(table: ScoreTable, probabilities: bool) -> tuple[float, float, bool]:
    """The range to draw, and whether far outliers lie beyond it."""
    if probabilities:
        return 0.0, next(end for end in (0.01, 0.05, 0.2, 1.0) if table.scores[0] <= end), False
    seen = table.flagged.sum(axis=0)
    inner = steps_reaching(seen, np.array([0.005, 0.995]))
    ends = table.scores[[0, *inner, -1]]
    high, top, bottom, low = ends.clip(-FARTHEST, FARTHEST).tolist()
    beyond = bool(np.abs(ends).max() > FARTHEST)
    if not _drawable(low, high):
        margin = max(0.5, abs(low) / 100)
        return low - margin, high + margin, beyond
    if _drawable(bottom, top) and top - bottom < (high - low) / 3:
        return bottom, top, True
    return low, high, beyond


def _drawable(low: float, high: float) -> bool:
    """Whether floats can tell a hundred steps between the two apart."""
    return high - low > max(1e-12 * abs(low), 1e-280)


def _grid(low: float, high: float, points: int) -> Floats:
    """Even steps without rounding dust, which would put a score of 0.3 below the step 0.3."""
    digits = 12 - math.ceil(math.log10(high - low))
    steps = np.array([round(step, digits) for step in np.linspace(low, high, points).tolist()])
    steps[[0, -1]] = low, high
    return steps


def _rounded(values: Floats) -> tuple[float, ...]:
    return tuple((values.round(6) + 0.0).tolist())
