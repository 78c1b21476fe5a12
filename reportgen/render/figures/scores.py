"""Figures along the score axis: where each class lies, and what each threshold gives."""

from dataclasses import replace
from itertools import pairwise

from reportgen.render.figures.axis import Axis, across, shares
from reportgen.render.figures.backend import Sheet
from reportgen.render.figures.panel import chart
from reportgen.render.figures.style import BLUE, ORANGE, SERIES, WHITE, Fill, Pen
from reportgen.render.figures.thresholds import HEADROOM, Mark, marks, rule_thresholds
from reportgen.results.estimate import Curve
from reportgen.results.performance import Distribution, ModelResults

_RATES = {"recall": "Recall", "specificity": "Specificity", "precision": "Precision"}
_POSITIVES = Fill(BLUE, 0.85)
_NEGATIVES = Fill(ORANGE, 0.6)
_BETWEEN_BARS = Pen(WHITE, 0.5)


def distribution(model: ModelResults, bins: Distribution, negative: str, positive: str) -> Sheet:
    """Two histograms back to back, so that neither hides the other, even in grey."""
    marked = marks(model)
    title = {"probability": "Predicted probability", "lower": "Score (low means positive)"}
    x = _score_axis(title.get(model.info.score_kind or "", "Score"), bins.edges, marked)
    # With no positives the negatives stand upright, since they have nothing to mirror.
    side = -1 if any(bins.positives) else 1
    classes = [
        (positive, _POSITIVES, list(bins.positives)),
        (negative, _NEGATIVES, [side * share for share in bins.negatives]),
    ]
    present = [(name, fill, heights) for name, fill, heights in classes if any(heights)]
    y = _mirrored([height for _, _, heights in present for height in heights])
    panel = chart(x, y, [(_class_name(name), fill) for name, fill, _ in present], HEADROOM)
    corners = [edge for edge in bins.edges for _ in range(2)]
    inner = bins.edges[1:-1]
    for _, fill, heights in present:
        steps = [0, *(height for height in heights for _ in range(2)), 0]
        panel.sheet.area(panel.place(corners, steps), fill)
        shorter = [min(pair, key=abs) for pair in pairwise(heights)]
        panel.strokes((inner, [0] * len(inner)), (inner, shorter), _BETWEEN_BARS)
    if len(present) == 2:
        panel.level(0, _BETWEEN_BARS)
    rule_thresholds(panel, marked)
    return panel.sheet


def rates(model: ModelResults, curves: dict[str, Curve]) -> Sheet:
    marked = marks(model)
    lines = [
        (label, pen, curves[key])
        for (key, label), pen in zip(_RATES.items(), SERIES, strict=False)
        if key in curves and any(rate is not None for rate in curves[key].y)
    ]
    thresholds = tuple(threshold for _, _, curve in lines for threshold in curve.x)
    panel = chart(
        _score_axis("Threshold", thresholds, marked),
        shares("Rate"),
        [(label, pen) for label, pen, _ in lines],
        HEADROOM,
    )
    rule_thresholds(panel, marked)
    for _, pen, curve in lines:
        panel.curve(curve, pen)
    return panel.sheet


def _score_axis(title: str, scores: tuple[float, ...], marked: list[Mark]) -> Axis:
    return across(title, [*scores, *(mark.threshold for mark in marked)])


def _mirrored(heights: list[float]) -> Axis:
    low, high = min([0, *heights]), max([0, *heights])
    spare = 0.06 * (high - low)
    ends = [low - spare if low else 0, high + spare]
    axis = across("Share of the class", ends, percent=True, steps=7)
    return replace(axis, ticks={at: label.lstrip("−") for at, label in axis.ticks.items()})


def _class_name(name: str) -> str:
    """A bare 0 or 1 beside a swatch would read as a value."""
    return f"Class {name}" if name.lstrip("-").isdecimal() else name
