"""How a column of scores is read."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import brier_score_loss, recall_score, roc_auc_score

import reportgen


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    risk = 1 / (1 + np.exp(-2 * rng.normal(size=500)))
    y_true = (rng.random(500) < risk).astype(int)
    return pd.DataFrame({"y": y_true, "s": risk, "guess": (risk >= 0.5).astype(int)})


def audit(table, **settings):
    return reportgen.audit(table, target="y", **{"scores": "s", **settings})


@pytest.mark.parametrize("whole", [1, 100])
def test_confidence_in_the_predicted_label_is_suspected(table, whole):
    confident = table.assign(s=whole * np.maximum(table.s, 1 - table.s))
    with pytest.raises(reportgen.InputError, match="confidence"):
        audit(confident, prediction="guess")


def test_confidence_becomes_the_probability_of_the_positive(table):
    confident = table.assign(s=np.maximum(table.s, 1 - table.s))
    test = audit(confident, prediction="guess", score_kind="confidence").models[0].test
    assert test["brier"].value == pytest.approx(brier_score_loss(table.y, table.s))


def test_high_probabilities_that_a_threshold_explains_are_not_suspected(table):
    test = audit(table.assign(s=0.5 + table.s / 2), prediction="guess").models[0].test
    assert test["roc_auc"].value == pytest.approx(roc_auc_score(table.y, table.s))


def test_probabilities_a_hair_outside_are_clipped_and_that_is_said(table):
    table.loc[:1, "s"] = [1.001, -0.0004]
    results = audit(table)
    expected = brier_score_loss(table.y, table.s.clip(0, 1))
    assert results.models[0].test["brier"].value == pytest.approx(expected)
    assert "2 probabilities" in " ".join(results.data.notes)


@pytest.mark.parametrize("cell", [1.002, -0.2, 45])
def test_a_probability_further_out_is_placed(table, cell):
    table.loc[6, "s"] = cell
    with pytest.raises(reportgen.InputError, match="data row 7"):
        audit(table)


def test_decisions_given_as_scores_get_a_matrix_and_no_calibration(table):
    results = audit(table, scores="guess")
    model = results.models[0]
    assert model.test["recall"].value == pytest.approx(recall_score(table.y, table.guess))
    assert (model.calibration, "brier" in model.test) == (None, False)
    assert "miscalibration" not in [found.id for found in results.findings]


def test_each_score_has_its_own_kind(table):
    table["points"] = 850 - 550 * table.s
    results = audit(table, scores=["points", "s"], score_kind=["lower", "probability"])
    areas = [model.test["roc_auc"].value for model in results.models]
    assert areas == pytest.approx([roc_auc_score(table.y, table.s)] * 2)


def test_an_inverted_challenger_is_a_finding_and_no_conclusion(table, tmp_path):
    table["points"] = 850 - 550 * table.s
    results = audit(table, scores=["points", "s"], score_kind="lower")
    [found] = [found for found in results.findings if found.id == "inverted_scores"]
    assert '"s"' in found.title
    assert results.models[1].comparison.conclusion is None
    results.save(tmp_path, "html")
    assert "does worse" not in (tmp_path / "report.html").read_text("utf-8")


def test_kinds_that_do_not_pair_off_with_the_scores_are_refused(table):
    with pytest.raises(reportgen.InputError, match="once for each"):
        audit(table, score_kind=["lower", "higher"])
