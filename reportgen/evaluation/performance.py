"""All the figures and curves of one model."""

import numpy as np

from reportgen.evaluation.classes import class_results, filled_cells
from reportgen.evaluation.decisions import Decided, TestRows, decide
from reportgen.evaluation.folds import cross_validate
from reportgen.evaluation.plan import Plan
from reportgen.evaluation.references import at_prevalence, no_skill
from reportgen.evaluation.thresholds import compare_thresholds
from reportgen.predictions import Candidate, Predictions
from reportgen.results.estimate import Figures
from reportgen.results.performance import Calibration, ModelResults, OperatingPoint, Ranking
from reportgen.stats import curves
from reportgen.stats.calibration import LOSS_CLIP, reliability
from reportgen.stats.judged import Judged, judge
from reportgen.stats.measure import measure
from reportgen.stats.table import sort_scores


def assess(candidate: Candidate, rows: TestRows, decided: Decided, plan: Plan) -> ModelResults:
    test, point = rows.of(candidate.test), decided.point
    threshold = None if point is None else point.threshold
    judged = judge(rows.sample, test, decided.decisions, threshold, plan.seed)
    measured = measure(judged, per_class=True)
    table, confusion = judged.table, judged.confusion
    both_classes = table is not None and bool(table.class_rows.all())
    return ModelResults(
        info=candidate.info,
        operating_point=point,
        test=measured.overall,
        no_skill=no_skill(judged, measured.overall),
        train=_training_figures(candidate.train, point, plan),
        cv=cross_validate(candidate.folds, point, plan),
        thresholds=compare_thresholds(judged, test, plan.thresholds, decided, measured.overall),
        choice=decided.choice,
        at_prevalence=(
            at_prevalence(confusion, plan.prevalence, plan.seed)
            if confusion and plan.prevalence
            else None
        ),
        ranking=_ranking(judged, test.sign, both_classes),
        calibration=_calibration(judged),
        decision_curve=(
            curves.decision_curve(table)
            if table and both_classes and judged.probabilities
            else None
        ),
        classes=class_results(judged, measured.per_class),
        confusion=filled_cells(confusion),
        features=candidate.features,
    )


def _training_figures(
    train: Predictions | None, point: OperatingPoint | None, plan: Plan
) -> Figures | None:
    """Without intervals: rows that a model was fitted on are no sample of what it will meet."""
    if train is None:
        return None
    threshold = None if point is None else point.threshold
    judged = judge(plan.sample.take(train.rows), train, decide(train, point), threshold)
    return measure(judged).overall


def _ranking(judged: Judged, sign: int, both_classes: bool) -> Ranking | None:
    if (table := judged.table) is None:
        return None
    return Ranking(
        distribution=curves.distribution(table, sign, judged.probabilities),
        rates=curves.rates(table, sign, judged.probabilities),
        roc=curves.roc(table, binned=judged.binned) if both_classes else None,
        precision_recall=curves.precision_recall(table) if both_classes else None,
        deciles=curves.deciles(table) if both_classes else (),
    )


def _calibration(judged: Judged) -> Calibration | None:
    if not judged.probabilities:
        return None
    table, sample = judged.table, judged.sample
    if (scores := judged.class_scores) is not None:
        right = np.argmax(scores, axis=1) == sample.truth
        table = sort_scores(sample.tally, right, scores.max(axis=1))
    if table is None:
        return None
    tally, chance = judged.chance_of_truth
    ruled_out = round(tally.rows[chance < LOSS_CLIP].sum())
    return reliability(table).model_copy(update={"ruled_out_rows": ruled_out})
