"""What each check of a report comes to, and the account that is given of them all."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from reportgen.errors import InputError

Status = Literal["matches", "differs", "blocked", "beyond", "note"]
"""A blocked check should have been made and could not be. What is beyond verify never can be."""

Conclusion = Literal["verified", "differs", "incomplete"]

MOST_DETAILS = 8
_LONGEST = 600
_LABELS = {
    "matches": "Matches",
    "differs": "DIFFERS",
    "blocked": "COULD NOT CHECK",
    "note": "Note",
    "beyond": "Not checked",
}
_CONCLUSIONS = {
    "verified": "Verified: all that was checked matches.",
    "differs": "Not verified: the report differs from what its inputs or its results give.",
    "incomplete": "Not verified: no difference was found, but the check is incomplete.",
}


@dataclass(frozen=True)
class Verification:
    status: Status
    subject: str
    """It may quote the report, as may the details, so neither is safe to print as it is."""
    details: tuple[str, ...] = ()
    crash: Exception | None = None
    """The unexpected error that blocked the check."""


def from_differences(subject: str, differences: Iterable[str]) -> Verification:
    """A match if there are none."""
    details = tuple(differences)
    return Verification("differs" if details else "matches", subject, details)


def blocked(subject: str, error: Exception) -> Verification:
    """A library's own message is left out, as it may quote the data."""
    if isinstance(error, InputError):
        return Verification("blocked", subject, (str(error),))
    cause = f"It raised {type(error).__name__}. To see the traceback, add --debug."
    return Verification("blocked", subject, (cause,), error)


def conclusion(outcomes: Iterable[Verification]) -> Conclusion:
    statuses = {outcome.status for outcome in outcomes}
    if "differs" in statuses:
        return "differs"
    return "incomplete" if "blocked" in statuses else "verified"


def account(outcomes: Sequence[Verification]) -> list[str]:
    """The report's own text never starts a line, so it cannot pose as a conclusion."""
    lines = []
    for status, label in _LABELS.items():
        for outcome in (each for each in outcomes if each.status == status):
            lines.append(f"{label}: {outcome.subject}")
            lines += [f"  - {detail}" for detail in outcome.details[:MOST_DETAILS]]
            if (more := len(outcome.details) - MOST_DETAILS) > 0:
                lines.append(f"  - And {more:,} more.")
    lines = [line if len(line) <= _LONGEST else f"{line[:_LONGEST]}..." for line in lines]
    noted = " Read the notes above." if any(each.status == "note" for each in outcomes) else ""
    return [*lines, "", _CONCLUSIONS[conclusion(outcomes)] + noted]
