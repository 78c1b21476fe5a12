"""How often each kind of interval contains the true value.

    python -m tests.studies.coverage [--runs 150] [--large-runs 50] [--seed 1]
    python -m tests.studies.coverage --methods DeLong KS --cell 200 0.02 grouped --detail

Scores are normal within each class, so the truth is known: it is computed by scikit-learn on a
fine grid of the population, or in closed form. A seed gives a cell the same samples whichever
methods and other cells are asked for.
"""

import argparse
import itertools
from collections import defaultdict

import numpy as np
from joblib import Parallel, delayed

from tests.studies.coverage_samples import Cell, one_run
from tests.studies.coverage_truths import true_macro_values, true_values

ROWS = (50, 200, 1_000, 5_000)
SHARES = (0.02, 0.1, 0.3, 0.5)
DESIGNS = ("plain", "weighted", "by label", "grouped")

LABELS = ("accuracy", "precision", "npv", "f1", "mcc", "net_benefit")
LOSSES = ("brier", "log_loss")
LEVELS = ("calibration_slope", "calibration_intercept", "observed_expected", "mean_probability")
OTHERS = ("average_precision", *LEVELS, "implied_auc", "ici", "ece")


def named(form, *keys):
    return tuple(map(form.format, keys))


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
    "ICI and ECE": ("ici", "ece", "blurred_ici", "blurred_ece"),
    "Mean probability": ("mean_probability",),
    "Implied AUC": ("implied_auc",),
    "Paired AUC and accuracy": named("{}_difference", "roc_auc", "accuracy"),
    "Paired label metrics": named(
        "{}_difference", *LABELS[1:], "recall", "specificity", "balanced_accuracy", "lr_positive"
    ),
    "Paired losses": named("{}_difference", *LOSSES),
    "Paired other score metrics": named("{}_difference", "ks", *OTHERS),
    "Label metrics at a prevalence": named("{}_at_prevalence", *LABELS),
    "Score metrics at a prevalence": named("{}_at_prevalence", *LOSSES, *OTHERS),
    "Paired at a prevalence": named(
        "{}_difference_in_use", "accuracy", "precision", "f1", "brier", "observed_expected"
    ),
    "Independent differences": ("auc_change",),
    "Parity across slices": ("parity_ratio", "odds_difference"),
    "Macro averages": ("macro_f1", "macro_roc_auc", "macro_average_precision"),
    "Mean over folds": ("cv_auc",),
    "Pooled KS and average precision": named("refit_{}", "ks", "average_precision"),
    "No hold-out: AUC": ("refit_roc_auc",),
    "No hold-out: label metrics": named(
        "refit_{}", "accuracy", "recall", "specificity", "precision", "f1"
    ),
    "No hold-out: losses and calibration": named(
        "refit_{}", *LOSSES, "calibration_slope", "observed_expected"
    ),
}


def cell_intervals(cell, keys, runs, seed):
    """Per key, the ends of each interval less the truth. Undefined figures are left out."""
    rng = np.random.default_rng(
        [seed, cell.rows, int(cell.share * 100), DESIGNS.index(cell.design)]
    )
    truths = true_values(cell.prevalence, min(10, cell.rows // 20))
    if any(key.startswith("macro") for key in keys):
        truths |= true_macro_values(cell.prevalence)
    ends = defaultdict(list)
    for _ in range(runs):
        figures, of_fits = one_run(cell, rng, keys)
        for key in keys:
            figure, true = figures.get(key), truths.get(key, of_fits.get(key))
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
    parser.add_argument("--runs", type=int, default=150, help="samples per small cell")
    parser.add_argument("--large-runs", type=int, default=50, help="samples per large cell")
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
    outcomes = Parallel(options.jobs)(
        delayed(cell_intervals)(
            cell, keys, options.large_runs if cell.large_enough else options.runs, options.seed
        )
        for cell in cells
    )
    intervals = dict(zip(cells, outcomes, strict=True))
    print_table(intervals, options.methods)
    if options.detail:
        print()
        print_detail(intervals, keys)


if __name__ == "__main__":
    main()
