"""How often each kind of interval contains the true value.

    python -m tests.studies.coverage [--runs 300] [--seed 1]
    python -m tests.studies.coverage --methods DeLong KS --cell 200 0.02 grouped --detail

Scores are normal within each class, so the truth is known: it is computed by scikit-learn on a
fine grid of the population, or in closed form. A seed gives a cell the same samples whichever
methods and other cells are asked for.
"""

import argparse
import itertools
from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np
from joblib import Parallel, delayed
from scipy import special
from sklearn import metrics as sk

from reportgen.predictions import Predictions
from reportgen.stats import paired, parity
from reportgen.stats.confusion import count_outcomes
from reportgen.stats.intervals import difference, over_folds, with_interval
from reportgen.stats.measure import measure
from reportgen.stats.metrics import METRICS
from reportgen.stats.skill import skill
from reportgen.stats.tallied import tally_predictions
from reportgen.stats.tally import Sample

ROWS = (50, 200, 1_000, 5_000)
SHARES = (0.02, 0.1, 0.3, 0.5)
DESIGNS = ("plain", "weighted", "by label", "grouped")
APART = 1.5
"""How many standard deviations lie between the classes."""
NEGATIVE_WEIGHT = 5
ENTITY_ROWS = 5
ENOUGH = 30

METHODS = {
    "Wilson": ("accuracy", "recall", "specificity", "precision", "npv"),
    "Dirichlet": ("f1", "mcc", "kappa", "balanced_accuracy", "net_benefit"),
    "Likelihood ratios": ("lr_positive", "lr_negative"),
    "DeLong": ("roc_auc",),
    "Average precision": ("average_precision",),
    "KS": ("ks",),
    "ROC band": ("band",),
    "Brier score and log loss": ("brier", "log_loss"),
    "Calibration slope and intercept": ("calibration_slope", "calibration_intercept"),
    "Observed / expected": ("observed_expected",),
    "Paired differences": ("auc_difference", "accuracy_difference"),
    "Independent differences": ("auc_change",),
    "Parity across slices": ("parity_ratio", "odds_difference"),
    "Macro averages": ("macro_f1", "macro_roc_auc", "macro_average_precision"),
    "Mean over folds": ("cv_auc",),
}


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


def posterior(x, prevalence):
    return special.expit(special.logit(prevalence) + APART * (x - APART / 2))


def three_class_scores(points, prevalence):
    """The negatives fall into two equal classes; each class stands out on its own axis."""
    prior = np.array([(1 - prevalence) / 2, prevalence, (1 - prevalence) / 2])
    return special.softmax(APART * points + np.log(prior), axis=1), (APART * points).argmax(axis=1)


def true_values(prevalence):
    grid = special.ndtri((np.arange(50_000) + 0.5) / 50_000)
    x, y = np.concatenate([grid, grid + APART]), np.repeat([0, 1], len(grid))
    weights = {"sample_weight": np.where(y, prevalence, 1 - prevalence)}
    score = posterior(x, prevalence)
    flag = score >= prevalence
    rate = special.ndtr(APART / 2)
    area = special.ndtr(APART / np.sqrt(2))
    weaker = APART / np.sqrt(1.5)
    stricter_recall, stricter_fpr = special.ndtr(APART / 2 - 0.4), special.ndtr(-APART / 2 - 0.4)

    def flagged(recall, fpr):
        return prevalence * recall + (1 - prevalence) * fpr

    return {
        "accuracy": rate,
        "recall": rate,
        "specificity": rate,
        "balanced_accuracy": rate,
        "precision": sk.precision_score(y, flag, **weights),
        "npv": sk.precision_score(y, flag, pos_label=0, **weights),
        "f1": sk.f1_score(y, flag, **weights),
        "mcc": sk.matthews_corrcoef(y, flag, **weights),
        "kappa": sk.cohen_kappa_score(y, flag, **weights),
        "net_benefit": prevalence * (2 * rate - 1),
        "lr_positive": rate / (1 - rate),
        "lr_negative": (1 - rate) / rate,
        "roc_auc": area,
        "average_precision": sk.average_precision_score(y, score, **weights),
        "ks": 2 * rate - 1,
        "band": special.ndtr(APART + special.ndtri(0.2)),
        "brier": sk.brier_score_loss(y, score, **weights),
        "log_loss": sk.log_loss(y, score, **weights),
        "calibration_slope": 1,
        "calibration_intercept": 0,
        "observed_expected": 1,
        "auc_difference": area - special.ndtr(weaker / np.sqrt(2)),
        "accuracy_difference": rate - special.ndtr(weaker / 2),
        "auc_change": 0,
        "parity_ratio": flagged(stricter_recall, stricter_fpr) / flagged(rate, 1 - rate),
        "odds_difference": max(rate - stricter_recall, 1 - rate - stricter_fpr),
    }


