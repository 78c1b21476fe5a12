"""A plotting area: two axes on part of a sheet, and marks placed by their values."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from reportgen.render.figures.axis import Axis
from reportgen.render.figures.backend import Points, Sheet
from reportgen.render.figures.legend import Entry, legend
from reportgen.render.figures.style import BAND, BASELINE, GRID, MUTED, SMALL, Dot, Fill, Pen
from reportgen.render.figures.text import fit, widest, width
from reportgen.results.estimate import Curve

Values = Sequence[float | None]

FOOT = 29.0
"""The room below a panel for its ticks and title."""
RIGHT_MARGIN = 12.5
"""Enough for the half of "100%" that overhangs."""


class Box(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float


@dataclass(frozen=True)
class Panel:
    sheet: Sheet
    box: Box
    x: Axis
    y: Axis
    lines: list[Points] = field(default_factory=list)
    """Where lines have been drawn, for labels to avoid."""
    spots: list[tuple[Points, float]] = field(default_factory=list)
    """Likewise the centres of dots, and their radius."""

    def place(self, xs: Values, ys: Values) -> Points:
        return np.column_stack(
            [
                self.x.place(np.array(xs, dtype=float), self.box.left, self.box.right),
                self.y.place(np.array(ys, dtype=float), self.box.bottom, self.box.top),
            ]
        )

    def line(self, xs: Values, ys: Values, pen: Pen) -> None:
        """An undefined value leaves a gap, and a value between two gaps shows as a dot."""
        points = self.place(xs, ys)
        known = np.isfinite(points).all(axis=1)
        if not known.any():
            return
        left, bottom, right, top = self.box
        spills = (points < (left - 1, bottom - 1)).any() or (points > (right + 1, top + 1)).any()
        self.sheet.line(points, pen, self.box if spills else None)
        self.lines.append(points)
        padded = np.concatenate([[False], known, [False]])
        alone = known & ~padded[:-2] & ~padded[2:]
        if alone.any():
            self.sheet.dots(points[alone], Dot(pen.colour, 4))

    def curve(self, curve: Curve, pen: Pen) -> None:
        self.line(curve.x, curve.y, pen)

    def level(self, y: float, pen: Pen) -> None:
        self.line([self.x.low, self.x.high], [y, y], pen)

    def upright(self, x: float, pen: Pen) -> None:
        self.line([x, x], [self.y.low, self.y.high], pen)

    def band(self, xs: Values, lows: Values, highs: Values, fill: Fill = BAND) -> None:
        outline = np.concatenate([self.place(xs, lows), self.place(xs, highs)[::-1]])
        self.sheet.area(outline, fill)
        self.lines.append(outline)

    def strokes(self, starts: tuple[Values, Values], ends: tuple[Values, Values], pen: Pen) -> None:
        """A straight stroke from each start to its end. Both are given as xs and ys."""
        self.sheet.segments(np.stack([self.place(*starts), self.place(*ends)], axis=1), pen)

    def dots(self, xs: Values, ys: Values, dot: Dot) -> None:
        points = self.place(xs, ys)
        points = points[np.isfinite(points).all(axis=1)]
        if len(points):
            self.sheet.dots(points, dot)
            self.spots.append((points, dot.size / 2))


def chart(
    x: Axis, y: Axis, entries: Sequence[Entry], headroom: float = 0, sheet: Sheet | None = None
) -> Panel:
    """One panel below its legend, on a half-width sheet unless another is given."""
    sheet = sheet or Sheet()
    top = legend(sheet, entries) - headroom
    return framed(sheet, Box(margin(y), FOOT, sheet.width - RIGHT_MARGIN, top), x, y)


def margin(y: Axis) -> float:
    """The room left of a panel. It is the same for all usual ticks, so that panels line up."""
    return 16 + widest(["100%", *y.ticks.values()], SMALL)


def framed(sheet: Sheet, box: Box, x: Axis, y: Axis) -> Panel:
    """A panel with its grid, ticks and titles drawn."""
    left, bottom, right, top = box
    columns = x.place(list(x.ticks), left, right)
    rows = y.place(list(y.ticks), bottom, top)
    grid = [[(at, bottom), (at, top)] for at in columns] + [
        [(left, at), (right, at)] for at in rows
    ]
    sheet.segments(grid, GRID)
    sheet.line([(left, bottom), (right, bottom)], BASELINE)
    for at, label in _legible(x, columns, sheet.width):
        sheet.text(at, bottom - 8.5, label, "center", MUTED, SMALL)
    for at, label in zip(rows, y.ticks.values(), strict=True):
        sheet.text(left - 4, at, label, "right", MUTED, SMALL)
    if x.title:
        [title] = fit([x.title], sheet.width - 2)
        middle = min((left + right) / 2, sheet.width - 1 - width(title) / 2)
        sheet.text(middle, bottom - 22, title, "center")
    if y.title:
        middle = (bottom + top) / 2
        [title] = fit([y.title], 2 * min(middle, top + 6 - middle))
        sheet.text(left - margin(y) + 6, middle, title, "center", upright=True)
    return Panel(sheet, box, x, y)


def _legible(x: Axis, columns: Points, edge: float) -> list[tuple[float, str]]:
    """Every tick's place and label, or every second or third if they would touch."""
    values = list(x.ticks)
    # Counting from zero keeps the rounder ones: 0.6, 0.8 and 1.0 rather than 0.5, 0.7 and 0.9.
    first = round(values[0] / (values[1] - values[0])) if len(values) > 1 else 0
    ticks = list(enumerate(zip(columns, x.ticks.values(), strict=True), first))
    for stride in range(1, len(ticks) + 1):
        kept = [
            (at, label)
            for index, (at, label) in ticks
            if index % stride == 0 and width(label, SMALL) <= 2 * min(at, edge - at)
        ]
        if all(
            after - at >= width(label + following, SMALL) / 2 + 4
            for (at, label), (after, following) in pairwise(kept)
        ):
            return kept
    return []
