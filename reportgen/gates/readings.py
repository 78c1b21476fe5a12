"""The estimates that gates name: taken from the results where they are held, else computed."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from reportgen.evaluation.decisions import decide
from reportgen.evaluation.evaluate import Evaluation
from reportgen.evaluation.folds import cross_validate
from reportgen.evaluation.references import at_prevalence
from reportgen.evaluation.slices import parity, rows_by_slice
from reportgen.gates.planning import Scope
from reportgen.predictions import Codes
from reportgen.results.audit import Results
from reportgen.results.estimate import Coordinates, Estimate, Estimates
from reportgen.results.gates import CRITICAL, Condition, Reading, Requirement
from reportgen.results.lookup import audited_estimates
from reportgen.results.performance import OperatingPoint
from reportgen.stats.confusion import count_outcomes
from reportgen.stats.disclosure import HIDDEN
from reportgen.stats.glossary import interval_methods
from reportgen.stats.intervals import undefined
from reportgen.stats.measure import declaration, measure
from reportgen.stats.parity import PARITY
from reportgen.stats.tallied import Tallied, tally_predictions


def with_requirements(evaluation: Evaluation, gates: Sequence[tuple[Condition, Scope]]) -> Results:
    results = evaluation.results
    held = audited_estimates(results) if gates else {}
    requirements = tuple(
        Requirement(
            condition=gate,
            every=scope.every,
            readings=tuple(_read(gate.at, scope, evaluation, held)),
        )
        for gate, scope in gates
    )
    metrics = {*results.interval_methods, *(gate.at.metric for gate, _ in gates)}
    methods = interval_methods(metrics, results.data.task)
    return results.model_copy(update={"requirements": requirements, "interval_methods": methods})


def _read(
    at: Coordinates, scope: Scope, evaluation: Evaluation, held: dict[Coordinates, Estimate]
) -> Iterator[Reading]:
    """One reading for each slice or class in the scope."""
    results, sample, test = evaluation.results, evaluation.sample, evaluation.test
    point, decisions = results.models[0].operating_point, evaluation.decisions
    if at.threshold is not None:
        point = OperatingPoint(source="threshold", threshold=at.threshold)
        decisions = decide(test, point)
    threshold = None if point is None else point.threshold

    def measured(places: Codes, positive: int | None = None) -> Estimate:
        metric, answers = declaration(at.metric), test.take(places)
        if metric.needs == "labels":
            # Without scores there is nothing to sort.
            answers = replace(answers, scores=None)
        decided = None if decisions is None else decisions[places]
        plan = evaluation.plan
        rows = sample.at_prevalence(plan.prevalence if at.at_prevalence else None).take(places)
        if at.at_prevalence and scope.cut is None:
            counted = tally_predictions(sample, answers, decided, threshold, plan.seed)
            return _pick(at_prevalence(counted, None, plan.prevalence, [metric]) or {}, at.metric)
        if at.at_prevalence and not sample.shares.all():
            return undefined("the rows hold only one class", rows.rows)
        tallied = tally_predictions(rows, answers, decided, threshold, plan.seed)
        tallied = tallied if positive is None else _of_class(tallied, positive)
        return _pick(measure(tallied, [metric]).overall, at.metric)

    everything = np.arange(len(test.rows))
    if at.metric == CRITICAL:
        return
    if at.sample == "cv" and at not in held:
        folds = cross_validate(evaluation.folds, point, evaluation.plan, [declaration(at.metric)])
        yield Reading(at=at, estimate=_pick(folds.mean if folds else {}, at.metric))
    elif scope.cut is None and not scope.places:
        yield Reading(at=at, estimate=held.get(at) or measured(everything))
    elif scope.cut is None:
        for place in scope.places:
            own = replace(at, label=results.data.classes[place].label)
            yield Reading(at=own, estimate=held.get(own) or measured(everything, place))
    else:
        at, rows = replace(at, column=scope.cut.column), rows_by_slice(scope.cut, test)
        [slicing] = [each for each in results.models[0].slices if each.column == at.column]
        hidden = {each.value: each.rows for each in slicing.slices if each.hidden}
        if at.metric in PARITY and decisions is not None:
            matrices = {n: count_outcomes(sample.take(r), decisions[r]) for n, r in rows.items()}
            # Parity is the gap between two slices, and either may be a hidden one.
            yield _reading(at, parity(matrices)[at.metric], sum(hidden.values()))
            return
        for name in rows if scope.every else [scope.cut.names[scope.places[0]]]:
            own = replace(at, value=name)
            estimate = undefined("the slice has no test rows", 0)
            if name in rows:
                estimate = held[own] if own in held and name not in hidden else measured(rows[name])
            yield _reading(own, estimate, hidden.get(name, 0))


def _reading(at: Coordinates, estimate: Estimate, hidden_rows: int) -> Reading:
    if hidden_rows:
        return Reading(at=at, estimate=undefined(HIDDEN, hidden_rows), withheld=estimate)
    return Reading(at=at, estimate=estimate)


def _of_class(tallied: Tallied, place: int) -> Tallied:
    """One class as the positive, against the rest."""
    if not tallied.sample.is_binary:
        return tallied.against_rest(place)
    if place == 1:
        return tallied
    if (table := tallied.table) is not None:
        scores = np.tile(table.scores, 2)[table.cell_of_row]
        turned = 1 - scores if tallied.probabilities else -scores
        tallied = replace(tallied, class_scores=np.column_stack([turned, scores]))
    return tallied.against_rest(0)


def _pick(estimates: Estimates, key: str) -> Estimate:
    # Only net benefit can pass the plan and still be absent, for want of a known threshold.
    return estimates.get(key) or Estimate(
        reason="the decisions were not cut at a known probability"
    )
