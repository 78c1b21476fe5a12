"""Every plot of the report: its name, when it applies, and its size."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from reportgen.errors import InputError, did_you_mean, listed
from reportgen.plots import classes, probabilities, ranking, scores, slices, training, trends
from reportgen.plots.style import FULL_WIDTH, HALF_WIDTH, HEIGHT
from reportgen.results.audit import Results

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MANY_CLASSES = 9
"""From here on the report's tables are too large to read at a glance."""
_MOST_CLASSES_MAPPED = 60


@dataclass(frozen=True)
class Plot:
    draw: Callable[[Any, Results], None]
    """Takes one Axes, or a sequence of them if the plot has `panels`."""
    applies: Callable[[Results], object]
    width: float = HALF_WIDTH
    height: float | Callable[[Results], float] = HEIGHT
    panels: bool = False
    """Whether `applies` gives a list, with an item for each panel."""

    def count(self, results: Results) -> int:
        """How many Axes it needs."""
        found = self.applies(results)
        return len(found) if self.panels and isinstance(found, list) else 1

    def size(self, results: Results) -> tuple[float, float]:
        return self.width, round(self.height(results) if callable(self.height) else self.height, 2)

    def draw_on(self, axes: Sequence[Axes], results: Results) -> None:
        self.draw(axes if self.panels else axes[0], results)


def _has(path: str) -> Callable[[Results], object]:
    """Applies if the audited model has this part, such as "ranking.roc"."""

    def part(results: Results) -> object:
        found: object = results.models[0]
        for name in path.split("."):
            found = found and getattr(found, name)
        return found

    return part


def _has_scores(results: Results) -> bool:
    return results.models[0].ranking is not None


def _has_fold_curves(results: Results) -> bool:
    validation = results.models[0].cv
    return validation is not None and any(fold.roc for fold in validation.folds)


def _has_rivals(kind: str) -> Callable[[Results], bool]:
    return lambda results: len(ranking.model_curves(results, kind)) > 1


def _has_many_classes(results: Results, most: float = float("inf")) -> bool:
    return _MANY_CLASSES <= len(results.models[0].classes) <= most


def _slices(index: int) -> Plot:
    return Plot(
        partial(slices.slices, index=index),
        partial(slices.metrics, index=index),
        FULL_WIDTH,
        partial(slices.height, index=index),
        panels=True,
    )


def _trend(index: int) -> Plot:
    return Plot(
        partial(trends.headline_trend, index=index),
        lambda results: trends.headline_keys(results)[index:],
        height=trends.HEIGHT,
    )


PLOTS = {
    "folds": Plot(training.folds, training.fold_metrics, FULL_WIDTH, 1.9, panels=True),
    "roc_folds": Plot(ranking.roc_folds, _has_fold_curves),
    "distribution": Plot(scores.distribution, _has_scores),
    "rates": Plot(scores.rates, lambda each: _has_scores(each) and _has("ranking.rates")(each)),
    "roc": Plot(ranking.roc, lambda each: _has("ranking.roc")(each) or ranking.class_curves(each)),
    "precision_recall": Plot(ranking.precision_recall, _has("ranking.precision_recall")),
    "gains": Plot(ranking.gains, _has("ranking.deciles")),
    "calibration": Plot(probabilities.calibration, _has("calibration.bins")),
    "decision_curve": Plot(probabilities.decision_curve, _has("decision_curve")),
    "confusion": Plot(
        classes.confusion,
        partial(_has_many_classes, most=_MOST_CLASSES_MAPPED),
        FULL_WIDTH,
        classes.confusion_height,
    ),
    "classes": Plot(classes.recall_against_precision, _has_many_classes, FULL_WIDTH, 3.3),
    **{f"slices_{index}": _slices(index) for index in range(6)},
    "models_roc": Plot(ranking.models_roc, _has_rivals("roc")),
    "models_precision_recall": Plot(
        ranking.models_precision_recall, _has_rivals("precision_recall")
    ),
    "importance": Plot(
        training.importance, _has("features.importance"), height=training.importance_height
    ),
    "learning_curve": Plot(training.learning_curve, _has("features.learning_curve")),
    **{f"trend_{index}": _trend(index) for index in range(4)},
}


def available(results: Results) -> list[str]:
    """The names of the plots that apply to these results."""
    return [name for name, entry in PLOTS.items() if entry.applies(results)]


def plot(results: Results, name: str, ax: Any = None) -> Any:
    """Draw one plot and return its axes. `Results.plot` has the details."""
    import numpy as np

    names = available(results)
    if name not in names:
        cause = "These results have no" if name in PLOTS else "There is no"
        hint = "" if name in PLOTS else did_you_mean(name, names)
        choices = f"These apply: {listed(names, len(names))}." if names else "No plot applies."
        raise InputError(f'{cause} plot "{name}".{hint} {choices}')
    entry = PLOTS[name]
    count = entry.count(results)
    if ax is None:
        from matplotlib import pyplot

        from reportgen.plots.layout import lay_out, report_style

        # Outside the style, which would undo the settings that a notebook's back end makes.
        figure = pyplot.figure(figsize=entry.size(results), dpi=150, layout="none")
        with report_style():
            axes = lay_out(figure, count, partial(entry.draw_on, results=results))
        return np.array(axes) if count > 1 else axes[0]
    axes = list(np.ravel(ax))
    if not all(hasattr(each, "xaxis") for each in axes):
        raise InputError(f"ax must be matplotlib Axes, and is a {type(ax).__name__}.")
    if len(axes) != count:
        raise InputError(
            f'The plot "{name}" needs {count} Axes, and ax holds {len(axes)}. '
            f"Pass those of subplots(1, {count}), or leave ax out."
        )
    entry.draw_on(axes, results)
    return np.asarray(ax) if count > 1 else axes[0]
