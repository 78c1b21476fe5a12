"""Apply the declared metrics to judged predictions."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np

from reportgen.predictions import Floats
from reportgen.results.estimate import Estimate, Figures
from reportgen.stats.intervals import estimate, normal, undefined
from reportgen.stats.judged import Judged
from reportgen.stats.label_methods import OfPositive, Proportion, class_average
from reportgen.stats.metrics import METRICS, Metric
from reportgen.stats.resampling import add_slopes
from reportgen.stats.score_methods import ONE_CLASS, OfTable
from reportgen.stats.tally import Sample


@dataclass(frozen=True)
class Measured:
    overall: Figures
    per_class: tuple[Figures, ...] = ()


def measure(
    judged: Judged, metrics: Iterable[Metric] = METRICS.values(), *, per_class: bool = False
) -> Measured:
    """Every figure that applies. `per_class` adds each of several classes against the rest."""
    wanted = [m for m in metrics if judged.probabilities or m.needs != "probabilities"]
    if judged.sample.classes == 2:
        return Measured(_apply(judged, wanted))

    ranked = [m for m in wanted if m.macro and isinstance(m.method, OfTable)]
    means = {
        key: _ClassMean(judged.sample, metric, by_size)
        for metric in (ranked if judged.class_scores is not None else ())
        for key, by_size in averaged_keys(metric)
    }
    of_class = [m for m in wanted if per_class and (m.macro or m.by_slice)] or ranked
    classes = []
    # One class at a time, so that only one class's sorted scores are ever in memory.
    for index in range(judged.sample.classes if means or per_class else 0):
        against_rest = judged.against_rest(index)
        classes.append(_apply(against_rest, of_class))
        for mean in means.values():
            mean.add(index, against_rest, classes[-1][mean.metric.key])

    overall: Figures = {}
    for metric in wanted:
        overall |= _apply(judged, [metric])
        for key, by_size in averaged_keys(metric):
            if key in means:
                overall[key] = means[key].result()
            elif judged.confusion and isinstance(metric.method, Proportion | OfPositive):
                per_class_figure = metric.method.per_class
                overall[key] = class_average(
                    judged.confusion, per_class_figure, by_size, judged.seed
                )
    return Measured(overall, tuple(classes) if per_class else ())


def averaged_keys(metric: Metric) -> Iterator[tuple[str, bool]]:
    """The key of each of a metric's averages, and whether it weighs classes by their size."""
    if metric.macro:
        yield metric.key, False
    if metric.weighted:
        yield f"{metric.key}_weighted", True


def declaration(key: str) -> Metric:
    """The metric behind a key, which may name one of its averages."""
    return METRICS[key.removesuffix("_weighted")]


def _apply(judged: Judged, metrics: Iterable[Metric]) -> Figures:
    figures = {metric.key: metric.method(judged) for metric in metrics}
    return {key: figure for key, figure in figures.items() if figure is not None}


@dataclass
class _ClassMean:
    """A running mean of one-versus-rest figures and of their influence values per row."""

    sample: Sample
    metric: Metric
    by_size: bool
    figures: dict[int, Estimate] = field(default_factory=dict)
    influence: Floats | float = 0.0

    @property
    def weights(self) -> Floats:
        shares = self.sample.shares
        return shares if self.by_size else (shares > 0) / np.count_nonzero(shares)

    def add(self, index: int, judged: Judged, figure: Estimate) -> None:
        weight, method, table = self.weights[index], self.metric.method, judged.table
        if weight == 0:
            return
        self.figures[index] = figure
        if figure.low is not None and table is not None and isinstance(method, OfTable):
            own = weight * method.influence(judged, table)[table.cell_of_row]
            self.influence = add_slopes(self.influence, own)

    def result(self) -> Estimate:
        rows, method = self.sample.rows, self.metric.method
        if len(self.figures) < 2:
            return undefined(ONE_CLASS, rows)
        if any(figure.value is None for figure in self.figures.values()):
            return undefined("it is undefined for at least one class", rows)
        values, lows, highs = (self._spread_out(end) for end in ("value", "low", "high"))
        value = min(float(self.weights @ values), self.metric.bounds[1])
        if isinstance(self.influence, float) or not isinstance(method, OfTable):
            return estimate(value, None, rows)
        influence = self.influence
        if self.by_size:
            total = self.sample.by_class.weight.sum()
            influence = add_slopes(influence, add_slopes(-value, values)[self.sample.truth] / total)
        interval = normal(value, self.sample.tally.variance(influence), method.scale)
        ends = float(self.weights @ lows), min(float(self.weights @ highs), self.metric.bounds[1])
        return estimate(value, interval or ends, rows)

    def _spread_out(self, end: str) -> Floats:
        values = np.zeros(self.sample.classes)
        for index, figure in self.figures.items():
            values[index] = getattr(figure, end) or 0
        return values
