"""The outcomes of a verification, as lines for a person to read."""

from collections.abc import Sequence

from reportgen.verify.outcome import Outcome, conclusion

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


def account(outcomes: Sequence[Outcome]) -> list[str]:
    """The report's own text never starts a line, so it cannot pose as a conclusion."""
    lines = []
    for status, label in _LABELS.items():
        for outcome in (each for each in outcomes if each.status == status):
            lines.append(f"{label}: {outcome.subject}")
            lines += [f"  - {detail}" for detail in outcome.details[:MOST_DETAILS]]
            if (more := len(outcome.details) - MOST_DETAILS) > 0:
                lines.append(f"  - And {more:,} more.")
    lines = [line if len(line) <= _LONGEST else f"{line[:_LONGEST]}..." for line in lines]
    return [*lines, "", _CONCLUSIONS[conclusion(outcomes)]]
