"""How well each feature tells the classes apart by itself."""

import numpy as np

from reportgen.dataset.dataset import Dataset
from reportgen.predictions import Codes, Floats
from reportgen.probes.sampling import draw, halves, row_budget, values
from reportgen.results.probes import Leakage, LoneFeature
from reportgen.stats.auc import area, score_bound
from reportgen.stats.score_table import sort_scores
from reportgen.stats.tally import Sample

LEAST_OF_A_CLASS = 10
MOST_CLASSES = 50
KEPT = 5


def probe_leakage(dataset: Dataset, seed: int) -> Leakage | None:
    """None without features, or without two classes of enough rows."""
    if dataset.features.columns.empty:
        return None
    sizes = [each.rows for each in dataset.summary.classes]
    commonest = sorted(range(len(sizes)), key=lambda index: -sizes[index])[:MOST_CLASSES]
    judged = [index for index in commonest if sizes[index] >= LEAST_OF_A_CLASS]
    if len(judged) < 2:
        return None
    # Each class is sampled apart, so that a rare one keeps all its rows.
    most = max(2 * LEAST_OF_A_CLASS, row_budget(dataset.features.shape[1]) // len(judged))
    parts = []
    for index in judged:
        rows = np.flatnonzero(dataset.y_true == index)
        count = None if dataset.count is None else dataset.count[rows]
        parts.append(rows[draw(len(rows), count, most, seed)[0]])
    rows = np.concatenate(parts)
    y_true = np.repeat(np.arange(len(parts)), [len(part) for part in parts])
    half = halves(rows, dataset.entity, seed)

    lone, fewest = [], min(map(len, parts))
    for feature in dataset.summary.features:
        column = values(dataset.features, feature.name, rows)
        roc_auc = _univariate_auc(column, feature.kind == "category", y_true, half)
        high = score_bound(roc_auc, 1, len(rows) - fewest, fewest)
        lone.append(LoneFeature(feature=feature.name, roc_auc=roc_auc, high=high))
    lone.sort(key=lambda each: -each.roc_auc)
    sampled = len(rows) < sum(size for size in sizes if size >= LEAST_OF_A_CLASS)
    return Leakage(rows=len(rows), sampled=sampled, strongest=tuple(lone[:KEPT]))


def _univariate_auc(column: Floats, categorical: bool, y_true: Codes, half: Codes) -> float:
    """The better AUC of the value as a score and of class rates per bin, learnt on other rows."""
    classes = int(y_true.max()) + 1
    distinct, bins = np.unique(column, return_inverse=True)
    most = max(16, 2 * classes)
    if not categorical and len(distinct) > 2 * most:
        sizes = np.bincount(bins)
        bins = ((np.cumsum(sizes) - sizes) * most // len(column))[bins]
        bins[np.isnan(column)] = most
    size = int(bins.max()) + 1
    counts = np.bincount((half * size + bins) * classes + y_true, minlength=2 * size * classes)
    first, second = counts.reshape(2, size, classes)
    best = (_learnt_auc(first, second) + _learnt_auc(second, first)) / 2
    if classes == 2 and not categorical:
        filled = np.where(np.isnan(column), np.inf, column)
        as_score = area(sort_scores(Sample(y_true, 2).tally, y_true, filled))
        best = max(best, as_score, 1 - as_score)
    return best


def _learnt_auc(learn: Codes, judge: Codes) -> float:
    """The mean one-versus-rest AUC on `judge` of ranking bins by their class rates in `learn`."""
    shares = learn.sum(axis=0) / max(learn.sum(), 1)
    order = np.argsort((learn + shares) / (learn.sum(axis=1, keepdims=True) + 1), axis=0)
    own = np.take_along_axis(judge, order, axis=0)
    rest = judge.sum(axis=1)[order] - own
    wins = (own * (np.cumsum(rest, axis=0) - rest / 2)).sum(axis=0)
    pairs = own.sum(axis=0) * rest.sum(axis=0)
    return float(np.mean(wins[pairs > 0] / pairs[pairs > 0])) if pairs.any() else 0.5
