"""Cross-validation: every fold's figures, their spread and their mean."""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import groupby

import numpy as np

from reportgen.evaluation.decisions import chosen_across_folds, decide
from reportgen.evaluation.plan import Plan
from reportgen.predictions import Codes, FoldPredictions, Predictions
from reportgen.results.estimate import Estimate, Figures
from reportgen.results.performance import CrossValidation, Fold, OperatingPoint, Spread
from reportgen.stats import curves
from reportgen.stats.intervals import estimate, over_folds, undefined
from reportgen.stats.judged import judge
from reportgen.stats.measure import declaration, measure
from reportgen.stats.metrics import METRICS

MOST_CURVES = 20
# A count depends on the fold's size, so its mean over folds says nothing.
PER_FOLD = tuple(metric for metric in METRICS.values() if metric.unit != "count")


def cross_validate(
    held_out: tuple[FoldPredictions, ...], point: OperatingPoint | None, plan: Plan
) -> CrossValidation | None:
    if not held_out:
        return None
    repeats = [list(folds) for _, folds in groupby(held_out, lambda fold: fold.repeat)]
    decisions = [each for folds in repeats for each in _decisions(folds, point, plan)]
    threshold = None if point is None or point.source == "chosen" else point.threshold

    folds, figures, one_class = [], [], []
    class_sizes = np.zeros(plan.sample.classes)
    for fold, decided in zip(held_out, decisions, strict=True):
        sample = plan.sample.take(fold.predictions.rows)
        judged = judge(sample, fold.predictions, decided, threshold)
        figures.append(measure(judged, PER_FOLD).overall)
        one_class.append(np.count_nonzero(sample.shares) < 2)
        class_sizes += np.divide(sample.effective_rows, len(repeats))
        drawn = fold.repeat == 1 and fold.fold <= MOST_CURVES and not one_class[-1]
        folds.append(
            Fold(
                repeat=fold.repeat,
                fold=fold.fold,
                train_rows=fold.train_rows,
                test_rows=sample.rows,
                values={key: figure.value for key, figure in figures[-1].items()},
                roc=curves.roc(judged.table, 50) if judged.table and drawn else None,
            )
        )

    @cache
    def pooled() -> Figures:
        predictions = _pool(repeats[0])
        parts = [each for each in decisions[: len(repeats[0])] if each is not None]
        decided = np.concatenate(parts) if parts else None
        sample = plan.sample.take(predictions.rows)
        return measure(judge(sample, predictions, decided, threshold, plan.seed), PER_FOLD).overall

    mean, spread = {}, {}
    for key in figures[0]:
        # A fold that lacks a class says nothing of figures that need it. Any other undefined
        # fold is the model's doing, and leaving it out would flatter the model.
        used = [i for i, f in enumerate(figures) if f[key].value is not None or not one_class[i]]
        per_fold = [figures[i][key] for i in used]
        counted = [folds[i] for i in used]
        mean[key] = _mean(key, class_sizes.tolist(), per_fold, counted, len(repeats), pooled)
        if mean[key].value is not None:
            values = [figure.value or 0.0 for figure in per_fold]
            sd = float(np.std(values, ddof=1))
            spread[key] = Spread(sd=sd, least=min(values), most=max(values), folds=len(used))
    return CrossValidation(mean=mean, spread=spread, folds=tuple(folds))


def _mean(
    key: str,
    class_sizes: list[float],
    figures: list[Estimate],
    folds: list[Fold],
    repeats: int,
    pooled: Callable[[], Figures],
) -> Estimate:
    rows = sum(figure.n or 0 for figure in figures) / repeats
    values = [figure.value for figure in figures if figure.value is not None]
    if reasons := [figure.reason for figure in figures if figure.value is None]:
        return undefined(f"in {len(reasons)} of {len(figures)} folds, {reasons[0]}", rows)
    if len(values) < 2:
        return undefined("fewer than two folds hold both classes", rows)
    test_share = sum(fold.test_rows for fold in folds) / sum(fold.train_rows for fold in folds)
    low, high = over_folds(values, test_share, class_sizes, lambda: pooled()[key])
    least, most = declaration(key).bounds_with(len(class_sizes))
    return estimate(float(np.mean(values)), (max(least, low), min(most, high)), rows)


def _decisions(
    folds: Sequence[FoldPredictions], point: OperatingPoint | None, plan: Plan
) -> Sequence[Codes | None]:
    if plan.rule is None or point is None or point.source != "chosen":
        return [decide(fold.predictions, point) for fold in folds]
    pooled = _pool(folds)
    sizes = [len(fold.predictions.rows) for fold in folds]
    fold_of_row = np.repeat(np.arange(len(folds)), sizes)
    decided = chosen_across_folds(plan.sample.take(pooled.rows), pooled, fold_of_row, plan.rule)
    return np.split(decided, np.cumsum(sizes)[:-1])


def _pool(folds: Sequence[FoldPredictions]) -> Predictions:
    parts = [fold.predictions for fold in folds]
    scores = [part.scores for part in parts if part.scores is not None]
    rows = np.concatenate([part.rows for part in parts])
    return Predictions(rows, None, np.concatenate(scores) if scores else None, parts[0].kind)
