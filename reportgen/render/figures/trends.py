"""One figure over the runs of a history."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from math import ceil

from reportgen.render.figures.axis import Axis, around
from reportgen.render.figures.backend import Sheet
from reportgen.render.figures.legend import Entry, legend
from reportgen.render.figures.panel import RIGHT_MARGIN, Box, Panel, framed, margin
from reportgen.render.figures.plot import HALF_WIDTH
from reportgen.render.figures.style import BAND, BLUE, INK, RED, Dot, Pen
from reportgen.results.estimate import Estimate
from reportgen.results.history import Run

_LINE = Pen(BLUE, 1.1)
_BASELINE = Pen(INK, 0.8, (3, 2.5))
_FAILED = Dot(RED, 4.2, "D")
_MOST_DOTTED = 45
_MOST_TICKS = 5
# Not strftime, whose names follow the machine's locale.
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")


def trend(
    runs: Sequence[Run], key: str, label: str, percent: bool, baseline: Estimate | None
) -> Sheet:
    """Runs are evenly spaced, oldest first. An undefined figure leaves a gap."""
    undefined = Estimate()
    figures = [run.figures.get(key, undefined) for run in runs]
    values = [figure.value for figure in figures]
    level = baseline.value if baseline else None
    failed = [at for at, run in enumerate(runs) if run.verdict == "fail" and values[at] is not None]

    sheet = Sheet(HALF_WIDTH, 1.75)
    entries: list[Entry] = [("95% interval", BAND)]
    if level is not None:
        entries.append(("Baseline", _BASELINE))
    if failed:
        entries.append(("Run failed", _FAILED))
    ends = [end for figure in figures for end in (figure.low, figure.high)]
    y = around(label.partition(" (")[0], [*values, *ends, level], percent, steps=4)
    box = Box(margin(y), 15, sheet.width - RIGHT_MARGIN, legend(sheet, entries) + 2)
    panel = framed(sheet, box, _run_axis(runs), y)

    _bands(panel, figures)
    if level is not None:
        panel.level(level, _BASELINE)
    crowded = len(runs) > _MOST_DOTTED
    panel.line(range(len(runs)), values, replace(_LINE, width=0.6) if crowded else _LINE)
    if not crowded:
        panel.dots(range(len(runs)), values, Dot(BLUE, 3.4))
    panel.dots(failed, [values[at] for at in failed], replace(_FAILED, size=4.2 - crowded))
    return sheet


def _bands(panel: Panel, figures: list[Estimate]) -> None:
    """A band per unbroken stretch, a little wider than it so that a lone run has one too."""
    for known, places in groupby(range(len(figures)), lambda at: figures[at].low is not None):
        if known:
            inner = list(places)
            stretch = [figures[at] for at in (inner[0], *inner, inner[-1])]
            xs = [inner[0] - 0.25, *inner, inner[-1] + 0.25]
            panel.band(xs, [each.low for each in stretch], [each.high for each in stretch])


def _run_axis(runs: Sequence[Run]) -> Axis:
    """Ticks are dates, unless two would read the same."""
    places = range(0, len(runs), ceil(len(runs) / _MOST_TICKS))
    days = [runs[at].created for at in places]
    if (runs[-1].created - runs[0].created).days > 300:
        names = [f"{_MONTHS[day.month - 1]} {day.year}" for day in days]
    else:
        names = [f"{day.day} {_MONTHS[day.month - 1]}" for day in days]
    if len(set(names)) < len(names):
        names = [f"Run {runs[at].number}" for at in places]
    return Axis("", -0.5, len(runs) - 0.5, dict(zip(places, names, strict=True)))
