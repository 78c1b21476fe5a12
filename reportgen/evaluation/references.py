"""What to hold a model's metrics against: no skill at all, and another balance of classes."""

import numpy as np

from reportgen.predictions import NO_ANSWER, Floats
from reportgen.results.estimate import Estimates
from reportgen.stats.confusion import Confusion, Outcomes, Statistic, count_outcomes
from reportgen.stats.label_methods import Accuracy, OfPositive, Proportion, resampled
from reportgen.stats.measure import declaration, measure
from reportgen.stats.metrics import METRICS
from reportgen.stats.tallied import Tallied
from reportgen.stats.tally import Sample


def no_skill(tallied: Tallied, estimates: Estimates) -> dict[str, float]:
    """The score of a model that knows only the class shares, for each metric that is defined."""
    shares = tallied.sample.shares
    guessed = _guessing(tallied.confusion, shares) if tallied.confusion else {}
    scores = {}
    for key in (key for key, estimate in estimates.items() if estimate.value is not None):
        if (of_shares := declaration(key).no_skill) is not None:
            scores[key] = float(of_shares(shares))
        elif key in guessed:
            scores[key] = guessed[key]
    return scores


def at_prevalence(confusion: Confusion, prevalence: float, seed: int) -> Estimates:
    """The metrics that follow if recall and specificity hold and the balance changes."""

    def rebalanced(statistic: Statistic) -> Statistic:
        def restated(outcomes: Outcomes) -> Floats:
            scale = np.array([1 - prevalence, prevalence]) / outcomes.positives
            right, missed = outcomes.tp * scale, outcomes.fn * scale
            cells = [right, missed, missed[..., ::-1], outcomes.unanswered * scale]
            return statistic(Outcomes(np.stack(cells, axis=-2)))

        return restated

    reason = "the rows or the predictions hold only one class"
    return {
        key: resampled(confusion, rebalanced(metric.method.statistic), reason, seed)
        for key, metric in METRICS.items()
        if metric.restated and isinstance(metric.method, Accuracy | Proportion | OfPositive)
    }


def _guessing(confusion: Confusion, shares: Floats) -> dict[str, float]:
    """The metrics of naming each class as often as the model does, but at random."""
    outcomes = confusion.outcomes
    called = np.append(outcomes.flagged, outcomes.unanswered.sum()) / outcomes.total
    actual, labels = (cells.ravel() for cells in np.nonzero(np.outer(shares, called)))
    chance = Sample(actual, len(shares), weight=shares[actual] * called[labels])
    labels[labels == len(shares)] = NO_ANSWER
    merits = [m for m in METRICS.values() if m.unit != "count" and m.better != "none"]
    estimates = measure(Tallied(chance, count_outcomes(chance, labels)), merits).overall
    return {
        key: estimate.value for key, estimate in estimates.items() if estimate.value is not None
    }
