"""Run every probe that applies to the model under audit."""

import math

import numpy as np

from reportgen.dataset.dataset import Dataset
from reportgen.evaluation.decisions import decide
from reportgen.evaluation.folds import test_sample
from reportgen.evaluation.plan import Plan
from reportgen.predictions import Codes, Experiment, Predictions
from reportgen.probes.drift import probe_drift
from reportgen.probes.duplicates import probe_duplicates
from reportgen.probes.leakage import probe_leakage
from reportgen.probes.segments import probe_segments
from reportgen.results.audit import Results
from reportgen.results.estimate import Estimates
from reportgen.results.probes import Probes, SimpleModel
from reportgen.stats.measure import measure
from reportgen.stats.metrics import METRICS
from reportgen.stats.paired import Side, differences
from reportgen.stats.tallied import tally_predictions
from reportgen.stats.tally import Sample


def probe(dataset: Dataset, plan: Plan, experiment: Experiment, results: Results) -> Probes:
    model, test = results.models[0], experiment.outputs[0].test
    sample = test_sample(experiment, plan)
    duplicates = None
    if sides := _sides(experiment):
        error_rate = 1 - (_value(model.test, "accuracy") or float(sample.shares.max()))
        error_rate = min(error_rate, 1 - float(sample.shares.max()))
        duplicates = probe_duplicates(dataset, *sides, error_rate, plan.seed)
    training_gap = (_value(model.train, "roc_auc") or 1) - (_value(model.test, "roc_auc") or 0)
    decisions, in_use = decide(test, model.operating_point), sample.at_prevalence(plan.prevalence)
    return Probes(
        segments=probe_segments(dataset, in_use, test, decisions, results.is_risk_model, plan.seed),
        drift=probe_drift(dataset, plan.sample, experiment, training_gap < 0.03, plan.seed),
        leakage=probe_leakage(dataset, plan.seed),
        duplicates=duplicates,
        simple_model=_simple_model(sample, test, experiment.simple_model, plan.seed),
    )


def _sides(experiment: Experiment) -> tuple[Codes, Codes] | None:
    """Training and test rows. Without a hold-out, a quarter of the folds stand for the latter."""
    first = experiment.outputs[0]
    if experiment.train_rows is not None:
        return experiment.train_rows, first.test.rows
    folds = [fold.predictions.rows for fold in first.folds if fold.repeat == 1]
    cut = math.ceil(len(folds) / 4)
    return (np.concatenate(folds[cut:]), np.concatenate(folds[:cut])) if folds else None


def _value(estimates: Estimates | None, key: str) -> float | None:
    return estimates[key].value if estimates and key in estimates else None


def _simple_model(
    sample: Sample, test: Predictions, simple: Predictions | None, seed: int
) -> SimpleModel | None:
    """How far the logistic preset is ahead of the model, on the same test rows."""
    if simple is None:
        return None
    key = "accuracy" if test.scores is None else "roc_auc"
    sides = []
    for predictions in (simple, test):
        tallied = tally_predictions(sample, predictions, predictions.labels, seed=seed)
        estimates = measure(tallied, [METRICS[key]]).overall
        if _value(estimates, key) is None:
            return None
        sides.append(Side({key: estimates[key]}, tallied, predictions.labels))
    advantage = differences(*sides)[key].estimate
    return SimpleModel(metric=key, value=sides[0].estimates[key].value or 0.0, advantage=advantage)
