"""Comparing a run with an earlier one."""

import numpy as np
import pytest
from sklearn.metrics import recall_score, roc_auc_score

from reportgen import InputError
from reportgen.gates.verdict import conclude
from reportgen.results.audit import to_json
from tests.store.nights import audit, night, statuses

BEFORE = night(0)
NOISE = "roc_auc.change.high >= 0"


@pytest.fixture(scope="module")
def earlier(tmp_path_factory):
    folder = tmp_path_factory.mktemp("private-folder")
    audit(BEFORE, "f1@0.37[region] > 0", slices="region", out=folder)
    return folder


def hanley_mcneil(table):
    auc, positives = roc_auc_score(table.label, table.score), table.label.sum()
    negatives = len(table) - positives
    spread = (positives - 1) * (auc / (2 - auc) - auc**2)
    spread += (negatives - 1) * (2 * auc**2 / (1 + auc) - auc**2)
    return (auc * (1 - auc) + spread) / (positives * negatives)


def test_a_change_has_the_interval_of_two_independent_samples(earlier):
    after = night(1, auc=0.75)
    results = audit(after, NOISE, "roc_auc.change >= -0.2", baseline=earlier / "results.json")
    change = results.baseline.changes[0]
    drop = roc_auc_score(after.label, after.score) - roc_auc_score(BEFORE.label, BEFORE.score)
    half = 1.96 * np.sqrt(hanley_mcneil(after) + hanley_mcneil(BEFORE))
    assert (change.metric, change.conclusion) == ("roc_auc", "worse")
    assert change.difference.value == pytest.approx(drop)
    assert change.difference.high - drop == pytest.approx(half, rel=0.15)
    assert statuses(results) == ["failed", "passed"]
    assert conclude(results) == results


def test_the_same_rows_and_predictions_in_any_order_change_by_nothing(earlier):
    shuffled = BEFORE.sample(frac=1, random_state=0)
    results = audit(shuffled, "roc_auc.change.low >= 0", "brier.change == 0", baseline=earlier)
    assert (results.baseline.overlap, results.verdict) == ("identical", "pass")
    assert {change.conclusion for change in results.baseline.changes} == {"same"}


def test_the_same_rows_with_other_predictions_have_a_change_but_no_interval(earlier):
    rescored = BEFORE.assign(score=BEFORE.score**2)
    results = audit(rescored, NOISE, "roc_auc.change >= -0.01", baseline=earlier)
    assert statuses(results) == ["failed", "passed"]
    assert "compare both models in one run" in results.gates[0].reason


def test_rows_with_features_are_recognised_in_any_order(tmp_path):
    table = BEFORE.assign(amount=np.arange(len(BEFORE)) / 7)
    settings = {"features": ["amount", "region"]}
    audit(table, out=tmp_path, **settings)
    rescored = table.assign(score=table.score**2).sample(frac=1, random_state=0)
    assert audit(rescored, baseline=tmp_path, **settings).baseline.overlap == "same_rows"


def test_two_samples_with_equal_class_counts_are_not_taken_for_the_same_rows(tmp_path):
    first, second = (night(seed).groupby("label").head(300).sort_values("label") for seed in (1, 2))
    audit(first, out=tmp_path)
    assert audit(second, baseline=tmp_path).baseline.overlap == "independent"


def test_another_threshold_on_the_same_scores_is_not_no_change(earlier):
    results = audit(BEFORE, "recall.change >= 0", NOISE, thresholds=0.8, baseline=earlier)
    assert statuses(results) == ["failed", "passed"]
    assert "threshold differs" in results.baseline.cautions[0]


def test_a_change_gate_finds_its_figure_wherever_the_baseline_holds_it(earlier):
    after = night(1)
    figures = "recall@0.3", "recall[region=North]", "f1@0.37[region=South]", "recall@0.123"
    gates = (f"{figure}.change >= -1" for figure in figures)
    results = audit(after, *gates, slices="region", baseline=earlier)
    now, then = (recall_score(table.label, table.score >= 0.3) for table in (after, BEFORE))
    assert results.gates[0].compared == pytest.approx(now - then)
    assert statuses(results) == ["passed", "passed", "passed", "failed"]
    assert "not measured" in results.gates[3].reason


@pytest.mark.parametrize(
    ("settings", "reason"),
    [({"target": "outcome"}, 'its target is "label"'), ({"positive": 0}, "positive class")],
)
def test_an_audit_of_something_else_is_not_comparable(earlier, settings, reason):
    results = audit(BEFORE.assign(outcome=BEFORE.label), NOISE, baseline=earlier, **settings)
    assert (results.baseline.comparable, results.baseline.changes) == (False, ())
    assert results.verdict == "fail"
    assert reason in results.gates[0].reason


def test_another_model_is_compared_with_a_caution(earlier):
    results = audit(night(1).rename(columns={"score": "v2"}), scores="v2", baseline=earlier)
    assert 'another model, "score"' in results.baseline.cautions[0]


def test_findings_are_listed_as_new_and_as_gone(earlier, tmp_path):
    inverted = audit(night(1).eval("score = 1 - score"), baseline=earlier, out=tmp_path)
    assert "inverted_scores" in [finding.id for finding in inverted.baseline.new_findings]
    mended = audit(night(2), baseline=tmp_path)
    assert "inverted_scores" in [finding.id for finding in mended.baseline.gone_findings]


def test_differences_in_data_settings_and_versions_are_listed(earlier, tmp_path):
    text = (earlier / "results.json").read_text().replace(np.__version__, "0.0.1")
    (tmp_path / "results.json").write_text(text)
    results = audit(night(1, rows=500), seed=3, baseline=tmp_path)
    listed = {(d.kind, d.name): (d.before, d.after) for d in results.baseline.differences}
    assert listed["data", "Test rows"] == ("2,000", "500")
    assert listed["setting", "seed"] == (None, "3")
    assert listed["version", "numpy"] == ("0.0.1", np.__version__)


def test_the_baselines_path_stays_out_of_the_results(earlier):
    assert b"private-folder" not in to_json(audit(night(1), baseline=earlier))


def test_a_run_may_not_overwrite_its_baseline(earlier):
    with pytest.raises(InputError, match="is an input"):
        audit(night(1), baseline=earlier, out=earlier)


def test_a_missing_baseline_is_an_error(tmp_path):
    with pytest.raises(InputError, match="cannot be read"):
        audit(BEFORE, baseline=tmp_path / "absent.json")


def test_a_change_gate_over_many_slices_is_corrected_for_their_number(tmp_path):
    before, after = (night(seed, 4000).assign(region=np.arange(4000) % 20) for seed in (1, 2))
    audit(before, slices="region", out=tmp_path)
    gate = "accuracy[region].change.high >= 0"
    every = audit(after, gate, slices="region", baseline=tmp_path).gates[0]
    one = audit(after, gate.replace("region", every.where), slices="region", baseline=tmp_path)
    alone = one.gates[0].figure
    # The normal quantiles at 2.5% / 20 and at 2.5%.
    assert every.compared - alone.value == pytest.approx(
        (alone.high - alone.value) * 3.02334 / 1.95996, rel=1e-4
    )
    assert "all 20 at once" in every.reason
