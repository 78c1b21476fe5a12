"""Describe the two sides of a split, and measure skill on one of them."""

import numpy as np

from reportgen.dataset.dataset import Dataset
from reportgen.dataset.values.times import period
from reportgen.predictions import Codes, Floats, Predictions
from reportgen.results.data import Period
from reportgen.results.split import Folds, Part, Split, SplitMethod
from reportgen.stats.skill import skill


def describe_split(
    dataset: Dataset,
    method: SplitMethod,
    train: Codes | None,
    test: Codes,
    test_size: float | None = None,
    folds: Folds | None = None,
) -> Split:
    shared = None
    if dataset.entity is not None and train is not None:
        shared = len(np.intersect1d(dataset.entity[train], dataset.entity[test]))
    return Split(
        method=method,
        test=_part(dataset, test),
        train=None if train is None else _part(dataset, train),
        test_size=test_size,
        shared_entities=shared,
        folds=folds,
    )


def _part(dataset: Dataset, rows: Codes) -> Part:
    count = None if dataset.count is None else dataset.count[rows]
    totals = np.bincount(dataset.y_true[rows], count, minlength=len(dataset.summary.classes))
    class_rows = tuple(round(total) for total in totals.tolist())
    entities = None
    if dataset.entity is not None:
        entities = int(np.count_nonzero(np.bincount(dataset.entity[rows])))
    return Part(
        rows=sum(class_rows),
        class_rows=class_rows,
        entities=entities,
        period=_period(dataset, rows),
    )


def _period(dataset: Dataset, rows: Codes) -> Period | None:
    if dataset.time is None:
        return None
    times = dataset.time[rows].astype("datetime64[us]" if dataset.summary.dated else "float64")
    return period(times, dataset.timezone)


def skill_of(y_true: Codes, weight: Floats | None, predictions: Predictions) -> float | None:
    """Skill on the predictions' own rows, from the whole table's truth and weights."""
    rows = predictions.rows
    return skill(y_true[rows], None if weight is None else weight[rows], predictions)
