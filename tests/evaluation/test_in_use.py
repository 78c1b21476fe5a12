"""Figures at another prevalence, and after a recalibration, in populations whose truth is known."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit, ndtr
from sklearn.linear_model import LogisticRegression

import reportgen

IN_USE = 0.05


@pytest.fixture(scope="module")
def case_control():
    """Half are cases, and the scores are the true risks where one in twenty is."""
    rng = np.random.default_rng(0)
    label = np.arange(8_000) % 2
    score = expit(logit(IN_USE) + 2 * (rng.normal(2 * label) - 1))
    return pd.DataFrame({"label": label, "score": score, "site": rng.choice(["a", "b"], 8_000)})


def first(table, **settings):
    return reportgen.audit(table, target="label", scores="score", **settings).models[0]


def holds(estimate, true):
    return estimate.low <= true <= estimate.high


def test_true_risks_are_calibrated_at_their_own_prevalence_and_need_no_remedy(case_control):
    model = first(case_control, prevalence=IN_USE, slices="site")
    assert model.test["observed_expected"].low > 2
    for key, true in {"observed_expected": 1, "calibration_slope": 1, "ici": 0, "ece": 0}.items():
        assert holds(model.at_prevalence[key], true), key
    assert model.at_prevalence["implied_auc"].value == pytest.approx(ndtr(np.sqrt(2)), abs=0.01)
    remedy = model.recalibration
    assert (remedy.intercept, remedy.slope) == pytest.approx((0, 1), abs=0.15)
    for part in model.slices[0].slices:
        assert holds(part.calibration.ratio, 1)
        assert "jeffreys_p" not in part.figures


def test_a_threshold_chosen_for_precision_has_it_in_use(case_control):
    choice = first(case_control, prevalence=IN_USE, choose_threshold="precision>=0.5").choice
    cut = (logit(choice.threshold) - logit(IN_USE)) / 2 + 1
    found, alarms = IN_USE * ndtr(2 - cut), (1 - IN_USE) * ndtr(-cut)
    assert found / (found + alarms) == pytest.approx(0.5, abs=0.05)


def test_the_noise_in_the_binned_error_weighs_each_bin_as_the_error_does(case_control):
    model = first(case_control, prevalence=IN_USE)
    # The bins are of equal weight, although the top one holds most of the cases.
    errors = np.array([b.observed.high - b.observed.low for b in model.calibration.bins]) / 3.92
    drawn = np.abs(np.random.default_rng(0).normal(0, errors, (5_000, 10))).mean(axis=1)
    ece = model.at_prevalence["ece"]
    assert ece.high - ece.value == pytest.approx(np.quantile(drawn, 0.95), rel=0.1)


def test_a_recalibration_undoes_a_known_distortion():
    rng = np.random.default_rng(0)
    risk = expit(rng.normal(-1, 1.2, 3_000))
    label, score = (rng.random(len(risk)) < risk).astype(int), expit(2 * logit(risk) + 1)
    model = first(pd.DataFrame({"label": label, "score": score}))
    line = LogisticRegression(C=1e12, tol=1e-10).fit(logit(score)[:, None], label)
    remedy = model.recalibration
    expected = line.intercept_[0], line.coef_[0, 0]
    assert (remedy.intercept, remedy.slope) == pytest.approx(expected, abs=1e-4)
    assert holds(model.test["ici"], np.abs(risk - score).mean())
    assert holds(remedy.figures["ici"], 0)
    apparent = np.mean((label - line.predict_proba(logit(score)[:, None])[:, 1]) ** 2)
    assert apparent < remedy.figures["brier"].value < apparent + 0.002

    curve = model.calibration.curve
    true = expit((logit(curve.x) - 1) / 2)
    assert np.mean((curve.low <= true) & (true <= curve.high)) > 0.9
