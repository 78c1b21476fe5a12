"""Which figures a report has."""

from collections.abc import Iterator, Sequence

from reportgen.render.figures import (
    MOST_SLICE_COLUMNS,
    MOST_TRENDS,
    classes,
    confusion,
    forest,
    overlays,
    probabilities,
    ranking,
    scores,
    training,
    trends,
)
from reportgen.render.figures.backend import Sheet, own_settings
from reportgen.render.figures.plot import Plot
from reportgen.render.figures.style import SERIES
from reportgen.render.runs import trended
from reportgen.results.audit import Results
from reportgen.results.estimate import Estimate, Figures
from reportgen.results.performance import ModelResults

Drawings = Iterator[tuple[str, Sheet]]

_MANY_CLASSES = 9
"""From here on the report's tables are too large to read at a glance."""
_MOST_CLASSES_MAPPED = 60


def plots(results: Results) -> dict[str, Plot]:
    """The figures that apply, by name."""
    sections = (_folds, _scores, _probabilities, _classes, _slices, _models, _features, _trends)
    with own_settings():
        return {
            name: sheet.finish()
            for section in sections
            for name, sheet in section(results, results.models[0])
        }


def _folds(results: Results, model: ModelResults) -> Drawings:
    if not model.cv:
        return
    test_name = "Test table" if results.split.method == "table" else "Hold-out"
    metrics = {
        key: results.glossary[key]
        for key in ("roc_auc", "accuracy")
        if any(fold.values.get(key) is not None for fold in model.cv.folds)
    }
    if metrics:
        yield "folds", training.folds(model.cv, model.test, metrics, test_name)
    if curves := [fold.roc for fold in model.cv.folds if fold.roc]:
        tested = model.ranking.roc if model.ranking else None
        yield "roc_folds", training.roc_folds(curves, tested, test_name)


def _scores(results: Results, model: ModelResults) -> Drawings:
    curves = model.ranking
    if not curves:
        return
    negative, positive = results.data.classes[0].name, results.data.classes[-1].name
    prevalence = results.test_shares[-1]
    yield "distribution", scores.distribution(model, curves.distribution, negative, positive)
    if curves.rates:
        yield "rates", scores.rates(model, curves.rates)
    if curves.roc:
        yield "roc", ranking.roc(model, curves.roc)
    if curve := curves.precision_recall:
        yield "precision_recall", ranking.precision_recall(model, curve, prevalence)
    if curves.deciles:
        lowest_first = model.info.score_kind == "lower"
        yield "gains", ranking.gains(curves.deciles, prevalence, lowest_first)


def _probabilities(results: Results, model: ModelResults) -> Drawings:
    if model.calibration and model.calibration.bins:
        multiclass = len(results.data.classes) > 2
        yield "calibration", probabilities.calibration(model.calibration, multiclass)
    if model.decision_curve:
        curves, prevalence = model.decision_curve, results.test_shares[-1]
        yield "decision_curve", probabilities.decision_curve(curves, prevalence)


def _classes(results: Results, model: ModelResults) -> Drawings:
    if not model.classes:
        return
    names = [each.name for each in results.data.classes]
    drawn = [
        (name, each, each.roc) for name, each in zip(names, model.classes, strict=True) if each.roc
    ]
    if len(drawn) > len(SERIES):
        drawn.sort(key=lambda row: _auc(row[1].figures))
    if drawn:
        overlay = overlays.Overlay([(name, curve) for name, _, curve in drawn], "classes")
        yield "roc", overlays.roc(overlay)
    if _MANY_CLASSES <= len(names) <= _MOST_CLASSES_MAPPED:
        yield "confusion", confusion.heat_map(model.confusion, names)
    if len(names) >= _MANY_CLASSES:
        yield "classes", classes.recall_against_precision(model.classes, names)


def _slices(results: Results, model: ModelResults) -> Drawings:
    # Averaged over many classes, the false positive rate is always small and says little.
    keys = ["roc_auc", "recall", *(["fpr"] if len(results.data.classes) == 2 else []), "accuracy"]
    for index, slicing in enumerate(model.slices[:MOST_SLICE_COLUMNS]):
        defined = [key for key in keys if _defined(key, [part.figures for part in slicing.slices])]
        if metrics := {key: results.glossary[key] for key in defined[:3]}:
            yield f"slices_{index}", forest.slices(slicing, model.test, metrics)


def _models(results: Results, model: ModelResults) -> Drawings:
    rivals = list(results.models[1:])
    if len(rivals) >= len(SERIES):
        rivals.sort(key=lambda rival: -_auc(rival.test))
    ranked = [(each.info.name, each.ranking) for each in (model, *rivals) if each.ranking]
    rocs = [(name, curves.roc) for name, curves in ranked if curves.roc]
    if len(rocs) > 1:
        yield "models_roc", overlays.roc(overlays.Overlay(rocs, "models"))
    precisions = [(name, each.precision_recall) for name, each in ranked if each.precision_recall]
    if len(precisions) > 1:
        overlay = overlays.Overlay(precisions, "models")
        prevalence = results.test_shares[-1]
        yield "models_precision_recall", overlays.precision_recall(overlay, prevalence)


def _features(results: Results, model: ModelResults) -> Drawings:
    features = model.features
    if features and features.importance:
        metric = results.glossary[features.metric]
        yield "importance", forest.importance(features.importance, metric)
    if features and features.learning_curve:
        metric = results.glossary[features.metric]
        yield "learning_curve", training.learning_curve(features.learning_curve, metric)


def _trends(results: Results, model: ModelResults) -> Drawings:
    runs = results.history.trend if results.history else ()
    changes = results.baseline.changes if results.baseline else ()
    before = {change.metric: change.before for change in changes}
    for index, key in enumerate(trended(runs)[:MOST_TRENDS]):
        label, percent = results.glossary[key].label, results.glossary[key].unit == "percent"
        yield f"trend_{index}", trends.trend(runs, key, label, percent, before.get(key))


def _auc(figures: Figures) -> float:
    return figures.get("roc_auc", Estimate()).value or 0.0


def _defined(key: str, among: Sequence[Figures]) -> bool:
    return any(key in figures and figures[key].value is not None for figures in among)
