"""One sample of the coverage study, and reportgen's intervals for it."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from reportgen.evaluation.folds import cross_validate, out_of_fold
from reportgen.evaluation.plan import Plan
from reportgen.evaluation.references import at_prevalence
from reportgen.predictions import FoldPredictions, Predictions
from reportgen.stats import parity
from reportgen.stats.confusion import count_outcomes
from reportgen.stats.intervals import difference, over_folds, with_interval
from reportgen.stats.measure import measure
from reportgen.stats.metrics import METRICS
from reportgen.stats.paired import Side, differences
from reportgen.stats.skill import skill
from reportgen.stats.tallied import tally_predictions
from reportgen.stats.tally import Sample
from tests.studies.coverage_truths import (
    APART,
    BLUR,
    IN_USE,
    of_logistic,
    posterior,
    three_class_scores,
)

NEGATIVE_WEIGHT = 5
ENTITY_ROWS = 5
ENOUGH = 30


@dataclass(frozen=True)
class Cell:
    rows: int
    share: float
    design: str

    @property
    def prevalence(self):
        """In the population. Weights by label undo an oversampling of positives."""
        if self.design != "by label":
            return self.share
        return self.share / (self.share + NEGATIVE_WEIGHT * (1 - self.share))

    @property
    def large_enough(self):
        return self.rows * self.share >= ENOUGH

    def __str__(self):
        return f"{self.rows:,} rows, {self.share:.0%}, {self.design}"


def draw(cell, rng):
    """A sample, and a function for standard normal noise that entities share in part."""
    y_true = (rng.random(cell.rows) < cell.share).astype(int)
    entity = weight = None
    if cell.design == "grouped":
        entity = rng.integers(cell.rows // ENTITY_ROWS, size=cell.rows)
        own = rng.random(cell.rows) < cell.share
        y_true = np.where(rng.random(cell.rows) < 0.7, own[entity], y_true)
    elif cell.design != "plain":
        weight = rng.lognormal(0, 0.6, cell.rows)
        weight *= np.where(y_true, 1, NEGATIVE_WEIGHT) if cell.design == "by label" else 1

    def noise(*columns):
        fresh, shared = rng.normal(size=(2, cell.rows, *columns))
        return fresh if entity is None else np.sqrt(0.6) * fresh + np.sqrt(0.4) * shared[entity]

    return Sample(y_true, 2, weight, None, entity), noise


def one_run(cell, rng, keys):
    """One sample's intervals for `keys`, and the true figures of the models fitted to it."""
    sample, noise = draw(cell, rng)
    y_true, rows, seed = sample.y_true, np.arange(cell.rows), int(rng.integers(2**31))
    if y_true.min() == y_true.max():
        return {}, {}

    def judged(x, sample=sample, prevalence=cell.prevalence):
        scores = Predictions(rows, None, posterior(x, prevalence), "probability")
        return tally_predictions(sample, scores, decided(x), prevalence, seed)

    def decided(x):
        return (x >= APART / 2).astype(int)

    def asked(*forms):
        return [m for key, m in METRICS.items() if any(f.format(key) in keys for f in forms)]

    def restated(x, metrics):
        in_use = judged(x, sample.at_prevalence(IN_USE), IN_USE)
        estimates = at_prevalence(judged(x, sample, IN_USE), in_use, IN_USE, metrics)
        return Side(estimates, in_use, decided(x))

    def area(judged):
        return measure(judged, [METRICS["roc_auc"]]).overall["roc_auc"]

    x = APART * y_true + noise()
    blurred = x + np.sqrt(BLUR) * noise()
    other, other_noise = draw(cell, rng)
    other_x = APART * other.y_true + other_noise()
    classes = np.where(y_true == 1, 1, 2 * rng.integers(2, size=cell.rows))
    class_points, features = noise(3) + APART * np.eye(3)[classes], noise(5)

    first = judged(x)
    estimates = measure(first, asked("{}", "{}_difference")).overall
    figures = dict(estimates)
    if "band" in keys:
        fpr, tpr = first.table.flagged / first.table.totals[:, None]
        recall = np.array([np.append(0, tpr)[np.searchsorted(fpr, 0.2, side="right")]])
        low, high = first.binned.roc_band(np.array([0.2]), recall)
        figures["band"] = with_interval(recall[0], (low[0], high[0]), 0)

    if metrics := asked("blurred_{}", "{}_difference"):
        second = judged(blurred)
        own = measure(second, metrics).overall
        compared = {metric.key: own[metric.key] for metric in asked("{}_difference")}
        gaps = differences(
            Side(estimates, first, decided(x)), Side(compared, second, decided(blurred))
        )
        figures |= {f"blurred_{key}": figure for key, figure in own.items()}
        figures |= {f"{key}_difference": gap.estimate for key, gap in gaps.items()}

    if metrics := asked("{}_at_prevalence", "{}_difference_in_use"):
        used = restated(x, metrics)
        gaps = differences(used, restated(blurred, asked("{}_difference_in_use")))
        figures |= {f"{key}_at_prevalence": figure for key, figure in used.estimates.items()}
        figures |= {f"{key}_difference_in_use": gap.estimate for key, gap in gaps.items()}

    if "auc_change" in keys and (later := area(judged(other_x, other))).value is not None:
        figures["auc_change"] = difference(area(first), later)

    if "parity_ratio" in keys:
        side = (rows if sample.entity is None else sample.entity) % 2
        flags = (x >= APART / 2 + 0.4 * side).astype(int)
        slices = [count_outcomes(sample.take(rows[side == s]), flags[side == s]) for s in (0, 1)]
        figures["parity_ratio"] = parity.demographic_parity_ratio(slices)
        figures["odds_difference"] = parity.equalized_odds_difference(slices)

    if "macro_f1" in keys:
        scores, named = three_class_scores(class_points, cell.prevalence)
        many = tally_predictions(
            replace(sample, y_true=classes, classes=3),
            Predictions(rows, named, scores, "probability"),
            named,
            seed=seed,
        )
        macro = measure(many, [METRICS[key] for key in ("f1", "roc_auc", "average_precision")])
        figures |= {f"macro_{key}": figure for key, figure in macro.overall.items()}

    features[:, 0] += APART * y_true
    truths = {}
    if "cv_auc" in keys:
        figures["cv_auc"], truths["cv_auc"] = cross_validated(sample, features)
    if metrics := asked("refit_{}"):
        estimates, true = without_holdout(cell, sample, features, metrics, seed)
        figures |= {f"refit_{key}": figure for key, figure in estimates.items()}
        truths |= {f"refit_{key}": value for key, value in true.items()}
    return figures, truths


