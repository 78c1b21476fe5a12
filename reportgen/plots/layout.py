"""The report's look: its settings, and margins that cost far less than constrained layout."""

import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.transforms import Bbox, blended_transform_factory

from reportgen.plots.style import SETTINGS
from reportgen.plots.text import font_file

_DRAWING = threading.Lock()
# In points. Plots with the usual ticks share these margins, so that they line up on the page.
_LEFT, _BOTTOM, _RIGHT, _TOP = 39.0, 29.0, 12.5, 20.0
_LABEL = 13.0
_BETWEEN_PANELS = 16.0


@contextmanager
def report_style() -> Iterator[None]:
    """Set the user's settings aside. They are the whole process's, so one thread draws at a time."""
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
    # Text is measured in one font file, or the machine's fonts would decide the layout.
    font = font_file()
    for text in figure.findobj(Text):
        text.get_fontproperties().set_file(font)

    point = figure.dpi / 72
    lefts, bottom, top = [], _BOTTOM, _TOP
    for ax in axes:
        beside = [*ax.get_yticklabels(), *ax.texts]
        edge = min((text.get_window_extent(renderer).x0 for text in beside), default=ax.bbox.x0)
        reach = (ax.bbox.x0 - edge) / point
        lefts.append(max(_LEFT, reach + _LABEL - 1) if ax.get_ylabel() else reach + 2)
        upright = [text for text in ax.get_xticklabels() if text.get_rotation()]
        depth = max((text.get_window_extent(renderer).height for text in upright), default=0)
        bottom = max(_BOTTOM, depth / point + 19) - (0 if ax.get_xlabel() else _LABEL)
        if legend := ax.get_legend():
            top = (legend.get_window_extent(renderer).y1 - ax.bbox.y1) / point + 5
            legend.set_loc("upper left")
            legend.set_bbox_to_anchor(
                (2 / 72, figure.get_figheight() - 3 / 72), figure.dpi_scale_trans
            )
    lefts[1:] = [max(left, _BETWEEN_PANELS) for left in lefts[1:]]
    _place(figure, axes, lefts, bottom, top)
    for ax, left in zip(axes, lefts, strict=True):
        _pin_labels(figure, ax, left, renderer)
        _unclip(ax)
    return axes


def _place(figure: Figure, axes: list[Axes], lefts: list[float], bottom: float, top: float) -> None:
    """Panels of equal width, each after its left margin."""
    width, height = figure.get_size_inches() * 72
    each = (width - sum(lefts)) / len(axes) - _RIGHT
    for index, ax in enumerate(axes):
        x = sum(lefts[: index + 1]) + index * (each + _RIGHT)
        ax.set_position((x / width, bottom / height, each / width, 1 - (bottom + top) / height))


def _pin_labels(figure: Figure, ax: Axes, left: float, renderer: RendererBase | None) -> None:
    """Put the axis labels at the margins' edge, and keep a long one within the figure."""
    point = figure.dpi / 72
    half = ax.xaxis.label.get_window_extent(renderer).width / 2
    middle = min(ax.bbox.x0 + ax.bbox.width / 2, figure.bbox.x1 - half - point)
    inches = figure.dpi_scale_trans
    ax.xaxis.set_label_coords(middle / figure.dpi, 11 / 72, inches)
    edge = (ax.bbox.x0 / point - left + 10.5) / 72
    ax.yaxis.set_label_coords(edge, 0.5, blended_transform_factory(inches, ax.transAxes))


def _unclip(ax: Axes) -> None:
    """A dot or a curve on the edge shows whole, and the SVG needs no clipping path for it."""
    inside = ax.bbox.padded(1)
    for line in (*ax.lines, *ax.get_xgridlines(), *ax.get_ygridlines()):
        extent = Bbox.null()
        extent.update_from_path(line.get_transform().transform_path(line.get_path()))
        line.set_clip_on(line in ax.lines and inside.count_contains(extent.corners()) < 4)
