"""The plots as images for the documents. matplotlib loads only when one is drawn."""

from collections.abc import Sequence
from functools import partial
from importlib import import_module
from logging import ERROR
from threading import Lock
from typing import TYPE_CHECKING

from reportgen.logs import logging_from
from reportgen.plots import PLOTS, available, trends
from reportgen.plots.style import HALF_WIDTH
from reportgen.results.audit import Results
from reportgen.results.history import Run

if TYPE_CHECKING:
    from reportgen.plots.svg import Image

_LOADING = Lock()


def warm_up() -> None:
    """Load matplotlib, without its notices on the home folder, the font cache and matplotlibrc."""
    with _LOADING, logging_from("matplotlib", ERROR):
        import_module("reportgen.plots.svg")


def draw(results: Results) -> dict[str, "Image"]:
    """Every plot that applies to these results, by name."""
    warm_up()
    from reportgen.plots.svg import to_image

    entries = {name: PLOTS[name] for name in available(results)}
    return {
        name: to_image(
            partial(entry.draw_on, results=results), entry.size(results), entry.count(results)
        )
        for name, entry in entries.items()
    }


def draw_trends(runs: Sequence[Run], baseline: Run | None) -> dict[str, "Image"]:
    """A history's headline metrics over all its runs, by key."""
    levels = baseline.figures if baseline else {}
    return {key: _trend(trends.Trend(runs, key, levels.get(key))) for key in trends.trended(runs)}


def _trend(data: trends.Trend) -> "Image":
    warm_up()
    from reportgen.plots.svg import to_image

    return to_image(lambda axes: trends.trend(axes[0], data), (HALF_WIDTH, trends.HEIGHT))
