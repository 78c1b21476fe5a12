"""The operating point and the featured thresholds, marked on curves and on score axes."""

from __future__ import annotations

from itertools import accumulate
from math import ceil
from typing import TYPE_CHECKING, NamedTuple

from reportgen.plots.axes import font_size, points_wide
from reportgen.plots.labels import label_points
from reportgen.plots.style import INK, LEADER, MUTED, ORANGE, Style, dots
from reportgen.plots.text import number, width
from reportgen.results.audit import Results
from reportgen.results.estimate import Estimate, Estimates

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.lines import Line2D

_OPERATING_DOT: Style = dots(ORANGE, 5.6, "D") | {"label": "Operating point", "zorder": 4}
_OTHER_DOT: Style = dots(INK, 5.2, hollow=True) | {"label": "Other threshold", "zorder": 3}
_OPERATING_RULE: Style = {"color": INK, "linewidth": 0.8}
_OTHER_RULE: Style = {"color": MUTED, "linewidth": 0.6, "dashes": (2, 2)}
_MOST_OTHERS = 6
"""More marks would bury the curves, so a longer list of thresholds is thinned evenly."""


class Mark(NamedTuple):
    threshold: float | None
    label: str
    metrics: Estimates
    operating: bool


def marks(results: Results) -> list[Mark]:
    """The operating point first. It has no threshold if the model gave its own labels."""
    if results.is_risk_model:
        return []
    model = results.models[0]
    point = model.operating_point
    rows = [(point.threshold, model.test, True)] if point else []
    others = [
        (row.threshold, row.figures, False)
        for row in model.thresholds
        if row.featured and not (point and row.threshold == point.threshold)
    ]
    rows += others[:: ceil(len(others) / _MOST_OTHERS) or 1]
    # Three significant digits, or as many more as it takes to tell them apart.
    for digits in range(3, 17):
        labels = {at: "" if at is None else number(at, digits) for at, _, _ in rows}
        if len(set(labels.values())) == len(labels):
            break
    return [Mark(at, labels[at], metrics, operating) for at, metrics, operating in rows]


def places(results: Results, x: str, y: str) -> dict[tuple[float, float], list[Mark]]:
    """The marks, by where two metrics put them. Cross-fitted metrics are of no one threshold."""
    pooled = results.models[0].is_cross_fitted
    found: dict[tuple[float, float], list[Mark]] = {}
    for mark in marks(results):
        across, up = (mark.metrics.get(key, Estimate()).value for key in (x, y))
        if across is not None and up is not None:
            label = "By the rule" if pooled and mark.operating else mark.label
            found.setdefault((across, up), []).append(mark._replace(label=label))
    return found


def dot_thresholds(ax: Axes, marked: dict[tuple[float, float], list[Mark]]) -> list[Line2D]:
    """Mark each place on a curve, and return the dots. Thresholds that coincide share a label."""
    lines = []
    for operating, style in ((True, _OPERATING_DOT), (False, _OTHER_DOT)):
        if these := [place for place, here in marked.items() if here[0].operating == operating]:
            lines += ax.plot(*zip(*these, strict=True), **style)
    labels = [(place, _shared_label(here)) for place, here in marked.items()]
    label_points(ax, [(place, label) for place, label in labels if label])
    return lines


def rule_thresholds(ax: Axes, results: Results) -> None:
    """Rule a line at each threshold, and label as many as fit above the axes."""
    low, high = ax.get_xlim()
    labelled, used = [], 0.0
    for mark in marks(results):
        if mark.threshold is not None:
            ax.axvline(mark.threshold, **(_OPERATING_RULE if mark.operating else _OTHER_RULE))
            room = (width(mark.label) + 0.6) * font_size() / points_wide(ax)
            used += room
            if used <= 1:
                labelled.append(((mark.threshold - low) / (high - low), room, mark))
    labelled.sort(key=lambda each: each[0])
    centres = _spread([at for at, _, _ in labelled], [room for _, room, _ in labelled])
    for (at, _, mark), centre in zip(labelled, centres, strict=True):
        ax.annotate(
            mark.label,
            (at, 1),
            ((centre - at) * points_wide(ax), 6.5),
            xycoords="axes fraction",
            textcoords="offset points",
            ha="center",
            color=INK if mark.operating else MUTED,
            arrowprops=LEADER | {"shrinkB": 0, "relpos": (0.5, 0)},
        )


def _shared_label(here: list[Mark]) -> str:
    ordered = sorted((mark.threshold, mark.label) for mark in here if mark.threshold is not None)
    labels = [label for _, label in ordered]
    return ", ".join(labels) if len(labels) <= 2 else f"{labels[0]} to {labels[-1]}"


def _spread(wanted: list[float], widths: list[float]) -> list[float]:
    """Centres near those wanted, in rising order, at which labels of these widths do not touch."""
    packed = [end - each / 2 for end, each in zip(accumulate(widths), widths, strict=True)]
    # Labels stay apart if their shifts from the packed row never fall. They may overhang a little.
    most = 1.06 - sum(widths)
    shifts = [min(max(at - tight, -0.06), most) for at, tight in zip(wanted, packed, strict=True)]
    return [
        tight + (max(shifts[: index + 1]) + min(shifts[index:])) / 2
        for index, tight in enumerate(packed)
    ]
