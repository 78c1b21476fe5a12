"""Apply the declared metrics to judged predictions."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from reportgen.predictions import Floats
from reportgen.results.estimate import Estimate, Estimates
from reportgen.stats.intervals import normal, scarcity, stretched, undefined, with_interval
from reportgen.stats.label_methods import OfPositive, Proportion, class_average
from reportgen.stats.metrics import METRICS, ROUTINE, Metric
from reportgen.stats.resampling import add_slopes
from reportgen.stats.score_methods import ONE_CLASS, OfTable
from reportgen.stats.tallied import Tallied
from reportgen.stats.tally import Sample


@dataclass(frozen=True)
class Measured:
    overall: Estimates
    per_class: tuple[Estimates, ...] = ()


def measure(
    tallied: Tallied, metrics: Iterable[Metric] = ROUTINE, *, per_class: bool = False
) -> Measured:
    """Every metric that applies. `per_class` adds each of several classes against the rest."""
    wanted = [m for m in metrics if tallied.probabilities or m.needs != "probabilities"]
    if tallied.sample.is_binary:
        return Measured(_apply(tallied, wanted))

    ranked = [m for m in wanted if m.macro and isinstance(m.method, OfTable)]
    means = {
        key: _ClassMean(tallied.sample, metric, by_size)
        for metric in (ranked if tallied.class_scores is not None else ())
        for key, by_size in averaged_keys(metric)
    }
    of_class = [m for m in wanted if per_class and (m.macro or m.by_slice)] or ranked
    classes = []
    # One class at a time, so that only one class's sorted scores are ever in memory.
    for index in range(tallied.sample.classes if means or per_class else 0):
        against_rest = tallied.against_rest(index)
        classes.append(_apply(against_rest, of_class))
        for mean in means.values():
            mean.add(index, against_rest, classes[-1][mean.metric.key], tallied.seed is not None)

    overall: Estimates = {}
    for metric in wanted:
        overall |= _apply(tallied, [metric])
        for key, by_size in averaged_keys(metric):
            if key in means:
                overall[key] = means[key].result()
            elif tallied.confusion and isinstance(metric.method, Proportion | OfPositive):
                per_class_figure = metric.method.per_class
                overall[key] = class_average(
                    tallied.confusion, per_class_figure, by_size, tallied.seed
                )
    return Measured(overall, tuple(classes) if per_class else ())


def class_mean_influences(keys: Iterable[str], tallied: Tallied) -> dict[str, Floats]:
    """How far each row moves these means over classes, all of which are defined."""
    means = {
        key: _ClassMean(tallied.sample, declaration(key), key != declaration(key).key)
        for key in keys
    }
    metrics = {mean.metric.key: mean.metric for mean in means.values()}.values()
    for index in range(tallied.sample.classes):
        against_rest = replace(tallied, seed=None, confusion=None).against_rest(index)
        estimates = _apply(against_rest, metrics)
        for mean in means.values():
            mean.add(index, against_rest, estimates[mean.metric.key], with_influence=True)
    return {key: mean.whole_influence() for key, mean in means.items()}


def averaged_keys(metric: Metric) -> Iterator[tuple[str, bool]]:
    """The key of each of a metric's averages, and whether it weighs classes by their size."""
    if metric.macro:
        yield metric.key, False
    if metric.weighted:
        yield f"{metric.key}_weighted", True


def declaration(key: str) -> Metric:
    """The metric behind a key, which may name one of its averages."""
    return METRICS[key.removesuffix("_weighted")]


def _apply(tallied: Tallied, metrics: Iterable[Metric]) -> Estimates:
    estimates = {metric.key: metric.method(tallied) for metric in metrics}
    return {key: estimate for key, estimate in estimates.items() if estimate is not None}


@dataclass
class _ClassMean:
    """A running mean of one-versus-rest metrics and of their influence values per row."""

    sample: Sample
    metric: Metric
    by_size: bool
    figures: dict[int, Estimate] = field(default_factory=dict)
    influence: Floats | float = 0.0

    @property
    def weights(self) -> Floats:
        shares = self.sample.shares
        return shares if self.by_size else (shares > 0) / np.count_nonzero(shares)

    def add(self, index: int, tallied: Tallied, estimate: Estimate, with_influence: bool) -> None:
        weight, method, table = self.weights[index], self.metric.method, tallied.table
        if weight == 0:
            return
        self.figures[index] = estimate
        if with_influence and estimate.value is not None and table and isinstance(method, OfTable):
            own = weight * method.influence(tallied, table)[table.cell_of_row]
            self.influence = add_slopes(self.influence, own)

    def whole_influence(self) -> Floats:
        """A row also moves the classes' weights, if those are their sizes."""
        if not self.by_size:
            return np.asarray(self.influence)
        values, total = self._spread_out("value"), self.sample.by_class.weight.sum()
        by_class = add_slopes(-float(self.weights @ values), values) / total
        return add_slopes(self.influence, by_class[self.sample.y_true])

    def result(self) -> Estimate:
        rows, method = self.sample.rows, self.metric.method
        if len(self.figures) < 2:
            return undefined(ONE_CLASS, rows)
        if any(estimate.value is None for estimate in self.figures.values()):
            return undefined("it is undefined for at least one class", rows)
        values, lows, highs = (self._spread_out(end) for end in ("value", "low", "high"))
        value = min(float(self.weights @ values), self.metric.bounds[1])
        if isinstance(self.influence, float) or not isinstance(method, OfTable):
            return with_interval(value, None, rows)
        interval = normal(value, self.sample.tally.variance(self.whole_influence()), method.scale)
        ends = float(self.weights @ lows), min(float(self.weights @ highs), self.metric.bounds[1])
        if interval is None:
            return with_interval(value, ends, rows)
        # A scarce class cannot show its variance, but its own interval allows for that. Those
        # of the classes combine as independent ones do (Zou and Donner, 2008).
        below, above = (math.hypot(*self.weights * (end - values)) for end in (lows, highs))
        by_class, present = self.sample.by_class, self.weights > 0
        share = scarcity(by_class.weight[present], by_class.squares[present])
        cautious = max(value - below, ends[0]), min(value + above, ends[1])
        return with_interval(value, stretched(interval, cautious, share), rows)

    def _spread_out(self, end: str) -> Floats:
        values = np.zeros(self.sample.classes)
        for index, estimate in self.figures.items():
            values[index] = getattr(estimate, end) or 0
        return values
