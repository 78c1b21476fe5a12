"""Hold each gate's metric against its limit."""

import math
from typing import Any

from reportgen.checks.check import label
from reportgen.errors import listed
from reportgen.gates.changes import PAIRED, change
from reportgen.results.audit import Results
from reportgen.results.baseline import Baseline
from reportgen.results.estimate import Coordinates, Estimate
from reportgen.results.gates import COMPARISONS, CRITICAL, Condition, Gate, Requirement
from reportgen.stats.disclosure import HIDDEN
from reportgen.stats.glossary import describe
from reportgen.stats.intervals import widened
from reportgen.stats.measure import declaration
from reportgen.stats.tolerance import more_rows, times_to_clear
from reportgen.wording import numbers
from reportgen.wording.prose import upper_first

Located = dict[Coordinates, Estimate]

_IN_WORDS = {
    ">=": "at least",
    "<=": "at most",
    ">": "above",
    "<": "below",
    "==": "exactly",
    "!=": "not",
}
_OUTCOME_ONLY = "the figure is not shown, as it would give away a slice of under five cases"
_NOT_HELD = "this figure was not measured; make a new baseline with this gate in place"


def judge_gate(requirement: Requirement, results: Results) -> Gate:
    gate = requirement.condition
    key = None if gate.at.metric == CRITICAL else gate.at.metric
    outcome = _count_findings(gate, results) if key is None else _judge(requirement, results)
    return Gate(
        text=gate.text,
        description=_describe(requirement, key, results),
        metric=key,
        unit="count" if key is None else describe(results, key).unit,
        change=gate.change,
        end=gate.end,
        operator=gate.operator,
        limit=gate.limit,
        **outcome,
        **_closeness(gate, outcome.get("figure", Estimate()), results),
    )


def _closeness(gate: Condition, figure: Estimate, results: Results) -> dict[str, Any]:
    # A gate on a change's far end asks for evidence of harm, and its absence is the usual pass.
    if figure.low is None or figure.high is None or gate.operator[0] in "=!" or _seeks_harm(gate):
        return {}
    if not figure.low < gate.limit < figure.high:
        return {}
    # The baseline's rows cannot be added to.
    times = None if gate.change else times_to_clear(figure, gate.limit)
    rows = figure.n if gate.at.sample == "cv" else None
    return {"is_close": True, "more_rows": more_rows(times, rows or results.split.test.rows)}


def _seeks_harm(gate: Condition) -> bool:
    return gate.change and (gate.end, gate.operator[0]) in (("high", ">"), ("low", "<"))


def holds(gate: Condition, figure: Estimate) -> bool:
    """An undefined metric never does."""
    number = _compared(gate, figure)
    if number is None:
        return False
    # 0.75 - 0.8 is a hair below -0.05 in floating point, and should not fail for that.
    level = math.isclose(number, gate.limit, rel_tol=1e-12)
    return bool(COMPARISONS[gate.operator](gate.limit if level else number, gate.limit))


def _compared(gate: Condition, figure: Estimate) -> float | None:
    return {None: figure.value, "low": figure.low, "high": figure.high}[gate.end]


def _count_findings(gate: Condition, results: Results) -> dict[str, Any]:
    found = [f.id for f in results.findings if f.severity == "critical" and f.accepted is None]
    figure = Estimate(value=len(found))
    passed = holds(gate, figure)
    return {
        "status": "passed" if passed else "failed",
        "figure": figure,
        "compared": figure.value,
        "reason": f"the audit found {listed(found)}" if found and not passed else None,
    }


def _judge(requirement: Requirement, results: Results) -> dict[str, Any]:
    estimates = {each.at: each.withheld or each.estimate for each in requirement.readings}
    baseline, history = results.baseline, results.history
    if not requirement.condition.change:
        hidden = {each.at for each in requirement.readings if each.withheld}
        return _judge_worst(requirement, estimates, hidden, "it has no interval")
    outcome: dict[str, Any] = {"status": "not_run", "reason": "there is no baseline yet"}
    if baseline is not None:
        outcome = _judge_change(requirement, estimates, baseline, results)
    elif history is not None and history.other_runs:
        outcome["reason"] = "there is no baseline yet for this target, positive class and model"
    if history is not None and history.new_baseline:
        outcome |= {"status": "waived", "reason": "this run starts a new baseline"}
    return outcome


