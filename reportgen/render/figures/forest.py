"""Figures with one named row per item: slices, and the importance of features."""

from collections.abc import Sequence
from dataclasses import replace

from reportgen.render.figures.axis import Axis, across, around
from reportgen.render.figures.backend import Sheet
from reportgen.render.figures.legend import Entry, legend
from reportgen.render.figures.panel import FOOT, RIGHT_MARGIN, Box, Panel, framed
from reportgen.render.figures.plot import FULL_WIDTH, HALF_HEIGHT, POINTS_PER_INCH
from reportgen.render.figures.style import (
    GRID,
    INK,
    MUTED,
    POINT,
    REFERENCE,
    SECOND,
    SMALL,
    WHISKER,
    Dot,
    Pen,
)
from reportgen.render.figures.text import fit, number, widest
from reportgen.render.tables import largest, picked
from reportgen.results.estimate import Estimate, Figures, MetricInfo
from reportgen.results.model import Importance
from reportgen.results.probes import Slice, Slicing

_MOST_SLICES = 24
_MOST_FEATURES = 12
_ROW = 13.0
_BETWEEN_PANELS = 34.0
_TOO_SMALL = Dot(MUTED, 5.2, hollow=True)
_TOO_SMALL_WHISKER = Pen(MUTED, 0.6)
_OVERALL = replace(SECOND, width=1.1)


def slices(slicing: Slicing, overall: Figures, metrics: dict[str, MetricInfo]) -> Sheet:
    """A panel per metric, with the largest slices in their own order."""
    shown = picked(largest(slicing.slices, _MOST_SLICES), slicing.slices)
    sheet = Sheet(FULL_WIDTH, (_ROW * len(shown) + 48) / POINTS_PER_INCH)
    entries: list[Entry] = [("Slice, 95% interval", POINT), ("All test rows", _OVERALL)]
    if any(part.too_small for part in shown):
        entries.append(("Too few rows to judge", _TOO_SMALL))
    top, bottom = legend(sheet, entries) - 11, 15.0

    names = [*fit([slicing.column], 125), *fit([part.value for part in shown], 125)]
    counts = ["Rows", *(number(part.rows) for part in shown)]
    counts_end = 2 + widest(names) + 6 + widest(counts)
    y = _rows(len(shown))
    heights = [top + 7, *y.place(range(len(shown)), bottom, top)]
    for index, (height, name, count) in enumerate(zip(heights, names, counts, strict=True)):
        sheet.text(2, height, name, colour=INK if index else MUTED)
        sheet.text(counts_end, height, count, "right", MUTED)

    start = counts_end + 16
    pitch = (sheet.width - RIGHT_MARGIN - start + _BETWEEN_PANELS) / len(metrics)
    for index, (key, metric) in enumerate(metrics.items()):
        left = start + index * pitch
        box = Box(left, bottom, left + pitch - _BETWEEN_PANELS, top)
        room = min(pitch - 4, box.right - box.left + 2 * RIGHT_MARGIN)
        [title] = fit([metric.label + " (macro)" * metric.macro], room)
        sheet.text((box.left + box.right) / 2, heights[0], title, "center")
        figures = [part.figures.get(key, Estimate()) for part in shown]
        level = overall.get(key, Estimate()).value
        ends = [end for figure in figures for end in (figure.low, figure.value, figure.high)]
        x = around("", [*ends, level], metric.unit == "percent", steps=4)
        _slice_marks(_ruled(sheet, box, x, len(shown)), shown, figures, level)
    return sheet


def importance(features: Sequence[Importance], metric: MetricInfo) -> Sheet:
    shown = features[:_MOST_FEATURES]
    sheet = Sheet(height=min(HALF_HEIGHT, (_ROW * len(shown) + 60) / POINTS_PER_INCH))
    top = legend(sheet, [("Mean", POINT), ("Range over the shuffles", WHISKER)]) + 4
    names = fit([feature.feature for feature in shown], 108, SMALL)
    least, most = [feature.least for feature in shown], [feature.most for feature in shown]
    spare = 0.05 * (max(0, *most) - min(0, *least))
    label = metric.label if metric.label[:2].isupper() else metric.label.lower()
    x = across(f"Fall in {label} when shuffled", [min(0, *least) - spare, max(0, *most) + spare])
    box = Box(widest(names, SMALL) + 7, FOOT, sheet.width - RIGHT_MARGIN, top)
    panel = _ruled(sheet, box, x, len(shown))
    rows = range(len(shown))
    for name, height in zip(names, panel.y.place(rows, box.bottom, box.top), strict=True):
        sheet.text(box.left - 5, height, name, "right", size=SMALL)
    panel.upright(0, REFERENCE)
    panel.strokes((least, rows), (most, rows), WHISKER)
    panel.dots([feature.mean for feature in shown], rows, POINT)
    return sheet


def _rows(count: int) -> Axis:
    """Row 0 is at the top."""
    return Axis("", count - 0.5, -0.5, {})


def _ruled(sheet: Sheet, box: Box, x: Axis, count: int) -> Panel:
    panel = framed(sheet, box, x, _rows(count))
    panel.strokes(([x.low] * count, range(count)), ([x.high] * count, range(count)), GRID)
    return panel


def _slice_marks(
    panel: Panel, shown: list[Slice], figures: list[Estimate], level: float | None
) -> None:
    if level is not None:
        panel.upright(level, _OVERALL)
    for small, dot, pen in ((False, POINT, WHISKER), (True, _TOO_SMALL, _TOO_SMALL_WHISKER)):
        rows = [row for row, part in enumerate(shown) if part.too_small == small]
        lows, highs = [figures[row].low for row in rows], [figures[row].high for row in rows]
        panel.strokes((lows, rows), (highs, rows), pen)
        panel.dots([figures[row].value for row in rows], rows, dot)
    # The word goes on the side that the overall line leaves free.
    on_left = level is None or level > (panel.x.low + panel.x.high) / 2
    for row, figure in enumerate(figures):
        if figure.value is None:
            [(x, y)] = panel.place([panel.x.low if on_left else panel.x.high], [row])
            panel.sheet.text(x, y, "undefined", "left" if on_left else "right", MUTED, 7)
