"""Inputs that have given other evaluation tools wrong numbers."""

import math

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest
from sklearn import metrics as sk

import reportgen


def audit(label, score=None, **settings):
    columns = {key: settings.pop(key) for key in ("guess", "part", "n") if key in settings}
    if score is not None:
        columns["score"], settings["scores"] = score, "score"
    if "guess" in columns:
        settings["prediction"] = "guess"
    return reportgen.audit(pd.DataFrame({"label": label, **columns}), target="label", **settings)


def values(results, *keys):
    return [results.models[0].test[key].value for key in keys]


def test_a_positive_class_that_sorts_first_gets_every_curve():
    results = audit(["bad", "good"] * 20, [0.9, 0.2] * 20, positive="bad")
    assert values(results, "average_precision", "roc_auc", "tp") == [1, 1, 20]
    assert set(results.models[0].ranking.precision_recall.y[:2]) == {1}


def test_a_perfect_ranking_is_not_certain():
    small, large = (audit([1, 0] * n, np.linspace(0, 0.1, 2 * n) + [0.8, 0] * n) for n in (10, 200))
    for key in ("roc_auc", "average_precision", "ks", "f1", "mcc", "accuracy"):
        few, many = small.models[0].test[key], large.models[0].test[key]
        assert few.value == few.high == 1
        assert 0.4 < few.low < many.low < 1, key


def test_backward_scores_are_not_flipped():
    results = audit([0, 1] * 50, np.linspace(0, 0.1, 100) + [0.8, 0.1] * 50)
    assert values(results, "roc_auc") == [0]
    assert results.findings[0].id == "inverted_scores"


def test_given_labels_decide_even_when_every_score_is_below_a_half():
    results = audit([0, 0, 1, 1] * 10, [0.1, 0.35, 0.2, 0.4] * 10, guess=[0, 1, 0, 1] * 10)
    assert values(results, "tn", "fp", "fn", "tp") == [10, 10, 10, 10]


def test_a_constant_score_ranks_by_chance():
    results = audit([1] * 10 + [0] * 90, 0.3)
    assert values(results, "roc_auc", "average_precision") == pytest.approx([0.5, 0.1])
    area = results.models[0].test["roc_auc"]
    assert area.low < 0.5 < area.high


def test_billions_of_rows_do_not_overflow():
    label, score, share = [0, 0, 1, 1], [0.2, 0.8, 0.2, 0.8], [5, 1, 1, 3]
    results = audit(label, score, n=np.array(share) * 10**9, count="n")
    expected = [
        sk.matthews_corrcoef(label, np.round(score), sample_weight=share),
        sk.roc_auc_score(label, score, sample_weight=share),
    ]
    assert values(results, "mcc", "roc_auc") == pytest.approx(expected)
    for key in ("mcc", "roc_auc"):
        assert 0 < results.models[0].test[key].high - results.models[0].test[key].low < 1e-4


def test_precision_is_undefined_when_nothing_is_flagged():
    precision = audit([0, 1] * 20, [0.1, 0.3] * 20).models[0].test["precision"]
    assert (precision.value, precision.reason) == (None, "nothing is predicted positive")


@pytest.mark.parametrize(("label", "missing"), [(0, "recall"), (1, "specificity")])
def test_one_true_class_still_gets_a_matrix(label, missing):
    results = audit([label] * 30, [0.2, 0.7] * 15)
    assert sum(values(results, "tn", "fp", "fn", "tp")) == 30
    assert values(results, missing, "roc_auc", "balanced_accuracy") == [None] * 3


def test_a_class_that_is_only_predicted_keeps_its_place_but_not_its_vote():
    results = audit(["a", "b", "c", "c"] * 10, guess=["a", "z", "c", "a"] * 10)
    assert [each.label for each in results.data.classes] == ["a", "b", "c", "z"]
    assert results.models[0].classes[1].figures["precision"].value is None
    assert values(results, "recall", "precision") == pytest.approx([1.5 / 3, 1.5 / 3])


def test_scores_of_exactly_nought_and_one_give_finite_figures():
    label, score = [0, 1, 1, 0, 1, 0] * 10, [0, 1, 0, 0.4, 0.6, 1] * 10
    results = audit(label, score)
    assert values(results, "log_loss") == pytest.approx([sk.log_loss(label, score)])
    assert all(map(math.isfinite, values(results, "calibration_slope", "calibration_intercept")))
    assert results.models[0].calibration.clipped_rows == 40


def test_scores_that_are_not_probabilities_have_no_threshold_or_calibration():
    model = audit([0, 1] * 20, [300, 700] * 20).models[0]
    assert (model.operating_point, model.calibration, model.thresholds) == (None, None, ())
    assert not model.test.keys() & {"accuracy", "brier", "log_loss"}


