"""Hold each gate's metric against its limit."""

import math
from collections.abc import Collection
from typing import Any

from reportgen.checks.check import label
from reportgen.errors import listed
from reportgen.gates.changes import PAIRED, change
from reportgen.gates.syntax import CRITICAL, Condition
from reportgen.results.audit import Results
from reportgen.results.baseline import Baseline
from reportgen.results.estimate import Estimate
from reportgen.results.gates import COMPARISONS, Gate
from reportgen.results.lookup import PARITY, base_metric
from reportgen.stats.disclosure import HIDDEN
from reportgen.stats.intervals import widened
from reportgen.stats.measure import declaration
from reportgen.wording import numbers
from reportgen.wording.prose import upper_first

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


def judge_gate(gate: Condition, results: Results) -> Gate:
    key = None if gate.figure.metric == CRITICAL else base_metric(gate.figure.metric)
    return Gate(
        text=gate.text,
        description=_describe(gate, key, results),
        metric=key,
        unit="count" if key is None else results.glossary[key].unit,
        change=gate.change,
        end=gate.end,
        operator=gate.operator,
        limit=gate.limit,
        **(_count_findings(gate, results) if key is None else _judge_figure(gate, results)),
    )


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


def _judge_figure(gate: Condition, results: Results) -> dict[str, Any]:
    hidden = results.withheld_readings.get(gate.figure.name, {})
    figures = results.readings[gate.figure.name] | hidden
    baseline, history = results.baseline, results.history
    if not gate.change:
        return _judge_worst(gate, figures, hidden, "it has no interval")
    outcome: dict[str, Any] = {"status": "not_run", "reason": "there is no baseline yet"}
    if baseline is not None:
        outcome = _judge_change(gate, figures, baseline, results)
    elif history is not None and history.other_runs:
        outcome["reason"] = "there is no baseline yet for this target, positive class and model"
    if history is not None and history.new_baseline:
        outcome |= {"status": "waived", "reason": "this run starts a new baseline"}
    return outcome


def _judge_change(
    gate: Condition, figures: dict[str, Estimate], baseline: Baseline, results: Results
) -> dict[str, Any]:
    if not baseline.comparable:
        reason = f"the baseline is not comparable: {'; '.join(baseline.reasons)}"
        return {"status": "failed", "figure": Estimate(reason=reason), "reason": reason}
    before = baseline.readings.get(gate.figure.name, {})
    changes = {
        where: change(figure, before.get(where, Estimate(reason=_NOT_HELD)), baseline.overlap)
        for where, figure in figures.items()
    }
    independent = baseline.overlap == "independent"
    # Such a gate fails on any one change beyond noise, and many changes give noise many chances.
    many_tests = len(changes) > 1 and (gate.end, gate.operator[0]) in (("high", ">"), ("low", "<"))
    if many_tests:
        least, most = declaration(gate.figure.metric).bounds_with(len(results.data.classes))
        changes = {
            where: widened(figure, len(changes), most - least) for where, figure in changes.items()
        }
    # A change from a metric that was never stored is undefined, and gives nothing away.
    hidden = [
        where
        for where in results.withheld_readings.get(gate.figure.name, ())
        if before.get(where, Estimate()).reason != HIDDEN
    ]
    outcome = _judge_worst(gate, changes, hidden, "it has no interval" if independent else PAIRED)
    clauses = [outcome["reason"]]
    where = outcome["where"]
    # The report's own table of changes has no slices or classes.
    if where and outcome["status"] == "failed" and outcome["compared"] is not None:
        unit, sides = declaration(gate.figure.metric).unit, [before[where], figures[where]]
        then, now = (numbers.number(side.value, unit, sides) for side in sides)
        clauses.insert(0, f"{'the worst' if len(changes) > 1 else 'it'} went from {then} to {now}")
    if many_tests and independent:
        clauses.append(f"the interval is widened to hold for all {len(changes):,} at once")
    return outcome | {"reason": "; ".join(filter(None, clauses)) or None}


def _judge_worst(
    gate: Condition, figures: dict[str, Estimate], hidden: Collection[str], no_interval: str
) -> dict[str, Any]:
    """Of the `hidden` ones, nothing is told but whether they fail."""

    def badness(where: str) -> tuple[bool, float]:
        number = _compared(gate, figures[where])
        if where in hidden:
            return where in failing, -math.inf
        if number is None:
            return True, math.inf
        gap = gate.limit - number
        size = {">": gap, "<": -gap, "=": abs(gap), "!": -abs(gap)}[gate.operator[0]]
        return where in failing, size

    failing = dict.fromkeys(where for where in figures if not holds(gate, figures[where]))
    worst = max(figures, key=badness)
    figure = Estimate(reason=_OUTCOME_ONLY) if worst in hidden else figures[worst]
    compared = _compared(gate, figure)
    clauses = []
    all_undefined = not hidden and all(_compared(gate, f) is None for f in figures.values())
    if failing and len(figures) > 1 and not all_undefined:
        names = listed(sorted(failing, key=badness, reverse=True), 3)
        clauses.append(f"it fails for {len(failing):,} of {len(figures):,}: {names}")
    if compared is None:
        clauses.append(figure.reason or no_interval)
    return {
        "status": "failed" if failing else "passed",
        "figure": figure,
        "where": worst if worst and gate.figure.metric not in PARITY else None,
        "compared": compared,
        "withheld": worst in hidden,
        "reason": "; ".join(clauses) or None,
    }


def _describe(gate: Condition, key: str | None, results: Results) -> str:
    figure, limit = gate.figure, numbers.significant(gate.limit, 10)
    if key is None and (gate.operator, gate.limit) == ("==", 0):
        return "There is no critical finding"
    if key is None:
        return f"The number of critical findings is {_IN_WORDS[gate.operator]} {limit}"
    if results.glossary[key].unit == "percent":
        limit = numbers.significant(100 * gate.limit, 10) + (" points" if gate.change else "%")
    name = label(results, key)
    if results.glossary[key].unit == "count":
        name = f"number of {name}"
    name = ("cross-validated " if figure.cv else "") + name
    if key != figure.metric:
        name += " at the expected prevalence"
    if figure.threshold is not None:
        name += f" at threshold {numbers.significant(figure.threshold, 10)}"
    name += _rows_named(gate, results)
    if gate.change:
        name = f"the change in {name}"
    if gate.end:
        name = f"the {'lower' if gate.end == 'low' else 'upper'} end of the interval of {name}"
    return f"{upper_first(name)} is {_IN_WORDS[gate.operator]} {limit}"


def _rows_named(gate: Condition, results: Results) -> str:
    if gate.figure.within is None:
        return ""
    within = gate.figure.within.strip()
    columns = [slicing.column for slicing in results.models[0].slices]
    if within in columns:
        return f" {'across' if gate.figure.metric in PARITY else 'in every slice of'} {within}"
    if within == "class":
        return " for every class"
    where = next(iter(results.readings[gate.figure.name]))
    names = {f"class={each.label}": f"class {each.name}" for each in results.data.classes}
    return f" for {where if 'class' in columns else names.get(where, where)}"