def _judge_change(
    requirement: Requirement, after: Located, baseline: Baseline, results: Results
) -> dict[str, Any]:
    if not baseline.comparable:
        reason = f"the baseline is not comparable: {'; '.join(baseline.reasons)}"
        return {"status": "failed", "figure": Estimate(reason=reason), "reason": reason}
    gate = requirement.condition
    before = dict.fromkeys(after, Estimate(reason=_NOT_HELD))
    before |= {each.at: each.estimate for each in baseline.readings}
    changes = {at: change(after[at], before[at], baseline.overlap) for at in after}
    independent = baseline.overlap == "independent"
    # Such a gate fails on any one change beyond noise, and many changes give noise many chances.
    many_tests = len(changes) > 1 and _seeks_harm(gate)
    if many_tests:
        least, most = declaration(gate.at.metric).bounds_with(len(results.data.classes))
        changes = {at: widened(each, len(changes), most - least) for at, each in changes.items()}
    # A change from an estimate that was never stored is undefined, and gives nothing away.
    hidden = {
        each.at
        for each in requirement.readings
        if each.withheld and before[each.at].reason != HIDDEN
    }
    no_interval = "it has no interval" if independent else PAIRED
    outcome = _judge_worst(requirement, changes, hidden, no_interval)
    clauses = [outcome["reason"]]
    # The report's own table of changes has no slices or classes.
    if outcome["where"] and outcome["status"] == "failed" and outcome["compared"] is not None:
        worst = next(at for at in after if _where(at) == outcome["where"])
        unit, sides = declaration(gate.at.metric).unit, [before[worst], after[worst]]
        then, now = (numbers.number(side.value, unit, sides) for side in sides)
        clauses.insert(0, f"{'the worst' if len(changes) > 1 else 'it'} went from {then} to {now}")
    if many_tests and independent:
        clauses.append(f"the interval is widened to hold for all {len(changes):,} at once")
    return outcome | {"reason": "; ".join(filter(None, clauses)) or None}


def _judge_worst(
    requirement: Requirement, estimates: Located, hidden: set[Coordinates], no_interval: str
) -> dict[str, Any]:
    """Of the `hidden` ones, nothing is told but whether they fail."""
    gate = requirement.condition

    def badness(at: Coordinates) -> tuple[bool, float]:
        number = _compared(gate, estimates[at])
        if at in hidden:
            return at in failing, -math.inf
        if number is None:
            return True, math.inf
        gap = gate.limit - number
        size = {">": gap, "<": -gap, "=": abs(gap), "!": -abs(gap)}[gate.operator[0]]
        return at in failing, size

    failing = dict.fromkeys(at for at in estimates if not holds(gate, estimates[at]))
    worst = max(estimates, key=badness)
    estimate = Estimate(reason=_OUTCOME_ONLY) if worst in hidden else estimates[worst]
    compared = _compared(gate, estimate)
    any_defined = hidden or any(_compared(gate, each) is not None for each in estimates.values())
    failures = len(failing) if len(estimates) > 1 and any_defined else 0
    clauses = []
    if failures:
        names = listed(map(_where, sorted(failing, key=badness, reverse=True)), 3)
        clauses.append(f"it fails for {failures:,} of {len(estimates):,}: {names}")
    if compared is None:
        clauses.append(estimate.reason or no_interval)
    return {
        "status": "failed" if failing else "passed",
        "figure": estimate,
        "where": _where(worst),
        "is_worst": requirement.every and _where(worst) is not None,
        "failures": failures,
        "compared": compared,
        "withheld": worst in hidden,
        "reason": "; ".join(clauses) or None,
    }


def _where(at: Coordinates) -> str | None:
    if at.label is not None:
        return f"class={at.label}"
    return None if at.value is None else at.slice


def _describe(requirement: Requirement, key: str | None, results: Results) -> str:
    gate = requirement.condition
    limit = numbers.significant(gate.limit, 10)
    if key is None and (gate.operator, gate.limit) == ("==", 0):
        return "There is no critical finding"
    if key is None:
        return f"The number of critical findings is {_IN_WORDS[gate.operator]} {limit}"
    if describe(results, key).unit == "percent":
        limit = numbers.significant(100 * gate.limit, 10) + (" points" if gate.change else "%")
    name = label(results, key)
    if describe(results, key).unit == "count":
        name = f"number of {name}"
    if gate.at.sample == "cv":
        name = f"cross-validated {name}"
    elif results.models[0].is_cross_fitted and gate.at.threshold is None:
        name = f"cross-fitted {name}" if describe(results, key).needs == "labels" else name
    if gate.at.at_prevalence:
        name += " at the expected prevalence"
    if gate.at.threshold is not None:
        name += f" at threshold {numbers.significant(gate.at.threshold, 10)}"
    name += _rows_named(requirement, results)
    if gate.change:
        name = f"the change in {name}"
    if gate.end:
        name = f"the {'lower' if gate.end == 'low' else 'upper'} end of the interval of {name}"
    return f"{upper_first(name)} is {_IN_WORDS[gate.operator]} {limit}"


def _rows_named(requirement: Requirement, results: Results) -> str:
    at = requirement.readings[0].at
    if at.label is not None:
        names = {each.label: each.name for each in results.data.classes}
        return " for every class" if requirement.every else f" for class {names[at.label]}"
    if requirement.every:
        return f" {'across' if at.value is None else 'in every slice of'} {at.column}"
    return "" if at.column is None else f" for {at.slice}"
