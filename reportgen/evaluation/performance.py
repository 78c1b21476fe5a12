"""All the metrics and curves of one model."""

from dataclasses import dataclass

import numpy as np

from reportgen.evaluation.classes import class_results, filled_cells
from reportgen.evaluation.decisions import TestRows, choose_operating_point, decide
from reportgen.evaluation.development import development
from reportgen.evaluation.folds import cross_validate
from reportgen.evaluation.plan import Plan
from reportgen.evaluation.recalibration import recalibrate
from reportgen.evaluation.references import at_prevalence, no_skill
from reportgen.evaluation.thresholds import compare_thresholds
from reportgen.predictions import Codes, Experiment, ModelOutput, Predictions
from reportgen.results.estimate import Estimate, Estimates
from reportgen.results.performance import Calibration, ModelResults, OperatingPoint, Ranking
from reportgen.stats import curves
from reportgen.stats.calibration import LOSS_CLIP, is_clipped, slope
from reportgen.stats.decision_curve import decision_curve
from reportgen.stats.measure import declaration, measure
from reportgen.stats.metrics import METRICS, ROUTINE
from reportgen.stats.score_methods import Area, Gini
from reportgen.stats.tallied import Tallied, tally_predictions


@dataclass(frozen=True)
class Assessed:
    """A model's results, and what they were measured on."""

    results: ModelResults
    test: Predictions
    decisions: Codes | None
    tallied: Tallied
    in_use: Tallied
    """At the prevalence in use, if one was given."""


def assess(output: ModelOutput, rows: TestRows, plan: Plan, experiment: Experiment) -> Assessed:
    decided = choose_operating_point(output, rows, plan)
    test, point, decisions = rows.of(output.test), decided.point, decided.decisions
    threshold = None if point is None else point.threshold
    in_use = tallied = tally_predictions(rows.sample, test, decisions, threshold, plan.seed)
    if plan.prevalence:
        sample = rows.sample.at_prevalence(plan.prevalence)
        in_use = tally_predictions(sample, test, decisions, threshold, plan.seed)
    back_tests = plan.cuts and rows.sample.is_binary and not plan.prevalence
    measured = measure(tallied, METRICS.values() if back_tests else ROUTINE, per_class=True)
    estimates, cv = measured.overall, cross_validate(output.folds, point, plan)
    method, train_rows = experiment.split.method, experiment.train_rows
    if cv and method == "folds":
        # Two fits' scores are not on one scale, so the AUC of pooled rows is too low.
        areas = [key for key in estimates if isinstance(declaration(key).method, Area | Gini)]
        estimates |= {key: cv.mean[key] for key in areas if cv.mean[key].value is not None}
    both_classes = tallied.table is not None and bool(tallied.table.class_rows.all())
    results = ModelResults(
        info=output.info,
        operating_point=point,
        test=estimates,
        no_skill=no_skill(tallied, estimates),
        train=_training_figures(output.train, point, plan),
        cv=cv,
        thresholds=compare_thresholds(tallied, test, plan, decided, estimates),
        choice=decided.choice,
        at_prevalence=at_prevalence(tallied, in_use, plan.prevalence),
        ranking=_ranking(tallied, test.sign, both_classes),
        calibration=_calibration(in_use),
        recalibration=recalibrate(tallied, in_use, plan.prevalence),
        development=(
            development(output, train_rows, plan)
            if train_rows is not None and method in ("table", "time")
            else None
        ),
        decision_curve=(
            decision_curve(in_use.table, None if point and point.is_assumed else threshold)
            if in_use.table and both_classes and tallied.probabilities
            else None
        ),
        classes=class_results(tallied, measured.per_class),
        confusion=filled_cells(tallied),
        features=output.features,
    )
    return Assessed(results, test, decisions, tallied, in_use)


def _training_figures(
    train: Predictions | None, point: OperatingPoint | None, plan: Plan
) -> Estimates | None:
    """Without intervals: rows that a model was fitted on are no sample of what it will meet."""
    if train is None:
        return None
    threshold = None if point is None else point.threshold
    tallied = tally_predictions(
        plan.sample.take(train.rows), train, decide(train, point), threshold
    )
    return measure(tallied).overall


def _ranking(tallied: Tallied, sign: int, both_classes: bool) -> Ranking | None:
    if (table := tallied.table) is None:
        return None
    return Ranking(
        distribution=curves.distribution(table, sign, tallied.probabilities),
        rates=curves.rates(table, sign, tallied.probabilities),
        roc=curves.roc(table, binned=tallied.binned) if both_classes else None,
        precision_recall=curves.precision_recall(table) if both_classes else None,
        deciles=curves.deciles(table) if both_classes else (),
    )


def _calibration(tallied: Tallied) -> Calibration | None:
    if not tallied.probabilities or tallied.reliability is None:
        return None
    tally, chance = tallied.chance_of_truth
    found = {
        "ruled_out_rows": round(tally.rows[chance < LOSS_CLIP].sum()),
        "curve": tallied.smooth and tallied.smooth.drawn(),
        "inner_slope": _inner_slope(tallied) if tallied.reliability.clipped_rows else None,
    }
    return tallied.reliability.model_copy(update=found)


def _inner_slope(tallied: Tallied) -> Estimate | None:
    """Only where it could explain a slope that is clearly too low."""
    table = tallied.table
    fit = tallied.fitted(slope) if table and table.class_rows.all() else None
    if table is None or fit is None or fit.value > 0.9:
        return None
    scores = np.tile(table.scores, 2)[table.cell_of_row]
    inner = np.flatnonzero(~is_clipped(scores))
    if not len(inner):
        return None
    predictions = Predictions(inner, None, scores[inner], "probability")
    rest = tally_predictions(tallied.sample.take(inner), predictions, None, seed=tallied.seed)
    return METRICS["calibration_slope"].method(rest)