def true_macro_values(prevalence):
    rng = np.random.default_rng(0)
    classes = np.repeat([0, 1, 2], 300_000)
    points = rng.normal(size=(len(classes), 3)) + APART * np.eye(3)[classes]
    scores, labels = three_class_scores(points, prevalence)
    of_class = {"sample_weight": np.where(classes == 1, prevalence, (1 - prevalence) / 2)}
    one_hot = np.eye(3)[classes]
    return {
        "macro_f1": sk.f1_score(classes, labels, average="macro", **of_class),
        "macro_roc_auc": sk.roc_auc_score(one_hot, scores, **of_class),
        "macro_average_precision": sk.average_precision_score(one_hot, scores, **of_class),
    }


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
    """One sample's intervals for `keys`, and the true AUC of its cross-validated models."""
    sample, noise = draw(cell, rng)
    y_true, rows, seed = sample.y_true, np.arange(cell.rows), int(rng.integers(2**31))
    if y_true.min() == y_true.max():
        return {}, None

    def judged(x, sample=sample):
        scores = Predictions(rows, None, posterior(x, cell.prevalence), "probability")
        return tally_predictions(
            sample, scores, (x >= APART / 2).astype(int), cell.prevalence, seed
        )

    def area(judged):
        return measure(judged, [METRICS["roc_auc"]]).overall["roc_auc"]

    x = APART * y_true + noise()
    blurred = x + np.sqrt(0.5) * noise()
    other, other_noise = draw(cell, rng)
    other_x = APART * other.y_true + other_noise()
    classes = np.where(y_true == 1, 1, 2 * rng.integers(2, size=cell.rows))
    class_points, features = noise(3) + APART * np.eye(3)[classes], noise(5)

    first = judged(x)
    figures = measure(first, [METRICS[key] for key in keys if key in METRICS]).overall
    if "band" in keys:
        fpr, tpr = first.table.flagged / first.table.totals[:, None]
        recall = np.array([np.append(0, tpr)[np.searchsorted(fpr, 0.2, side="right")]])
        low, high = first.binned.roc_band(np.array([0.2]), recall)
        figures["band"] = with_interval(recall[0], (low[0], high[0]), 0)

    if "auc_difference" in keys:
        second = judged(blurred)
        influence = paired.auc_influence(first) - paired.auc_influence(second)
        areas = area(first), area(second)
        figures["auc_difference"] = paired.auc_difference(sample, *areas, influence)[0]
        labels = [(each >= APART / 2).astype(int) for each in (x, blurred)]
        figures["accuracy_difference"] = paired.accuracy_difference(sample, *labels)[0]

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

    true_area = None
    if "cv_auc" in keys:
        figures["cv_auc"], true_area = cross_validated(sample, features)
    return figures, true_area


def cross_validated(sample, points):
    """Ten folds of a nearest-mean classifier on five features, one of which matters."""
    y_true = sample.y_true
    points[:, 0] += APART * y_true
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


def cell_intervals(cell, keys, truths, runs, seed):
    """Per key, the ends of each interval less the truth. Undefined figures are left out."""
    rng = np.random.default_rng(
        [seed, cell.rows, int(cell.share * 100), DESIGNS.index(cell.design)]
    )
    ends = defaultdict(list)
    for _ in range(runs):
        figures, true_area = one_run(cell, rng, keys)
        for key in keys:
            figure, true = figures.get(key), truths.get(key, true_area)
            if figure is not None and figure.low is not None:
                ends[key].append((figure.low - true, figure.high - true))
    return ends


def share_held(ends, method):
    return np.mean([low <= 0 <= high for key in METHODS[method] for low, high in ends[key]])


def print_table(intervals, methods):
    def mean(shares):
        return f"{np.mean(list(shares)):.1%}" if shares else ""

    def worst(shares):
        return f"{min(shares.values()):.0%} ({min(shares, key=shares.get)})" if shares else ""

    print(
        f"| Method | Mean | {' | '.join(DESIGNS)} | Worst cell | Small cells | Worst small cell |"
    )
    print("|---|--:|--:|--:|--:|--:|---|--:|---|")
    for method in methods:
        held = {
            cell: share_held(ends, method)
            for cell, ends in intervals.items()
            if any(ends[key] for key in METHODS[method])
        }
        large = {cell: share for cell, share in held.items() if cell.large_enough}
        small = {cell: share for cell, share in held.items() if not cell.large_enough}
        by_design = [mean([v for c, v in large.items() if c.design == d]) for d in DESIGNS]
        columns = mean(large.values()), *by_design, worst(large), mean(small.values()), worst(small)
        print(f"| {method} | {' | '.join(columns)} |")


def print_detail(intervals, keys):
    print("| Figure | Cell | Intervals | Held | Too low | Too high | Median width |")
    print("|---|---|--:|--:|--:|--:|--:|")
    for key, (cell, ends) in itertools.product(keys, intervals.items()):
        if ends[key]:
            low, high = np.array(ends[key]).T
            sides = (low <= 0) & (high >= 0), high < 0, low > 0
            shares = " | ".join(f"{side.mean():.1%}" for side in sides)
            print(f"| {key} | {cell} | {len(low)} | {shares} | {np.median(high - low):.3g} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--runs", type=int, default=300, help="samples per cell")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jobs", type=int, default=-1)
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=list(METHODS))
    parser.add_argument("--detail", action="store_true", help="also each figure in each cell")
    which = parser.add_mutually_exclusive_group()
    which.add_argument("--large-only", action="store_true")
    which.add_argument("--small-only", action="store_true")
    which.add_argument("--cell", nargs=3, action="append", metavar=("ROWS", "SHARE", "DESIGN"))
    options = parser.parse_args()
    cells = [Cell(*each) for each in itertools.product(ROWS, SHARES, DESIGNS)]
    if options.cell:
        cells = [Cell(int(rows), float(share), design) for rows, share, design in options.cell]
    elif options.large_only or options.small_only:
        cells = [cell for cell in cells if cell.large_enough == options.large_only]
    keys = [key for method in options.methods for key in METHODS[method]]
    truths = {
        p: true_values(p) | (true_macro_values(p) if "macro_f1" in keys else {})
        for p in {cell.prevalence for cell in cells}
    }
    outcomes = Parallel(options.jobs)(
        delayed(cell_intervals)(cell, keys, truths[cell.prevalence], options.runs, options.seed)
        for cell in cells
    )
    intervals = dict(zip(cells, outcomes, strict=True))
    print_table(intervals, options.methods)
    if options.detail:
        print()
        print_detail(intervals, keys)


if __name__ == "__main__":
    main()
