"""How one model did."""

import math
from typing import Literal

from reportgen.results.estimate import Curve, Estimate, Estimates, Frozen, Restated
from reportgen.results.model import Features, ModelInfo
from reportgen.results.probes import Slicing


class OperatingPoint(Frozen):
    """How scores became decisions."""

    source: Literal["threshold", "chosen", "predict", "prediction", "default", "most_probable"]
    """Asked for; chosen by a rule; the model's own; a column; 0.5; the most probable class."""
    threshold: float | None = None
    """For `predict` and `prediction`, 0.5 if that gives the very same decisions."""

    @property
    def is_assumed(self) -> bool:
        """Whether it is a probability of 0.5 that nobody asked for."""
        return self.source in ("default", "predict") and self.threshold == 0.5


class Choice(Frozen):
    """A threshold chosen by a rule. The test metrics are those of the choice."""

    rule: str
    goal: str
    """A phrase: "the highest threshold with recall of at least 90%"."""
    method: Literal["out_of_fold", "cross_fitted"]
    threshold: float
    """The one to deploy."""
    floor: tuple[Literal["recall", "precision"], float] | None = None
    met: bool
    """False if no threshold reaches the floor; the nearest is then used."""
    part_thresholds: tuple[float, ...] = ()
    """When cross-fitted, the threshold that judged each part."""
    default_point: OperatingPoint | None = None
    default: Estimates | None = None
    """The metrics that the test rows give without the choice."""
    apparent: Estimates | None = None
    """When cross-fitted, those of `threshold` on the rows that chose it, without intervals."""
    default_at_prevalence: Estimates | None = None
    apparent_at_prevalence: Estimates | None = None


class ThresholdRow(Restated):
    threshold: float
    featured: bool
    """Whether it gets a confusion matrix and a mark on the plots."""
    more_tp: float | None = None
    more_fp: float | None = None
    """Cases beyond those of the operating point; negative for fewer."""


class Distribution(Frozen):
    """Each class's share of its own rows per bin of scores."""

    edges: tuple[float, ...]
    negatives: tuple[float, ...]
    positives: tuple[float, ...]
    clipped: bool = False
    """Whether the outer bins also hold extreme scores from beyond the edges."""


class Decile(Frozen):
    """The top `share` of rows by score. Ties are shared out evenly."""

    share: float
    gain: float
    """The share of all positives that they hold."""
    lift: float
    rate: float
    """The share of positives within this tenth alone."""


class Ranking(Frozen):
    """Curves of a two-class model with scores. Those that need both classes may be absent."""

    distribution: Distribution
    rates: dict[str, Curve]
    """Recall, specificity and precision against the threshold."""
    roc: Curve | None = None
    precision_recall: Curve | None = None
    deciles: tuple[Decile, ...] = ()


class ReliabilityBin(Frozen):
    predicted: float
    observed: Estimate


class Calibration(Frozen):
    """At the prevalence in use. With more than two classes, of the most probable class."""

    bins: tuple[ReliabilityBin, ...]
    curve: Curve | None = None
    """The observed share as a smooth function of the probability."""
    clipped_rows: int = 0
    """Rows whose probability was moved off 0 or 1 for logarithms."""
    ruled_out_rows: int = 0
    """Rows whose true class was given no chance, so that the log loss rests on its clipping."""
    error: float
    """The mean distance between predicted and observed, over the bins."""
    p_value: float | None = None
    """Of the hypothesis that the probabilities are right."""
    inner_slope: Estimate | None = None
    """The slope without the clipped rows, if there are any and the slope is under 0.9."""


class Recalibration(Restated):
    """logit(new) = intercept + slope * logit(old). Its metrics are cross-fitted."""

    intercept: float
    slope: float

    def of(self, probability: float) -> float:
        """One probability, recalibrated."""
        if probability in (0, 1):
            return probability
        logit = self.intercept + self.slope * math.log(probability / (1 - probability))
        return (1 + math.tanh(logit / 2)) / 2


class DecisionCurve(Frozen):
    model: Curve
    flag_all: Curve
    useful: tuple[float, float] | None = None
    """The longest run of thresholds where the model gains over flagging everyone and no one.

    The gain must be beyond noise, and worth more than finding 1% of the positives.
    """


class Fold(Frozen):
    repeat: int
    fold: int
    train_rows: int
    test_rows: int
    values: dict[str, float | None]
    roc: Curve | None = None
    """For two classes, in the first repeat."""


class Spread(Frozen):
    sd: float
    least: float
    most: float
    folds: int
    """Folds in the mean. One that lacks a class is left out of metrics that need that class."""
    by_chance: float | None = None
    """For ROC AUC and accuracy, the standard deviation that the folds' size alone would give."""


class CrossValidation(Frozen):
    mean: Estimates
    spread: dict[str, Spread]
    folds: tuple[Fold, ...]
    pooled: tuple[str, ...] = ()
    """The metrics in `mean` that come from all folds' rows at once, as a small fold biases them."""


class Development(Restated):
    """The figures that the model was accepted on, to hold the test rows against."""

    rows: int
    cross_validated: bool
    """Within the training rows. Otherwise they are the model's own on the training table."""


class ClassResults(Frozen):
    """One class against the rest. In the order of the data's classes."""

    rows: int
    figures: Estimates
    roc: Curve | None = None


class Cell(Frozen):
    """A non-empty cell of a confusion matrix."""

    actual: int
    predicted: int | None
    """None for no valid answer."""
    count: float
    share: float
    """Of the actual class."""


Pairing = Literal["paired", "exact", "identical", "unpaired"]
"""By influence values; McNemar's exact test; nothing to test; as if on different rows."""


class Comparison(Restated):
    """This model minus the first, on the same rows: `METRIC_difference`, and two p-values."""

    tests: dict[str, Pairing] = {}
    """How each metric was compared."""
    basis: Literal["roc_auc", "accuracy"] | None
    """What the conclusion rests on; None if the two have no metric in common."""
    conclusion: Literal["better", "worse", "indistinguishable"] | None
    adjusted_p: float | None = None
    """Holm's correction, over the models compared."""
    inverted: bool = False
    """Whether the scores of either run backwards, so that no conclusion is drawn."""


class ModelResults(Frozen):
    info: ModelInfo
    operating_point: OperatingPoint | None
    """None for scores that are not probabilities and have no threshold."""
    test: Estimates
    no_skill: dict[str, float] = {}
    """Accuracy of always naming the commonest class, losses of predicting the class shares,
    and for the rest, guessing at random as often as this model names each class."""
    train: Estimates | None = None
    cv: CrossValidation | None = None
    thresholds: tuple[ThresholdRow, ...] = ()
    """In rising order."""
    choice: Choice | None = None
    at_prevalence: Estimates | None = None
    ranking: Ranking | None = None
    calibration: Calibration | None = None
    recalibration: Recalibration | None = None
    development: Development | None = None
    decision_curve: DecisionCurve | None = None
    classes: tuple[ClassResults, ...] = ()
    confusion: tuple[Cell, ...] = ()
    """Fullest first. With two classes, only if some rows have no valid answer."""
    slices: tuple[Slicing, ...] = ()
    comparison: Comparison | None = None
    features: Features | None = None

    @property
    def in_use(self) -> Estimates:
        """The test metrics, restated where a prevalence was given."""
        return self.test | (self.at_prevalence or {})

    @property
    def is_cross_fitted(self) -> bool:
        """Whether each test row was judged at a threshold that other test rows chose."""
        return self.choice is not None and self.choice.method == "cross_fitted"
