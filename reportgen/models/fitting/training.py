"""Fit every trained model on the same hold-out and the same folds."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from time import perf_counter
from typing import Any

import numpy as np

from reportgen.dataset.dataset import Dataset
from reportgen.errors import InputError
from reportgen.models.explaining.coefficients import with_coefficients
from reportgen.models.explaining.importance import permutation_importance
from reportgen.models.explaining.tuning import with_tuning
from reportgen.models.fitting.cluster import cluster_runner
from reportgen.models.fitting.columns import frame_for
from reportgen.models.fitting.fit import FoldFit, HoldoutFit, fit_fold, fit_holdout
from reportgen.models.fitting.learning_curve import fit_point, nested_samples, point_of
from reportgen.models.fitting.specs import ModelSpec, make_spec
from reportgen.models.fitting.workers import Task, choose_workers, run_tasks
from reportgen.models.inputs import LabelledInputs, as_arrays, as_frame
from reportgen.models.predict import joined
from reportgen.models.problems import caught_warnings, merge_problems
from reportgen.models.splitting.describe import describe_split
from reportgen.models.splitting.folds import FoldRows, cut_folds
from reportgen.models.splitting.holdout import Holdout, hold_out
from reportgen.predictions import Codes, Experiment, ModelOutput, Predictions
from reportgen.progress import Progress, silent
from reportgen.results.model import Features
from reportgen.results.split import Folds
from reportgen.settings.model import FittingSettings, ModelSettings

_THRESHOLD_FOLDS = 5


@dataclass(frozen=True)
class _Layout:
    """The rows of every fit."""

    holdout: Holdout
    summary: Folds | None
    folds: dict[str, FoldRows]
    """By title."""
    inner_folds: dict[str, FoldRows]
    """Within the training part, if a threshold is to be chosen and `folds` reach beyond it."""
    samples: list[Codes]
    """For the learning curve of the model under audit."""

    @property
    def holds_out(self) -> bool:
        return self.holdout.method != "folds"


@dataclass(frozen=True)
class _Prepared:
    spec: ModelSpec
    data: LabelledInputs
    is_audited: bool


def train_models(
    dataset: Dataset,
    settings: FittingSettings,
    models: dict[str, ModelSettings],
    progress: Progress,
) -> Experiment:
    """An experiment of these models alone."""
    entries = _prepare(dataset, settings, models)
    layout = _lay_out(dataset, settings, entries[0].is_audited)
    train, test = layout.holdout.train, layout.holdout.test
    per_model = 1 + len(layout.folds) + len(layout.inner_folds)
    total = (
        len(entries) * per_model
        + (entries[0].is_audited and layout.holds_out)
        + len(layout.samples)
    )
    progress("Fitting", 0, total)

    threads = all(entry.spec.is_thread_safe for entry in entries)
    with cluster_runner(settings.cluster, [entry.data for entry in entries], threads) as remote:
        # The hold-out fits go first: they fail early, and their time tells if workers will pay.
        start = perf_counter()
        first: list[Task] = [(fit_holdout, e.data, e.spec, train, test) for e in entries]
        fits = list(_reported((remote or run_tasks)(first), progress, 0, total))
        seconds = (perf_counter() - start) * (total - len(entries)) / len(entries)

        tasks = [
            task
            for entry, fit in zip(entries, fits, strict=True)
            for task in _further_tasks(entry, fit, layout, settings.seed)
        ]
        workers = choose_workers(
            settings.jobs, len(tasks), seconds, 8 * dataset.features.size, threads
        )
        running = remote(tasks) if remote else run_tasks(tasks, workers, threads)
        results = iter(list(_reported(running, progress, len(entries), total)))
    outputs = tuple(
        _output(entry, fit, results, layout, dataset, settings)
        for entry, fit in zip(entries, fits, strict=True)
    )
    method = layout.holdout.method
    test_size = None if method == "table" else settings.test_size
    apart = None if method == "folds" else np.sort(train)
    split = describe_split(dataset, method, apart, test, test_size, layout.summary)
    return Experiment(split, apart, outputs)


def fit_simple_model(
    dataset: Dataset, settings: FittingSettings, train: Codes | None, test: Codes
) -> Predictions | None:
    """The logistic preset's predictions, cross-validated if no training rows are set apart.

    None if it cannot be fitted, since nobody asked for it.
    """
    if dataset.features.columns.empty:
        return None
    try:
        preset = ModelSettings(estimator="logistic", params={}, file=None)
        if train is None:
            return train_models(dataset, settings, {"logistic": preset}, silent).outputs[0].test
        [entry] = _prepare(dataset, settings, {"logistic": preset})
        [fit] = run_tasks([(fit_holdout, entry.data, entry.spec, train, test)])
    except InputError:
        return None
    predictions: Predictions = fit.test
    return predictions


def _prepare(
    dataset: Dataset, settings: FittingSettings, models: dict[str, ModelSettings]
) -> list[_Prepared]:
    arrays = as_arrays(dataset.features)
    with caught_warnings():
        specs = [
            make_spec(name, model, settings, arrays, dataset) for name, model in models.items()
        ]
    audited = next(iter(settings.chosen_models), None)
    encoded = LabelledInputs(arrays, dataset.y_true, dataset.weight)
    if any(spec.encoding is None for spec in specs):
        frame = as_frame(dataset.features, dataset.frame_dtypes)
        named = replace(encoded, table=frame)
    entries = []
    for spec in specs:
        data = encoded
        if spec.encoding is None:
            own = frame_for(spec.info.name, spec.estimator, frame)
            # Models with the same data share one copy of it on a cluster.
            data = named if own is frame else replace(encoded, table=own)
        entries.append(_Prepared(spec, data, spec.info.name == audited))
    return entries


def _lay_out(dataset: Dataset, settings: FittingSettings, trains_the_audited: bool) -> _Layout:
    holdout = hold_out(dataset, settings)
    summary, folds, inner_folds, samples = None, {}, {}, []
    if settings.folds:
        pool = np.arange(dataset.train_rows or len(dataset.y_true))
        summary, cut = cut_folds(dataset, pool, settings, settings.folds, settings.repeats)
        for fold in cut:
            repeat = f" of repeat {fold.repeat}" if settings.repeats > 1 else ""
            folds[f"fold {fold.number}{repeat}"] = fold
    if settings.choose_threshold and not (folds and holdout.method in ("table", "folds")):
        _, cut = cut_folds(dataset, holdout.train, settings, settings.folds or _THRESHOLD_FOLDS)
        inner_folds = {f"threshold fold {fold.number}": fold for fold in cut}
    if settings.learning_curve and trains_the_audited:
        samples = nested_samples(dataset, holdout.train, settings.seed)
    return _Layout(holdout, summary, folds, inner_folds, samples)


def _further_tasks(entry: _Prepared, fit: HoldoutFit, layout: _Layout, seed: int) -> Iterator[Task]:
    """In the order in which `_output` reads their results."""
    data, spec = entry.data, entry.spec
    for title, fold in (layout.folds | layout.inner_folds).items():
        yield fit_fold, data, spec, fold, title
    if entry.is_audited and layout.holds_out:
        yield permutation_importance, data, fit.model, fit.test, seed
        for rows in layout.samples:
            yield fit_point, data, spec, rows, layout.holdout.test


def _output(
    entry: _Prepared,
    fit: HoldoutFit,
    results: Iterator[Any],
    layout: _Layout,
    dataset: Dataset,
    settings: FittingSettings,
) -> ModelOutput:
    folds: list[FoldFit] = list(islice(results, len(layout.folds)))
    inner_folds: list[FoldFit] = list(islice(results, len(layout.inner_folds)))
    features = None
    if entry.is_audited:
        features = Features(metric="roc_auc", importance_reason="no rows were held out")
        features = next(results) if layout.holds_out else features
        features = with_coefficients(
            features, fit.model, entry.data.table, dataset.features, dataset.entity, fit.train.rows
        )
        if settings.learning_curve:
            curve = (*islice(results, len(layout.samples)), point_of(entry.data, fit))
            features = features.model_copy(update={"learning_curve": curve})
    info = with_tuning(entry.spec.info, fit.model.estimator, fit.test)
    in_folds = (problem for fold in folds + inner_folds for problem in fold.problems)
    problems = merge_problems([*fit.problems, *in_folds])
    tunes = settings.choose_threshold and layout.holds_out
    return ModelOutput(
        info=info.model_copy(update={"score_kind": fit.test.kind, "problems": problems}),
        test=fit.test if layout.holds_out else _pooled(folds),
        train=fit.train,
        folds=tuple(each.fold for each in folds),
        out_of_fold=_pooled(inner_folds or folds) if tunes else None,
        features=features,
    )


def _pooled(folds: list[FoldFit]) -> Predictions:
    """The first repeat's predictions, in the table's order."""
    parts = [each.fold.predictions for each in folds if each.fold.repeat == 1]
    rows = np.concatenate([part.rows for part in parts])
    return joined(parts, rows).take(np.argsort(rows))


def _reported(results: Iterator[Any], progress: Progress, done: int, total: int) -> Iterator[Any]:
    for count, result in enumerate(results, start=done + 1):
        progress("Fitting", count, total)
        yield result
