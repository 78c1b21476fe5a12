"""What a model is, and what it leans on."""

from typing import Literal

from reportgen.results.data import Source
from reportgen.results.estimate import Frozen

ScoreKind = Literal["probability", "higher", "lower"]
Link = Literal["logistic", "softmax", "one_vs_rest", "identity"]


class FitProblem(Frozen):
    """A warning from fitting, in plain words, and the fits that gave it."""

    kind: Literal["not_converged", "version", "warning"]
    message: str
    fits: tuple[str, ...] = ()
    """Such as "the hold-out fit" and "fold 3"."""


class OwnThreshold(Frozen):
    """The threshold that a model carries within it."""

    value: float
    tuned: bool
    on: Literal["probability", "decision_function"]
    class_index: int | None = None
    """The class that it predicts from this score up, if the test rows show which."""


class ModelInfo(Frozen):
    name: str
    origin: Literal["trained", "saved", "given"]
    estimator: str | None = None
    """The class's name."""
    preset: str | None = None
    params: dict[str, str] = {}
    """Arguments that differ from the class's defaults, as text."""
    best_params: dict[str, str] = {}
    """Those that won its search, as text."""
    threshold: OwnThreshold | None = None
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


class Term(Frozen):
    """One input of a linear model, and how it is made from a column."""

    term: str
    column: str | None = None
    kind: Literal["number", "date", "gap", "category", "other"] | None = None
    """A date is in years of 365.25 days since 1970. The last three are 1 or 0: for an empty cell,
    for `category`, and for whatever has no term of its own in a column of categories."""
    category: str | None = None
    fill: float | None = None
    """What a gap becomes, before the scaling."""
    centre: float | None = None
    scale: float | None = None
    """The term is (value - centre) / scale."""
    withheld: bool = False
    """Whether the category, or the fill and the scaling, could expose a row and are left out."""


class Coefficient(Term):
    value: float
    class_index: int | None = None
    """Set when there are more than two classes."""


class Intercept(Frozen):
    value: float
    class_index: int | None = None


class Penalty(Frozen):
    kind: Literal["none", "l1", "l2", "elasticnet"]
    parameter: str | None = None
    """scikit-learn's name for the strength: a larger alpha is stronger, and a larger C weaker."""
    strength: float | None = None
    l1_ratio: float | None = None


class Equation(Frozen):
    """The rest of a linear model. A class's sum is its intercept plus coefficients times terms."""

    intercepts: tuple[Intercept, ...]
    link: Link | None = None
    """From sums to scores; None if the model's is none of these."""
    penalty: Penalty | None = None
    """None if it is not known."""
    comparable: bool = False
    """Whether all terms are on one scale."""
    traced: bool = True
    """False if a pipeline's steps change the terms in ways that are not recorded."""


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
    """Capped. Largest first if the equation says that they are comparable."""
    coefficient_count: int = 0
    standardised: bool = False
    """Whether the coefficients of numbers are per standard deviation."""
    equation: Equation | None = None
    learning_curve: tuple[LearningPoint, ...] = ()
