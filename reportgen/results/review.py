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


class Check(Frozen):
    id: str
    status: Literal["passed", "found", "not_run"]
    reason: str | None = None
    """Why it was not run, as a clause."""
