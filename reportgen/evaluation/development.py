"""The development sample's figures, which the test rows are held against."""

from dataclasses import replace

import numpy as np

from reportgen.evaluation.folds import out_of_fold
from reportgen.evaluation.plan import Plan
from reportgen.predictions import Codes, ModelOutput, Predictions
from reportgen.results.estimate import Estimate, Estimates
from reportgen.results.performance import Development
from reportgen.stats.intervals import reach, with_interval
from reportgen.stats.measure import declaration, measure
from reportgen.stats.metrics import METRICS, ROUTINE
from reportgen.stats.tallied import tally_predictions
from reportgen.stats.tally import Sample

_OF_SCORES = tuple(metric for metric in ROUTINE if metric.needs != "labels")
_WITHIN_FOLDS = ("roc_auc", "gini", "implied_auc")
"""These compare rows with each other, and the scores of two fits are not on one scale."""


def development(output: ModelOutput, train_rows: Codes, plan: Plan) -> Development | None:
    """For a model trained here, from cross-validation within the training rows."""
    if output.test.scores is None:
        return None
    trained = output.info.origin == "trained"
    parts = []
    if trained:
        first = [fold for fold in output.folds if fold.repeat == 1]
        kept = [replace(f, predictions=_among(f.predictions, train_rows)) for f in first]
        folds = [fold for fold in kept if len(fold.predictions.rows)]
        if not folds:
            return None
        parts = [fold.predictions for fold in folds]
        sample, predictions = out_of_fold(folds, plan)
    elif output.train is not None and output.train.scores is not None:
        sample, predictions = plan.sample.take(output.train.rows), output.train
    else:
        return None

    def measured(rows: Sample, prevalence: float | None) -> Estimates:
        metrics = [metric for metric in _OF_SCORES if metric.restated or not prevalence]
        tallied = tally_predictions(
            rows.at_prevalence(prevalence), predictions, None, seed=plan.seed
        )
        estimates = measure(tallied, metrics).overall
        return estimates | _means(estimates, parts, plan, prevalence)

    restates = plan.prevalence is not None and sample.shares.all()
    return Development(
        figures=measured(sample, None),
        at_prevalence=measured(sample, plan.prevalence) if restates else None,
        rows=sample.rows,
        cross_validated=trained,
    )


def _among(predictions: Predictions, rows: Codes) -> Predictions:
    return predictions.take(np.flatnonzero(np.isin(predictions.rows, rows)))


def _means(
    pooled: Estimates, folds: list[Predictions], plan: Plan, prevalence: float | None
) -> Estimates:
    """Means over the folds, with the widths that their pooled rows give."""
    metrics = [METRICS[key] for key in _WITHIN_FOLDS if pooled.get(key, Estimate()).low is not None]
    samples = [plan.sample.take(fold.rows).at_prevalence(prevalence) for fold in folds]
    per_fold = [
        measure(tally_predictions(sample, fold, None), metrics).overall
        for sample, fold in zip(samples, folds, strict=True)
    ]
    means = {}
    for key in per_fold[0] if per_fold else ():
        held = [each[key] for each in per_fold if each[key].value is not None]
        if held:
            mean = np.average(
                [each.value or 0.0 for each in held], weights=[f.n or 1 for f in held]
            )
            _, below, above = reach(pooled[key])
            least, most = declaration(key).bounds
            ends = max(least, mean - below), min(most, mean + above)
            means[key] = with_interval(float(mean), ends, pooled[key].n or 0)
    return means
