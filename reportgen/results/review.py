"""What a reviewer should act on."""

from typing import Literal

from reportgen.results.estimate import Frozen

Severity = Literal["critical", "warning", "note"]


class Finding(Frozen):
    id: str
    severity: Severity
    title: str
    message: str
    """The evidence in numbers, and what it means."""
    advice: str
    evidence: dict[str, float] = {}
    accepted: str | None = None
    """A reviewer's reason. An accepted finding no longer counts."""


class Parts(Frozen):
    """How the slices came out, in a check that judges each."""

    passed: int
    found: int
    inconclusive: int


class Check(Frozen):
    id: str
    status: Literal["passed", "found", "inconclusive", "not_run"]
    reason: str | None = None
    """As a clause: why it does not apply, or the estimate that leaves it open."""
    more_rows: int | None = None
    """About how many more test rows would settle it. None if more are unlikely to."""
    parts: Parts | None = None
