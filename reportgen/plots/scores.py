"""Plots along the score axis: where each class lies, and what each threshold gives."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from reportgen.plots.axes import QUARTERS, ROUND_STEPS, floats, legend, segments, set_y_scale
from reportgen.plots.style import BLUE, ORANGE, SERIES, Style
from reportgen.plots.text import number
from reportgen.plots.thresholds import marks, rule_thresholds
from reportgen.results.audit import Results

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_RATES = {"recall": "Recall", "specificity": "Specificity", "precision": "Precision"}
_SCORES = {"probability": "Predicted probability", "lower": "Score (low means positive)"}
_BETWEEN_BARS: Style = {"color": "white", "linewidth": 0.5}


def distribution(ax: Axes, results: Results) -> None:
    """Two histograms back to back, so that neither hides the other, even in grey."""
    model = results.models[0]
    assert model.ranking
    bins = model.ranking.distribution
    # With no positives the negatives stand upright, since they have nothing to mirror.
    side = -1 if any(bins.positives) else 1
    classes = (
        (results.data.classes[-1].name, list(bins.positives), BLUE, 0.85),
        (results.data.classes[0].name, [side * share for share in bins.negatives], ORANGE, 0.6),
    )
    bars = []
    for name, heights, color, alpha in classes:
        if any(heights):
            # A bare 0 or 1 beside a swatch would read as a value.
            label = f"Class {name}" if name.lstrip("-").isdecimal() else name
            look: Style = {"fill": True, "color": color, "alpha": alpha, "linewidth": 0}
            bars.append(ax.stairs(heights, bins.edges, label=label, **look))
            inner = [(edge, edge) for edge in bins.edges[1:-1]]
            shorter = [(0, min(heights[at : at + 2], key=abs)) for at in range(len(inner))]
            segments(ax, inner, shorter, _BETWEEN_BARS)
    if len(bars) == 2:
        ax.axhline(0, **_BETWEEN_BARS)
    ax.set_ylabel("Share of the class")
    ax.margins(y=0.06)
    ax.locator_params(axis="y", nbins=7, steps=ROUND_STEPS)
    ax.yaxis.set_major_formatter(lambda share, _: f"{number(round(abs(100 * share), 9))}%")
    _score_axis(ax, _SCORES.get(model.info.score_kind or "", "Score"), bins.edges, results)
    legend(ax, handles=bars)


def rates(ax: Axes, results: Results) -> None:
    model = results.models[0]
    assert model.ranking
    curves = model.ranking.rates
    for (key, label), style in zip(_RATES.items(), SERIES, strict=False):
        if key in curves and any(rate is not None for rate in curves[key].y):
            ax.plot(curves[key].x, floats(curves[key].y), label=label, zorder=3, **style)
    set_y_scale(ax, "Rate", QUARTERS)
    _score_axis(ax, "Threshold", (at for curve in curves.values() for at in curve.x), results)
    legend(ax)


def _score_axis(ax: Axes, label: str, scores: Iterable[float], results: Results) -> None:
    shown = [*scores, *(mark.threshold for mark in marks(results) if mark.threshold is not None)]
    low, high = min(shown), max(shown)
    if high - low <= 1e-11 * abs(high):
        low, high = (0, 1) if 0 <= low <= 1 else (low - abs(low) / 10, high + abs(high) / 10)
    ax.set(xlabel=label, xlim=(low, high))
    dust = 1e-9 * (high - low)
    ax.xaxis.set_major_formatter(lambda score, _: number(score if abs(score) > dust else 0))
    ax.locator_params(axis="x", nbins=5, steps=ROUND_STEPS)
    rule_thresholds(ax, results)
