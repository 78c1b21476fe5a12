"""Whole audits against figures and intervals computed by other statistics packages."""

import json
from functools import cache
from pathlib import Path

import pytest

import reportgen

REFERENCE = Path(__file__).parent.parent / "reference"
EXPECTED = json.loads((REFERENCE / "expected.json").read_text())
every_case = pytest.mark.parametrize("case", ["binary", "ties", "rare"])


def exactly(expected):
    return pytest.approx(expected, rel=1e-6, abs=1e-9)


def ends(figure):
    return [figure.value, figure.low, figure.high]


def audit(case, **settings):
    return reportgen.audit(REFERENCE / f"{case}.csv", target="label", **settings)


@cache
def models(case):
    return audit(case, scores=["score", "score_b"], slices="group").models


@every_case
def test_auc_has_delongs_interval_on_the_logit_scale(case):
    for model, key in zip(models(case), ("auc", "auc_b"), strict=True):
        expected = [EXPECTED[case][key][end] for end in ("auc", "logit_low", "logit_high")]
        assert ends(model.test["roc_auc"]) == exactly(expected)


@every_case
@pytest.mark.parametrize("threshold", [0.3, 0.5])
def test_proportions_and_likelihood_ratios_have_their_published_intervals(case, threshold):
    figures = next(row for row in models(case)[0].thresholds if row.threshold == threshold).figures
    expected = EXPECTED[case][f"threshold_{threshold}"]
    names = {"recall": "sensitivity", "lr_positive": "lr_pos", "lr_negative": "lr_neg"}
    for key in ("accuracy", "specificity", "fpr", "precision", "npv", *names):
        name = names.get(key, key)
        wanted = [expected[name], expected[f"{name}_low"], expected[f"{name}_high"]]
        assert ends(figures[key]) == pytest.approx(wanted, rel=1e-5), key


@every_case
@pytest.mark.parametrize("key", ["f1", "mcc", "average_precision", "brier"])
def test_other_intervals_agree_with_a_row_bootstrap(case, key):
    low, high = (EXPECTED[case]["bootstrap"][f"{key}_{end}"] for end in ("low", "high"))
    figure = models(case)[0].test[key]
    assert [figure.low, figure.high] == pytest.approx([low, high], abs=0.15 * (high - low))


@every_case
def test_calibration_matches_a_logistic_regression(case):
    test, expected = models(case)[0].test, EXPECTED[case]["calibration"]
    for name in ("slope", "intercept"):
        value, half = expected[name], 1.959964 * expected[f"{name}_se"]
        wanted = [value, value - half, value + half]
        assert ends(test[f"calibration_{name}"]) == pytest.approx(wanted, abs=1e-5)
    assert test["observed_expected"].value == exactly(expected["observed_expected"])
    for key, value in EXPECTED[case]["scores"].items():
        assert test[key].value == exactly(value)


@every_case
def test_the_decision_curve_matches(case):
    # For a rare class, only a threshold that was asked for takes the curve this far.
    curve = audit(case, scores="score", thresholds=0.5).models[0].decision_curve
    for name, line in (("model", curve.model), ("treat_all", curve.flag_all)):
        for threshold in (0.1, 0.2, 0.3, 0.5):
            expected = EXPECTED[case]["net_benefit"][f"{name}_{threshold}"]
            assert line.y[line.x.index(threshold)] == pytest.approx(expected, abs=1e-6)


@every_case
def test_paired_tests_match(case):
    figures, expected = models(case)[1].comparison.figures, EXPECTED[case]["delong_paired"]
    wanted = [-expected[end] for end in ("difference", "high", "low")]
    assert ends(figures["roc_auc_difference"]) == exactly(wanted)
    assert figures["roc_auc_difference_p"].value == exactly(expected["p"])
    assert figures["mcnemar_p"].value == exactly(EXPECTED[case]["mcnemar"]["p"])


@every_case
def test_slices_and_parity_match(case):
    (slicing,) = models(case)[0].slices
    for part in slicing.slices:
        expected = EXPECTED[case][f"group_{part.value}"]
        names = {
            "recall": "tpr",
            "fpr": "fpr",
            "roc_auc": "auc",
            "selection_rate": "selection_rate",
        }
        assert [part.figures[key].value for key in names] == exactly(
            [expected[name] for name in names.values()]
        )
    assert {key: f.value for key, f in slicing.figures.items()} == exactly(
        EXPECTED[case]["fairness"]
    )


@every_case
def test_youdens_threshold_matches(case):
    choice = audit(case, scores="score", choose_threshold="youden").models[0].choice
    assert choice.threshold == exactly(EXPECTED[case]["youden"]["threshold"])


@every_case
def test_weighted_figures_match(case):
    test = audit(case, scores="score", weight="weight").models[0].test
    for name, value in EXPECTED[case]["weighted"].items():
        assert test[name.replace("auc", "roc_auc")].value == exactly(value)


@pytest.mark.parametrize(("key", "name"), [("roc_auc", "auc"), ("accuracy", "accuracy")])
def test_grouped_intervals_agree_with_a_cluster_bootstrap(key, name):
    figure = audit("clustered", scores="score", group="patient").models[0].test[key]
    expected = [EXPECTED["clustered"]["cluster_bootstrap"][f"{name}_{e}"] for e in ("low", "high")]
    assert [figure.low, figure.high] == pytest.approx(expected, abs=0.025)


def test_multi_class_figures_match():
    results, expected = audit("multiclass", class_scores="p_"), EXPECTED["multiclass"]
    model, labels = results.models[0], [each.label for each in results.data.classes]
    names = {"macro_f1": "f1", "weighted_f1": "f1_weighted", "macro_auc": "roc_auc"}
    for name, value in expected["overall"].items():
        assert model.test[names.get(name, name)].value == exactly(value), name
    cells = {
        f"true_{labels[c.actual]}_pred_{labels[c.predicted]}": c.count for c in model.confusion
    }
    assert cells == expected["confusion"]
    for label, own in zip(labels, model.classes, strict=True):
        found = {key: own.figures[key].value for key in ("precision", "recall", "f1")}
        found |= {"auc": own.figures["roc_auc"].value, "support": own.rows}
        assert found == exactly(expected[f"class_{label}"])
