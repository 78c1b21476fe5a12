"""One declaration per metric. The test set, folds, slices and glossary all read this list."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, Protocol

import numpy as np

from reportgen.predictions import Floats
from reportgen.results.estimate import Direction, Estimate, Unit
from reportgen.stats import binned, calibration
from reportgen.stats.confusion import Outcomes
from reportgen.stats.decision_curve import net_benefit
from reportgen.stats.intervals import Interval
from reportgen.stats.label_methods import (
    Accuracy,
    AtThreshold,
    BalancedAccuracy,
    Count,
    LikelihoodRatio,
    OfAnswers,
    OfMatrix,
    OfPositive,
    Proportion,
)
from reportgen.stats.risk_methods import (
    CalibrationError,
    ImpliedArea,
    Jeffreys,
    MeanProbability,
    ObservedRate,
)
from reportgen.stats.score_methods import (
    Area,
    CalibrationCoefficient,
    Gini,
    MeanLoss,
    ObservedOverExpected,
    OfRanking,
    TopK,
)
from reportgen.stats.tallied import Tallied

UNIT_RANGE = (0.0, 1.0)
SIGNED = (-1.0, 1.0)
POSITIVE = (0.0, math.inf)
ANY = (-math.inf, math.inf)


class Method(Protocol):
    """Gives a metric with its interval, or None where the metric does not apply."""

    @property
    def interval(self) -> str | None: ...

    def __call__(self, tallied: Tallied) -> Estimate | None: ...


@dataclass(frozen=True)
class Metric:
    key: str
    label: str
    meaning: str
    method: Method
    better: Direction = "higher"
    unit: Unit = "decimal"
    bounds: Interval = UNIT_RANGE
    many_class_bounds: Interval | None = None
    """Where more than two classes give it another range."""
    needs: Literal["labels", "scores", "probabilities"] = "labels"
    macro: str | None = None
    """If more than two classes make it a mean over them, the plain meaning of that mean."""
    weighted: bool = False
    """Whether it also has a mean that weighs the classes by their size."""
    by_slice: bool = True
    """Whether each slice, and each class against the rest, has it."""
    restated: bool = False
    """Whether it depends on the class mix, so that --prevalence restates it."""
    biased: bool = False
    """Whether few rows bias it, so that cross-validation takes it from all folds at once."""
    no_skill: Callable[[Floats], float] | None = None
    """What the class shares alone score. Left out, a metric of labels gets a random guesser's."""
    aliases: tuple[str, ...] = ()
    """Names that people try in a gate. They lead to a hint, and are not accepted."""

    def bounds_with(self, classes: int) -> Interval:
        return self.many_class_bounds if classes > 2 and self.many_class_bounds else self.bounds


def _missed_and_spared(o: Outcomes) -> tuple[Floats, Floats]:
    """The class's own rows, and the other rows, that are not called by its name."""
    return o.fn + o.unanswered, o.tn + o.unanswered_negatives


def _beyond_chance(o: Outcomes) -> Floats:
    """The share of rows that are right beyond chance, times the square of all rows.

    Products of cells stay exact when one class dwarfs another. Differences of shares do not.
    """
    missed, spared = _missed_and_spared(o)
    return np.asarray((o.tp * spared - o.fp * missed).sum(axis=-1))


def _mcc(o: Outcomes) -> Floats:
    """No valid answer counts as one more predicted class, which no row has."""
    actual = (o.positives * o.negatives).sum(axis=-1)
    called = (o.flagged * sum(_missed_and_spared(o))).sum(axis=-1)
    called += o.unanswered.sum(axis=-1) * o.flagged.sum(axis=-1)
    return np.asarray(np.clip(_beyond_chance(o) / actual / np.sqrt(called / actual), -1, 1))


def _kappa(o: Outcomes) -> Floats:
    wrong_by_chance = (o.positives * sum(_missed_and_spared(o))).sum(axis=-1)
    return np.asarray(np.clip(_beyond_chance(o) / wrong_by_chance, -1, 1))


def _log_loss(own: Floats) -> Floats:
    return -np.log(np.clip(own, calibration.LOSS_CLIP, 1 - calibration.LOSS_CLIP))


def _entropy(shares: Floats) -> float:
    present = shares[shares > 0]
    return 0.0 - float(present @ np.log(present))


def _count(cell: str, label: str, meaning: str, better: Direction) -> Metric:
    return Metric(cell, label, meaning, Count(cell), better, "count", POSITIVE)


def _top(k: int) -> Metric:
    meaning = f"The share of cases whose true class is among the {k} that score highest."
    return Metric(
        f"top{k}_accuracy",
        f"Top-{k} accuracy",
        meaning,
        TopK(k),
        unit="percent",
        needs="scores",
        by_slice=False,
        no_skill=lambda shares: np.sort(shares)[-k:].sum(),
    )


def _calibration_error(key: str, label: str, where: str, smooth: bool) -> Metric:
    return Metric(
        key,
        label,
        f"The mean distance between the probabilities and the shares observed, {where}.",
        CalibrationError(smooth),
        better="lower",
        needs="probabilities",
        by_slice=False,
        restated=True,
        biased=True,
    )


