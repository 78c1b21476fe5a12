"""The report's vector figures. Importing this package does not load matplotlib."""

from collections.abc import Sequence

from reportgen.render.figures.plot import Plot
from reportgen.results.audit import Results
from reportgen.results.history import Run

__all__ = ["FIGURE_NAMES", "Plot", "draw", "draw_trends"]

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


def draw(results: Results) -> dict[str, Plot]:
    """Every figure that applies to these results, by name."""
    from reportgen.render.figures.catalogue import jobs

    return {name: job() for name, job in jobs(results).items()}


def draw_trends(runs: Sequence[Run], baseline: Run | None) -> dict[str, Plot]:
    """The latest run's headline figures over all the runs, by metric. One run makes no trend."""
    if len(runs) < 2:
        return {}
    from reportgen.render.figures.backend import own_settings
    from reportgen.render.figures.trends import has_trend, trend

    latest, drawn = runs[-1], {}
    with own_settings():
        for key in latest.figures:
            if has_trend(runs, key):
                level = baseline.figures[key] if baseline and key in baseline.figures else None
                label, percent = latest.labels.get(key, key), key in latest.percent
                drawn[key] = trend(runs, key, label, percent, level).finish()
    return drawn
