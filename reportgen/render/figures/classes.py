"""Many classes at a glance: the confusion heat map, and recall against precision."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from math import sqrt

from reportgen.render.figures.axis import shares
from reportgen.render.figures.backend import Sheet
from reportgen.render.figures.labels import label_points
from reportgen.render.figures.legend import Entry, legend
from reportgen.render.figures.panel import chart
from reportgen.render.figures.plot import FULL_WIDTH, POINTS_PER_INCH
from reportgen.render.figures.style import (
    BLUE,
    GRID,
    INK,
    MUTED,
    ORANGE,
    SMALL,
    WHITE,
    Dot,
    Fill,
    Pen,
)
from reportgen.render.figures.text import fit, widest
from reportgen.results.estimate import Estimate
from reportgen.results.performance import Cell, ClassResults

_STEPS = (0.02, 0.05, 0.1, 0.25, 0.5, 0.75)
"""Finer near zero, where the mistakes are."""
_SHADES = ("#e9f0f8", "#cfdff0", "#aac6e4", "#7ba5d3", "#4a81be", BLUE, "#123c6d")
_FIRST_DARK_SHADE = 4
_LARGEST_CELL = 22.0
_SMALLEST_NUMBERED_CELL = 15.0

_WEAKEST = 8
_CLASS = Dot(BLUE, 7, opacity=0.45)
_WEAK = Dot(ORANGE, 7)
_NEVER_PREDICTED = Dot(INK, 7, hollow=True)


def confusion(cells: Sequence[Cell], names: Sequence[str]) -> Sheet:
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


def recall_against_precision(classes: Sequence[ClassResults], names: Sequence[str]) -> Sheet:
    """A dot per class that has test rows. The weakest are those with the lowest F1."""
    judged = [
        (name, result)
        for name, result in zip(names, classes, strict=True)
        if _value(result, "recall") is not None
    ]
    judged.sort(key=lambda pair: (_value(pair[1], "f1") or 0, -pair[1].rows))
    weakest = [pair for pair in judged[: min(_WEAKEST, len(judged) // 2)] if _flawed(pair[1])]
    most_rows = max(result.rows for result in classes)
    largest = 15 if len(judged) <= 60 else 10
    groups: dict[Dot, list[tuple[float, float]]] = {}
    kinds = set()
    for index, (_, result) in reversed(list(enumerate(judged))):
        kind = _WEAK if index < len(weakest) else _CLASS
        kind = _NEVER_PREDICTED if _value(result, "precision") is None else kind
        kinds.add(kind)
        size = max(3, round(largest * sqrt(result.rows / most_rows)))
        groups.setdefault(replace(kind, size=size), []).append(_position(result))

    entries: list[Entry] = [("Class, sized by its rows", _CLASS)]
    entries += [("Lowest F1", _WEAK)] * (_WEAK in kinds)
    entries += [("Never predicted, so no precision", _NEVER_PREDICTED)] * (
        _NEVER_PREDICTED in kinds
    )
    # The margins keep a dot at 0% or 100% inside the panel.
    x = replace(shares("Recall"), low=-0.025, high=1.025)
    y = replace(shares("Precision"), low=-0.05, high=1.05)
    panel = chart(x, y, entries, sheet=Sheet(FULL_WIDTH, 3.3))
    for dot in sorted(groups, key=lambda dot: (dot.colour != BLUE, -dot.size)):
        panel.dots([x for x, _ in groups[dot]], [y for _, y in groups[dot]], dot)
    label_points(panel, _weakest_labels(weakest, judged))
    return panel.sheet


def _step(cell: Cell) -> int:
    return bisect_right(_STEPS, cell.share)


def _shade_entries() -> list[Entry]:
    bounds = [round(100 * step) for step in _STEPS]
    ranges = [f"{low}–{high}%" for low, high in pairwise([*bounds, 100])]
    names = [f"Under {bounds[0]}%", *ranges[:-1], f"{ranges[-1]} of the row"]
    return [(name, Fill(shade)) for name, shade in zip(names, _SHADES, strict=True)]


def _value(result: ClassResults, key: str) -> float | None:
    return result.figures.get(key, Estimate()).value


def _position(result: ClassResults) -> tuple[float, float]:
    return _value(result, "recall") or 0, _value(result, "precision") or 0


def _flawed(result: ClassResults) -> bool:
    return _position(result) != (1, 1)


def _weakest_labels(
    weakest: list[tuple[str, ClassResults]], judged: list[tuple[str, ClassResults]]
) -> list[tuple[float, float, str]]:
    """One label per place, since classes that are never found all lie on the same spot."""
    labels: dict[tuple[float, float], str] = {}
    for name, (_, result) in zip(
        fit([name for name, _ in weakest], 110, SMALL), weakest, strict=True
    ):
        place = _position(result)
        others = sum(_position(other) == place for _, other in judged) - 1
        labels.setdefault(place, f"{name} and {others:,} more" if others else name)
    return [(*place, label) for place, label in labels.items()]
