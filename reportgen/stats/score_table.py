"""Scores sorted once, into the weight of each class per distinct score."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.predictions import Codes, Floats
from reportgen.stats.confusion import Confusion, pool_outcomes
from reportgen.stats.intervals import scarcity
from reportgen.stats.tally import Mask, Tally


@dataclass(frozen=True)
class ScoreTable:
    """Steps run from the highest score down. Cells are the negatives' steps, then the positives'.

    Arrays of shape (2, steps) follow the same order, so `ravel` turns them into cells.
    """

    scores: Floats
    tally: Tally
    cell_of_row: Codes

    @property
    def weight(self) -> Floats:
        return self.tally.weight.reshape(2, -1)

    @cached_property
    def flagged(self) -> Floats:
        """False and true positives when each step's score is the threshold."""
        return np.cumsum(self.weight, axis=1)

    @property
    def totals(self) -> Floats:
        return self.flagged[:, -1]

    @cached_property
    def class_rows(self) -> Floats:
        rows: Floats = self.tally.rows.reshape(2, -1).sum(axis=1)
        return rows

    @cached_property
    def class_squares(self) -> Floats:
        squares: Floats = self.tally.squares.reshape(2, -1).sum(axis=1)
        return squares

    @property
    def scarcity(self) -> float:
        return scarcity(self.totals, self.class_squares)

    @property
    def rows(self) -> float:
        return float(self.class_rows.sum())

    @property
    def positive(self) -> Mask:
        """Which cells hold positives."""
        return np.repeat([False, True], len(self.scores))

    def steps_flagged(self, thresholds: Floats) -> Codes:
        """How many steps reach each threshold."""
        return len(self.scores) - np.searchsorted(self.scores[::-1], thresholds)

    def flagged_at(self, thresholds: Floats) -> Floats:
        """False and true positives at each threshold."""
        steps = self.steps_flagged(thresholds)
        return np.where(steps > 0, self.flagged[:, steps - 1], 0)

    def band_of_cell(self, cuts: Codes) -> Codes:
        """The cell that each cell joins when the steps are cut after each of the rising `cuts`."""
        sizes = np.diff(cuts, prepend=0, append=len(self.scores))
        return np.repeat(np.arange(2 * len(sizes)), np.tile(sizes, 2))

    def banded(self, cuts: Codes) -> Tally:
        """The tally of the bands between cuts, in the same layout as the steps."""
        return self.tally.pool(self.band_of_cell(cuts), 2 * (len(cuts) + 1))

    def confusions(self, thresholds: Floats) -> list[Confusion]:
        """The matrix at each threshold, counted from the rows: `score >= threshold` is positive."""
        cuts, places = np.unique(self.steps_flagged(thresholds), return_inverse=True)
        bands = self.banded(cuts)
        positive, band = np.divmod(np.arange(len(bands.rows)), len(cuts) + 1)
        return [pool_outcomes(bands, positive, band <= place, 2) for place in places]


def steps_reaching(running: Floats, shares: Floats) -> Codes:
    """The first step at which a running total reaches each share of its end.

    Equal weights reach a share exactly, and rounding dust must not decide on which side.
    """
    steps: Codes = np.searchsorted(running, running[-1] * shares * (1 - 1e-10))
    return steps


def sort_scores(rows: Tally, positive: np.ndarray, scores: Floats) -> ScoreTable:
    """Build the table from one score per row. A higher score means positive."""
    order = np.argsort(scores)[::-1]
    ordered = scores[order]
    starts = np.concatenate([[True], ordered[1:] != ordered[:-1]])
    distinct = ordered[starts]
    cell = np.empty(len(scores), dtype=np.intp)
    cell[order] = np.cumsum(starts) - 1
    cell += positive * np.intp(len(distinct))
    return ScoreTable(distinct, rows.pool(cell, 2 * len(distinct)), cell)
