"""The threshold comparison: what each threshold finds, and what it costs."""

from dataclasses import replace

import numpy as np

from reportgen.evaluation.decisions import Decided, flagged
from reportgen.predictions import Predictions
from reportgen.results.estimate import Figures
from reportgen.results.performance import ThresholdRow
from reportgen.stats.confusion import count_outcomes
from reportgen.stats.judged import Judged
from reportgen.stats.measure import measure

GRID = tuple(k / 10 for k in range(1, 10))


def compare_thresholds(
    judged: Judged, test: Predictions, asked: tuple[float, ...], decided: Decided, current: Figures
) -> tuple[ThresholdRow, ...]:
    """One row per threshold asked for and, for probabilities, per tenth."""
    if judged.table is None:
        return ()
    featured = set(asked)
    # A cross-fitted threshold has no row: these rows chose it, so they cannot also judge it.
    if decided.choice is not None and decided.choice.method == "out_of_fold":
        featured.add(decided.choice.threshold)
    if judged.probabilities and len(featured - {0.5}) == 0:
        featured = {0.3, 0.5, 0.7}
    elif judged.probabilities and len(featured) == 1:
        featured.add(0.5)
    thresholds = sorted(featured.union(GRID if judged.probabilities else ()))
    if not thresholds:
        return ()

    rows = []
    if judged.confusion is None or judged.confusion.answered.all():
        confusions = judged.table.confusions(test.sign * np.array(thresholds))
    else:
        confusions = [
            count_outcomes(judged.sample, flagged(test, test.sign * each)) for each in thresholds
        ]
    for threshold, confusion in zip(thresholds, confusions, strict=True):
        probability = threshold if judged.probabilities else None
        at_threshold = replace(
            judged, confusion=confusion, table=None, threshold=probability, may_abstain=False
        )
        figures = measure(at_threshold).overall
        rows.append(
            ThresholdRow(
                threshold=threshold,
                featured=threshold in featured,
                figures=figures,
                more_tp=_more("tp", figures, current),
                more_fp=_more("fp", figures, current),
            )
        )
    return tuple(rows)


def _more(cell: str, figures: Figures, current: Figures) -> float | None:
    if cell not in current:
        return None
    here, there = figures[cell].value or 0.0, current[cell].value or 0.0
    # Weights summed in another order leave dust where the cases are the same.
    return 0.0 if np.isclose(here, there, rtol=1e-12, atol=0) else here - there
