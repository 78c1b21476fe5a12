"""The meeting point: what a fitted model, a saved model and a column of scores all become."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from reportgen.results.model import Features, ModelInfo, ScoreKind
from reportgen.results.split import Split

Codes = NDArray[np.integer]
Floats = NDArray[np.float64]

NO_ANSWER = -1
"""In place of a class, for a prediction that is blank or names none."""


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
    may_abstain: bool = False
    """Whether a label can be `NO_ANSWER`, as in a column of predictions."""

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
        return replace(
            self,
            rows=self.rows[places],
            labels=None if self.labels is None else self.labels[places],
            scores=None if self.scores is None else self.scores[places],
        )


@dataclass(frozen=True)
class FoldPredictions:
    """Answers for one held-out fold. Both numbers count from 1."""

    repeat: int
    fold: int
    train_rows: int
    predictions: Predictions


@dataclass(frozen=True)
class ModelOutput:
    """All that one model said."""

    info: ModelInfo
    test: Predictions
    train: Predictions | None = None
    folds: tuple[FoldPredictions, ...] = ()
    out_of_fold: Predictions | None = None
    """Cross-validated within the training part; made only to choose a threshold on."""
    features: Features | None = None


@dataclass(frozen=True)
class Experiment:
    """Every model's answers for the same test rows. The first is the one under audit."""

    split: Split
    train_rows: Codes | None
    outputs: tuple[ModelOutput, ...]
    simple_model: Predictions | None = None
    """The logistic preset's answers, fitted only if the first model may be overfitted."""
