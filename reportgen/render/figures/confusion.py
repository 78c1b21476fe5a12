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
_WIDEST_CELL = 26.0
_NARROWEST_NUMBERED_CELL = 14.0
_FOOT = 28.0


def heat_map(cells: Sequence[Cell], names: Sequence[str]) -> Sheet:
    """Each row is an actual class, shaded by the share of it that went to each column.

    Long names stand in the rows only, and numbers refer to them: a taller map would leave
    half a page empty before it.
    """
    count = len(names)
    size = SMALL if count <= 30 else 6.3
    labels = heads = fit(names, 130 if count <= 20 else 90, size)
    width = _cell_width(labels, size)
    if widest(labels, size) > width - 2:
        heads = [str(number) for number in range(1, count + 1)]
        width = _cell_width([f"{label}  {count}" for label in labels], size)
    gutter = 0 if heads is labels else widest(heads, size) + 4
    margin = widest(labels, size) + gutter + 20
    height = size + (4 if count <= 20 else 1.5)
    across, up = width * count, height * count
    sheet = Sheet(FULL_WIDTH, (up + _FOOT + 21) / POINTS_PER_INCH)
    legend(sheet, _shade_entries())
    left = margin + max(0, (sheet.width - margin - across) / 2)
    columns = [left + width * (index + 0.5) for index in range(count)]
    rows = [_FOOT + up - height * (index + 0.5) for index in range(count)]

    for step, shade in enumerate(_SHADES):
        # A cell is one thick stroke, which takes half the bytes of a rectangle.
        centres = [
            (columns[cell.predicted], rows[cell.actual])
            for cell in cells
            if _step(cell) == step and cell.predicted is not None
        ]
        strokes = [[(x - width / 2, y), (x + width / 2, y)] for x, y in centres]
        sheet.segments(strokes, Pen(shade, height))
    edges = [(left + width * index, _FOOT + height * index) for index in range(count + 1)]
    sheet.segments([[(x, _FOOT), (x, _FOOT + up)] for x, _ in edges], GRID)
    sheet.segments([[(left, y), (left + across, y)] for _, y in edges], GRID)
    if width >= _NARROWEST_NUMBERED_CELL:
        for cell in cells:
            percent = min(round(100 * cell.share), 99 if cell.share < 1 else 100)
            if percent and cell.predicted is not None:
                colour = WHITE if _step(cell) >= _FIRST_DARK_SHADE else INK
                x, y = columns[cell.predicted], rows[cell.actual]
                sheet.text(x, y, str(percent), "center", colour, 7.3)

    level = widest(heads, size) < width - 1
    for label, head, x, y in zip(labels, heads, columns, rows, strict=True):
        sheet.text(left - gutter - 4, y, label, "right", size=size)
        if gutter:
            sheet.text(left - 3, y, head, "right", MUTED, size)
        colour = MUTED if gutter else INK
        if level:
            sheet.text(x, _FOOT - 8, head, "center", colour, size)
        else:
            sheet.text(x, _FOOT - 3, head, "right", colour, min(size, width), upright=True)
    sheet.text(left - margin + 6, _FOOT + up / 2, "Actual class", "center", MUTED, upright=True)
    title = "Predicted class, by its number" if gutter else "Predicted class"
    sheet.text(left + across / 2, 6, title, "center", MUTED)
    return sheet


def _cell_width(labels: Sequence[str], size: float) -> float:
    room = FULL_WIDTH * POINTS_PER_INCH - widest(labels, size) - 22
    return min(_WIDEST_CELL, room / len(labels))


def _step(cell: Cell) -> int:
    return bisect_right(_STEPS, cell.share)


def _shade_entries() -> list[Entry]:
    bounds = [round(100 * step) for step in _STEPS]
    ranges = [f"{low}–{high}%" for low, high in pairwise([*bounds, 100])]
    names = [f"Under {bounds[0]}%", *ranges[:-1], f"{ranges[-1]} of the row"]
    return [(name, Fill(shade)) for name, shade in zip(names, _SHADES, strict=True)]
