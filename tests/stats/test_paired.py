"""Differences between two models, against a bootstrap of the rows that they share."""

import numpy as np
import pytest
from scipy.special import expit, softmax
from sklearn import metrics as sk

from reportgen.predictions import Predictions
from reportgen.stats.measure import measure
from reportgen.stats.paired import Side, differences
from reportgen.stats.tallied import tally_predictions
from reportgen.stats.tally import Sample

ROWS = 2_000


def compared(sample, *models):
    sides = []
    for scores in models:
        named = (scores >= 0.4).astype(int) if scores.ndim == 1 else scores.argmax(axis=1)
        given = Predictions(np.arange(len(scores)), None, scores, "probability")
        tallied = tally_predictions(sample, given, named, 0.4, seed=0)
        sides.append(Side(measure(tallied).overall, tallied, named))
    return differences(*sides)


def assert_as_bootstrapped(found, oracle, y_true, first, second):
    resamples = np.random.default_rng(1).integers(len(y_true), size=(150, len(y_true)))
    gaps = [oracle(y_true[r], first[r]) - oracle(y_true[r], second[r]) for r in resamples]
    assert found.value == pytest.approx(oracle(y_true, first) - oracle(y_true, second))
    assert found.high - found.low == pytest.approx(2 * 1.96 * np.std(gaps), rel=0.25)


@pytest.fixture(scope="module")
def two_models():
    rng = np.random.default_rng(0)
    logit = rng.normal(-0.8, 1.3, ROWS)
    y_true = (rng.random(ROWS) < expit(logit)).astype(int)
    models = expit(logit), expit(logit + rng.normal(0.2, 0.4, ROWS))
    return compared(Sample(y_true, 2), *models), y_true, *models


BINARY = {
    "recall": lambda y, s: np.mean(s[y == 1] >= 0.4),
    "precision": lambda y, s: np.mean(y[s >= 0.4]),
    "f1": lambda y, s: 2 * np.sum(y[s >= 0.4]) / (np.sum(y) + np.sum(s >= 0.4)),
    "mcc": lambda y, s: np.corrcoef(y, s >= 0.4)[0, 1],
    "average_precision": sk.average_precision_score,
    "brier": lambda y, s: np.mean((y - s) ** 2),
    "log_loss": lambda y, s: -np.mean(np.log(np.where(y, s, 1 - s))),
    "observed_expected": lambda y, s: y.sum() / s.sum(),
    "mean_probability": lambda y, s: s.mean(),
}


@pytest.mark.parametrize("key", BINARY)
def test_a_difference_is_as_sharp_as_a_paired_bootstrap(two_models, key):
    found, *rows = two_models
    assert_as_bootstrapped(found[key].estimate, BINARY[key], *rows)


def test_a_difference_weighed_by_class_allows_for_the_luck_of_the_class_sizes():
    # The two differ only in the first class, which the second model ranks backwards.
    rng = np.random.default_rng(0)
    y_true = rng.integers(3, size=600)
    first = softmax(rng.normal(3 * np.eye(3)[y_true]), axis=1)
    second = np.column_stack([1 - first[:, 0], first[:, 1:]])

    def weighted_area(y, scores):
        ranks = scores.argsort(axis=0).argsort(axis=0)
        sizes = np.bincount(y)
        wins = np.bincount(y, ranks[np.arange(len(y)), y]) - sizes * (sizes - 1) / 2
        return np.sum(wins / (len(y) - sizes)) / len(y)

    found = compared(Sample(y_true, 3), first, second)["roc_auc_weighted"].estimate
    assert_as_bootstrapped(found, weighted_area, y_true, first, second)


def test_two_constant_models_rank_alike_and_still_differ_in_level():
    found = compared(Sample(np.arange(64) % 2, 2), np.full(64, 0.25), np.full(64, 0.125))
    assert found["roc_auc"].test == "identical"
    for key, gap in {"mean_probability": 0.125, "ece": -0.125, "observed_expected": -2}.items():
        assert found[key].estimate.value == pytest.approx(gap), key


def test_the_observed_rate_cannot_differ_on_the_same_rows(two_models):
    gap = two_models[0]["observed_rate"].estimate
    assert (gap.value, gap.low, gap.high) == (0, 0, 0)
