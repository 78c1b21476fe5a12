"""How scores become decisions: the operating point, given or chosen."""

from dataclasses import dataclass, replace

import numpy as np

from reportgen.errors import InputError
from reportgen.evaluation.plan import Plan
from reportgen.evaluation.references import at_prevalence
from reportgen.predictions import NO_ANSWER, Codes, Floats, ModelOutput, Predictions
from reportgen.results.performance import Choice, OperatingPoint
from reportgen.stats.choice import ThresholdRule, assign_parts, choose, cross_fit
from reportgen.stats.measure import measure
from reportgen.stats.score_table import ScoreTable, sort_scores
from reportgen.stats.tallied import tally_predictions
from reportgen.stats.tally import Sample


@dataclass(frozen=True)
class TestRows:
    """The rows that every model is judged on."""

    sample: Sample
    places: Codes | None = None
    """Set when the rows are dealt into parts: where each piece lies among the test rows."""
    part: Codes | None = None

    def of(self, predictions: Predictions) -> Predictions:
        return predictions if self.places is None else predictions.take(self.places)


@dataclass(frozen=True)
class Decisions:
    point: OperatingPoint | None
    decisions: Codes | None
    choice: Choice | None = None


def decide(predictions: Predictions, point: OperatingPoint | None) -> Codes | None:
    """The class that each row gets at an operating point."""
    if point is None:
        return None
    if point.source in ("predict", "prediction"):
        return predictions.labels
    if point.threshold is None:
        return np.asarray(predictions.oriented.argmax(axis=1))
    return flagged(predictions, predictions.sign * point.threshold)


def flagged(predictions: Predictions, threshold: Floats | float) -> Codes:
    """A row with no valid answer has none at any threshold."""
    decisions = (predictions.oriented >= threshold).view(np.int8)
    if predictions.may_abstain:
        decisions[predictions.labels == NO_ANSWER] = NO_ANSWER
    return decisions


def test_rows(outputs: tuple[ModelOutput, ...], sample: Sample, plan: Plan) -> TestRows:
    """The test rows, dealt into parts if a threshold has to be chosen on them."""
    _check_thresholds(outputs, plan)
    unfitted = [c.test for c in outputs if c.out_of_fold is None and c.test.scores is not None]
    if plan.rule is None or not unfitted:
        return TestRows(sample)
    places, count, part = assign_parts(sample, [test.oriented for test in unfitted], plan.seed)
    return TestRows(replace(sample.take(places), count=count), places, part)


def plan_for(output: ModelOutput, first: ModelOutput, plan: Plan) -> Plan:
    """Thresholds are meant for the first model, and reach another only if its scale is alike."""
    test = output.test
    if output is first or test.scores is None or not plan.thresholds:
        return plan
    alike = test.kind == first.test.kind and (
        test.kind == "probability" or test.scores.min() <= plan.thresholds[0] <= test.scores.max()
    )
    return plan if alike else replace(plan, thresholds=())


def choose_operating_point(output: ModelOutput, rows: TestRows, plan: Plan) -> Decisions:
    """The operating point of one model, and its decisions on the test rows."""
    test = rows.of(output.test)
    point = _default_point(output, plan)
    default = decide(test, point)
    if plan.rule is None or test.scores is None:
        return Decisions(point, default)

    tuning = output.out_of_fold
    sample = rows.sample if tuning is None else plan.sample.take(tuning.rows)
    sample = sample.at_prevalence(plan.prevalence)
    table = _table(sample, tuning or test)
    best, met = choose(table.scores, table.weight, plan.rule)
    chosen = OperatingPoint(source="chosen", threshold=test.sign * best)
    decisions, by_part = decide(test, chosen), np.empty(0)
    unscored = replace(test, scores=None)
    apparent = unchosen = None
    if tuning is None and rows.part is not None:
        apparent = tally_predictions(rows.sample, unscored, decisions, chosen.threshold)
        by_part = cross_fit(sample, table, rows.part, plan.rule)
        decisions = flagged(test, by_part[rows.part])
    if point is not None:
        unchosen = tally_predictions(rows.sample, unscored, default, point.threshold, plan.seed)
    choice = Choice(
        rule=plan.rule_text,
        goal=plan.rule.goal,
        method="cross_fitted" if tuning is None else "out_of_fold",
        threshold=test.sign * best,
        floor=plan.rule.floor,
        met=met,
        part_thresholds=tuple(test.sign * by_part),
        default_point=point,
        default=unchosen and measure(unchosen).overall,
        apparent=apparent and measure(apparent).overall,
        default_at_prevalence=unchosen and at_prevalence(unchosen, None, plan.prevalence),
        apparent_at_prevalence=apparent and at_prevalence(apparent, None, plan.prevalence),
    )
    return Decisions(chosen, decisions, choice)


def chosen_across_folds(
    sample: Sample, pooled: Predictions, fold: Codes, rule: ThresholdRule
) -> Codes:
    """Decisions for out-of-fold predictions, each fold at the threshold that the others pick."""
    by_fold = cross_fit(sample, _table(sample, pooled), fold, rule)
    return (pooled.oriented >= by_fold[fold]).view(np.int8)


def _table(sample: Sample, predictions: Predictions) -> ScoreTable:
    return sort_scores(sample.tally, sample.y_true, predictions.oriented)


def _default_point(output: ModelOutput, plan: Plan) -> OperatingPoint | None:
    test = output.test
    if plan.thresholds and test.scores is not None:
        return OperatingPoint(source="threshold", threshold=plan.thresholds[0])
    two_class_probabilities = test.kind == "probability" and plan.sample.is_binary
    half = OperatingPoint(source="default", threshold=0.5)
    if test.labels is not None:
        as_half = two_class_probabilities and np.array_equal(test.labels, test.oriented >= 0.5)
        return OperatingPoint(
            source="prediction" if output.info.origin == "given" else "predict",
            threshold=0.5 if as_half else None,
        )
    if not plan.sample.is_binary:
        return OperatingPoint(source="most_probable")
    return half if two_class_probabilities else None


def _check_thresholds(outputs: tuple[ModelOutput, ...], plan: Plan) -> None:
    first = outputs[0]
    if first.test.scores is None and (plan.thresholds or plan.rule):
        flag = "--threshold" if plan.thresholds else "--choose-threshold"
        raise InputError(
            f'{flag} needs scores, and "{first.info.name}" gives labels only. '
            f"Leave {flag} out, or name a column of scores with --score."
        )
    if plan.prevalence and not (plan.rule or _default_point(first, plan)):
        raise InputError(
            f'--prevalence restates the figures at a threshold, and "{first.info.name}" has none, '
            "as its scores are not probabilities. Add --threshold or --choose-threshold."
        )
    outside = [threshold for threshold in plan.thresholds if not 0 <= threshold <= 1]
    if outside and first.test.kind == "probability":
        raise InputError(
            f'--threshold {outside[0]:g} cannot apply to "{first.info.name}", whose scores are '
            "probabilities. Give a threshold from 0 to 1."
        )
