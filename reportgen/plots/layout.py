"""The report's look: its settings, and margins that cost far less than constrained layout."""

import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from math import ceil

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.transforms import Bbox, blended_transform_factory

from reportgen.plots.axes import font_size
from reportgen.plots.style import SETTINGS
from reportgen.plots.text import font_file, shortened, widest, width

_DRAWING = threading.Lock()
# In points. Plots with the usual ticks share these margins, so that they line up on the page.
_LEFT, _BOTTOM, _RIGHT, _TOP = 39.0, 29.0, 12.5, 20.0
_LABEL = 13.0
_ROW = 11.0
_BETWEEN_PANELS = 16.0


@contextmanager
def report_style() -> Iterator[None]:
    """Set the user's settings aside. All threads share them, so one draws at a time."""
    with _DRAWING, matplotlib.style.context(["default", SETTINGS]), warnings.catch_warnings():
        # An SVG keeps its text as text, for the reader's fonts to draw.
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not")
        yield


def lay_out(
    figure: Figure,
    panels: int,
    draw: Callable[[Sequence[Axes]], None],
    renderer: RendererBase | None = None,
) -> list[Axes]:
    """Draw on a row of new Axes, and fit the margins to their labels and legend."""
    axes = [figure.add_subplot(1, panels, index + 1) for index in range(panels)]
    _place(figure, axes, [_LEFT] * panels, _BOTTOM, _TOP)
    draw(axes)
    legend_rows = _lift_legend(figure, axes[-1])
    # Text is measured in one font file, or the machine's fonts would decide the layout.
    font = font_file()
    for text in figure.findobj(Text):
        text.get_fontproperties().set_file(font)

    point = figure.dpi / 72
    lefts, bottom, top = [], _BOTTOM, 0.0
    for ax in axes:
        notes = [text.get_window_extent(renderer) for text in ax.texts]
        ticks = [text.get_window_extent(renderer) for text in ax.get_yticklabels()]
        reach = (ax.bbox.x0 - Bbox.union([ax.bbox, *notes, *ticks]).x0) / point
        lefts.append(max(_LEFT, reach + _LABEL - 1) if ax.get_ylabel() else reach + 2)
        upright = [text for text in ax.get_xticklabels() if text.get_rotation()]
        depth = max((text.get_window_extent(renderer).height for text in upright), default=0)
        bottom = max(_BOTTOM, depth / point + 19) - (0 if ax.get_xlabel() else _LABEL)
        if ax.get_title() or any(box.y1 > ax.bbox.y1 + 5 * point for box in notes):
            top = _ROW
    top += _TOP + _ROW * (legend_rows - 1)
    lefts[1:] = [max(left, _BETWEEN_PANELS) for left in lefts[1:]]
    _place(figure, axes, lefts, bottom, top)
    for ax, left in zip(axes, lefts, strict=True):
        _pin_labels(figure, ax, left, renderer)
        _thin_ticks(figure, ax)
        _unclip(ax)
    return axes


def _lift_legend(figure: Figure, ax: Axes) -> int:
    """Move the legend to the top, where it covers no data. Returns how many rows it takes."""
    legend = ax.get_legend()
    if legend is None:
        return 0
    legend.remove()
    handles = [handle for handle in legend.legend_handles if handle]
    labels = [text.get_text() for text in legend.get_texts()]
    lines = any(isinstance(each, Line2D) and each.get_linestyle() != "None" for each in handles)
    handle = 1.7 if lines else 1.1
    # In ems, as a legend measures.
    entry, room = handle + 1.2, figure.get_figwidth() * 72 / font_size()
    columns, rows = len(labels), 1
    if sum(width(label) + entry for label in labels) > room:
        columns, rows = 2, ceil(len(labels) / 2)
        room -= 2 * entry
        # The first column may have what the second does not need.
        first = shortened(labels[:rows], max(room / 2, room - widest(labels[rows:])))
        labels = first + shortened(labels[rows:], room - widest(first))
    figure.legend(
        handles,
        labels,
        loc="upper left",
        ncols=columns,
        frameon=False,
        borderpad=0,
        borderaxespad=0.4,
        columnspacing=0.75,
        handlelength=handle,
        handletextpad=0.45,
        labelspacing=0.35,
    )
    return rows


def _place(figure: Figure, axes: list[Axes], lefts: list[float], bottom: float, top: float) -> None:
    """Panels of equal width, each after its left margin."""
    across, up = figure.get_size_inches() * 72
    each = (across - sum(lefts)) / len(axes) - _RIGHT
    for index, ax in enumerate(axes):
        x = sum(lefts[: index + 1]) + index * (each + _RIGHT)
        ax.set_position((x / across, bottom / up, each / across, 1 - (bottom + top) / up))


def _pin_labels(figure: Figure, ax: Axes, left: float, renderer: RendererBase | None) -> None:
    """Put the axis labels at the margins' edge, and keep a long one within the figure."""
    point = figure.dpi / 72
    half = ax.xaxis.label.get_window_extent(renderer).width / 2
    middle = min(ax.bbox.x0 + ax.bbox.width / 2, figure.bbox.x1 - half - point)
    inches = figure.dpi_scale_trans
    ax.xaxis.set_label_coords(middle / figure.dpi, 11 / 72, inches)
    edge = (ax.bbox.x0 / point - left + 10.5) / 72
    ax.yaxis.set_label_coords(edge, 0.5, blended_transform_factory(inches, ax.transAxes))


def _thin_ticks(figure: Figure, ax: Axes) -> None:
    """Keep every second or third x label if they would touch, and none that leaves the figure."""
    labels = [text for text in ax.get_xticklabels() if not text.get_rotation()]
    spans = []
    for text in labels:
        middle = text.get_transform().transform(text.get_position())[0]
        half = (width(text.get_text()) + 0.1) * float(text.get_fontsize()) * figure.dpi / 144
        spans.append((middle - half, middle + half))
    inside = [at for at, (start, end) in enumerate(spans) if start > 0 and end < figure.bbox.x1]
    for stride in range(1, len(inside) + 1):
        kept = inside[::stride]
        if all(spans[one][1] <= spans[other][0] for one, other in pairwise(kept)):
            for at, text in enumerate(labels):
                text.set_visible(at in kept)
            return


def _unclip(ax: Axes) -> None:
    """A dot or a curve on the edge shows whole, and the SVG needs no clipping path for it."""
    for line in (*ax.get_xgridlines(), *ax.get_ygridlines()):
        line.set_clip_on(False)
    for line in ax.lines:
        extent = Bbox.null()
        extent.update_from_path(line.get_transform().transform_path(line.get_path()))
        line.set_clip_on(ax.bbox.padded(1).count_contains(extent.corners()) < 4)
