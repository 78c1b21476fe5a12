"""The key to a figure. It has a strip of its own at the top, so it never covers data."""

from collections.abc import Sequence
from math import ceil

from reportgen.render.figures.backend import Sheet
from reportgen.render.figures.style import SMALL, Dot, Fill, Pen
from reportgen.render.figures.text import fit, widest, width

Entry = tuple[str, Pen | Dot | Fill]

_ROW = 11.0
_GAP = 4.0
_LEFT = 2.0


def legend(sheet: Sheet, entries: Sequence[Entry]) -> float:
    """Draw the entries on one line if they fit, else in two columns. Returns the strip's foot."""
    room = sheet.width - _LEFT
    samples = [17.0 if isinstance(mark, Pen) else 8.0 for _, mark in entries]
    names = fit([name for name, _ in entries], room, SMALL)
    needs = [
        sample + width(name, SMALL) + 2 * _GAP for sample, name in zip(samples, names, strict=True)
    ]
    if sum(needs) <= room + _GAP:
        spare = min(6.0, (room + _GAP - sum(needs)) / max(len(entries), 1))
        rows = 1
        starts = [sum(needs[:index]) + index * spare for index in range(len(entries))]
    else:
        rows = ceil(len(entries) / 2)
        samples = [max(samples)] * len(entries)
        lead = samples[0] + 2 * _GAP
        # Either column may have what the other does not need.
        first = min(widest(names[:rows], SMALL) + lead, room / 2)
        first = max(first, room - widest(names[rows:], SMALL) - lead)
        first = min(first, widest(names[:rows], SMALL) + lead + 12)
        names = [
            *fit(names[:rows], first - lead, SMALL),
            *fit(names[rows:], room - first - lead, SMALL),
        ]
        starts = [first * (index // rows) for index in range(len(entries))]
    for index, (_, mark) in enumerate(entries):
        x, y = _LEFT + starts[index], sheet.height - 7 - _ROW * (index % rows)
        _sample(sheet, x, y, samples[index], mark)
        sheet.text(x + samples[index] + _GAP, y, names[index], size=SMALL)
    return sheet.height - _ROW * rows - 10


def _sample(sheet: Sheet, x: float, y: float, length: float, mark: Pen | Dot | Fill) -> None:
    end = x + length
    if isinstance(mark, Pen):
        sheet.line([(x, y), (end, y)], mark)
    elif isinstance(mark, Dot):
        sheet.dots([(x + length / 2, y)], mark)
    else:
        sheet.area([(x, y - 3.5), (end, y - 3.5), (end, y + 3.5), (x, y + 3.5)], mark)
