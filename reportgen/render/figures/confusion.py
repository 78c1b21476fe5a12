"""The confusion matrix of many classes as a heat map."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import pairwise

from reportgen.render.figures.backend import Sheet
from reportgen.render.figures.legend import Entry, legend
from reportgen.render.figures.plot import FULL_WIDTH, POINTS_PER_INCH
from reportgen.render.figures.style import (
    BLUE,
    GRID,
    INK,
    MUTED,
    SMALL,
    WHITE,
    Fill,
    Pen,
)
from reportgen.render.figures.text import fit, widest
from reportgen.results.performance import Cell

_STEPS = (0.02, 0.05, 0.1, 0.25, 0.5, 0.75)
"""Finer near zero, where the mistakes are."""
_SHADES = ("#e9f0f8", "#cfdff0", "#aac6e4", "#7ba5d3", "#4a81be", BLUE, "#123c6d")
_FIRST_DARK_SHADE = 4
_LARGEST_CELL = 22.0
_SMALLEST_NUMBERED_CELL = 15.0


def heat_map(cells: Sequence[Cell], names: Sequence[str]) -> Sheet:
    """Each row is an actual class, shaded by the share of it that went to each column."""
    count = len(names)
    size = SMALL if count <= 40 else 6.3
    labels = fit(names, 105 if count <= 40 else 76, size)
    margin = widest(labels, size) + 20
    # A map much taller than its labels need would leave half a page empty before it.
    side = min(
        _LARGEST_CELL,
        max(300 / count, size + 2),
        (FULL_WIDTH * POINTS_PER_INCH - margin - 2) / count,
    )
    span = side * count
    sheet = Sheet(FULL_WIDTH, (span + margin + 21) / POINTS_PER_INCH)
    legend(sheet, _shade_entries())
    left, bottom = max(margin, (sheet.width - span) / 2), margin
    columns = [left + side * (index + 0.5) for index in range(count)]
    rows = [bottom + span - side * (index + 0.5) for index in range(count)]

    for step, shade in enumerate(_SHADES):
        # A cell is one thick stroke, which takes half the bytes of a rectangle.
        centres = [
            (columns[cell.predicted], rows[cell.actual]) for cell in cells if _step(cell) == step
        ]
        strokes = [[(x - side / 2, y), (x + side / 2, y)] for x, y in centres]
        sheet.segments(strokes, Pen(shade, round(side, 2)))
    rules = [side * index for index in range(count + 1)]
    sheet.segments([[(left + at, bottom), (left + at, bottom + span)] for at in rules], GRID)
    sheet.segments([[(left, bottom + at), (left + span, bottom + at)] for at in rules], GRID)
    if side >= _SMALLEST_NUMBERED_CELL:
        for cell in cells:
            if percent := round(100 * cell.share):
                colour = WHITE if _step(cell) >= _FIRST_DARK_SHADE else INK
                x, y = columns[cell.predicted], rows[cell.actual]
                sheet.text(x, y, str(percent), "center", colour, 7.3)

    level = widest(labels, size) < side - 2
    for label, x, y in zip(labels, columns, rows, strict=True):
        sheet.text(left - 4, y, label, "right", size=size)
        if level:
            sheet.text(x, bottom - 8, label, "center", size=size)
        else:
            sheet.text(x, bottom - 4, label, "right", size=size, upright=True)
    sheet.text(left - margin + 6, bottom + span / 2, "Actual class", "center", MUTED, upright=True)
    sheet.text(left + span / 2, 5, "Predicted class", "center", MUTED)
    return sheet


def _step(cell: Cell) -> int:
    return bisect_right(_STEPS, cell.share)


def _shade_entries() -> list[Entry]:
    bounds = [round(100 * step) for step in _STEPS]
    ranges = [f"{low}–{high}%" for low, high in pairwise([*bounds, 100])]
    names = [f"Under {bounds[0]}%", *ranges[:-1], f"{ranges[-1]} of the row"]
    return [(name, Fill(shade)) for name, shade in zip(names, _SHADES, strict=True)]
