"""Which of a history's runs failed. Only for results with a history."""

from itertools import takewhile
from typing import Literal, NamedTuple

from reportgen.plots.trends import trended
from reportgen.results.audit import Results
from reportgen.results.history import Run

Failures = Literal["ungated", "none", "all", "streak", "streak_and_more", "only_this", "some"]


class TrendView(NamedTuple):
    total: int
    """With the runs that are too old for the trend."""
    failures: Failures
    failed: int
    streak: list[Run]
    """The unbroken stretch of failed runs at the end, latest first."""
    keys: list[str]


def view(results: Results) -> TrendView:
    assert results.history
    runs = results.history.trend
    failed = sum(run.verdict == "fail" for run in runs)
    streak = list(takewhile(lambda run: run.verdict == "fail", reversed(runs)))
    failures: Failures
    if not failed:
        failures = "ungated" if all(run.verdict == "ungated" for run in runs) else "none"
    elif failed == len(runs):
        failures = "all"
    elif len(streak) > 1:
        failures = "streak" if len(streak) == failed else "streak_and_more"
    else:
        failures = "only_this" if len(streak) == failed else "some"
    return TrendView(results.history.earlier_runs + 1, failures, failed, streak, trended(runs))
