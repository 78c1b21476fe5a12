"""One number for how well predictions separate the classes, for comparing many refits."""

import numpy as np

from reportgen.predictions import Codes, Floats, Predictions
from reportgen.stats.auc import area
from reportgen.stats.score_table import sort_scores
from reportgen.stats.tally import Sample


def skill(y_true: Codes, weight: Floats | None, predictions: Predictions) -> float | None:
    """ROC AUC, averaged over classes if there are several; without scores, balanced accuracy.

    None unless the rows hold two classes or more.
    """
    sample = Sample(y_true, int(y_true.max()) + 1, weight)
    present = np.flatnonzero(sample.by_class.rows)
    scores = predictions.scores
    if len(present) < 2:
        return None
    if scores is None:
        right = np.bincount(y_true, sample.tally.weight * (y_true == predictions.labels))
        return float(np.mean(right[present] / sample.by_class.weight[present]))
    if scores.ndim == 1:
        return area(sort_scores(sample.tally, y_true, predictions.oriented))
    areas = [area(sort_scores(sample.tally, y_true == k, scores[:, k])) for k in present]
    return float(np.mean(areas))
