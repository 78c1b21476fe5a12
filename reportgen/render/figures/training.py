"""How performance varies with the rows learnt from: folds, and the learning curve."""

from collections.abc import Sequence

from reportgen.render.figures.axis import Axis, across, around
from reportgen.render.figures.backend import Sheet
from reportgen.render.figures.legend import Entry, legend
from reportgen.render.figures.panel import FOOT, RIGHT_MARGIN, Box, chart, framed, margin
from reportgen.render.figures.plot import FULL_WIDTH
from reportgen.render.figures.ranking import NO_SKILL, roc_chart
from reportgen.render.figures.style import BAND, BLUE, FAINT, MAIN, POINT, SECOND, Dot, Pen
from reportgen.results.estimate import Curve, Estimate, Figures, MetricInfo
from reportgen.results.model import LearningPoint
from reportgen.results.performance import CrossValidation

_MEAN = Pen(BLUE, 1.0)
_EVERY_FOLD_NUMBERED = 12


def folds(
    validation: CrossValidation, test: Figures, metrics: dict[str, MetricInfo], test_name: str
) -> Sheet:
    """A panel per metric. The repeats of a fold stand side by side."""
    sheet = Sheet(FULL_WIDTH, 1.9)
    entries: list[Entry] = [("Fold", POINT), ("Mean", _MEAN), ("95% interval of the mean", BAND)]
    if any(test.get(key, Estimate()).value is not None for key in metrics):
        entries.append((test_name, SECOND))
    top = legend(sheet, entries)
    order = sorted({fold.fold for fold in validation.folds})
    repeats = sorted({fold.repeat for fold in validation.folds})
    places = [
        order.index(fold.fold) + 0.75 + (repeats.index(fold.repeat) + 0.5) / len(repeats) / 2
        for fold in validation.folds
    ]
    x = _fold_axis(len(order))
    share = sheet.width / len(metrics)
    for index, (key, metric) in enumerate(metrics.items()):
        values = [fold.values.get(key) for fold in validation.folds]
        mean, tested = validation.mean.get(key, Estimate()), test.get(key, Estimate()).value
        y = around(metric.label, [*values, mean.low, mean.high, tested], metric.unit == "percent")
        box = Box(index * share + margin(y), FOOT, (index + 1) * share - RIGHT_MARGIN, top)
        panel = framed(sheet, box, x, y)
        if mean.low is not None and mean.high is not None:
            panel.band([x.low, x.high], [mean.low] * 2, [mean.high] * 2)
        for level, pen in ((mean.value, _MEAN), (tested, SECOND)):
            if level is not None:
                panel.level(level, pen)
        panel.dots(places, values, POINT if len(values) <= 30 else Dot(BLUE, 3.5))
    return sheet


def roc_folds(curves: Sequence[Curve], tested: Curve | None, test_name: str) -> Sheet:
    entries: list[Entry] = [(test_name, MAIN)] if tested else []
    panel = roc_chart([*entries, ("Each fold", FAINT), NO_SKILL])
    for curve in curves:
        panel.curve(curve, FAINT)
    if tested:
        panel.curve(tested, MAIN)
    return panel.sheet


def learning_curve(points: Sequence[LearningPoint], metric: MetricInfo) -> Sheet:
    rows = [point.rows for point in points]
    lines = [
        ("Held-out rows", MAIN, [point.test for point in points]),
        ("Training rows", SECOND, [point.train for point in points]),
    ]
    values = [value for _, _, line in lines for value in line]
    panel = chart(
        across("Rows learnt from", [0, 1.03 * max(rows)]),
        around(metric.label, values, metric.unit == "percent"),
        [(name, pen) for name, pen, _ in lines],
    )
    for _, pen, line in reversed(lines):
        panel.line(rows, line, pen)
        panel.dots(rows, line, Dot(pen.colour, 4.5))
    return panel.sheet


def _fold_axis(count: int) -> Axis:
    if count > _EVERY_FOLD_NUMBERED:
        return across("Fold", [0.5, count + 0.5], steps=8)
    return Axis("Fold", 0.5, count + 0.5, {fold: str(fold) for fold in range(1, count + 1)})
