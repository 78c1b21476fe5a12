"""What a check is: one function from the results to one of four outcomes."""

from collections.abc import Callable
from dataclasses import dataclass, field

from reportgen.results.audit import Results
from reportgen.results.estimate import Estimate
from reportgen.results.review import Parts, Severity
from reportgen.stats.glossary import describe
from reportgen.stats.tolerance import Weighed
from reportgen.wording import numbers
from reportgen.wording.prose import lower_first


@dataclass(frozen=True)
class Found:
    severity: Severity
    title: str
    message: str
    advice: str
    evidence: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Inconclusive:
    reason: str
    """A clause with the estimate, and what a pass needs."""
    times: float | None = None
    """How many times the test rows would settle it."""


@dataclass(frozen=True)
class NotRun:
    """The check does not apply to this audit."""

    reason: str


Outcome = Found | Inconclusive | NotRun | None
"""None is a pass."""


@dataclass(frozen=True)
class BySlice:
    outcome: Outcome
    parts: Parts


ONE_CLASS = NotRun("the test rows hold only one class")
NO_DECISION = NotRun("no threshold was chosen")
NO_FEATURES = NotRun("no features were given")
NEARLY_FOUND = 2
"""How many times the rows it takes to confirm a defect that misses only a stricter test."""

CheckFunction = Callable[[Results], Outcome | BySlice]


@dataclass(frozen=True)
class Declared:
    question: str
    topic: str
    """A word or two, by which page one names the check while it is open."""
    function: CheckFunction


CHECKS: dict[str, Declared] = {}
"""By id."""


def check(question: str, topic: str = "") -> Callable[[CheckFunction], CheckFunction]:
    """Declare a check. The function's name is the id of its finding."""

    def declare(function: CheckFunction) -> CheckFunction:
        name = function.__name__
        CHECKS[name] = Declared(question, topic or name.replace("_", " "), function)
        return function

    return declare


def unless_passed(weighed: Weighed, reason: str) -> Inconclusive | None:
    """For a check that has found nothing."""
    if weighed.status == "found":
        # Only the check's own, stricter test is still to be met.
        return Inconclusive(reason, NEARLY_FOUND)
    return None if weighed.status == "passed" else Inconclusive(reason, weighed.times)


def apart(first: float, second: float) -> tuple[str, str]:
    """Two shares, with the digits that it takes to show their gap."""
    gap = Estimate(low=min(first, second), high=max(first, second))
    return numbers.number(first, "percent", [gap]), numbers.number(second, "percent", [gap])


def shown(results: Results, key: str, estimate: Estimate) -> str:
    """A metric with its interval, as the report prints it."""
    unit = describe(results, key).unit
    interval = numbers.interval(estimate, unit)
    return numbers.value(estimate, unit) + (f" (95% interval {interval})" if interval else "")


def shown_change(results: Results, key: str, change: Estimate) -> str:
    """A difference in a metric, with its sign and its interval."""
    unit = describe(results, key).unit
    interval = numbers.shift_interval(change, unit)
    return numbers.shift(change, unit) + (f" (95% interval {interval})" if interval else "")


def shown_gap(results: Results, key: str, size: float) -> str:
    """A tolerance on a difference in a metric: "0.05", or "2 points"."""
    if describe(results, key).unit != "percent":
        return f"{size:g}"
    return numbers.counted(round(100 * size), "point")


def label(results: Results, key: str) -> str:
    """A metric's name inside a sentence."""
    return lower_first(describe(results, key).label)
