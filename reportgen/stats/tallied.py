"""Predictions set against the truth: the one thing that every metric reads."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.predictions import Codes, Floats, Predictions
from reportgen.results.estimate import Estimate
from reportgen.stats import auc
from reportgen.stats.binned import Binned
from reportgen.stats.confusion import Confusion, count_outcomes
from reportgen.stats.intervals import with_interval
from reportgen.stats.score_table import ScoreTable, sort_scores
from reportgen.stats.tally import Sample, Tally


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
        sample = self.sample
        y_true = (sample.y_true == positive).view(np.int8)
        return Tallied(
            Sample(y_true, 2, sample.weight, sample.count, sample.entity),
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
