"""Figures from out-of-fold predictions, against scikit-learn's own cross-validation."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest, ks_2samp
from sklearn import metrics as sk
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import (
    PredefinedSplit,
    RepeatedStratifiedKFold,
    cross_val_predict,
    cross_val_score,
)

import reportgen

POINTS, LABEL = make_classification(400, 5, weights=[0.7], flip_y=0.15, random_state=0)
TABLE = pd.DataFrame(POINTS, columns=list("abcde")).assign(label=LABEL)
SPLITS = list(RepeatedStratifiedKFold(n_splits=5, n_repeats=2, random_state=0).split(POINTS, LABEL))


def first(table, **settings):
    models = {"plain": "sklearn.linear_model.LogisticRegression"}
    return reportgen.audit(table, target="label", models=models, **settings).models[0]


def predicted(splits):
    model = LogisticRegression()
    return cross_val_predict(model, POINTS, LABEL, cv=splits, method="predict_proba")[:, 1]


def mean_over(splits, scoring):
    return cross_val_score(LogisticRegression(), POINTS, LABEL, cv=splits, scoring=scoring).mean()


def test_ks_and_average_precision_pool_each_repeat_of_random_folds():
    mean = first(TABLE, folds=5, repeats=2).cv.mean
    repeats = predicted(SPLITS[:5]), predicted(SPLITS[5:])
    ks = [ks_2samp(each[LABEL == 1], each[LABEL == 0]).statistic for each in repeats]
    precision = [sk.average_precision_score(LABEL, each) for each in repeats]
    assert mean["ks"].value == pytest.approx(np.mean(ks))
    assert mean["average_precision"].value == pytest.approx(np.mean(precision))


def test_fixed_folds_are_not_pooled_for_a_ranking():
    site = np.arange(400) % 3
    cv = first(TABLE.assign(site=site), fold="site").cv
    expected = mean_over(PredefinedSplit(site), "average_precision")
    assert cv.mean["average_precision"].value == pytest.approx(expected)
    assert cv.pooled == ("ici", "ece")


def test_without_a_hold_out_every_row_is_judged_and_intervals_allow_for_refitting():
    test = first(TABLE, folds=5, test_size=0).test
    scores = predicted(SPLITS[:5])
    assert test["roc_auc"].value == pytest.approx(mean_over(SPLITS[:5], "roc_auc"))
    assert test["brier"].value == pytest.approx(sk.brier_score_loss(LABEL, scores))
    right, accuracy = np.sum((scores >= 0.5) == LABEL), test["accuracy"]
    assert (accuracy.value, accuracy.n) == (pytest.approx(right / 400), 400)
    low, high = binomtest(right, 400).proportion_ci(method="wilson")
    # Nadeau and Bengio's variance is 1/5 + 1/4 of a fold's, where independent folds give 1/5.
    assert accuracy.high - accuracy.low == pytest.approx(1.5 * (high - low), rel=0.01)


def test_the_development_figures_of_a_trained_model_are_cross_validated_in_its_training_table():
    later = TABLE.sample(100, random_state=0).assign(a=lambda rows: rows.a + 0.01)
    development = first(later, train=TABLE, folds=5).development
    assert (development.rows, development.cross_validated) == (400, True)
    assert development.figures["roc_auc"].value == pytest.approx(mean_over(SPLITS[:5], "roc_auc"))
    brier = sk.brier_score_loss(LABEL, predicted(SPLITS[:5]))
    assert development.figures["brier"].value == pytest.approx(brier)
