"""Thresholds, slices and comparisons on the kinds of column that clinics and banks keep."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm
from sklearn.metrics import recall_score, roc_auc_score

import reportgen
from reportgen.errors import InputError
from tests.probes.tables import scored, table


def points(rows=600):
    return table(rows).assign(points=lambda t: (6 + 6 * t.score).round())


def audit(frame, **settings):
    return reportgen.audit(frame, target="label", **settings)


@pytest.mark.parametrize(
    ("scores", "threshold", "theirs"),
    [(["points", "score"], 8, 0.5), (["score", "points"], 0.3, None), (["points", "a"], 8, None)],
)
def test_a_threshold_does_not_reach_a_model_on_another_scale(scores, threshold, theirs):
    first, other = audit(points(), scores=scores, thresholds=threshold).models
    assert first.operating_point.threshold == threshold
    assert (other.operating_point and other.operating_point.threshold) == theirs


def test_a_threshold_reaches_a_model_on_the_same_scale():
    frame = points().assign(rival=lambda t: t.points[::-1].to_numpy())
    other = audit(frame, scores=["points", "rival"], thresholds=8).models[1]
    assert other.test["recall"].value == pytest.approx(recall_score(frame.label, frame.rival >= 8))


def test_the_threshold_to_deploy_has_its_own_figures_apart_from_the_metrics():
    frame = points()
    results = audit(frame, scores="points", choose_threshold="recall>=0.9")
    choice = results.models[0].choice
    expected = recall_score(frame.label, frame.points >= choice.threshold)
    assert choice.apparent["recall"].value == pytest.approx(expected)
    assert choice.apparent["recall"].low is None
    assert results.metrics.threshold.isna().all()


def test_a_prevalence_may_be_a_percentage_and_needs_a_threshold():
    assert scored(table(), prevalence="15%").prevalence_in_use == 0.15
    with pytest.raises(InputError, match="Add `thresholds`"):
        audit(points(), scores="points", prevalence=0.15)


@pytest.mark.parametrize("typo", [45, -1])
def test_one_stray_among_probabilities_is_named(typo):
    frame = table().assign(score=lambda t: t.score.mask(t.index == 6, typo))
    with pytest.raises(InputError, match=r"data row 7.*not between 0 and 1"):
        scored(frame)
    assert "brier" not in scored(frame, score_kind="higher").models[0].test


@pytest.mark.parametrize(
    ("step", "first"), [("1h", "2024-01-01"), ("D", "2024-01"), ("7D", "2024")]
)
def test_dates_are_sliced_by_day_month_or_year(step, first):
    frame = table(600).assign(seen=pd.date_range("2024-01-01", periods=600, freq=step))
    slices = scored(frame, slices="seen").models[0].slices[0].slices
    assert slices[0].value == first
    assert slices[0].rows == frame.seen.astype(str).str.startswith(first).sum()


def test_slices_that_would_show_single_rows_are_refused():
    frame = table(600).assign(postcode=[f"AB{row % 400}" for row in range(600)])
    with pytest.raises(InputError, match="alone or in pairs"):
        scored(frame, slices="postcode")


def test_a_few_blank_cells_do_not_decide_parity():
    frame = table().assign(sex=np.resize(["f", "m"], 1_000))
    frame.loc[frame.score.nsmallest(8).index, "sex"] = None
    shares = (frame.score >= 0.5).groupby(frame.sex).mean()
    gates = ["demographic_parity_ratio[sex] >= 0.8", "demographic_parity_ratio@0.51[sex] >= 0.8"]
    results = scored(frame, slices="sex", gates=gates)
    assert results.gates[0].compared == pytest.approx(shares.min() / shares.max())
    assert results.verdict == "pass"


def test_many_blank_cells_count_for_parity_however_few_are_positive():
    frame = table().assign(sex=np.resize(["f", "m"], 1_000))
    frame.loc[frame.score.nsmallest(40).index, ["sex", "label"]] = None, 0
    [gate] = scored(frame, slices="sex", gates="demographic_parity_ratio[sex] >= 0.8").gates
    assert (gate.status, gate.compared) == ("failed", 0)


def test_a_paired_difference_is_as_sharp_as_a_bootstrap_over_patients():
    """Each patient has an eye of each class, and the rival's error is the same in both."""
    rng, patients = np.random.default_rng(0), 150
    label = np.tile([0, 1], patients)
    first = label + rng.normal(size=2 * patients)
    second = first + np.repeat(rng.normal(size=patients), 2)
    frame = pd.DataFrame({"label": label, "first": first, "second": second})
    results = audit(frame.assign(who=frame.index // 2), scores=["first", "second"], group="who")
    gap = results.models[1].comparison.figures["roc_auc_difference"]
    draws = (2 * rng.integers(patients, size=(300, patients, 1)) + [0, 1]).reshape(300, -1)
    gaps = [roc_auc_score(label, second[d]) - roc_auc_score(label, first[d]) for d in draws]
    assert (gap.high - gap.low) / 2 == pytest.approx(norm.ppf(0.975) * np.std(gaps), rel=0.15)
