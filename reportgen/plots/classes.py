"""Many classes at a glance: the confusion matrix, and each one's recall against its precision."""

from __future__ import annotations

from bisect import bisect_right
from itertools import pairwise
from math import sqrt
from typing import TYPE_CHECKING

from reportgen.plots.axes import (
    as_percent,
    font_size,
    legend,
    name_rows,
    points_wide,
    round_ticks,
    segments,
)
from reportgen.plots.labels import label_points
from reportgen.plots.style import BLUE, GRID, INK, ORANGE, dots
from reportgen.plots.text import shortened, widest
from reportgen.results.audit import Results
from reportgen.results.estimate import Estimate
from reportgen.results.performance import ClassResults

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Place = tuple[float, float]

_STEPS = (2, 5, 10, 25, 50, 75)
"""In per cent. Finer near zero, where the mistakes are."""
_SHADES = ("#e9f0f8", "#cfdff0", "#aac6e4", "#7ba5d3", "#4a81be", BLUE, "#123c6d")
_SQUARE = ((0, 0), (1, 0), (1, 1), (0, 1), (0, 0))
_MOST_NAMED = 8
_KINDS = {
    "Class, sized by its rows": dots(BLUE, 7) | {"alpha": 0.45},
    "Never predicted, so no precision": dots(INK, 7, hollow=True),
    "Lowest F1": dots(ORANGE, 7, "s"),
}


def confusion(ax: Axes, results: Results) -> None:
    """Each row is an actual class, shaded by the share of it that went to each column.

    Long names stand in the rows only, and numbers refer to them: a taller map would leave
    half a page empty before it.
    """
    from matplotlib.patches import PathPatch
    from matplotlib.path import Path

    rows = len(results.data.classes)
    columns = rows + _has_invalid(results)
    scale = 1 if rows <= 30 else 0.79
    names = shortened([each.name for each in results.data.classes], 16 if rows <= 20 else 12)
    cell_ems = (points_wide(ax) / font_size() / scale - widest(names)) / columns
    numbers = [str(row + 1) for row in range(rows)] if widest(names) > cell_ems - 0.5 else []
    name_rows(ax, names, numbers, scale=scale)
    heads = [*(numbers or names), "No valid answer"][:columns]
    head_size = scale * font_size() * min(1, 0.9 * cell_ems)
    ax.set_xticks(range(columns), heads, parse_math=False, size=head_size)
    upright = widest(heads[:rows]) > cell_ems - 0.2
    for head in ax.get_xticklabels()[0 if upright else rows :]:
        head.set(rotation=90, rotation_mode="anchor", ha="right", va="center")
    ax.set(xlim=(-0.5, columns - 0.5), ylabel="Actual class")
    ax.set_xlabel("Predicted class, by its number" if numbers else "Predicted class")
    ax.grid(False)

    squares: list[list[Path]] = [[] for _ in _SHADES]
    for cell in results.models[0].confusion:
        x, y = rows if cell.predicted is None else cell.predicted, cell.actual
        step = bisect_right(_STEPS, round(100 * cell.share, 9))
        corners = [(x + right - 0.5, y + down - 0.5) for right, down in _SQUARE]
        squares[step].append(Path(corners, closed=True))
        percent = min(round(100 * cell.share), 99 if cell.share < 1 else 100)
        if percent and cell_ems > 1.75:
            color = "white" if cell.share >= 0.25 else INK
            size = 0.9 * font_size()
            ax.text(x, y, str(percent), ha="center", va="center_baseline", color=color, size=size)
    labels = [f"Under {_STEPS[0]}%", *(f"{low}–{high}%" for low, high in pairwise([*_STEPS, 100]))]
    labels[-1] += " of the row"
    # One path for each shade: `pcolormesh` would write an SVG element for every cell.
    for paths, shade, label in zip(squares, _SHADES, labels, strict=True):
        ax.add_artist(PathPatch(Path.make_compound_path(*paths), color=shade, lw=0, label=label))
    across, down = ([(at - 0.5,) * 2 for at in range(count + 1)] for count in (columns, rows))
    segments(ax, across, [ax.get_ylim()] * len(across), GRID)
    segments(ax, [ax.get_xlim()] * len(down), down, GRID)
    legend(ax, outside=True)


def confusion_height(results: Results) -> float:
    rows = len(results.data.classes)
    row = 12 if rows <= 15 else 9.5 if rows <= 30 else 7.8
    return (row * rows + 52 + 60 * _has_invalid(results)) / 72


def recall_against_precision(ax: Axes, results: Results) -> None:
    """A dot per class that has test rows, with the weakest named."""
    from matplotlib.lines import Line2D

    classes = results.models[0].classes
    places = _places(results)
    weakest = [place for place in places if place != (1, 1)][: min(_MOST_NAMED, len(classes) // 2)]
    most_rows = max(result.rows for result in classes)
    largest = 15 if len(classes) <= 60 else 11
    usual, never_predicted, weak = _KINDS
    groups: dict[tuple[str, int], set[Place]] = {}
    for place, here in places.items():
        for _, result in here:
            size = max(4, round(largest * sqrt(result.rows / most_rows)))
            kind = weak if place in weakest else usual
            if _value(result, "precision") is None:
                # Large enough to show as a ring around a class that is predicted but never found.
                kind, size = never_predicted, max(size, 9)
            groups.setdefault((kind, size), set()).add(place)
    for kind, size in sorted(groups, key=lambda key: (list(_KINDS).index(key[0]), -key[1])):
        [line] = ax.plot(*zip(*sorted(groups[kind, size]), strict=True), **_KINDS[kind])
        line.set_markersize(size)

    xticks, yticks = (round_ticks([*values, 1]) for values in zip(*places, strict=True))
    # The margins keep a dot at either end inside.
    across, up = 0.025 * (1 - xticks[0]), 0.05 * (1 - yticks[0])
    ax.set(xlabel="Recall", xticks=xticks, xlim=(xticks[0] - across, 1 + across))
    ax.set(ylabel="Precision", yticks=yticks, ylim=(yticks[0] - up, 1 + up))
    as_percent(ax.xaxis, ax.yaxis)
    names = shortened([places[place][0][0] for place in weakest], 13)
    labels = [
        (place, f"{name} and {len(places[place]) - 1:,} more" if places[place][1:] else name)
        for place, name in zip(weakest, names, strict=True)
    ]
    label_points(ax, labels)
    drawn = {kind for kind, _ in groups}
    legend(
        ax, handles=[Line2D([], [], label=kind, **_KINDS[kind]) for kind in _KINDS if kind in drawn]
    )


def _has_invalid(results: Results) -> bool:
    return any(cell.predicted is None for cell in results.models[0].confusion)


def _places(results: Results) -> dict[Place, list[tuple[str, ClassResults]]]:
    """The classes at each recall and precision, lowest F1 first. Small ones often coincide."""
    pairs = zip(results.data.classes, results.models[0].classes, strict=True)
    places: dict[Place, list[tuple[str, ClassResults]]] = {}
    for each, result in sorted(pairs, key=lambda pair: (_value(pair[1], "f1") or 0, -pair[1].rows)):
        if (recall := _value(result, "recall")) is not None:
            place = (recall, _value(result, "precision") or 0)
            places.setdefault(place, []).append((each.name, result))
    return places


def _value(result: ClassResults, key: str) -> float | None:
    return result.figures.get(key, Estimate()).value
