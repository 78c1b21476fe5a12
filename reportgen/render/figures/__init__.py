"""The report's vector figures. Importing this package does not load matplotlib."""

from collections.abc import Sequence
from importlib import import_module

from reportgen.render.figures.plot import Plot
from reportgen.render.runs import trended
from reportgen.results.audit import Results
from reportgen.results.history import Run

__all__ = ["FIGURE_NAMES", "Plot", "draw", "draw_trends", "warm_up"]

MOST_SLICE_COLUMNS = 6
MOST_TRENDS = 4
FIGURE_NAMES = (
    "folds",
    "roc_folds",
    "distribution",
    "rates",
    "roc",
    "precision_recall",
    "gains",
    "calibration",
    "decision_curve",
    "confusion",
    "classes",
    *(f"slices_{index}" for index in range(MOST_SLICE_COLUMNS)),
    "models_roc",
    "models_precision_recall",
    "importance",
    "learning_curve",
    *(f"trend_{index}" for index in range(MOST_TRENDS)),
)
"""Every name that `draw` can give."""


def warm_up() -> None:
    """Load matplotlib ahead of the results."""
    import_module("reportgen.render.figures.catalogue")


def draw(results: Results) -> dict[str, Plot]:
    """Every figure that applies to these results, by name."""
    from reportgen.render.figures.catalogue import plots

    return plots(results)


def draw_trends(runs: Sequence[Run], baseline: Run | None) -> dict[str, Plot]:
    """A history's headline figures over all its runs, by metric."""
    keys = trended(runs)
    if not keys:
        return {}
    from reportgen.render.figures.backend import own_settings
    from reportgen.render.figures.trends import trend

    labels, percent = runs[-1].labels, runs[-1].percent
    levels = baseline.figures if baseline else {}
    with own_settings():
        return {
            key: trend(runs, key, labels.get(key, key), key in percent, levels.get(key)).finish()
            for key in keys
        }
