"""One metric over the runs of a history."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby
from math import ceil
from typing import TYPE_CHECKING, NamedTuple

from reportgen.plots.axes import floats, legend, round_ticks, set_y_scale
from reportgen.plots.style import BAND, BLUE, INK, RED, dots
from reportgen.results.audit import Results
from reportgen.results.estimate import Estimate
from reportgen.results.history import Run

if TYPE_CHECKING:
    from matplotlib.axes import Axes

HEIGHT = 1.75
_MOST_DOTTED = 45
_MOST_TICKS = 5
# Not strftime, whose names follow the machine's locale.
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")


class Trend(NamedTuple):
    runs: Sequence[Run]
    key: str
    baseline: Estimate | None


def trend(ax: Axes, data: Trend) -> None:
    """Runs are evenly spaced, oldest first. An undefined value leaves a gap."""
    from reportgen.stats.glossary import glossary

    runs, key, baseline = data
    undefined = Estimate()
    estimates = [run.figures.get(key, undefined) for run in runs]
    values = floats(each.value for each in estimates)
    level = baseline.value if baseline else None
    crowded = len(runs) > _MOST_DOTTED

    ax.fill_between(*_band(estimates), label="95% interval", **BAND)
    if level is not None:
        ax.axhline(level, label="Baseline", color=INK, linewidth=0.8, dashes=(3, 2.5))
    ax.plot(values, color=BLUE, linewidth=0.6 if crowded else 1.1)
    if not crowded:
        ax.plot(values, **dots(size=3.4))
    known = [at for at, each in enumerate(estimates) if each.value is not None]
    if failed := [at for at in known if runs[at].verdict == "fail"]:
        style = dots(RED, 4.2 - crowded, "D")
        ax.plot(failed, [values[at] for at in failed], label="Run failed", **style)

    ends = [end for each in estimates for end in (each.low, each.value, each.high)]
    metric = glossary(runs[-1].subject.task)[key]
    set_y_scale(ax, metric.label, round_ticks([*ends, level], 4), metric.unit == "percent")
    places = range(0, len(runs), ceil(len(runs) / _MOST_TICKS))
    ax.set_xticks(places, _run_names(runs, places))
    ax.set_xlim(-0.5, len(runs) - 0.5)
    legend(ax)


def headline_trend(ax: Axes, results: Results, index: int) -> None:
    key = headline_keys(results)[index]
    changes = results.baseline.changes if results.baseline else ()
    before = {change.metric: change.before for change in changes}
    assert results.history
    trend(ax, Trend(results.history.trend, key, before.get(key)))


def headline_keys(results: Results) -> list[str]:
    return trended(results.history.trend) if results.history else []


def trended(runs: Sequence[Run]) -> list[str]:
    """The latest run's metrics that some run has a value of. One run makes no trend."""
    return [
        key
        for key in (runs[-1].figures if runs[1:] else ())
        if any(key in run.figures and run.figures[key].value is not None for run in runs)
    ]


def _band(estimates: list[Estimate]) -> tuple[list[float], list[float], list[float]]:
    """Places, lows and highs. Each unbroken stretch is widened, so that a lone run has one too."""
    outline: list[tuple[float, Estimate]] = []
    for _, stretch in groupby(enumerate(estimates), lambda pair: pair[1].low is None):
        inner = list(stretch)
        (start, first), (end, last) = inner[0], inner[-1]
        outline += [(start - 0.25, first), *inner, (end + 0.25, last)]
    lows, highs = floats(each.low for _, each in outline), floats(each.high for _, each in outline)
    return [at for at, _ in outline], lows, highs


def _run_names(runs: Sequence[Run], places: range) -> list[str]:
    """Dates, unless two would read the same."""
    days = [runs[at].created for at in places]
    if (runs[-1].created - runs[0].created).days > 300:
        names = [f"{_MONTHS[day.month - 1]} {day.year}" for day in days]
    else:
        names = [f"{day.day} {_MONTHS[day.month - 1]}" for day in days]
    return names if len(set(names)) == len(names) else [f"Run {runs[at].number}" for at in places]
