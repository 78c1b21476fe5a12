"""A run's place among the earlier runs of a history."""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal

from reportgen.results.data import Task
from reportgen.results.estimate import Estimates, Frozen
from reportgen.results.fingerprint import Fingerprint
from reportgen.results.review import Severity

MOST_IN_TREND = 30
MOST_SHARES = 20


class Subject(Frozen):
    """What was audited. Runs share a baseline and a trend only if this is the same."""

    target: str
    positive: str | None
    """None with more than two classes."""
    model: str

    @property
    def task(self) -> Task:
        return "multiclass" if self.positive is None else "binary"


class Run(Frozen):
    """One run in brief, for trends and for the history's index."""

    id: str
    """The name of its folder in the history."""
    number: int = 0
    """Its place in the order of recording, from 1."""
    created: datetime
    subject: Subject
    verdict: Literal["pass", "fail", "ungated"]
    set_aside: bool = False
    """Whether it has gates and all were waived or not run. 0.1.0 stored such a run as a pass."""
    failed_gates: tuple[str, ...] = ()
    findings: dict[str, Severity] = {}
    """By id, worst first, without accepted ones."""
    new_baseline: bool = False
    baseline: str | None = None
    """The id of the run that it was compared with."""
    rows: int
    """Test rows."""
    effective_rows: float
    shares: dict[str, float] = {}
    """Each class's share of the test rows, by label; the 20 commonest."""
    figures: Estimates = {}
    """The headline metrics, in order."""
    documents: tuple[str, ...] = ()
    """The files in its folder, such as "report.html". Filled for the index only."""
    tables: str | None = None
    """A digest of the tables that it read."""
    selection: str | None = None
    """A digest of the worksheet and row rules that chose its rows; None if they are not known."""
    fingerprint: Fingerprint | None = None
    newest: datetime | None = None
    """With `last`, the time of its latest row."""


class Skipped(Frozen):
    """A folder of the history whose results cannot be read."""

    id: str
    reason: str
    """A clause."""


class History(Frozen):
    run: str
    """This run's id."""
    number: int
    new_baseline: bool = False
    """Whether --new-baseline waived the change gates and made this run the baseline."""
    earlier_runs: int = 0
    """Of the same subject, including those too old for the trend."""
    other_runs: int = 0
    """Of another target, positive class or model. They are in no trend and are no baseline."""
    trend: tuple[Run, ...] = ()
    """The latest `MOST_IN_TREND` runs of this subject, oldest first. This run is the last."""
    skipped: tuple[Skipped, ...] = ()


def baseline_of(runs: Sequence[Run]) -> Run | None:
    """The run that the next one will be compared with."""
    started = [run for run in runs if run.new_baseline]
    return started[-1] if started else next((run for run in runs if run.verdict != "fail"), None)
