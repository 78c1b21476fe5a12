"""The threshold comparison: what each threshold finds, and what it costs."""

from dataclasses import replace

import numpy as np

from reportgen.evaluation.decisions import Decisions, flagged
from reportgen.evaluation.plan import Plan
from reportgen.evaluation.references import at_prevalence
from reportgen.predictions import Predictions
from reportgen.results.estimate import Estimates
from reportgen.results.performance import ThresholdRow
from reportgen.stats.confusion import count_outcomes
from reportgen.stats.measure import measure
from reportgen.stats.tallied import Tallied

GRID = tuple(k / 10 for k in range(1, 10))
LOW_GRID = (0.01, 0.02, 0.05)
"""For an outcome so rare that the useful thresholds lie below a tenth."""


def compare_thresholds(
    tallied: Tallied,
    test: Predictions,
    plan: Plan,
    decided: Decisions,
    current: Estimates,
) -> tuple[ThresholdRow, ...]:
    """One row per threshold asked for and, for probabilities, per tenth."""
    if tallied.table is None:
        return ()
    featured = set(plan.thresholds)
    # A cross-fitted threshold has no row: these rows chose it, so they cannot also judge it.
    if decided.choice is not None and decided.choice.method == "out_of_fold":
        featured.add(decided.choice.threshold)
    if tallied.probabilities and len(featured - {0.5}) == 0:
        featured = {0.3, 0.5, 0.7}
    elif tallied.probabilities and len(featured) == 1:
        featured.add(0.5)
    is_rare = 0 < (plan.prevalence or tallied.sample.shares[1]) < GRID[0]
    grid = (*LOW_GRID, *GRID) if is_rare else GRID
    thresholds = sorted(featured.union(grid if tallied.probabilities else ()))
    if not thresholds:
        return ()

    rows = []
    if tallied.confusion is None or tallied.confusion.answered.all():
        confusions = tallied.table.confusions(test.sign * np.array(thresholds))
    else:
        confusions = [
            count_outcomes(tallied.sample, flagged(test, test.sign * each)) for each in thresholds
        ]
    for threshold, confusion in zip(thresholds, confusions, strict=True):
        probability = threshold if tallied.probabilities else None
        at_threshold = replace(
            tallied, confusion=confusion, table=None, threshold=probability, may_abstain=False
        )
        estimates = measure(at_threshold).overall
        rows.append(
            ThresholdRow(
                threshold=threshold,
                featured=threshold in featured,
                figures=estimates,
                at_prevalence=at_prevalence(at_threshold, None, plan.prevalence),
                more_tp=_more("tp", estimates, current),
                more_fp=_more("fp", estimates, current),
            )
        )
    return tuple(rows)


def _more(cell: str, estimates: Estimates, current: Estimates) -> float | None:
    if cell not in current:
        return None
    here, there = estimates[cell].value or 0.0, current[cell].value or 0.0
    # Weights summed in another order leave dust where the cases are the same.
    return 0.0 if np.isclose(here, there, rtol=1e-12, atol=0) else here - there
