"""`reportgen.audit` and `Results`."""

import html
import pickle

import matplotlib
import numpy as np
import pandas as pd
import pytest
from pydantic import ValidationError
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

import reportgen


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(200, 2)), columns=["a", "b"], index=range(400, 0, -2))
    return frame.assign(label=(frame.a + rng.normal(size=200) > 0).astype(int))


@pytest.fixture
def results(table):
    return reportgen.audit(table, target="label", scores="a", thresholds=0, title="<Mine>")


def test_a_fitted_estimator_is_judged_as_it_is(table):
    model = LogisticRegression().fit(table[["b", "a"]][:50], table.label[:50])
    area = reportgen.audit(table, target="label", models={"mine": model}).models[0].test["roc_auc"]
    expected = roc_auc_score(table.label, model.predict_proba(table[["b", "a"]])[:, 1])
    assert (area.value, area.n) == (pytest.approx(expected), 200)


def test_nothing_of_the_callers_changes(table, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model, copy = LogisticRegression(), table.copy()
    with matplotlib.rc_context({"font.size": 31, "svg.fonttype": "path"}):
        before = pickle.dumps(model), dict(matplotlib.rcParams), np.random.get_state()[1].tolist()
        results = reportgen.audit(table, target="label", models={"mine": model}, folds=2)
        assert not list(tmp_path.iterdir())
        results.save("out", "html")
        after = pickle.dumps(model), dict(matplotlib.rcParams), np.random.get_state()[1].tolist()
    assert before == after
    pd.testing.assert_frame_equal(table, copy)


def test_saved_results_load_whole_and_metrics_equal_the_csv(results, tmp_path):
    paths = results.save(tmp_path, formats=["html"])
    assert {path.name for path in paths} == {"report.html", "metrics.csv", "results.json"}
    assert reportgen.Results.load(tmp_path / "results.json") == results
    written = pd.read_csv(tmp_path / "metrics.csv")
    assert list(written.columns) == list(results.metrics.columns)
    columns = ["threshold", "value", "low", "high", "n"]
    pd.testing.assert_frame_equal(results.metrics[columns], written[columns], rtol=1e-12)


def test_out_writes_the_report(table, tmp_path):
    reportgen.audit(table, target="label", scores="a", out=tmp_path, formats="predictions")
    assert pd.read_csv(tmp_path / "predictions.csv").score.tolist() == pytest.approx(list(table.a))


def test_results_are_frozen_and_short_to_print(results):
    with pytest.raises(ValidationError):
        results.title = "Other"
    assert len(repr(results)) < 80


def test_a_notebook_shows_the_report_in_a_frame(results):
    view = results._repr_html_()
    assert view.count("<") == 2
    assert "&lt;Mine&gt;" in html.unescape(view)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"target": "lable"}, 'Did you mean "label"'),
        ({"target": "label", "slice": "b"}, 'Did you mean "slices"'),
        ({}, "needs --target"),
    ],
)
def test_mistakes_raise_the_commands_errors(table, settings, message):
    with pytest.raises(reportgen.InputError, match=message):
        reportgen.audit(table, **settings)
