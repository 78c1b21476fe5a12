"""Whether the probabilities can be believed, and whether acting on them pays."""

from dataclasses import replace
from statistics import median

from reportgen.render.figures.axis import across, around, shares, square_root
from reportgen.render.figures.backend import Sheet
from reportgen.render.figures.panel import chart
from reportgen.render.figures.style import MAIN, POINT, REFERENCE, SECOND, THIRD, WHISKER
from reportgen.results.performance import Calibration, DecisionCurve

_CROWDED = 0.1
"""If half the bins lie within this share of the axis, a linear scale would pile them up."""


def calibration(reliability: Calibration, multiclass: bool) -> Sheet:
    predicted = [group.predicted for group in reliability.bins]
    observed = [group.observed for group in reliability.bins]
    highest = max([*predicted, *(share.high or share.value or 0 for share in observed)])
    scale = shares("") if highest > 0.6 else around("", [0, highest], percent=True)
    note = ""
    if len(predicted) > 2 and median(predicted) < _CROWDED * scale.high:
        scale, note = square_root("", scale.high), " (square-root scale)"
    x, y = (
        ("Probability of the predicted class", "Share correct")
        if multiclass
        else ("Predicted probability", "Observed share")
    )
    panel = chart(
        replace(scale, title=x + note),
        replace(scale, title=y),
        [("Observed, 95% interval", POINT), ("Perfect calibration", REFERENCE)],
    )
    panel.line([0, scale.high], [0, scale.high], REFERENCE)
    lows, highs = [share.low for share in observed], [share.high for share in observed]
    panel.strokes((predicted, lows), (predicted, highs), WHISKER)
    panel.dots(predicted, [share.value for share in observed], POINT)
    return panel.sheet


def decision_curve(curves: DecisionCurve, prevalence: float) -> Sheet:
    # Flagging all falls without bound, and how far below zero it goes is of no interest.
    reach = max([prevalence, *(benefit or 0 for benefit in curves.model.y)]) or 0.1
    panel = chart(
        across("Threshold probability", [0, *curves.model.x]),
        across("Net benefit", [-0.25 * reach, 1.08 * reach], steps=7),
        [("Model", MAIN), ("Flag all", SECOND), ("Flag none", THIRD)],
    )
    panel.level(0, THIRD)
    # Both start from the prevalence at 0. For a rare event, flagging all loses by the next point.
    for curve, pen in ((curves.flag_all, SECOND), (curves.model, MAIN)):
        panel.line([0, *curve.x], [prevalence, *curve.y], pen)
    return panel.sheet