def test_a_blank_slice_is_named_and_a_one_class_slice_has_no_auc():
    part = ["x", "x", None, None] * 20
    results = audit([0, 1, 0, 0] * 20, [0.2, 0.7, 0.3, 0.6] * 20, part=part, slices="part")
    found = {
        s.value: (s.figures["roc_auc"].value, s.too_small)
        for s in results.models[0].slices[0].slices
    }
    assert found == {"x": (1, False), "(missing)": (None, True)}


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"thresholds": 30}, "from 0 to 1"),
        ({"choose_threshold": "recall>=90"}, "is not a rule"),
        ({"accept": {"small_smaple": "A pilot."}}, 'Did you mean "small_sample"'),
    ],
)
def test_a_setting_that_cannot_apply_is_refused(settings, cause):
    with pytest.raises(reportgen.InputError, match=cause):
        audit([0, 1] * 20, [0.2, 0.7] * 20, **settings)


def test_a_threshold_needs_two_classes_and_scores():
    with pytest.raises(reportgen.InputError, match="needs two classes"):
        audit(list("abc") * 9, guess=list("abb") * 9, thresholds=0.3)
    with pytest.raises(reportgen.InputError, match="gives labels only"):
        audit([0, 1] * 9, guess=[0, 1] * 9, choose_threshold="f1")


def test_a_single_precision_score_meets_the_threshold_that_it_prints_as():
    results = audit([0, 1] * 20, np.float32([0.2, 0.7] * 20), thresholds=0.7)
    assert values(results, "tp", "fp") == [20, 0]


@pytest.mark.parametrize(
    ("size", "role", "cause"),
    [(1e160, "weight", "Rescale"), (1e-160, "weight", "Rescale"), (1e18, "count", "the limit")],
)
def test_weights_and_counts_beyond_arithmetic_are_refused(size, role, cause):
    with pytest.raises(reportgen.InputError, match=cause):
        audit([0, 1] * 20, [0.2, 0.7] * 20, n=size, **{role: "n"})


def test_a_slice_that_outweighs_the_rest_is_still_compared_with_them():
    part, weight = ["big"] * 40 + ["small"] * 40, [1e20] * 40 + [1] * 40
    score = [0.2, 0.7] * 20 + [0.2, 0.7, 0.2, 0.3] * 10
    results = audit([0, 1] * 40, score, part=part, n=weight, slices="part", weight="n")
    big = results.models[0].slices[0].slices[0]
    assert next(gap.rest for gap in big.gaps if gap.metric == "recall") == pytest.approx(0.5)


def test_a_constant_score_has_no_slope_for_that_reason():
    slope = audit([0, 1] * 20, 0.3).models[0].test["calibration_slope"]
    assert slope.reason == "every probability is the same"


def test_a_ranking_that_is_perfectly_backwards_is_not_certain():
    test = audit([1, 0] * 10, np.linspace(0, 0.1, 20) + [0, 0.8] * 10).models[0].test
    assert 0.4 < test["ks"].low < 0.95
    assert test["roc_auc"].high > 0.05


def test_two_cases_do_not_settle_which_model_ranks_better():
    negatives = list(np.linspace(0, 1, 200))
    table = pd.DataFrame(
        {"label": [1, 1] + [0] * 200, "a": [0.8, 0.7, *negatives], "b": [0.7, 0.6, *negatives]}
    )
    results = reportgen.audit(table, target="label", scores=["a", "b"])
    assert results.models[1].comparison.conclusion == "indistinguishable"


@pytest.mark.parametrize(("caught", "useful"), [(1, None), (50, (0.12, 0.88))])
def test_one_lucky_case_does_not_make_a_model_worth_acting_on(caught, useful):
    # All but the caught cases score 0.105, and one in ten of those is positive. At 0.11 and
    # at 0.89 the gain is under 2.58 standard errors of rows whose risk is the threshold.
    results = audit([1] * (caught + 500) + [0] * 4_500, [0.905] * caught + [0.105] * 5_000)
    assert results.models[0].decision_curve.useful == useful


def test_folds_of_few_cases_are_no_surer_than_their_rows():
    # The model always names the commoner class, so the stratified folds nearly agree.
    table = pd.DataFrame({"label": [1] * 5 + [0] * 19, "x": np.arange(24) % 2 / 100})
    results = reportgen.audit(table, target="label")
    accuracy = results.models[0].cv.mean["accuracy"]
    wilson = binomtest(19, 24).proportion_ci(method="wilson")
    assert (accuracy.low, accuracy.high) == pytest.approx(wilson)
    assert results.is_risk_model
