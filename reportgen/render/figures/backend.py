"""The only importer of matplotlib: its SVG renderer, tick finder and font metrics.

Figures go to the renderer without `Figure` and `Axes`. Those take longer to import than all
the figures take to draw, cost several times more per figure, and lay text out with whichever
fonts this machine has, which would make the bytes differ between machines.
"""

import io
import logging
import re
import threading
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from reportgen.logs import logging_from
from reportgen.render.figures.plot import HALF_HEIGHT, HALF_WIDTH, POINTS_PER_INCH, Plot, Words
from reportgen.render.figures.style import FONTS, INK, TEXT, WHITE, Dot, Fill, Pen

# Hides notices about the home folder, the font cache and the user's matplotlibrc.
with logging_from("matplotlib", logging.ERROR):
    import matplotlib
    from matplotlib.backend_bases import GraphicsContextBase
    from matplotlib.backends.backend_svg import RendererSVG
    from matplotlib.colors import to_rgba
    from matplotlib.font_manager import FontProperties
    from matplotlib.ft2font import FT2Font, LoadFlags
    from matplotlib.markers import MarkerStyle
    from matplotlib.path import Path
    from matplotlib.text import Text
    from matplotlib.ticker import MaxNLocator
    from matplotlib.transforms import Affine2D, Bbox, IdentityTransform

Points = NDArray[np.float64]
"""One x and y per row. A row with NaN breaks a line."""
Align = Literal["left", "center", "right"]
BEFORE_ANCHOR = {"left": 0.0, "center": 0.5, "right": 1.0}
"""The share of a text that comes before the point that it is aligned on."""

_SETTINGS: dict[Any, Any] = {
    **{
        key: matplotlib.rcParamsDefault[key]
        for key in matplotlib.rcParamsDefault
        if key.startswith(("font.", "path.", "svg.", "text."))
    },
    "font.sans-serif": [],
    "svg.fonttype": "none",
    "svg.hashsalt": "reportgen",
}
_DEJAVU_SANS = f"{matplotlib.get_data_path()}/fonts/ttf/DejaVuSans.ttf"
_NO_METADATA = dict.fromkeys(("Creator", "Date", "Format", "Type"))
_DRAWING = threading.Lock()
_HALF_CAPITAL = 0.34
"""In ems: how far the baseline lies below the middle of a digit."""


@contextmanager
def own_settings() -> Iterator[None]:
    """Set aside the user's matplotlib settings while sheets are drawn.

    The settings belong to the whole process, so one thread draws at a time.
    """
    with _DRAWING, matplotlib.rc_context(_SETTINGS):
        yield


def round_ticks(low: float, high: float, steps: int, whole: bool = False) -> list[float]:
    """Round numbers that enclose the range, in about that many steps or fewer."""
    locator = MaxNLocator(steps, steps=[1, 2, 5, 10], integer=whole)
    # The locator overflows near the largest float, so it is given such a range scaled down.
    scale = 1e300 if max(abs(low), abs(high)) > 1e300 else 1.0
    ticks = (scale * float(tick) for tick in locator.tick_values(low / scale, high / scale))
    return [tick for tick in ticks if np.isfinite(tick)]


@cache
def _widest_font() -> FT2Font:
    font = FT2Font(_DEJAVU_SANS)
    font.set_size(1, POINTS_PER_INCH)
    return font


@cache
def advance(character: str) -> float:
    """A character's width in ems in DejaVu Sans, the widest font that a reader is likely to get."""
    if unicodedata.category(character) == "Mn":
        return 0.0
    font = _widest_font()
    glyph = font.get_char_index(ord(character))
    if not glyph:
        return 1.05  # Ideographs are one em wide, and little else is wider.
    return font.load_glyph(glyph, LoadFlags.NO_HINTING).linearHoriAdvance / 2**16


@cache
def _font(size: float) -> FontProperties:
    return FontProperties(family=list(FONTS), size=size)


def _needs_shaping(words: str) -> bool:
    return any(
        unicodedata.category(character).startswith("M")
        or unicodedata.bidirectional(character) in ("R", "AL")
        for character in words
    )


