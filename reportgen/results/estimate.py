"""The one value shape, and what the results say about each metric."""

from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel, ConfigDict

AT_PREVALENCE = "_at_prevalence"
DIFFERENCE = "_difference"


class Frozen(BaseModel):
    """A part of the results: immutable, and strict JSON."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


class Estimate(Frozen):
    """A metric with its 95% interval, or the reason that it is undefined."""

    value: float | None = None
    low: float | None = None
    high: float | None = None
    n: int | None = None
    """The unweighted number of rows behind the metric."""
    reason: str | None = None
    """Why there is no value, as a clause: "nothing is predicted positive"."""


Estimates = dict[str, Estimate]
"""By metric key, in the order of declaration. A metric that does not apply has no entry."""


class Restated(Frozen):
    """Metrics of some rows, and those that change if positives are as common as expected in use."""

    figures: Estimates
    at_prevalence: Estimates | None = None

    @property
    def in_use(self) -> Estimates:
        return self.figures | (self.at_prevalence or {})


@dataclass(frozen=True, slots=True)
class Coordinates:
    """Which estimate of a model is meant: a row of metrics.csv."""

    metric: str
    sample: Literal["test", "train", "cv", "development", "recalibrated"] = "test"
    threshold: float | None = None
    """None at the operating point."""
    label: str | None = None
    """Of one class against the rest."""
    column: str | None = None
    value: str | None = None
    """With `column`, one slice. Without it, a metric across that column's slices."""
    at_prevalence: bool = False

    @property
    def name(self) -> str:
        """The metric as users write it."""
        return self.metric + AT_PREVALENCE * self.at_prevalence

    @property
    def slice(self) -> str | None:
        return self.column if self.value is None else f"{self.column}={self.value}"


Direction = Literal["higher", "lower", "none"]
Unit = Literal["count", "percent", "decimal", "ratio", "p"]


class MetricInfo(Frozen):
    """A metric's declaration, as far as a reader needs it."""

    label: str
    meaning: str
    better: Direction
    unit: Unit
    interval: str | None = None
    """The name of the interval method in this audit."""
    needs: Literal["labels", "scores", "probabilities"] = "labels"
    macro: bool = False
    """Whether the overall metric is an average over classes."""


class Curve(Frozen):
    """A line, thinned for drawing, with a pointwise 95% band where there is one."""

    x: tuple[float, ...]
    y: tuple[float | None, ...]
    low: tuple[float, ...] | None = None
    high: tuple[float, ...] | None = None
