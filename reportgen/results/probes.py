"""Evidence on where the model fails and on whether the evaluation is sound."""

from typing import Literal

from reportgen.results.estimate import Estimate, Estimates, Frozen, Restated


class Gap(Frozen):
    """A slice's metric minus the mean of the other slices' metrics."""

    metric: str
    rest: float
    difference: Estimate
    adjusted_p: float
    implied: float | None = None
    """For ROC AUC, the difference that the probabilities themselves lead one to expect."""


class SliceCalibration(Frozen):
    """Observed over expected cases of the rarer class, at the prevalence in use."""

    ratio: Estimate
    rest: Estimate | None = None
    """In the other slices of the column."""
    recalibrated: Estimate | None = None
    """Once the probabilities of all rows are recalibrated alike."""


class Slice(Restated):
    value: str
    rows: int
    too_small: bool
    """Too few rows of a class to judge it. Its metrics are given all the same."""
    gaps: tuple[Gap, ...] = ()
    calibration: SliceCalibration | None = None
    hidden: bool = False
    """Whether its metrics are left blank, since they would give a few rows away."""


class Slicing(Frozen):
    column: str
    banded: bool
    slices: tuple[Slice, ...]
    figures: Estimates = {}
    """`demographic_parity_ratio` and `equalized_odds_difference`, over all its slices."""
    pooled: Slice | None = None
    """The hidden slices as one, which stands for them in gaps and parity."""

    @property
    def shown(self) -> tuple[Slice, ...]:
        """The slices that have metrics, which between them hold every row."""
        visible = tuple(each for each in self.slices if not each.hidden)
        return visible if self.pooled is None else (*visible, self.pooled)


class Segment(Frozen):
    """Rows where the model errs more than it should. Metrics are of the confirming rows."""

    rule: str
    share: float
    error: Estimate
    expected_error: float
    """What the model's own probabilities imply; without probabilities, the other rows' error."""
    rest_error: float
    adjusted_p: float
    withheld: bool = False
    """Whether the rule leaves out a value that could be an id."""


class SegmentSearch(Frozen):
    against: Literal["probabilities", "risks", "other_rows"]
    """With `risks` there are no decisions, and an error is a positive case."""
    features: int
    search_rows: int
    confirm_rows: int
    sampled: bool
    confirmed: tuple[Segment, ...]
    most_excess: float | None = None
    """The largest excess of errors that the rows leave possible in a segment of a tenth or more."""


class Shift(Frozen):
    name: str
    kind: Literal["feature", "score", "label"]
    distance: float
    """From 0 to 1: Kolmogorov–Smirnov for numbers, total variation for categories."""
    adjusted_p: float
    drifted: bool
    """Both significant and large enough to matter."""
    significant: bool | None = None
    margin: float | None = None
    """How much larger the true distance may be."""
    tolerance: float | None = None
    moved_most: tuple[str, float, float] | None = None
    """For the labels: the class whose share moved most, with its earlier and later share."""

    @property
    def may_matter(self) -> bool:
        """Whether it is not shown to have drifted, and yet could lie beyond the tolerance."""
        return not self.drifted and self.distance + (self.margin or 0) > (self.tolerance or 1)


class Drift(Frozen):
    between: Literal["tables", "split", "halves"]
    """Training and test table; the two sides of a split by time; earlier and later test rows."""
    earlier_rows: int
    later_rows: int
    sampled: bool
    shifts: tuple[Shift, ...]
    """Largest first."""


class LoneFeature(Frozen):
    """How well one feature tells the classes apart by itself."""

    feature: str
    roc_auc: float
    high: float | None = None
    """The upper end of its interval."""


class Leakage(Frozen):
    rows: int
    sampled: bool
    strongest: tuple[LoneFeature, ...]


class Duplicates(Frozen):
    """Test rows whose features equal those of a training row."""

    rows: int
    share: float
    by_chance: float
    """The share that features with so few distinct values would give anyway."""


class SimpleModel(Frozen):
    """The logistic preset on the same test rows."""

    metric: str
    value: float
    advantage: Estimate


class Probes(Frozen):
    """Of the model under audit. A probe that could not run is absent."""

    segments: SegmentSearch | None = None
    drift: Drift | None = None
    leakage: Leakage | None = None
    duplicates: Duplicates | None = None
    simple_model: SimpleModel | None = None
