"""What a check is: one function from the results to a finding, a pass, or a reason not to run."""

from collections.abc import Callable
from dataclasses import dataclass, field

from reportgen.results.audit import Results
from reportgen.results.estimate import Estimate
from reportgen.results.review import Severity
from reportgen.stats.glossary import describe
from reportgen.stats.intervals import has_enough_cases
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
class NotRun:
    reason: str


ONE_CLASS = NotRun("the test rows hold only one class")
NO_FEATURES = NotRun("no features were given")

LEVEL = 0.005
"""Of each check's test. Strict, so that all of them together rarely alarm a sound audit."""
ENOUGH_TO_COMPARE = 100
"""Rows on each side. With fewer, even a quarter of the rows can change unnoticed."""

Outcome = Found | NotRun | None
"""None is a pass."""
CheckFunction = Callable[[Results], Outcome]

CHECKS: dict[str, tuple[str, CheckFunction]] = {}
"""By id: the question that the check asks, and its function."""


def check(question: str) -> Callable[[CheckFunction], CheckFunction]:
    """Declare a check. The function's name is the id of its finding."""

    def declare(function: CheckFunction) -> CheckFunction:
        CHECKS[function.__name__] = question, function
        return function

    return declare


def pass_if_enough(results: Results) -> NotRun | None:
    """For a test that found nothing, which is a pass only if it had the rows to find something."""
    if max(results.test_shares) == 1:
        return ONE_CLASS
    if not has_enough_cases(results.test_effective_rows):
        return NotRun("there are too few test rows of a class to tell")
    return None


def apart(first: float, second: float) -> tuple[str, str]:
    """Two shares, with the digits that it takes to show their gap."""
    gap = Estimate(low=min(first, second), high=max(first, second))
    return numbers.number(first, "percent", [gap]), numbers.number(second, "percent", [gap])


def shown(results: Results, key: str, estimate: Estimate) -> str:
    """A metric with its interval, as the report prints it."""
    unit = describe(results, key).unit
    interval = numbers.interval(estimate, unit)
    return numbers.value(estimate, unit) + (f" (95% interval {interval})" if interval else "")


def label(results: Results, key: str) -> str:
    """A metric's name inside a sentence."""
    return lower_first(describe(results, key).label)
