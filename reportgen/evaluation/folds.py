"""Cross-validation: every fold's metrics, their spread and their mean."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from reportgen.evaluation.decisions import chosen_across_folds, decide
from reportgen.evaluation.plan import Plan
from reportgen.predictions import Codes, Experiment, FoldPredictions, Predictions
from reportgen.results.estimate import Estimate, Estimates
from reportgen.results.performance import CrossValidation, Fold, OperatingPoint, Spread
from reportgen.stats import curves
from reportgen.stats.intervals import Z, over_folds, reach, undefined, with_interval
from reportgen.stats.measure import declaration, measure
from reportgen.stats.metrics import ROUTINE, Metric
from reportgen.stats.tallied import tally_predictions
from reportgen.stats.tally import Sample

MOST_CURVES = 20
_WATCHED = ("roc_auc", "accuracy")
# A count depends on the fold's size, so its mean over folds says nothing.
_OF_FOLDS = tuple(metric for metric in ROUTINE if metric.unit != "count")
_ALWAYS_POOLED = tuple(m for m in _OF_FOLDS if m.biased and m.needs == "probabilities")
"""Pooling folds of unlike base rates would flatter a ranking, but not probabilities."""
PER_FOLD = tuple(metric for metric in _OF_FOLDS if metric not in _ALWAYS_POOLED)


def _inflation(folds: int) -> float:
    """How much more a figure varies when its rows were predicted by that many overlapping fits.

    It is Nadeau and Bengio's (2003) correction, which the mean over folds has too.
    """
    return 1 + folds / max(folds - 1, 1)


def cross_validate(
    held_out: tuple[FoldPredictions, ...],
    point: OperatingPoint | None,
    plan: Plan,
    metrics: Sequence[Metric] = _OF_FOLDS,
) -> CrossValidation | None:
    if not held_out:
        return None
    repeats = [list(folds) for _, folds in groupby(held_out, lambda fold: fold.repeat)]
    decisions = [each for folds in repeats for each in _decisions(folds, point, plan)]
    threshold = None if point is None or point.source == "chosen" else point.threshold

    folds, estimates, one_class = [], [], []
    class_sizes = np.zeros(plan.sample.classes)
    for fold, decided in zip(held_out, decisions, strict=True):
        sample = plan.sample.take(fold.predictions.rows)
        tallied = tally_predictions(sample, fold.predictions, decided, threshold)
        estimates.append(measure(tallied, [m for m in metrics if m in PER_FOLD]).overall)
        one_class.append(np.count_nonzero(sample.shares) < 2)
        class_sizes += np.divide(sample.effective_rows, len(repeats))
        drawn = fold.repeat == 1 and fold.fold <= MOST_CURVES and not one_class[-1]
        folds.append(
            Fold(
                repeat=fold.repeat,
                fold=fold.fold,
                train_rows=fold.train_rows,
                test_rows=sample.rows,
                values={key: estimate.value for key, estimate in estimates[-1].items()},
                roc=curves.roc(tallied.table, 50) if tallied.table and drawn else None,
            )
        )

    predictions = _pool(repeats[0])
    parts = [each for each in decisions[: len(repeats[0])] if each is not None]
    sample, decided = plan.sample.take(predictions.rows), np.concatenate(parts) if parts else None
    together = tally_predictions(sample, predictions, decided, threshold, plan.seed)

    def pooled(key: str) -> Estimate:
        return measure(together, [declaration(key)]).overall[key]

    mean, spread = {}, {}
    for key in estimates[0]:
        # A fold that lacks a class says nothing of metrics that need it. Any other undefined
        # fold is the model's doing, and leaving it out would flatter the model.
        used = [i for i, f in enumerate(estimates) if f[key].value is not None or not one_class[i]]
        per_fold = [estimates[i][key] for i in used]
        counted = [folds[i] for i in used]
        mean[key] = _mean(key, class_sizes.tolist(), per_fold, counted, len(repeats), pooled)
        if mean[key].value is not None:
            values = [estimate.value or 0.0 for estimate in per_fold]
            sd = float(np.std(values, ddof=1))
            spread[key] = Spread(
                sd=sd,
                least=min(values),
                most=max(values),
                folds=len(used),
                by_chance=_by_chance(pooled(key), counted) if key in _WATCHED else None,
            )
    whole = _unbiased(repeats, plan, metrics)
    return CrossValidation(
        mean=mean | whole, spread=spread, folds=tuple(folds), pooled=tuple(whole)
    )


def _by_chance(pooled: Estimate, folds: list[Fold]) -> float | None:
    """The standard error of the smallest fold, from that of all folds' rows."""
    if pooled.low is None or pooled.high is None:
        return None
    smallest = min(fold.test_rows for fold in folds)
    return (pooled.high - pooled.low) / (2 * Z) * math.sqrt((pooled.n or 0) / smallest)


