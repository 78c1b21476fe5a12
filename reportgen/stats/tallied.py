"""Predictions set against the truth: the one thing that every metric reads."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from reportgen.predictions import Codes, Floats, Predictions
from reportgen.results.estimate import Estimate
from reportgen.results.performance import Calibration
from reportgen.stats import auc
from reportgen.stats.binned import Binned
from reportgen.stats.calibration import LogisticFit, reliability
from reportgen.stats.confusion import Confusion, count_outcomes
from reportgen.stats.intervals import with_interval
from reportgen.stats.score_table import ScoreTable, sort_scores
from reportgen.stats.smooth import SmoothCurve, fit_smooth
from reportgen.stats.tally import Sample, Tally

Fitter = Callable[[ScoreTable], LogisticFit | None]


@dataclass(frozen=True)
class Tallied:
    sample: Sample
    confusion: Confusion | None = None
    table: ScoreTable | None = None
    """The scores, for two classes."""
    class_scores: Floats | None = None
    """The scores, for more."""
    probabilities: bool = False
    threshold: float | None = None
    """The probability that the decisions were cut at, if they were."""
    seed: int | None = None
    """None asks for values without intervals."""
    may_abstain: bool = False

    @property
    def two_by_two(self) -> Confusion | None:
        """The confusion matrix, if there are decisions and two classes."""
        return self.confusion if self.sample.is_binary else None

    @cached_property
    def binned(self) -> Binned:
        if self.table is None:
            raise ValueError("there are no two-class scores to bin")
        return Binned(self.table, self.seed or 0)

    @cached_property
    def area(self) -> Estimate:
        """The AUC of two-class scores, which more than one metric reads."""
        if self.table is None:
            raise ValueError("there are no two-class scores to rank")
        interval = None if self.seed is None else auc.interval(self.table)
        return with_interval(auc.area(self.table), interval, self.table.rows)

    @cached_property
    def claims(self) -> ScoreTable | None:
        """Probabilities against outcomes. With several classes, the highest against being right."""
        if (scores := self.class_scores) is None:
            return self.table
        right = np.argmax(scores, axis=1) == self.sample.y_true
        return sort_scores(self.sample.tally, right, scores.max(axis=1))

    @cached_property
    def reliability(self) -> Calibration | None:
        return None if self.claims is None else reliability(self.claims)

    @cached_property
    def smooth(self) -> SmoothCurve | None:
        return fit_smooth(self.claims) if self.claims and self.claims.class_rows.all() else None

    def fitted(self, fitter: Fitter) -> LogisticFit | None:
        """A fit to two-class probabilities, made once."""
        if fitter not in self._fits:
            self._fits[fitter] = None if self.table is None else fitter(self.table)
        return self._fits[fitter]

    @cached_property
    def _fits(self) -> dict[Fitter, LogisticFit | None]:
        return {}

    @property
    def chance_of_truth(self) -> tuple[Tally, Floats]:
        """Cells, and the probability that each gives to its true class."""
        if self.table is not None:
            return self.table.tally, np.concatenate([1 - self.table.scores, self.table.scores])
        if (scores := self.class_scores) is None:
            raise ValueError("there are no scores")
        return self.sample.tally, scores[np.arange(len(scores)), self.sample.y_true]

    def against_rest(self, positive: int) -> "Tallied":
        """One class of several as a two-class problem."""
        table = None
        if self.class_scores is not None:
            scores = np.ascontiguousarray(self.class_scores[:, positive])
            table = sort_scores(self.sample.tally, self.sample.y_true == positive, scores)
        y_true = (self.sample.y_true == positive).view(np.int8)
        return Tallied(
            replace(self.sample, y_true=y_true, classes=2),
            None if self.confusion is None else self.confusion.against_rest(positive),
            table,
            probabilities=self.probabilities,
            seed=self.seed,
        )


def tally_predictions(
    sample: Sample,
    predictions: Predictions,
    decisions: Codes | None,
    threshold: float | None = None,
    seed: int | None = None,
) -> Tallied:
    """Count the decisions and sort the scores, once."""
    scores = predictions.scores
    probabilities = predictions.kind == "probability"
    table = None
    if scores is not None and sample.is_binary:
        table = sort_scores(sample.tally, sample.y_true, predictions.oriented)
    return Tallied(
        sample,
        None if decisions is None else count_outcomes(sample, decisions),
        table,
        scores if table is None else None,
        probabilities,
        threshold if probabilities else None,
        seed,
        predictions.may_abstain,
    )
