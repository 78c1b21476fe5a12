"""Try the usual remedy for probabilities that are off, on rows that did not fit it."""

from dataclasses import replace

import numpy as np

from reportgen.predictions import Floats, Predictions
from reportgen.results.performance import Recalibration
from reportgen.stats.calibration import coarsened, expit, log_odds, slope
from reportgen.stats.choice import PARTS, assign_parts
from reportgen.stats.measure import measure
from reportgen.stats.metrics import METRICS
from reportgen.stats.score_table import ScoreTable
from reportgen.stats.tallied import Tallied, tally_predictions
from reportgen.stats.tally import Sample

_JUDGED = ("brier", "log_loss", "calibration_slope", "observed_expected", "ici", "ece")


def recalibrate(
    tallied: Tallied, in_use: Tallied, prevalence: float | None
) -> Recalibration | None:
    """None unless the probabilities are of two classes, and rise with the risk in every part."""
    if tallied.table is None or not tallied.probabilities or not tallied.table.class_rows.all():
        return None
    fit = in_use.fitted(slope)
    if fit is None or fit.value <= 0:
        return None
    table = coarsened(tallied.table)
    sample, cell = tallied.sample, table.cell_of_row
    if sample.weight is None and sample.entity is None:
        # Rows that are alike need no separate handling, and there may be millions.
        cell = np.flatnonzero(table.tally.rows)
        sample = replace(sample, y_true=cell // len(table.scores), count=table.tally.rows[cell])
    scores = np.tile(table.scores, 2)
    places, count, part = assign_parts(sample, [scores[cell]], tallied.seed or 0)
    sample, cell = replace(sample.take(places), count=count).at_prevalence(prevalence), cell[places]

    lines = [_line_without(part == index, sample, table, cell) for index in range(PARTS)]
    if any(line is None for line in lines):
        return None
    intercepts, slopes = np.array(lines)[part].T
    mended = expit(intercepts + slopes * log_odds(scores[cell]))
    predictions = Predictions(places, None, mended, "probability")
    judged = tally_predictions(sample, predictions, None, seed=tallied.seed)
    estimates = measure(judged, [METRICS[key] for key in _JUDGED]).overall
    return Recalibration(
        intercept=fit.coefficients[0],
        slope=fit.value,
        figures={} if prevalence else estimates,
        at_prevalence=estimates if prevalence else None,
    )


def _line_without(
    held_out: np.ndarray, sample: Sample, table: ScoreTable, cell: np.ndarray
) -> Floats | None:
    others = np.flatnonzero(~held_out)
    tally = replace(sample.take(others), entity=None).tally.pool(
        cell[others], len(table.tally.rows)
    )
    rest = ScoreTable(table.scores, tally, cell[others])
    fit = slope(rest) if rest.class_rows.all() else None
    return None if fit is None else fit.coefficients
