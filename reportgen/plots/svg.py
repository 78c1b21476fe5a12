"""A plot as an SVG document, with the same bytes on every run and machine."""

import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import RendererSVG
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.text import Text

from reportgen.plots.layout import lay_out, report_style
from reportgen.plots.text import BEFORE_ANCHOR, needs_shaping

_NO_METADATA = dict.fromkeys(("Creator", "Date", "Format", "Type"))


@dataclass(frozen=True)
class Label:
    """A line of a plot's text. Its anchor is in shares of the image, from the top left."""

    text: str
    x: float
    y: float
    before: float
    """The share of the text that comes before the anchor."""
    size: float
    color: str


@dataclass(frozen=True)
class Image:
    """An SVG document and its size in inches."""

    svg: str
    width: float
    height: float
    backdrop: str
    """The SVG without `shaped`."""
    shaped: tuple[Label, ...]
    """Text whose letters join, stack or run from the right, which the page sets over the image.

    WeasyPrint draws the text of an SVG one letter at a time, and that garbles such scripts.
    """


def to_image(
    draw: Callable[[Sequence[Axes]], None], size: tuple[float, float], panels: int = 1
) -> Image:
    with report_style():
        figure = Figure(size, dpi=72, frameon=False)
        ruler = RendererSVG(*figure.bbox.size, io.StringIO(), metadata=_NO_METADATA)  # type: ignore[no-untyped-call]
        lay_out(figure, panels, draw, ruler)
        svg = _saved(figure)
        texts = [
            text
            for text in figure.findobj(Text)
            if text.get_visible() and needs_shaping(text.get_text()) and not text.get_rotation()
        ]
        shaped = tuple(_label(figure, text) for text in texts)
        for text in texts:
            text.set_visible(False)
        return Image(svg, *size, _saved(figure) if shaped else svg, shaped)


def _saved(figure: Figure) -> str:
    file = io.StringIO()
    figure.savefig(file, format="svg", metadata=_NO_METADATA)
    return file.getvalue().strip()


def _label(figure: Figure, text: Text) -> Label:
    # An annotation's own extent would include its leader.
    box = Text.get_window_extent(text).transformed(figure.transFigure.inverted())
    before = BEFORE_ANCHOR[text.get_horizontalalignment()]
    x, y = float(box.x0 + before * box.width), float(1 - box.y0 - box.height / 2)
    size = float(text.get_fontsize())
    return Label(text.get_text(), x, y, before, size, to_hex(text.get_color()))
