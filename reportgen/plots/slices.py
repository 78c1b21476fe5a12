"""A forest plot of the slices of one column."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from reportgen.plots.axes import (
    as_percent,
    floats,
    legend,
    name_rows,
    round_ticks,
    segments,
)
from reportgen.plots.style import GRID, MUTED, SECOND, THIN, dots
from reportgen.plots.text import number, shortened
from reportgen.results.audit import Results
from reportgen.results.estimate import Estimate
from reportgen.results.probes import Slice

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_SLICES = 24
_KINDS = (
    (False, "Slice, 95% interval", dots(), THIN),
    (True, "Too few rows to judge", dots(MUTED, 5.2, hollow=True), {"color": MUTED, "lw": 0.6}),
)


def slices(axes: Sequence[Axes], results: Results, index: int) -> None:
    """A panel per metric, with the largest slices in their own order."""
    from reportgen.stats.glossary import describe

    model, shown = results.models[0], _shown(results, index)
    whole = model.in_use if any(part.at_prevalence for part in shown) else model.test
    for ax, key in zip(axes, metrics(results, index), strict=True):
        metric = describe(results, key)
        _panel(ax, shown, key, whole.get(key, Estimate()).value)
        ax.set_title(metric.label + " (macro)" * metric.macro)
        if metric.unit == "percent":
            as_percent(ax.xaxis)
    column = shortened([model.slices[index].column], 15)[0]
    names = shortened([part.value for part in shown], 15)
    counts = [number(part.rows) for part in shown]
    name_rows(axes[0], names, counts, (column, "Rows"))
    legend(*axes, outside=True)


def metrics(results: Results, index: int) -> list[str]:
    """The first three that some slice has a value of."""
    # Averaged over many classes, the false positive rate is always small and says little.
    keys = ["roc_auc", "recall", *(["fpr"] if results.data.is_binary else []), "accuracy"]
    if results.is_risk_model:
        keys = ["roc_auc", "observed_expected"]
    estimates = [part.figures for part in _shown(results, index)]
    return [
        key
        for key in keys
        if any(each.get(key, Estimate()).value is not None for each in estimates)
    ][:3]


def height(results: Results, index: int) -> float:
    return (13 * len(_shown(results, index)) + 48) / 72


def largest(parts: Sequence[Slice], most: int = MOST_SLICES) -> list[Slice]:
    """The slices with most rows, in their own order."""
    by_size = sorted(range(len(parts)), key=lambda at: -parts[at].rows)
    return [parts[at] for at in sorted(by_size[:most])]


def _shown(results: Results, index: int) -> list[Slice]:
    slicings = results.models[0].slices[index : index + 1]
    return [part for slicing in slicings for part in largest(slicing.shown)]


def _panel(ax: Axes, shown: list[Slice], key: str, overall: float | None) -> None:
    estimates = [part.in_use.get(key, Estimate()) for part in shown]
    ends = [end for each in estimates for end in (each.low, each.value, each.high)]
    if key == "observed_expected":
        # A ratio's interval has no bound, and a tiny slice's would flatten all the others.
        most = max(3, *(1.2 * (each.value or 0) for each in estimates))
        ends = [1, *(min(end, most) for end in ends if end is not None)]
    ticks = round_ticks([*ends, overall], 4)
    left, right = ticks[0], ticks[-1]
    ax.set(xlim=(left, right), xticks=ticks, ylim=(len(shown) - 0.5, -0.5), yticks=[])
    ax.grid(False, axis="y")
    segments(ax, [(left, right)] * len(shown), [(row, row) for row in range(len(shown))], GRID)
    for small, label, dot, whisker in _KINDS:
        if rows := [row for row, part in enumerate(shown) if part.too_small == small]:
            intervals = [(estimates[row].low, estimates[row].high) for row in rows]
            segments(ax, intervals, zip(rows, rows, strict=True), whisker)
            ax.plot(
                floats(estimates[row].value for row in rows), rows, label=label, zorder=3, **dot
            )
    if overall is not None:
        ax.axvline(overall, label="All test rows", **SECOND | {"linewidth": 1.1})
    # The word goes on the side that the overall line leaves free.
    x, side = (left, "left") if overall is None or 2 * overall > left + right else (right, "right")
    for row, estimate in enumerate(estimates):
        if estimate.value is None:
            ax.text(x, row, "undefined", ha=side, va="center", color=MUTED, size="small")