def test_sample(experiment: Experiment, plan: Plan) -> Sample:
    """The test rows. Without a hold-out, their intervals allow for refitting."""
    sample, split = plan.sample.take(experiment.outputs[0].test.rows), experiment.split
    if split.folds is None or split.method != "folds":
        return sample
    return replace(sample, inflation=_inflation(split.folds.count))


def out_of_fold(folds: Sequence[FoldPredictions], plan: Plan) -> tuple[Sample, Predictions]:
    """The rows and scores of one repeat as a single sample, whose intervals allow for refitting."""
    predictions = _pool(folds)
    sample = replace(plan.sample.take(predictions.rows), inflation=_inflation(len(folds)))
    return sample, predictions


def _unbiased(
    repeats: list[list[FoldPredictions]], plan: Plan, wanted: Sequence[Metric]
) -> Estimates:
    """The metrics that a small fold biases, from all folds at once, averaged over the repeats."""
    metrics = [m for m in wanted if m.biased and (plan.random_folds or m in _ALWAYS_POOLED)]
    if not metrics or repeats[0][0].predictions.scores is None:
        return {}
    measured = [
        measure(tally_predictions(*out_of_fold(folds, plan), None, seed=plan.seed), metrics).overall
        for folds in repeats
    ]
    return {key: _average([each[key] for each in measured]) for key in measured[0]}


def _average(estimates: list[Estimate]) -> Estimate:
    if lacking := [each for each in estimates if each.low is None]:
        return lacking[0]
    value, below, above = np.mean([reach(each) for each in estimates], axis=0)
    return with_interval(value, (max(0.0, value - below), value + above), estimates[0].n or 0)


def _mean(
    key: str,
    class_sizes: list[float],
    estimates: list[Estimate],
    folds: list[Fold],
    repeats: int,
    pooled: Callable[[str], Estimate],
) -> Estimate:
    rows = sum(estimate.n or 0 for estimate in estimates) / repeats
    values = [estimate.value for estimate in estimates if estimate.value is not None]
    if reasons := [estimate.reason for estimate in estimates if estimate.value is None]:
        return undefined(f"in {len(reasons)} of {len(estimates)} folds, {reasons[0]}", rows)
    if len(values) < 2:
        return undefined("fewer than two folds hold both classes", rows)
    test_share = sum(fold.test_rows for fold in folds) / sum(fold.train_rows for fold in folds)
    low, high = over_folds(values, test_share, class_sizes, lambda: pooled(key))
    least, most = declaration(key).bounds_with(len(class_sizes))
    return with_interval(float(np.mean(values)), (max(least, low), min(most, high)), rows)


def _decisions(
    folds: Sequence[FoldPredictions], point: OperatingPoint | None, plan: Plan
) -> Sequence[Codes | None]:
    if plan.rule is None or point is None or point.source != "chosen":
        return [decide(fold.predictions, point) for fold in folds]
    pooled = _pool(folds)
    sizes = [len(fold.predictions.rows) for fold in folds]
    fold_of_row = np.repeat(np.arange(len(folds)), sizes)
    sample = plan.sample.take(pooled.rows).at_prevalence(plan.prevalence)
    decided = chosen_across_folds(sample, pooled, fold_of_row, plan.rule)
    return np.split(decided, np.cumsum(sizes)[:-1])


def _pool(folds: Sequence[FoldPredictions]) -> Predictions:
    parts = [fold.predictions for fold in folds]
    scores = [part.scores for part in parts if part.scores is not None]
    rows = np.concatenate([part.rows for part in parts])
    return Predictions(rows, None, np.concatenate(scores) if scores else None, parts[0].kind)
