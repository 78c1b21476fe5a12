"""How a column of two-class scores is read: as probabilities, as a ranking or as decisions."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from reportgen.errors import InputError, listed
from reportgen.predictions import NO_ANSWER, Codes, Floats
from reportgen.results.model import ScoreKind
from reportgen.settings.model import GivenKind
from reportgen.sources.table import Column, Mask

ROUNDING = 0.001
"""How far outside 0 to 1 the arithmetic of other tools leaves a probability."""


@dataclass(frozen=True)
class Scores:
    values: Floats
    kind: ScoreKind
    notes: Sequence[str] = ()
    are_decisions: bool = False


def improbable(values: Floats) -> Mask:
    return (values < -ROUNDING) | (values > 1 + ROUNDING)


def clipped(values: Floats, names: Sequence[str]) -> tuple[Floats, list[str]]:
    """Probabilities moved onto 0 to 1, with a note if any had to be."""
    outside = np.count_nonzero((values < 0) | (values > 1))
    if not outside:
        return values, []
    which = "One probability" if outside == 1 else f"{outside:,} probabilities"
    note = f"{which} in {listed(names, 3)} lay up to {ROUNDING} outside 0 to 1, and got clipped."
    return values.clip(0, 1), [note]


def read_scores(
    column: Column, values: Floats, kind: GivenKind | None, predicted: Codes | None
) -> Scores:
    """Without a `kind`, a few odd cells are an error: they must not change how all are read."""
    scores = _read(column, values, kind, predicted)
    if not (unscored := np.isnan(values)).any():
        return scores
    # A row with no valid answer is kept without a score, and gets one that says nothing.
    neutral = 0.5 if scores.kind == "probability" else np.nanmedian(values)
    return replace(scores, values=np.where(unscored, neutral, scores.values))


def _read(
    column: Column, values: Floats, kind: GivenKind | None, predicted: Codes | None
) -> Scores:
    if kind == "higher" or kind == "lower":
        return Scores(values, kind)
    outside = improbable(values)
    if kind is None:
        _refuse_confidence(column.name, values, predicted)
        rows = int(np.count_nonzero(~np.isnan(values)))
        if _are_decisions(column, values, rows):
            note = f'"{column.name}" holds only 0 and 1, so it was read as decisions.'
            return Scores(values, "higher", [note], are_decisions=True)
        if outside.sum() > min(max(3, rows / 100), rows / 2):
            return Scores(values, "higher")
    if outside.any():
        raise column.error(
            outside,
            "is not between 0 and 1, so it is no probability. Correct the cell, or give "
            "--score-kind higher or lower if the scores only rank.",
        )
    values, notes = clipped(values, [column.name])
    if kind == "confidence" and predicted is not None:
        values = np.select([predicted == 1, predicted == NO_ANSWER], [values, 0.5], 1 - values)
        notes.append(
            f'"{column.name}" is the confidence in the predicted label, and was turned into the '
            "probability of the positive class."
        )
    return Scores(values, "probability", notes)


def _are_decisions(column: Column, values: Floats, rows: int) -> bool:
    others = (values != 0) & (values != 1) & ~np.isnan(values)
    if 0 < others.sum() <= min(3, rows / 10):
        raise column.error(
            others,
            "is in a column that otherwise holds only 0 and 1. Correct the cell, or say with "
            "--score-kind whether these are probabilities or only rank.",
        )
    return not others.any()


def _refuse_confidence(name: str, values: Floats, predicted: Codes | None) -> None:
    """Nothing below a half, and no threshold that gives the predictions."""
    if predicted is None:
        return
    cleared, flagged = (values[(predicted == side) & ~np.isnan(values)] for side in (0, 1))
    if not (len(cleared) and len(flagged)):
        return
    least, most = min(cleared.min(), flagged.min()), max(cleared.max(), flagged.max())
    in_range = any(whole / 2 <= least and most <= whole * (1 + ROUNDING) for whole in (1, 100))
    if in_range and cleared.max() >= flagged.min():
        raise InputError(
            f'--score "{name}" is never below a half, and no threshold on it gives the '
            "predictions, so it may be the confidence in the predicted label. If so, add "
            "--score-kind confidence. If it is the positive class's, add --score-kind probability."
        )
