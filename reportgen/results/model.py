"""What a model is, and what it leans on."""

from typing import Literal

from reportgen.results.data import Source
from reportgen.results.estimate import Frozen

ScoreKind = Literal["probability", "higher", "lower"]


class FitProblem(Frozen):
    """A warning from fitting, in plain words, and the fits that gave it."""

    kind: Literal["not_converged", "version", "warning"]
    message: str
    fits: tuple[str, ...] = ()
    """Such as "the hold-out fit" and "fold 3"."""


class ModelInfo(Frozen):
    name: str
    origin: Literal["trained", "saved", "given"]
    estimator: str | None = None
    """The class's name."""
    preset: str | None = None
    params: dict[str, str] = {}
    """Arguments that differ from the class's defaults, as text."""
    preprocessing: tuple[str, ...] = ()
    """One sentence per step. Empty if the table reaches the estimator untouched."""
    file: Source | None = None
    score_columns: tuple[str, ...] = ()
    label_column: str | None = None
    score_kind: ScoreKind | None = None
    """None for a model that gives labels only."""
    problems: tuple[FitProblem, ...] = ()


class Importance(Frozen):
    """How much the metric falls when one feature is shuffled, over the repeats."""

    feature: str
    mean: float
    least: float
    most: float


class Coefficient(Frozen):
    term: str
    value: float
    class_index: int | None = None
    """Set when there are more than two classes."""


class LearningPoint(Frozen):
    rows: int
    train: float | None
    test: float | None


class Features(Frozen):
    """What the model under audit leans on."""

    metric: Literal["roc_auc", "balanced_accuracy"]
    importance: tuple[Importance, ...] = ()
    """Largest first."""
    importance_rows: int = 0
    """Held-out rows used: a seeded sample if fewer than the test rows."""
    importance_repeats: int = 0
    importance_skipped: int = 0
    """Columns of a wide table that were not measured, as they moved the model's answers least."""
    importance_reason: str | None = None
    """Why there is no importance, as a clause."""
    coefficients: tuple[Coefficient, ...] = ()
    """Largest in size first, capped."""
    coefficient_count: int = 0
    standardised: bool = False
    """Whether the coefficients of numbers are per standard deviation."""
    learning_curve: tuple[LearningPoint, ...] = ()
