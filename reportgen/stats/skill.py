"""One number for how well predictions separate the classes, for comparing many refits."""

import numpy as np

from reportgen.predictions import Codes, Floats, Predictions
from reportgen.stats.auc import area
from reportgen.stats.table import sort_scores
from reportgen.stats.tally import Sample


def skill(truth: Codes, weight: Floats | None, predictions: Predictions) -> float | None:
    """ROC AUC, averaged over classes if there are several; without scores, balanced accuracy.

    None unless the rows hold two classes or more.
    """
    sample = Sample(truth, int(truth.max()) + 1, weight)
    present = np.flatnonzero(sample.by_class.rows)
    scores = predictions.scores
    if len(present) < 2:
        return None
    if scores is None:
        right = np.bincount(truth, sample.tally.weight * (truth == predictions.labels))
        return float(np.mean(right[present] / sample.by_class.weight[present]))
    if scores.ndim == 1:
        return area(sort_scores(sample.tally, truth, predictions.oriented))
    areas = [area(sort_scores(sample.tally, truth == k, scores[:, k])) for k in present]
    return float(np.mean(areas))
