"""The checks of risk models: calibration, its slices, and a fall since development."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit

import reportgen
from tests.probes.tables import FEATURES, scored, table, trained, with_risk


def risks(rows=12_000, seed=0, spread=1.0):
    """About 10% events, and an AUC of about 0.75 at the usual spread."""
    frame = table(rows, seed).assign(site=np.resize(list("ABCD"), rows))
    return with_risk(frame, spread * frame.a - 2.55, seed)


def rescored(frame, change):
    return frame.assign(score=change(frame.score))


def outcome(results, name):
    check = next(each for each in results.checks if each.id == name)
    return check, next((each for each in results.findings if each.id == name), None)


def alarms(results):
    return {each.id for each in results.findings if each.severity != "note"}


def test_calibration_is_open_on_few_rows_and_passes_on_those_that_it_asks_for():
    frame = risks(30_000)
    few = frame[:1_000]
    check, _ = outcome(scored(few), "miscalibration")
    assert check.status == "inconclusive"
    ratio = float(re.match(r"observed/expected is (\S+) ", check.reason)[1])
    assert ratio == pytest.approx(few.label.sum() / few.score.sum(), abs=0.05)
    assert check.reason.endswith("a pass needs 0.8 to 1.25")
    assert 1_000 < check.more_rows < 29_000
    assert outcome(scored(frame[: 1_000 + check.more_rows]), "miscalibration")[0].status == "passed"


def test_a_wrong_level_comes_with_its_counts_and_a_tested_remedy():
    frame = rescored(risks(), lambda p: expit(logit(p) - 0.5))
    _, finding = outcome(scored(frame), "miscalibration")
    assert finding.severity == "warning"
    assert finding.message.startswith(f'{frame.label.sum():,} cases are "1"')
    line = re.search(r"= (\S+) \+ (\S+) ×", finding.advice).groups()
    assert list(map(float, line)) == pytest.approx([0.5, 1], abs=0.15)


def test_a_level_barely_beyond_the_tolerance_is_a_note():
    frame = risks()
    frame = rescored(frame, lambda p: p * frame.label.sum() / p.sum() / 1.26)
    assert outcome(scored(frame), "miscalibration")[1].severity == "note"


def test_the_level_is_judged_for_the_rarer_class():
    frame = rescored(risks(), lambda p: 1 - p / 1.6).eval("label = 1 - label")
    assert 'cases are "0"' in outcome(scored(frame), "miscalibration")[1].message


def test_probabilities_of_nought_are_named_if_they_drive_the_slope():
    frame = rescored(risks(), lambda p: p.mask(p.index < 600, 0))
    assert "600 probabilities of exactly 0" in outcome(scored(frame), "miscalibration")[1].message


@pytest.fixture(scope="module")
def balanced():
    frame = risks(30_000)
    cases = frame[frame.label == 1]
    return pd.concat([cases, frame[frame.label == 0][: len(cases)]]), round(frame.label.mean(), 4)


def test_true_risks_pass_at_the_prevalence_in_use(balanced):
    sample, prevalence = balanced
    results = scored(sample, prevalence=prevalence, slices="site")
    assert outcome(results, "miscalibration")[0].status == "passed"
    assert outcome(results, "slice_miscalibration")[0].status == "passed"
    assert "miscalibration" in alarms(scored(sample))


def test_risks_that_fit_only_the_sample_get_the_shift_in_log_odds(balanced):
    sample, prevalence = balanced
    results = scored(
        rescored(sample, lambda p: expit(logit(p) - logit(prevalence))), prevalence=prevalence
    )
    assert f"log odds by −{-logit(prevalence):.2f}" in outcome(results, "miscalibration")[1].message


def test_accuracy_misleads_by_the_prevalence_in_use(balanced):
    results = scored(balanced[0], prevalence=0.1, thresholds=0.2)
    assert 'answering "0" is right 90%' in outcome(results, "class_imbalance")[1].message


def test_no_finding_of_a_risk_model_rests_on_a_half():
    frame = risks()
    frame = with_risk(frame, frame.a - 3 + 1.5 * (frame.site == "A"))
    assumed, chosen = (scored(frame, slices="site", **each) for each in ({}, {"thresholds": 0.5}))
    assert assumed.is_risk_model
    assert not assumed.findings
    assert {"class_imbalance", "slice_gap"} <= {each.id for each in chosen.findings}


def test_a_segment_of_a_risk_model_is_one_whose_risks_are_too_low():
    frame = risks()
    frame = with_risk(frame, frame.a - 2.55 + 1.5 * (frame.c > 1)).assign(score=frame.score)
    _, finding = outcome(scored(frame, features=FEATURES), "weak_segment")
    assert finding.title.startswith("The probabilities are too low where")
    assert "c is at least" in finding.title


def test_only_the_slice_that_is_off_is_named():
    frame = risks(20_000)
    frame = rescored(frame, lambda p: p.mask(frame.site == "C", p / 2))
    check, finding = outcome(scored(frame, slices="site"), "slice_miscalibration")
    assert finding.title == "The probabilities are too low where site is C"
    assert (check.parts.found, check.parts.passed) == (1, 3)


@pytest.mark.parametrize(
    ("change", "column"),
    [
        (lambda p: p / 2, "site"),
        (lambda p: expit(1.6 * logit(p) + 1.05), "grade"),
        (lambda p: expit(logit(p) - 1.5), "grade"),
    ],
    ids=["the same factor", "a slope", "the same odds ratio"],
)
def test_a_fault_of_the_whole_names_no_slice(change, column):
    frame = risks(20_000).assign(grade=lambda t: np.digitize(t.a, [-1, 0, 1, 2]).astype(str))
    results = scored(rescored(frame, change), slices=column)
    check, _ = outcome(results, "slice_miscalibration")
    assert "miscalibration" in alarms(results)
    assert (check.status, check.more_rows) == ("inconclusive", None)
    assert "where" not in check.reason
    assert column == "grade" or check.parts.passed == 0


def test_a_slice_stands_out_of_a_whole_that_is_off_too():
    frame = risks(20_000)
    frame = rescored(frame, lambda p: p / np.where(frame.site == "C", 4, 1.6))
    check, finding = outcome(scored(frame, slices="site"), "slice_miscalibration")
    assert "site is C" in finding.title
    assert (check.parts.found, check.parts.passed) == (1, 0)


def test_a_lower_auc_on_cases_that_are_more_alike_is_a_note():
    results = scored(risks(spread=0.5), train=risks(seed=1))
    _, finding = outcome(results, "performance_drop")
    assert (finding.severity, "more alike" in finding.title) == ("note", True)
    assert alarms(results) <= {"drift"}


def test_cases_that_are_more_alike_are_no_overfitting():
    narrower = risks(spread=0.4).eval("a = 0.4 * a")
    results = trained(narrower, train=risks(seed=1), folds=3)
    assert outcome(results, "performance_drop")[1].severity == "note"
    assert outcome(results, "overfitting")[0].status == "not_run"


def test_a_lower_auc_on_the_same_scores_is_the_models():
    later = risks(spread=0.5).assign(score=risks().score)
    _, finding = outcome(scored(later, train=risks(seed=1)), "performance_drop")
    assert finding.severity == "warning"
    assert "does not account for the fall" in finding.message


def test_opposite_errors_of_neighbouring_grades_do_not_cancel():
    # Twenty grades, which ten bins would take in pairs.
    score = np.linspace(0.2, 0.58, 20)
    events = np.round(2_000 * (score + 0.1 * (-1) ** np.arange(20)))
    counts = np.concatenate([2_000 - events, events])
    table = pd.DataFrame({"y": np.repeat([0, 1], 20), "score": np.tile(score, 2), "n": counts})
    results = reportgen.audit(table, target="y", scores="score", count="n")
    assert results.models[0].test["ece"].value == pytest.approx(0.1)
    assert "miscalibration" in [finding.id for finding in results.findings]
