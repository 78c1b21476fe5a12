"""The area under the ROC curve, with DeLong's variance."""

import math
from collections.abc import Sequence

import numpy as np

from reportgen.predictions import Floats
from reportgen.results.estimate import Estimate
from reportgen.stats.intervals import Interval, Z, normal, reach, stretched
from reportgen.stats.score_table import ScoreTable

FEWEST_FOR_DELONG = 5
"""Independent cases of a class. With two or three, DeLong's interval can cover under 75%."""


def area(table: ScoreTable) -> float:
    """The chance that a positive outscores a negative. A tie counts half."""
    outscored_by = table.flagged[1] - table.weight[1] / 2
    return min(1.0, float(table.weight[0] @ outscored_by / table.totals.prod()))


def influence(table: ScoreTable) -> Floats:
    """Per cell. Its squares sum to the variance of DeLong, DeLong and Clarke-Pearson (1988)."""
    placements = table.flagged[::-1] - table.weight[::-1] / 2
    placements /= table.totals[::-1, None]
    np.subtract(1, placements[1], out=placements[1])
    placements -= area(table)
    # Rounding dust would count an entity as one that moves the metric.
    placements[np.abs(placements) < 1e-14] = 0
    rows = table.class_rows
    placements *= (np.sqrt(rows / np.maximum(rows - 1, 1)) / table.totals)[:, None]
    return placements.ravel()


def interval(table: ScoreTable) -> Interval:
    """DeLong on the logit scale.

    Where the sample shows no variance, or has too few cases to tell it, the interval spans
    Newcombe's score interval, which takes the variance from the AUC itself. A scarce class that
    happens to rank well also shows too little variance, so it takes the ends part of that way.
    """
    value, tally = area(table), table.tally
    sizes = table.class_rows.tolist()
    if not tally.plain:
        sizes = [tally.effective_size(among) for among in (~table.positive, table.positive)]
    delong = None
    if table.class_rows.min() > 1 and 1e-12 < value < 1 - 1e-12:
        delong = normal(value, tally.variance(influence(table)), "logit")
    share = table.scarcity if shows_its_variance(sizes) else 1.0
    if delong is not None and not share:
        return delong
    newcombe = score_bound(value, 0, *sizes), score_bound(value, 1, *sizes)
    return stretched(delong or newcombe, newcombe, share)


def is_inverted(area: Estimate | None) -> bool:
    """Below 0.5 by more than three standard errors, so that a useless model rarely qualifies."""
    if area is None or area.value is None:
        return False
    value, _, above = reach(area)
    return value < 0.45 and value + 1.6 * above < 0.5


def shows_its_variance(effective_sizes: Sequence[float]) -> bool:
    return round(min(effective_sizes)) >= FEWEST_FOR_DELONG


def score_bound(value: float, end: float, negatives: float, positives: float) -> float:
    """The AUC farthest towards `end` that could give this sample (Newcombe, 2006, method 5)."""
    others = (positives + negatives) / 2 - 1
    inside, outside = value, end
    for _ in range(60):
        true = (inside + outside) / 2
        spread = 1 + others * ((1 - true) / (2 - true) + true / (1 + true))
        variance = true * (1 - true) * spread / (positives * negatives)
        if abs(true - value) <= Z * math.sqrt(variance):
            inside = true
        else:
            outside = true
    return inside
