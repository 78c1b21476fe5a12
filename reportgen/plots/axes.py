"""What several plots ask of their axes: percentages, round limits, named rows and a legend."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from reportgen.plots.style import INK, MUTED, Style
from reportgen.plots.text import number, shortened, widest

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis
    from matplotlib.lines import Line2D

Values = Sequence[float | None]

ROUND_STEPS = [1, 2, 5, 10]
QUARTERS = [0, 0.25, 0.5, 0.75, 1]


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
    heads: Sequence[str] = (),
    scale: float = 1,
) -> None:
    """Label the rows from the top. `notes` stand between the names and the axes, under `heads`."""
    size = scale * font_size()
    pad = 5 + size * (widest([*notes, *heads[1:]]) + 0.8) * bool(notes)
    ax.tick_params(axis="y", length=0, pad=pad, labelcolor=INK, labelsize=size)
    ax.set_yticks(range(len(names)), names, parse_math=False)
    ax.set_ylim(len(names) - 0.5, -0.5)
    style: Style = {"textcoords": "offset points", "ha": "right", "color": MUTED, "size": size}
    rows = ax.get_yaxis_transform()
    for row, note in enumerate(notes):
        ax.annotate(note, (0, row), (-5, 0), rows, va="center_baseline", **style)
    for head, distance in zip(heads, (pad, 5), strict=False):
        ax.annotate(head, (0, 1), (-distance, 4), "axes fraction", parse_math=False, **style)


def segments(ax: Axes, xs: Iterable[Values], ys: Iterable[Values], style: Style) -> Line2D:
    """Separate strokes as one line. `hlines` would write an SVG element for each."""
    x, y = (floats(end for pair in side for end in (*pair, None)) for side in (xs, ys))
    return ax.plot(x, y, **style)[0]


def legend(*axes: Axes, handles: Sequence[Artist] = (), outside: bool = False) -> None:
    """One legend for the labelled artists of all the axes, or for the given ones."""
    labelled = {each.get_label(): each for ax in axes for each in ax.get_legend_handles_labels()[0]}
    handles = handles or list(labelled.values())
    labels = shortened([str(handle.get_label()) for handle in handles], 40)
    place: Style = {"loc": "upper left", "bbox_to_anchor": (1, 1)} if outside else {}
    for text in axes[-1].legend(handles, labels, **place).get_texts():
        text.set_parse_math(False)