def cross_validated(sample, points):
    """Ten folds of a nearest-mean classifier on five features, one of which matters."""
    y_true = sample.y_true
    fold = np.argsort(np.argsort(y_true, kind="stable")) if sample.entity is None else sample.entity
    values, true, out_of_fold = [], [], np.full(len(y_true), np.nan)
    for held in (fold % 10 == index for index in range(10)):
        if len(set(y_true[~held])) < 2:
            continue
        means = [points[~held & (y_true == k)].mean(axis=0) for k in (0, 1)]
        direction = (means[1] - means[0]) / np.linalg.norm(means[1] - means[0])
        out_of_fold[held] = points[held] @ direction
        if len(set(y_true[held])) < 2:
            continue
        scores = Predictions(np.flatnonzero(held), None, out_of_fold[held], "higher")
        weight = None if sample.weight is None else sample.weight[held]
        values.append(skill(y_true[held], weight, scores))
        true.append(special.ndtr(APART * direction[0] / np.sqrt(2)))
    if len(values) < 2:
        return None, None

    def pooled():
        scores = Predictions(np.arange(len(y_true)), None, out_of_fold, "higher")
        return tally_predictions(sample, scores, None, seed=0).area

    interval = over_folds(values, 1 / 9, sample.effective_rows, pooled)
    return with_interval(np.mean(values), interval, 0), np.mean(true)


def without_holdout(cell, sample, points, metrics, seed):
    """What --test-size 0 reports of a logistic regression, and the truth of its fit to all rows."""
    unit = np.arange(cell.rows) if sample.entity is None else sample.entity
    unit = np.unique(unit, return_inverse=True)[1]
    has_positive = np.bincount(unit, sample.y_true) > 0
    count = min(10, has_positive.sum(), (np.bincount(unit, 1 - sample.y_true) > 0).sum())
    fold = np.argsort(np.argsort(has_positive, kind="stable"))[unit] % count
    trains = fold != np.arange(count + 1)[:, None]
    if any(len(np.unique(sample.y_true[rows])) < 2 for rows in trains):
        return {}, {}
    terms = np.column_stack([np.ones(cell.rows), points])
    weight = 1 if sample.weight is None else sample.weight / sample.weight.mean()
    lines = ridge_logistic(terms, sample.y_true, trains * weight)
    risks = special.expit(np.sum(terms * lines[fold], axis=1))
    given = Predictions(np.arange(cell.rows), None, risks, "probability")
    folds = [
        FoldPredictions(1, index + 1, trains[index].sum(), given.take(np.flatnonzero(held)))
        for index, held in enumerate(~trains[:-1])
    ]
    plan = Plan(sample, (), None, "", None, (), seed)
    rows, pooled = out_of_fold(folds, plan)
    flags = (pooled.scores >= cell.prevalence).astype(int)
    estimates = measure(tally_predictions(rows, pooled, flags, cell.prevalence, seed), metrics)
    figures = estimates.overall
    if "roc_auc" in figures:
        mean = cross_validate(tuple(folds), None, plan, [METRICS["roc_auc"]]).mean["roc_auc"]
        figures["roc_auc"] = figures["roc_auc"] if mean.value is None else mean
    return figures, of_logistic(lines[-1], cell.prevalence)


def ridge_logistic(terms, y_true, weights):
    """One fit per row of weights, with scikit-learn's default penalty, and all at once."""
    penalty = np.diag([0.0, *np.ones(terms.shape[1] - 1)])
    lines = np.zeros((len(weights), terms.shape[1]))
    for _ in range(50):
        risks = special.expit(lines @ terms.T)
        score = (weights * (y_true - risks)) @ terms - lines @ penalty
        information = terms.T * (weights * risks * (1 - risks))[:, None] @ terms + penalty
        step = np.linalg.solve(information, score[..., None])[..., 0]
        lines += step
        if np.abs(step).max() < 1e-4:
            return lines
    raise ArithmeticError("the fit did not settle")
