"""What fitting shows: the folds, the learning curve and the importance of features."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from reportgen.plots.axes import (
    ROUND_STEPS,
    floats,
    legend,
    name_rows,
    round_ticks,
    segments,
    set_y_scale,
)
from reportgen.plots.ranking import name_of_test_rows
from reportgen.plots.style import BAND, HEIGHT, MAIN, REFERENCE, SECOND, THIN, dots
from reportgen.plots.text import shortened
from reportgen.results.audit import Results
from reportgen.results.estimate import Estimate

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_FEATURES = 12


def folds(axes: Sequence[Axes], results: Results) -> None:
    """A panel per metric. The repeats of a fold stand side by side."""
    from reportgen.stats.glossary import describe

    model = results.models[0]
    assert model.cv
    order = sorted({fold.fold for fold in model.cv.folds})
    repeats = sorted({fold.repeat for fold in model.cv.folds})
    places = [
        order.index(fold.fold) + 0.75 + (repeats.index(fold.repeat) + 0.5) / len(repeats) / 2
        for fold in model.cv.folds
    ]
    for ax, key in zip(axes, fold_metrics(results), strict=True):
        values = [fold.values.get(key) for fold in model.cv.folds]
        mean, tested = model.cv.mean.get(key, Estimate()), model.test.get(key, Estimate()).value
        size = 5 if len(values) <= 30 else 3.5
        ax.plot(places, floats(values), label="Fold", zorder=3, **dots(size=size))
        if mean.value is not None:
            ax.axhline(mean.value, label="Mean", **THIN)
        if mean.low is not None and mean.high is not None:
            ax.axhspan(mean.low, mean.high, label="95% interval of the mean", **BAND)
        if tested is not None:
            ax.axhline(tested, label=name_of_test_rows(results), **SECOND)
        ax.set(xlabel="Fold", xlim=(0.5, len(order) + 0.5))
        bins = 12 if len(order) <= 12 else 8
        ax.locator_params(axis="x", nbins=bins, steps=ROUND_STEPS, integer=True)
        metric = describe(results, key)
        ticks = round_ticks([*values, mean.low, mean.high, tested])
        set_y_scale(ax, metric.label, ticks, metric.unit == "percent")
    legend(*axes)


def fold_metrics(results: Results) -> list[str]:
    validation = results.models[0].cv
    return [
        key
        for key in ("roc_auc", "accuracy")
        if validation and any(fold.values.get(key) is not None for fold in validation.folds)
    ]


def learning_curve(ax: Axes, results: Results) -> None:
    from reportgen.stats.glossary import describe

    features = results.models[0].features
    assert features
    rows = [point.rows for point in features.learning_curve]
    held_out = [point.test for point in features.learning_curve]
    training = [point.train for point in features.learning_curve]
    lines = (("Held-out rows", held_out, MAIN), ("Training rows", training, SECOND))
    for label, values, style in lines:
        ax.plot(rows, floats(values), label=label, **style)
        ax.plot(rows, floats(values), **dots(style["color"], 4.5))
    ax.set(xlabel="Rows learnt from", xlim=(0, 1.03 * max(rows)))
    ax.locator_params(axis="x", nbins=5, steps=ROUND_STEPS, integer=True)
    ax.xaxis.set_major_formatter("{x:,.0f}")
    metric = describe(results, features.metric)
    set_y_scale(ax, metric.label, round_ticks([*held_out, *training]), metric.unit == "percent")
    legend(ax)


def importance(ax: Axes, results: Results) -> None:
    from reportgen.stats.glossary import describe

    features = results.models[0].features
    assert features
    shown = features.importance[:_MOST_FEATURES]
    rows = range(len(shown))
    ax.axvline(0, **REFERENCE)
    ax.plot([feature.mean for feature in shown], rows, label="Mean", zorder=3, **dots())
    ranges = [(feature.least, feature.most) for feature in shown]
    segments(ax, ranges, zip(rows, rows, strict=True), THIN | {"label": "Range over the shuffles"})
    name_rows(ax, shortened([feature.feature for feature in shown], 13.5))
    label = describe(results, features.metric).label
    ax.set_xlabel(f"Fall in {label if label[:2].isupper() else label.lower()} when shuffled")
    ax.locator_params(axis="x", nbins=5, steps=ROUND_STEPS)
    legend(ax)


def importance_height(results: Results) -> float:
    features = results.models[0].features
    assert features
    return min(HEIGHT, (13 * len(features.importance) + 60) / 72)
