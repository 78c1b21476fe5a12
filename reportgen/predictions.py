"""The meeting point: what a fitted model, a saved model and a column of scores all become."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from reportgen.results.model import Features, ModelInfo, ScoreKind
from reportgen.results.split import Split

Codes = NDArray[np.integer]
Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Predictions:
    """One model's answers for some rows of the dataset."""

    rows: Codes
    """Positions in the dataset."""
    labels: Codes | None = None
    """The class that the model itself names, if it names one."""
    scores: Floats | None = None
    """Finite and as given. For two classes, the positive's; for more, one column per class."""
    kind: ScoreKind | None = None

    @property
    def sign(self) -> int:
        """What turns a score or a threshold so that higher means positive, and back."""
        return -1 if self.kind == "lower" else 1

    @property
    def oriented(self) -> Floats:
        """The scores, turned so that higher means positive."""
        if self.scores is None:
            raise ValueError("these predictions have no scores")
        return self.scores if self.sign == 1 else -self.scores

    def take(self, places: Codes) -> "Predictions":
        """The answers at these places among its own rows."""
        return Predictions(
            self.rows[places],
            None if self.labels is None else self.labels[places],
            None if self.scores is None else self.scores[places],
            self.kind,
        )


@dataclass(frozen=True)
class FoldPredictions:
    """Answers for one held-out fold. Both numbers count from 1."""

    repeat: int
    fold: int
    train_rows: int
    predictions: Predictions


@dataclass(frozen=True)
class Candidate:
    """All that one model said."""

    info: ModelInfo
    test: Predictions
    train: Predictions | None = None
    folds: tuple[FoldPredictions, ...] = ()
    out_of_fold: Predictions | None = None
    """Cross-validated within the training part; made only to choose a threshold on."""
    features: Features | None = None


@dataclass(frozen=True)
class Trial:
    """Every model's answers for the same test rows. The first is the one under audit."""

    split: Split
    train_rows: Codes | None
    candidates: tuple[Candidate, ...]
    yardstick: Predictions | None = None
    """The logistic preset's answers, fitted only if the first model may be overfitted."""
