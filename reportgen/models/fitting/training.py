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
from reportgen.models.fitting.cluster import cluster_runner
from reportgen.models.fitting.columns import frame_for
from reportgen.models.fitting.fit import Examples, FoldFit, HoldoutFit, fit_fold, fit_holdout
from reportgen.models.fitting.learning_curve import fit_point, nested_samples, point_of
from reportgen.models.fitting.recipes import Recipe, make_recipe
from reportgen.models.fitting.workers import Task, choose_workers, run_tasks
from reportgen.models.inputs import as_arrays, as_frame
from reportgen.models.labels import class_labels
from reportgen.models.predict import Fitted, joined
from reportgen.models.problems import caught_warnings, merge_problems
from reportgen.models.splitting.describe import describe_split
from reportgen.models.splitting.folds import FoldRows, cut_folds
from reportgen.models.splitting.holdout import Holdout, hold_out
from reportgen.predictions import Codes, Experiment, ModelOutput, Predictions
from reportgen.progress import Progress
from reportgen.results.model import Features
from reportgen.results.split import Folds
from reportgen.settings.model import ModelSettings, Settings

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


@dataclass(frozen=True)
class _Prepared:
    recipe: Recipe
    examples: Examples
    is_audited: bool


def train_models(
    dataset: Dataset, settings: Settings, models: dict[str, ModelSettings], progress: Progress
) -> Experiment:
    """an experiment of these models alone."""
    entries = _prepare(dataset, settings, models)
    layout = _lay_out(dataset, settings, entries[0].is_audited)
    train, test = layout.holdout.train, layout.holdout.test
    per_model = 1 + len(layout.folds) + len(layout.inner_folds)
    total = len(entries) * per_model + entries[0].is_audited + len(layout.samples)
    progress("Fitting", 0, total)

    threads = all(entry.recipe.is_thread_safe for entry in entries)
    with cluster_runner(settings.cluster, [entry.examples for entry in entries], threads) as remote:
        # The hold-out fits go first: they fail early, and their time tells if workers will pay.
        start = perf_counter()
        first: list[Task] = [(fit_holdout, e.examples, e.recipe, train, test) for e in entries]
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
        running = remote(tasks) if remote else run_tasks(tasks, workers)
        results = iter(list(_reported(running, progress, len(entries), total)))
    outputs = tuple(
        _output(entry, fit, results, layout, dataset, settings)
        for entry, fit in zip(entries, fits, strict=True)
    )
    method = layout.holdout.method
    test_size = None if method == "table" else settings.test_size
    split = describe_split(dataset, method, train, test, test_size, layout.summary)
    return Experiment(split, np.sort(train), outputs)


def fit_simple_model(
    dataset: Dataset, settings: Settings, train: Codes, test: Codes
) -> Predictions | None:
    """The logistic preset's answers; None if it cannot be fitted, since nobody asked for it."""
    try:
        preset = ModelSettings(estimator="logistic", params={}, file=None)
        [entry] = _prepare(dataset, settings, {"logistic": preset})
        [fit] = run_tasks([(fit_holdout, entry.examples, entry.recipe, train, test)])
    except InputError:
        return None
    answers: Predictions = fit.test
    return answers


def _prepare(
    dataset: Dataset, settings: Settings, models: dict[str, ModelSettings]
) -> list[_Prepared]:
    if dataset.features.columns.empty:
        raise InputError(
            f'No column is left to learn "{dataset.summary.target}" from. '
            "Name the features with --feature, or audit a column of scores with --score."
        )
    arrays = as_arrays(dataset.features)
    with caught_warnings():
        recipes = [
            make_recipe(name, model, settings, arrays, class_labels(dataset))
            for name, model in models.items()
        ]
    audited = next(iter(settings.chosen_models), None)
    encoded = Examples(arrays, dataset.y_true, dataset.weight)
    if any(recipe.plan is None for recipe in recipes):
        frame = as_frame(dataset.features, settings.data)
        named = replace(encoded, table=frame)
    entries = []
    for recipe in recipes:
        examples = encoded
        if recipe.plan is None:
            own = frame_for(recipe.info.name, recipe.estimator, frame)
            # Models with the same examples share one copy of them on a cluster.
            examples = named if own is frame else replace(encoded, table=own)
        entries.append(_Prepared(recipe, examples, recipe.info.name == audited))
    return entries


