"""Whether the probabilities can be believed, and whether acting on them pays."""

from __future__ import annotations

from math import floor, log10, sqrt
from statistics import median
from typing import TYPE_CHECKING

from reportgen.plots.axes import (
    QUARTERS,
    ROUND_STEPS,
    as_percent,
    floats,
    legend,
    round_ticks,
    segments,
    set_y_scale,
)
from reportgen.plots.style import (
    BAND,
    FAINT,
    INK,
    MAIN,
    REFERENCE,
    SECOND,
    SERIES,
    THIRD,
    Style,
    dots,
)
from reportgen.results.audit import Results
from reportgen.results.estimate import Curve

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_RIVALS = SERIES[3:]
"""The first three are the audited model's, flagging all and flagging none."""
_CROWDED = 0.1
"""If half the bins lie within this share of the axis, a linear scale would pile them up."""
_ROOT_TICK_GAP = 0.165
"""As a share of the axis: room for a label such as 0.05%."""


def calibration(ax: Axes, results: Results) -> None:
    reliability = results.models[0].calibration
    assert reliability
    predicted = [group.predicted for group in reliability.bins]
    observed = [group.observed for group in reliability.bins]
    highest = max([*predicted, *(share.high or share.value or 0 for share in observed)])
    if curve := reliability.curve:
        highest = max(highest, curve.x[-1], *(each or 0 for each in curve.y))
    ticks = QUARTERS if highest > 0.6 else round_ticks([0, highest])
    xlabel, ylabel = "Predicted probability", "Observed share"
    if not results.data.is_binary:
        xlabel, ylabel = "Probability of the predicted class", "Share correct"
    if len(predicted) > 2 and median(predicted) < _CROWDED * ticks[-1]:
        root = (lambda share: share.clip(0) ** 0.5, lambda place: place**2)
        ax.set_xscale("function", functions=root)
        ax.set_yscale("function", functions=root)
        ticks, xlabel = _root_ticks(ticks[-1]), f"{xlabel} (square-root scale)"
    ax.set(xlabel=xlabel, xlim=(0, ticks[-1]), xticks=ticks)
    as_percent(ax.xaxis)
    set_y_scale(ax, ylabel, ticks)

    intervals = [(share.low, share.high) for share in observed]
    segments(
        ax, zip(predicted, predicted, strict=True), intervals, {"color": INK, "linewidth": 0.7}
    )
    shares = floats(share.value for share in observed)
    if curve:
        ax.fill_between(curve.x, curve.low or (), curve.high or (), **BAND)
        ax.plot(curve.x, floats(curve.y), label="Smooth curve", **MAIN)
    ax.plot(predicted, shares, label="Groups of rows", zorder=3, **dots(INK, 4.2))
    ax.plot([0, ticks[-1]], [0, ticks[-1]], label="Perfect calibration", **REFERENCE)
    legend(ax)


def decision_curve(ax: Axes, results: Results) -> None:
    curves = results.models[0].decision_curve
    assert curves
    prevalence = results.prevalence_in_use or results.test_shares[-1]
    rivals = [(each.info.name, each.decision_curve) for each in results.models[1:]]
    lines = [(name, own.model) for name, own in rivals if own]
    name = results.models[0].info.name if lines else "Model"
    if curves.model.low and curves.model.high:
        # No model can do better than to find every case.
        high = [min(end, prevalence) for end in curves.model.high]
        ax.fill_between(curves.model.x, curves.model.low, high, **BAND)

    def draw(curve: Curve, label: str, style: Style) -> None:
        # All start from the prevalence. For a rare event, flagging all loses by the next point.
        ax.plot([0, *curve.x], floats([prevalence, *curve.y]), label=label, **style)

    draw(curves.model, name, MAIN | {"zorder": 3})
    for at, (name, curve) in enumerate(lines):
        if len(lines) <= len(_RIVALS):
            draw(curve, name, _RIVALS[at])
        else:
            draw(curve, "Other models", FAINT)
    draw(curves.flag_all, "Flag all", SECOND)
    ax.axhline(0, label="Flag none", **THIRD)
    # Flagging all falls without bound, and how far below zero it goes is of no interest.
    reach = max([prevalence, *(benefit or 0 for benefit in curves.model.y)]) or 0.1
    ax.set(xlabel="Threshold probability", xlim=(0, max(curves.model.x, default=1)))
    ax.set(ylabel="Net benefit", ylim=(-0.25 * reach, 1.08 * reach))
    ax.locator_params(axis="x", nbins=5, steps=ROUND_STEPS)
    ax.locator_params(axis="y", nbins=7, steps=ROUND_STEPS)
    legend(ax)


def _root_ticks(high: float) -> list[float]:
    """Round numbers from zero that fall about evenly on a square-root scale."""
    ticks = [high]
    decade = 10.0 ** floor(log10(high))
    for multiple in (5, 2, 1, 0.5, 0.2, 0.1, 0.05, 0.02):
        place = sqrt(multiple * decade / high)
        if min(place, sqrt(ticks[-1] / high) - place) >= _ROOT_TICK_GAP:
            ticks.append(multiple * decade)
    return [0, *reversed(ticks)]