NO_POSITIVES = "there are no positive cases"
NO_NEGATIVES = "there are no negative cases"

_DECLARED = (
    _count("tp", "True positives", "Positive cases that are flagged.", "higher"),
    _count("fp", "False positives", "Negative cases that are flagged: type I errors.", "lower"),
    _count("tn", "True negatives", "Negative cases that are not flagged.", "higher"),
    _count("fn", "False negatives", "Positive cases that are missed: type II errors.", "lower"),
    Metric(
        "accuracy",
        "Accuracy",
        "The share of all cases that get the right class.",
        Accuracy(),
        unit="percent",
        restated=True,
        no_skill=np.max,
    ),
    Metric(
        "coverage",
        "Coverage",
        "The share of cases that get a valid answer.",
        OfAnswers(lambda matrix: (matrix.answered, matrix.actual >= 0)),
        unit="percent",
    ),
    Metric(
        "accuracy_answered",
        "Accuracy when it answers",
        "The share of valid answers that are right.",
        OfAnswers(lambda matrix: (matrix.actual == matrix.called, matrix.answered)),
        unit="percent",
    ),
    Metric(
        "balanced_accuracy",
        "Balanced accuracy",
        "The mean of each class's recall, so that a large class cannot hide a small one.",
        BalancedAccuracy(),
        unit="percent",
    ),
    Metric(
        "recall",
        "Recall",
        "The share of positive cases that are found. Also called sensitivity.",
        Proportion("tp", "positives", NO_POSITIVES),
        unit="percent",
        macro="The share of a class's cases that are found, averaged over the classes.",
        weighted=True,
        aliases=("sensitivity", "tpr"),
    ),
    Metric(
        "specificity",
        "Specificity",
        "The share of negative cases that are rightly left alone.",
        Proportion("tn", "negatives", NO_NEGATIVES),
        unit="percent",
        macro="The share of other cases that are kept out of a class, averaged over classes.",
        aliases=("tnr",),
    ),
    Metric(
        "fpr",
        "False positive rate",
        "The share of negative cases that are wrongly flagged.",
        Proportion("fp", "negatives", NO_NEGATIVES),
        better="lower",
        unit="percent",
        macro="The share of other cases that are wrongly put in a class, averaged over classes.",
    ),
    Metric(
        "precision",
        "Precision",
        "The share of flagged cases that are right. Also called positive predictive value.",
        Proportion("tp", "tp fp", "nothing is predicted positive"),
        unit="percent",
        macro="How often it is right when it names a class, averaged over the classes.",
        weighted=True,
        restated=True,
        aliases=("ppv",),
    ),
    Metric(
        "npv",
        "Negative predictive value",
        "The share of unflagged cases that really are negative.",
        Proportion("tn", "tn fn", "nothing is predicted negative"),
        unit="percent",
        macro="How often it is right when it does not name a class, averaged over the classes.",
        restated=True,
    ),
    Metric(
        "f1",
        "F1",
        "The harmonic mean of precision and recall.",
        OfPositive(
            lambda o: 2 * o.tp / (o.positives + o.flagged),
            "no case is positive or predicted positive",
        ),
        macro="The harmonic mean of a class's precision and recall, averaged over the classes.",
        weighted=True,
        aliases=("f1_macro",),
        restated=True,
    ),
    Metric(
        "mcc",
        "Matthews correlation",
        "The correlation of predicted with true classes: 0 for guessing, 1 for no errors.",
        OfMatrix(_mcc, "the rows or the predictions hold only one class"),
        bounds=SIGNED,
        no_skill=lambda _: 0,
        by_slice=False,
        restated=True,
    ),
    Metric(
        "kappa",
        "Cohen's kappa",
        "Agreement with the true classes beyond chance: 0 for guessing, 1 for no errors.",
        OfMatrix(_kappa, "the rows and the predictions hold only one class"),
        bounds=SIGNED,
        no_skill=lambda _: 0,
        by_slice=False,
        restated=True,
    ),
    Metric(
        "lr_positive",
        "Positive likelihood ratio",
        "What a flag multiplies the odds of being positive by.",
        LikelihoodRatio(
            lambda o: (o.tp / o.positives) / (o.fp / o.negatives),
            "it needs positive cases and at least one false positive",
        ),
        unit="ratio",
        bounds=POSITIVE,
        by_slice=False,
    ),
    Metric(
        "lr_negative",
        "Negative likelihood ratio",
        "What the absence of a flag multiplies the odds of being positive by.",
        LikelihoodRatio(
            lambda o: (o.fn / o.positives) / (o.tn / o.negatives),
            "it needs positive cases and at least one true negative",
        ),
        better="lower",
        unit="ratio",
        bounds=POSITIVE,
        by_slice=False,
    ),
    Metric(
        "selection_rate",
        "Share flagged",
        "The share of all cases that are predicted positive.",
        Proportion("tp fp", "positives negatives", "there are no rows"),
        better="none",
        unit="percent",
        restated=True,
    ),
    Metric(
        "net_benefit",
        "Net benefit",
        "True positives per case, less false positives weighed at the odds of the threshold.",
        AtThreshold(lambda o, threshold: net_benefit(o.tp, o.fp, o.total, threshold)),
        bounds=(-math.inf, 1.0),
        by_slice=False,
        restated=True,
    ),
    *(_top(k) for k in (2, 3, 5)),
    Metric(
        "roc_auc",
        "ROC AUC",
        "The chance that a positive case is ranked ahead of a negative one: 0.5 for guessing.",
        Area(),
        needs="scores",
        macro="The chance that a class's case is ranked ahead of another, averaged over classes.",
        weighted=True,
        no_skill=lambda _: 0.5,
        aliases=("auc", "auroc"),
    ),
    Metric(
        "gini",
        "Gini",
        "Twice the AUC, less one: 0 for guessing, 1 for a perfect ranking.",
        Gini(),
        bounds=SIGNED,
        needs="scores",
        no_skill=lambda _: 0,
        by_slice=False,
    ),
    Metric(
        "average_precision",
        "Average precision",
        "Precision averaged over all levels of recall. Guessing scores the share of positives.",
        OfRanking(binned.average_precision, binned.Binned.precision_interval),
        needs="scores",
        macro="A class's precision over all levels of recall, averaged over classes.",
        no_skill=lambda shares: shares[1] if len(shares) == 2 else 1 / np.count_nonzero(shares),
        aliases=("pr_auc",),
        by_slice=False,
        restated=True,
        biased=True,
    ),
    Metric(
        "ks",
        "KS statistic",
        "The widest gap between recall and the false positive rate, over all thresholds.",
        OfRanking(binned.ks, binned.Binned.ks_interval),
        needs="scores",
        no_skill=lambda _: 0,
        by_slice=False,
        biased=True,
    ),
    Metric(
        "brier",
        "Brier score",
        "The mean squared distance between the probabilities and what happened.",
        MeanLoss(
            lambda own: (1 - own) ** 2,
            lambda own, every: np.maximum(1 - 2 * own + np.einsum("ij,ij->i", every, every), 0),
        ),
        better="lower",
        many_class_bounds=(0.0, 2.0),
        needs="probabilities",
        no_skill=lambda shares: float(1 - shares @ shares) / (2 if len(shares) == 2 else 1),
        restated=True,
    ),
    Metric(
        "log_loss",
        "Log loss",
        "The mean negative logarithm of the probability given to the true class. "
        "It punishes confident errors.",
        MeanLoss(_log_loss, lambda own, every: _log_loss(own)),
        better="lower",
        bounds=POSITIVE,
        needs="probabilities",
        no_skill=_entropy,
        by_slice=False,
        restated=True,
    ),
    Metric(
        "calibration_slope",
        "Calibration slope",
        "Ideally 1. Below 1 the probabilities vary too much; above 1, too little.",
        CalibrationCoefficient(calibration.slope),
        better="none",
        bounds=ANY,
        needs="probabilities",
        macro="The mean over classes. Below 1 the probabilities vary too much; above, too little.",
        by_slice=False,
        restated=True,
    ),
    Metric(
        "calibration_intercept",
        "Calibration intercept",
        "Ideally 0. Below 0 the probabilities are too high overall; above 0, too low.",
        CalibrationCoefficient(calibration.intercept),
        better="none",
        bounds=ANY,
        needs="probabilities",
        by_slice=False,
        restated=True,
    ),
    Metric(
        "observed_expected",
        "Observed / expected",
        "Positive cases seen, over the number that the probabilities add up to. Ideally 1.",
        ObservedOverExpected(),
        better="none",
        unit="ratio",
        bounds=POSITIVE,
        needs="probabilities",
        restated=True,
    ),
    Metric(
        "mean_probability",
        "Mean probability",
        "The share of positive cases that the probabilities expect.",
        MeanProbability(),
        better="none",
        unit="percent",
        needs="probabilities",
        restated=True,
    ),
    Metric(
        "observed_rate",
        "Observed rate",
        "The share of cases that are positive.",
        ObservedRate(),
        better="none",
        unit="percent",
        needs="probabilities",
        restated=True,
    ),
    Metric(
        "jeffreys_p",
        "Jeffreys p",
        "Near 0 if more cases are positive than the probabilities allow; near 1 if fewer are.",
        Jeffreys(),
        better="none",
        unit="p",
        needs="probabilities",
    ),
    _calibration_error("ici", "Calibration error (ICI)", "along the smooth curve", smooth=True),
    _calibration_error("ece", "Binned calibration error (ECE)", "over the bins", smooth=False),
    Metric(
        "implied_auc",
        "Implied AUC",
        "The AUC to expect if the probabilities were right. It is lower where cases are alike.",
        ImpliedArea(),
        better="none",
        needs="probabilities",
        restated=True,
    ),
)

METRICS = {metric.key: metric for metric in _DECLARED}
ROUTINE = tuple(metric for metric in _DECLARED if metric.unit != "p")
"""All but the tests, which belong to a back-test by slices."""