def _lay_out(dataset: Dataset, settings: Settings, trains_the_audited: bool) -> _Layout:
    holdout = hold_out(dataset, settings)
    summary, folds, inner_folds, samples = None, {}, {}, []
    if settings.folds:
        pool = np.arange(dataset.train_rows or len(dataset.y_true))
        summary, cut = cut_folds(dataset, pool, settings, settings.folds, settings.repeats)
        for fold in cut:
            repeat = f" of repeat {fold.repeat}" if settings.repeats > 1 else ""
            folds[f"fold {fold.number}{repeat}"] = fold
    if settings.choose_threshold and not (folds and dataset.train_rows):
        _, cut = cut_folds(dataset, holdout.train, settings, settings.folds or _THRESHOLD_FOLDS)
        inner_folds = {f"threshold fold {fold.number}": fold for fold in cut}
    if settings.learning_curve and trains_the_audited:
        samples = nested_samples(dataset, holdout.train, settings.seed)
    return _Layout(holdout, summary, folds, inner_folds, samples)


def _further_tasks(entry: _Prepared, fit: HoldoutFit, layout: _Layout, seed: int) -> Iterator[Task]:
    """In the order in which `_output` reads their results."""
    examples, recipe = entry.examples, entry.recipe
    for title, fold in (layout.folds | layout.inner_folds).items():
        yield fit_fold, examples, recipe, fold, title
    if entry.is_audited:
        yield _importance, examples, fit.model, fit.test, seed
        for rows in layout.samples:
            yield fit_point, examples, recipe, rows, layout.holdout.test


def _importance(examples: Examples, model: Fitted, test: Predictions, seed: int) -> Features:
    return permutation_importance(
        examples.table, model, test, examples.y_true, examples.weight, seed
    )


def _output(
    entry: _Prepared,
    fit: HoldoutFit,
    results: Iterator[Any],
    layout: _Layout,
    dataset: Dataset,
    settings: Settings,
) -> ModelOutput:
    folds: list[FoldFit] = list(islice(results, len(layout.folds)))
    inner_folds: list[FoldFit] = list(islice(results, len(layout.inner_folds)))
    features = None
    if entry.is_audited:
        features = with_coefficients(
            next(results), fit.model, entry.examples.table, dataset.features, dataset.entity
        )
        if settings.learning_curve:
            curve = (*islice(results, len(layout.samples)), point_of(entry.examples, fit))
            features = features.model_copy(update={"learning_curve": curve})
    info = entry.recipe.info
    in_folds = (problem for fold in folds + inner_folds for problem in fold.problems)
    problems = merge_problems([*fit.problems, *in_folds])
    return ModelOutput(
        info=info.model_copy(update={"score_kind": fit.test.kind, "problems": problems}),
        test=fit.test,
        train=fit.train,
        folds=tuple(fold.answers for fold in folds),
        out_of_fold=_pooled(inner_folds or folds) if settings.choose_threshold else None,
        features=features,
    )


def _pooled(folds: list[FoldFit]) -> Predictions:
    """The first repeat's answers, in the table's order."""
    parts = [fold.answers.predictions for fold in folds if fold.answers.repeat == 1]
    rows = np.concatenate([part.rows for part in parts])
    return joined(parts, rows).take(np.argsort(rows))


def _reported(results: Iterator[Any], progress: Progress, done: int, total: int) -> Iterator[Any]:
    for count, result in enumerate(results, start=done + 1):
        progress("Fitting", count, total)
        yield result
