"""Hold predictions.csv against the rows that the inputs give, without printing any of them."""

from reportgen.verify.compare import agree
from reportgen.verify.outcome import Outcome
from reportgen.verify.report import PREDICTIONS_FILE
from reportgen.wording.numbers import counted


def compare_predictions(found: bytes, expected: bytes) -> Outcome:
    theirs, ours = found.splitlines(), expected.splitlines()
    details = []
    if len(theirs) != len(ours):
        details.append(f"It has {counted(len(theirs), 'line')}; recomputed, {len(ours):,}.")
    pairs = enumerate(zip(theirs, ours, strict=False), start=1)
    if unequal := [number for number, pair in pairs if not _same_line(*pair)]:
        details.append(f"It differs on {counted(len(unequal), 'line')}, from line {unequal[0]:,}.")
    return Outcome("differs" if details else "matches", PREDICTIONS_FILE, tuple(details))


def _same_line(found: bytes, expected: bytes) -> bool:
    """The score comes last, and another machine's fit may move its final digits."""
    if found == expected:
        return True
    (start, _, score), (due_start, _, due) = found.rpartition(b","), expected.rpartition(b",")
    try:
        return start == due_start and agree(float(score), float(due))
    except ValueError:
        return False
