"""What several plots ask of their axes: percentages, round limits, named rows and a legend."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from math import ceil
from typing import TYPE_CHECKING

from reportgen.plots.style import INK, MUTED, Style
from reportgen.plots.text import number, shortened, widest, width

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis
    from matplotlib.lines import Line2D

Values = Sequence[float | None]

ROUND_STEPS = [1, 2, 5, 10]
QUARTERS = [0, 0.25, 0.5, 0.75, 1]
_LEGEND_ENTRY = 2.9
"""In ems: a handle and the space on each side of it."""


def floats(values: Iterable[float | None]) -> list[float]:
    """With NaN for what is undefined, which matplotlib leaves out."""
    return [float("nan") if value is None else value for value in values]


def font_size() -> float:
    from matplotlib import rcParams

    return float(rcParams["font.size"])


def points_wide(ax: Axes) -> float:
    return ax.bbox.width * 72 / ax.figure.dpi


def as_percent(*axes: Axis) -> None:
    for axis in axes:
        axis.set_major_formatter(lambda share, _: f"{number(round(100 * share, 9))}%")


def round_ticks(values: Iterable[float | None], steps: int = 5) -> list[float]:
    """Round numbers whose first and last enclose the values."""
    from matplotlib.ticker import MaxNLocator

    known = [value for value in values if value is not None] or [0]
    low, high = min(known), max(known)
    if high - low < 1e-9:
        low, high = min(low, 0), max(high, 1)
    return list(MaxNLocator(steps, steps=ROUND_STEPS).tick_values(low, high))


def set_y_scale(ax: Axes, label: str, ticks: Sequence[float], percent: bool = True) -> None:
    ax.set(ylabel=label, ylim=(ticks[0], ticks[-1]), yticks=ticks)
    if percent:
        as_percent(ax.yaxis)


def set_shares(ax: Axes, xlabel: str, ylabel: str) -> None:
    """Both axes from 0% to 100%."""
    ax.set(xlabel=xlabel, xlim=(0, 1), xticks=QUARTERS)
    as_percent(ax.xaxis)
    set_y_scale(ax, ylabel, QUARTERS)


def name_rows(
    ax: Axes,
    names: Sequence[str],
    notes: Sequence[str] = (),
    heads: tuple[str, str] | None = None,
    scale: float = 1,
) -> None:
    """Label the rows from the top. `notes` stand between the names and the axes."""
    size = scale * font_size()
    pad = 5 + size * (widest([*notes, heads[1] if heads else ""]) + 0.8) * bool(notes)
    ax.tick_params(axis="y", length=0, pad=pad, labelcolor=INK, labelsize=size)
    ax.set_yticks(range(len(names)), names, parse_math=False)
    ax.set_ylim(len(names) - 0.5, -0.5)
    texts: list[tuple[str, float, float]] = [(note, 5, row) for row, note in enumerate(notes)]
    if heads:
        texts += [(heads[0], pad, -1.05), (heads[1], 5, -1.05)]
    for text, distance, row in texts:
        ax.annotate(
            text,
            (0, row),
            (-distance, 0),
            xycoords=ax.get_yaxis_transform(),
            textcoords="offset points",
            ha="right",
            va="center_baseline",
            color=MUTED,
            size=size,
            parse_math=False,
        )


def segments(ax: Axes, xs: Iterable[Values], ys: Iterable[Values], style: Style) -> Line2D:
    """Separate strokes as one line. `hlines` would write an SVG element for each."""
    x, y = (floats(end for pair in side for end in (*pair, None)) for side in (xs, ys))
    return ax.plot(x, y, **style)[0]


def legend(
    ax: Axes, handles: Sequence[Artist] | None = None, headroom: float = 0, panels: int = 1
) -> None:
    """Above the axes, so that it covers no data: on one line if that fits, else in two columns.

    `headroom` is in ems. The legend may run on over that many `panels`.
    """
    from matplotlib.lines import Line2D
    from matplotlib.transforms import offset_copy

    handles = handles or ax.get_legend_handles_labels()[0]
    labels = [str(handle.get_label()) for handle in handles]
    room = panels * (points_wide(ax) + 48) / font_size()
    lines = any(isinstance(each, Line2D) and each.get_linestyle() != "None" for each in handles)
    entry = _LEGEND_ENTRY if lines else _LEGEND_ENTRY - 0.6
    columns = len(labels)
    if sum(width(label) + entry for label in labels) > room:
        columns, rows = 2, ceil(len(labels) / 2)
        room -= 2 * entry
        # The first column may have what the second does not need.
        first = shortened(labels[:rows], max(room / 2, room - widest(labels[rows:])))
        labels = first + shortened(labels[rows:], room - widest(first))
    above = (headroom + 0.8) * font_size() / 72
    box = ax.legend(
        handles,
        shortened(labels, room),
        ncols=columns,
        loc="lower left",
        bbox_to_anchor=(0, 1),
        bbox_transform=offset_copy(ax.transAxes, ax.get_figure(root=True), y=above),
        frameon=False,
        borderpad=0,
        borderaxespad=0,
        handlelength=entry - 1.2,
        handletextpad=0.45,
        columnspacing=0.75,
        labelspacing=0.35,
    )
    for text in box.get_texts():
        text.set_parse_math(False)
