"""What changed since an earlier audit."""

from datetime import datetime
from typing import Literal

from reportgen.results.estimate import Estimate, Frozen
from reportgen.results.gates import Reading
from reportgen.results.review import Severity

Overlap = Literal["independent", "same_rows", "identical"]
"""Other test rows; the same rows with other predictions; the same rows and predictions."""


class Change(Frozen):
    """One test metric, then and now."""

    metric: str
    """A key of the glossary."""
    before: Estimate
    after: Estimate
    difference: Estimate
    """After minus before. It has no interval where the same rows gave another metric."""
    conclusion: Literal["better", "worse", "moved", "within_noise", "same", "unknown"]
    """The first three are beyond noise; "moved" is for a metric with no better direction."""


class FindingName(Frozen):
    id: str
    severity: Severity
    title: str


class Difference(Frozen):
    """Something other than a metric that differs. None stands for absent, or for the default."""

    kind: Literal["data", "model", "setting", "version"]
    name: str
    before: str | None
    after: str | None


class Baseline(Frozen):
    """The earlier audit, never named by its path."""

    run: str | None = None
    """Its id in the history; None if it was given with --baseline."""
    title: str
    model: str
    created: datetime
    verdict: Literal["pass", "fail", "ungated"]
    comparable: bool = True
    reasons: tuple[str, ...] = ()
    """Clauses that say why it is not comparable. There are then no changes."""
    cautions: tuple[str, ...] = ()
    """Clauses on what else could explain a change, such as another threshold."""
    overlap: Overlap = "independent"
    changes: tuple[Change, ...] = ()
    """The headline metrics first."""
    new_findings: tuple[FindingName, ...] = ()
    gone_findings: tuple[FindingName, ...] = ()
    """Those whose check now passes."""
    differences: tuple[Difference, ...] = ()
    readings: tuple[Reading, ...] = ()
    """The baseline's side of each change gate."""
