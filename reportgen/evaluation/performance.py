"""All the metrics and curves of one model."""

import numpy as np

from reportgen.evaluation.classes import class_results, filled_cells
from reportgen.evaluation.decisions import Decisions, TestRows, decide
from reportgen.evaluation.folds import cross_validate
from reportgen.evaluation.plan import Plan
from reportgen.evaluation.references import at_prevalence, no_skill
from reportgen.evaluation.thresholds import compare_thresholds
from reportgen.predictions import ModelOutput, Predictions
from reportgen.results.estimate import Estimates
from reportgen.results.performance import Calibration, ModelResults, OperatingPoint, Ranking
from reportgen.stats import curves
from reportgen.stats.calibration import LOSS_CLIP, reliability
from reportgen.stats.measure import measure
from reportgen.stats.score_table import sort_scores
from reportgen.stats.tallied import Tallied, tally_predictions


def assess(output: ModelOutput, rows: TestRows, decided: Decisions, plan: Plan) -> ModelResults:
    test, point = rows.of(output.test), decided.point
    threshold = None if point is None else point.threshold
    tallied = tally_predictions(rows.sample, test, decided.decisions, threshold, plan.seed)
    measured = measure(tallied, per_class=True)
    table, confusion = tallied.table, tallied.confusion
    both_classes = table is not None and bool(table.class_rows.all())
    return ModelResults(
        info=output.info,
        operating_point=point,
        test=measured.overall,
        no_skill=no_skill(tallied, measured.overall),
        train=_training_figures(output.train, point, plan),
        cv=cross_validate(output.folds, point, plan),
        thresholds=compare_thresholds(tallied, test, plan.thresholds, decided, measured.overall),
        choice=decided.choice,
        at_prevalence=(
            at_prevalence(confusion, plan.prevalence, plan.seed)
            if confusion and plan.prevalence
            else None
        ),
        ranking=_ranking(tallied, test.sign, both_classes),
        calibration=_calibration(tallied),
        decision_curve=(
            curves.decision_curve(table)
            if table and both_classes and tallied.probabilities
            else None
        ),
        classes=class_results(tallied, measured.per_class),
        confusion=filled_cells(tallied),
        features=output.features,
    )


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
    if not tallied.probabilities:
        return None
    table, sample = tallied.table, tallied.sample
    if (scores := tallied.class_scores) is not None:
        right = np.argmax(scores, axis=1) == sample.y_true
        table = sort_scores(sample.tally, right, scores.max(axis=1))
    if table is None:
        return None
    tally, chance = tallied.chance_of_truth
    ruled_out = round(tally.rows[chance < LOSS_CLIP].sum())
    return reliability(table).model_copy(update={"ruled_out_rows": ruled_out})
