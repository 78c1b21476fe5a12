"""What each check of a report comes to, and what they come to together."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from reportgen.errors import InputError
from reportgen.models.problems import gist

Status = Literal["matches", "differs", "blocked", "beyond", "note"]
"""A blocked check should have been made and could not be. What is beyond verify never can be."""

Conclusion = Literal["verified", "differs", "incomplete"]


@dataclass(frozen=True)
class Outcome:
    status: Status
    subject: str
    """It may quote the report, as may the details, so neither is safe to print as it is."""
    details: tuple[str, ...] = ()


def blocked(subject: str, error: Exception) -> Outcome:
    cause = str(error) if isinstance(error, InputError) else f"It failed with: {gist(error)}"
    return Outcome("blocked", subject, (cause,))


def conclusion(outcomes: Iterable[Outcome]) -> Conclusion:
    statuses = {outcome.status for outcome in outcomes}
    if "differs" in statuses:
        return "differs"
    return "incomplete" if "blocked" in statuses else "verified"
