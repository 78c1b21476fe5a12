"""How well scores rank the rows: ROC, precision–recall and gains, of one model or several."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from reportgen.plots.axes import floats, legend, round_ticks, set_shares, set_y_scale
from reportgen.plots.style import BAND, FAINT, MAIN, REFERENCE, SERIES, THIRD, dots
from reportgen.plots.thresholds import dot_thresholds, places
from reportgen.results.audit import Results
from reportgen.results.estimate import Curve, Estimate, Estimates

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.lines import Line2D

Named = list[tuple[str, Curve]]
"""Curves with their names. Those that most deserve naming come first."""

_NAMED_IN_A_CROWD = 4
_STEPS = "steps-pre"
"""Precision as average precision sums it. Straight lines would flatter tied scores."""


def roc(ax: Axes, results: Results) -> None:
    """With more than two classes, a curve for each against the rest."""
    model = results.models[0]
    if not (model.ranking and (curve := model.ranking.roc)):
        legend(ax, handles=[*_overlay(ax, class_curves(results), "classes"), _roc_axes(ax)])
        return
    no_skill = _roc_axes(ax)
    if curve.low and curve.high:
        ax.fill_between(curve.x, curve.low, curve.high, **BAND)
    ax.plot(curve.x, floats(curve.y), **MAIN)
    legend(ax, handles=[*dot_thresholds(ax, places(results, "fpr", "recall")), no_skill])


def precision_recall(ax: Axes, results: Results) -> None:
    model = results.models[0]
    assert model.ranking and model.ranking.precision_recall
    curve = model.ranking.precision_recall
    marked = places(results, "recall", "precision")
    no_skill = _precision_axes(ax, results, [*curve.y, *(precision for _, precision in marked)])
    ax.plot(curve.x, floats(curve.y), drawstyle=_STEPS, **MAIN)
    legend(ax, handles=[*dot_thresholds(ax, marked), no_skill])


def gains(ax: Axes, results: Results) -> None:
    model = results.models[0]
    assert model.ranking
    first = "lowest" if model.info.score_kind == "lower" else "highest"
    set_shares(ax, f"Share of rows, {first} scores first", "Share of positives found")
    taken = [decile.share for decile in model.ranking.deciles]
    found = [decile.gain for decile in model.ranking.deciles]
    ax.plot([0, *taken], [0, *found], label="Model", zorder=3, **MAIN)
    ax.plot(taken, found, zorder=3, **dots(size=4.5))
    ax.plot([0, results.test_shares[-1], 1], [0, 1, 1], label="Perfect", **THIRD)
    ax.plot([0, 1], [0, 1], label="No skill", **REFERENCE)
    legend(ax)


def roc_folds(ax: Axes, results: Results) -> None:
    model = results.models[0]
    assert model.cv
    handles = []
    if model.ranking and (tested := model.ranking.roc):
        handles = ax.plot(
            tested.x, floats(tested.y), label=name_of_test_rows(results), zorder=3, **MAIN
        )
    for curve in (fold.roc for fold in model.cv.folds if fold.roc):
        [line] = ax.plot(curve.x, floats(curve.y), label="Each fold", **FAINT)
    legend(ax, handles=[*handles, line, _roc_axes(ax)])


def models_roc(ax: Axes, results: Results) -> None:
    legend(ax, handles=[*_overlay(ax, model_curves(results, "roc"), "models"), _roc_axes(ax)])


def models_precision_recall(ax: Axes, results: Results) -> None:
    curves = model_curves(results, "precision_recall")
    no_skill = _precision_axes(ax, results, (each for _, curve in curves for each in curve.y))
    legend(ax, handles=[*_overlay(ax, curves, "models", _STEPS), no_skill])


def name_of_test_rows(results: Results) -> str:
    return {"table": "Test table", "folds": "All rows"}.get(results.split.method, "Hold-out")


def class_curves(results: Results) -> Named:
    """If there are too many to name, the weakest come first."""
    pairs = zip(results.data.classes, results.models[0].classes, strict=False)
    rows = [(each.name, result.roc, _auc(result.figures)) for each, result in pairs if result.roc]
    if len(rows) > len(SERIES):
        rows.sort(key=lambda row: row[2])
    return [(name, curve) for name, curve, _ in rows]


def model_curves(results: Results, kind: str) -> Named:
    """The audited model's first. If there are too many to name, its best rivals come next."""
    model, *rivals = results.models
    if len(rivals) >= len(SERIES):
        rivals.sort(key=lambda rival: -_auc(rival.test))
    curves = [(each.info.name, getattr(each.ranking, kind, None)) for each in (model, *rivals)]
    return [(name, curve) for name, curve in curves if curve]


def _auc(metrics: Estimates) -> float:
    return metrics.get("roc_auc", Estimate()).value or 0.0


def _roc_axes(ax: Axes) -> Line2D:
    """Returns the line of no skill."""
    set_shares(ax, "False positive rate", "Recall")
    return ax.plot([0, 1], [0, 1], label="No skill", zorder=1.9, **REFERENCE)[0]


def _precision_axes(ax: Axes, results: Results, precisions: Iterable[float | None]) -> Line2D:
    """Returns the line of no skill."""
    prevalence = results.test_shares[-1]
    set_shares(ax, "Recall", "Precision")
    highest = 1.1 * max([prevalence, *(each or 0 for each in precisions)])
    if highest <= 0.5:
        set_y_scale(ax, "Precision", round_ticks([0, highest]))
    return ax.axhline(prevalence, label="No skill", **REFERENCE)


def _overlay(ax: Axes, curves: Named, plural: str, drawstyle: str = "default") -> Sequence[Line2D]:
    """Draw a few curves in colour and the rest faint behind them. Returns the legend's lines."""
    named = len(curves) if len(curves) <= len(SERIES) else _NAMED_IN_A_CROWD
    lines: list[Line2D] = []
    for index, (name, curve) in reversed(list(enumerate(curves))):
        look = SERIES[index] if index < named else FAINT
        label = name if index < named else f"{len(curves) - named} more {plural}"
        lines += ax.plot(curve.x, floats(curve.y), label=label, drawstyle=drawstyle, **look)
    return lines[::-1][: named + 1]
