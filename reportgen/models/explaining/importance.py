"""Permutation importance on held-out rows, within a fixed budget of predictions."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from reportgen.models.inputs import Inputs, LabelledInputs, Swaps
from reportgen.models.predict import BATCH_CELLS, Fitted, predict, predict_batch
from reportgen.models.problems import caught_warnings
from reportgen.predictions import Codes, Floats, Predictions
from reportgen.results.model import Features, Importance
from reportgen.stats.skill import skill

MOST_COLUMNS = 40
_LEAST_ROWS, _MOST_ROWS = 250, 2_000
_CELLS = 60_000_000

_ONE_CLASS = "the test rows are all of one class"
_REFUSED = "the model could not predict rows with a shuffled column"


class _RefusedError(Exception):
    """Shuffling makes rows that no table holds, and a model may fail on them."""


# The model has already given its warnings, on these rows.
@caught_warnings()
def permutation_importance(
    data: LabelledInputs, model: Fitted, test: Predictions, seed: int
) -> Features:
    """How far skill falls when each column is shuffled, or the reason that it is unknown."""
    table, y_true = data.table, data.y_true
    metric = "balanced_accuracy" if test.scores is None else "roc_auc"
    rng = np.random.default_rng(seed)
    shuffled_columns = min(len(table.names), MOST_COLUMNS)
    repeats = 5 if shuffled_columns * model.class_count <= 60 else 3
    # The budget follows the table's size, so that it stays a small share of the fits' own work.
    predictions = min(np.clip(5 * len(table), 20_000, 200_000), _CELLS // len(table.names))
    size = int(np.clip(predictions // (shuffled_columns * repeats), _LEAST_ROWS, _MOST_ROWS))
    rows, sample_weight = _sample(test.rows, y_true, size, rng)
    if data.weight is not None:
        sample_weight = sample_weight * data.weight[rows]

    intact = skill(y_true[rows], sample_weight, predict(model, table, rows))
    if intact is None:
        return Features(metric=metric, importance_reason=_ONE_CLASS)
    try:
        columns = _most_influential(table, model, rows, rng)
        orders = [rng.permutation(rows) for _ in range(repeats)]
        swaps = [(column, order) for column in columns for order in orders]
        permuted = _predict_swaps(table, model, rows, swaps)
        skills = [skill(y_true[rows], sample_weight, each) for each in permuted]
    except _RefusedError:
        return Features(metric=metric, importance_reason=_REFUSED)
    drops = intact - np.array(skills, dtype=np.float64).reshape(len(columns), repeats)
    names = table.names
    importance = [
        Importance(feature=names[column], mean=drop.mean(), least=drop.min(), most=drop.max())
        for column, drop in zip(columns, drops, strict=True)
    ]
    return Features(
        metric=metric,
        importance=tuple(sorted(importance, key=lambda entry: -entry.mean)),
        importance_rows=len(rows),
        importance_repeats=repeats,
        importance_skipped=len(names) - len(columns),
    )


def _sample(
    rows: Codes, y_true: Codes, size: int, rng: np.random.Generator
) -> tuple[Codes, Floats]:
    """Rows drawn evenly from the classes, so that a rare one is kept, and weights that undo it."""
    classes = y_true[rows]
    totals = np.bincount(classes)
    chosen, weights = [], []
    present = [code for code in np.argsort(totals, kind="stable") if totals[code]]
    for done, code in enumerate(present):
        share = min(totals[code], max(1, size // (len(present) - done)))
        chosen.append(rng.choice(rows[classes == code], share, replace=False))
        weights.append(np.full(share, totals[code] / share))
        size -= share
    return np.concatenate(chosen), np.concatenate(weights)


def _most_influential(
    table: Inputs, model: Fitted, rows: Codes, rng: np.random.Generator
) -> list[int]:
    """Of a wide table, the columns whose shuffling moves the predictions most on a few rows.

    The labels play no part, so the choice does not flatter the importance measured after it.
    """
    width = len(table.names)
    if width <= MOST_COLUMNS:
        return list(range(width))
    few = rng.permutation(rows)[: np.clip(_CELLS // width**2, 2, 50)]
    intact = predict(model, table, few)
    donors = rng.choice(rows, len(few), replace=False)
    swaps = [(column, donors) for column in range(width)]
    moves = [_distance(intact, each) for each in _predict_swaps(table, model, few, swaps)]
    return sorted(np.argsort(np.negative(moves), kind="stable")[:MOST_COLUMNS].tolist())


def _distance(one: Predictions, other: Predictions) -> float:
    if one.scores is not None and other.scores is not None:
        return float(np.abs(one.scores - other.scores).mean())
    return float(np.mean(one.labels != other.labels))


def _predict_swaps(
    table: Inputs, model: Fitted, rows: Codes, swaps: Swaps
) -> Iterator[Predictions]:
    """Many swaps go into one call, because a call to a forest costs much whatever its size."""
    step = max(1, BATCH_CELLS // (len(rows) * max(len(table.names), model.class_count)))
    for start in range(0, len(swaps), step):
        batch = swaps[start : start + step]
        shuffled = table.swapped(rows, batch)
        try:
            stacked = predict_batch(model, shuffled)
        except Exception as error:
            raise _RefusedError from error
        for places in stacked.rows.reshape(len(batch), len(rows)):
            yield replace(stacked.take(places), rows=rows)