class Sheet:
    """An SVG being drawn. Its size is given in inches; positions are points from bottom left."""

    def __init__(self, width: float = HALF_WIDTH, height: float = HALF_HEIGHT) -> None:
        self._inches = (width, round(height, 2))
        self.width, self.height = (round(side * POINTS_PER_INCH, 2) for side in self._inches)
        self._file = io.StringIO()
        self._shaped: list[Words] = []
        self._renderer: Any = RendererSVG(  # type: ignore[no-untyped-call]
            self.width, self.height, self._file, metadata=_NO_METADATA
        )

    def line(
        self, points: ArrayLike, pen: Pen, clip: tuple[float, float, float, float] | None = None
    ) -> None:
        """`clip` is the left, bottom, right and top of what may show."""
        context = self._context(pen)
        if clip:
            context.set_clip_rectangle(Bbox.from_extents(*clip))
        self._renderer.draw_path(context, _path(points), IdentityTransform())

    def segments(self, ends: ArrayLike, pen: Pen) -> None:
        """Many straight strokes, each a pair of points, as one element."""
        pairs = np.asarray(ends, dtype=float).reshape(-1, 2, 2)
        if len(pairs):
            breaks = np.full((len(pairs), 1, 2), np.nan)
            self.line(np.concatenate([pairs, breaks], axis=1).reshape(-1, 2), pen)

    def area(self, outline: ArrayLike, fill: Fill) -> None:
        context = self._context(Pen(fill.colour, 0, opacity=fill.opacity))
        self._renderer.draw_path(context, _path(outline), IdentityTransform(), to_rgba(fill.colour))

    def dots(self, points: ArrayLike, dot: Dot) -> None:
        # A white rim keeps solid dots apart where they overlap.
        rim = Pen(dot.colour, 0.9) if dot.hollow else Pen(WHITE, 0.5, opacity=dot.opacity)
        marker = MarkerStyle(dot.shape)
        self._renderer.draw_markers(
            self._context(rim),
            marker.get_path(),
            marker.get_transform() + Affine2D().scale(dot.size - dot.hollow),
            _path(points),
            IdentityTransform(),
            to_rgba(WHITE if dot.hollow else dot.colour),
        )

    def text(
        self,
        x: float,
        y: float,
        words: str,
        align: Align = "left",
        colour: str = INK,
        size: float = TEXT,
        upright: bool = False,
    ) -> None:
        """One literal line, centred across its direction. Upright text reads from below."""
        shaped = not upright and _needs_shaping(words)
        if shaped:
            place = (x / self.width, 1 - y / self.height)
            self._shaped.append(Words(words, *place, BEFORE_ANCHOR[align], size, colour))
            self._renderer.open_group("shaped")
        drop = _HALF_CAPITAL * size
        x, y = (x + drop, y) if upright else (x, y - drop)
        x, y = round(x, 2), round(y, 2)
        # The renderer takes the alignment from an artist, and leaves it to the viewer's font.
        anchor = Text(x, y, horizontalalignment=align, rotation_mode="anchor")
        context, angle = self._context(Pen(colour)), 90 if upright else 0
        self._renderer.draw_text(
            context, x, self.height - y, words, _font(size), angle, mtext=anchor
        )
        if shaped:
            self._renderer.close_group("shaped")

    def finish(self) -> Plot:
        self._renderer.finalize()
        document = self._file.getvalue()
        svg = document[document.index("<svg") :]
        # Line breaks, indents and turns by no angle are a fifth of the renderer's output.
        svg = re.sub(r' transform="rotate\(-?0 [^"]*"(?=>)', "", svg)
        svg = re.sub(r" ?\n *", " ", svg).strip()
        backdrop = re.sub(r'<g id="shaped_\d+">.*?</g>', "", svg)
        return Plot(svg, *self._inches, backdrop, tuple(self._shaped))

    def _context(self, pen: Pen) -> GraphicsContextBase:
        context = GraphicsContextBase()
        context.set_foreground(to_rgba(pen.colour), isRGBA=True)
        context.set_linewidth(pen.width)
        if pen.opacity < 1:
            context.set_alpha(pen.opacity)
        if pen.dashes:
            context.set_dashes(0, pen.dashes)
        return context


def _path(points: ArrayLike) -> Path:
    return Path(np.asarray(points, dtype=float).reshape(-1, 2).round(2))
