"""`reportgen.audit` and `Results`."""

import html
import inspect
import pickle
import re

import matplotlib
import numpy as np
import pandas as pd
import pytest
from pydantic import ValidationError
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

import reportgen
from reportgen.settings.model import Settings


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(200, 2)), columns=["a", "b"], index=range(400, 0, -2))
    return frame.assign(label=(frame.a + rng.normal(size=200) > 0).astype(int))


@pytest.fixture
def results(table):
    return reportgen.audit(table, target="label", scores="a", thresholds=0, title="<Mine>")


@pytest.mark.parametrize(
    ("keywords", "said"),
    [
        ({"target": "y", "cv": 5}, 'Did you mean "folds"'),
        ({"target": "y", "models": ["forest"]}, "must name each model"),
        ({"target": pd.Series([0, 1])}, "the column's name, not its values"),
    ],
)
def test_habits_from_scikit_learn_get_a_hint(keywords, said):
    with pytest.raises(ValueError, match=said):
        reportgen.audit(pd.DataFrame({"y": [0, 1], "x": [1, 2]}), **keywords)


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
        ({}, "needs `target`"),
        ({"target": "label", "keep": "--score > 1"}, 'no column "--score" for a `keep` rule'),
        ({"target": "label", "scores": "a", "positive": 7}, 'positive="7" is not a label'),
    ],
)
def test_mistakes_raise_the_commands_errors(table, settings, message):
    with pytest.raises(ValueError, match=message) as caught:
        reportgen.audit(table, **settings)
    assert isinstance(caught.value, reportgen.InputError)


def test_an_error_names_the_key_or_the_flag_that_was_used(command, table, tmp_path):
    table.to_csv(tmp_path / "t.csv")
    (tmp_path / "audit.toml").write_text('data = "t.csv"\ntarget = "label"\npositive = 7\n')
    assert 'positive = "7" is not' in command("run", "audit.toml").err
    assert '--positive "8" is not' in command("run", "audit.toml", "--positive", 8).err


def test_the_keywords_are_the_settings_and_each_is_documented():
    keywords = set(inspect.signature(reportgen.audit).parameters) - {"unknown"}
    assert keywords == set(Settings.model_fields) - {"root"}
    heads = re.findall(r"(?m)^(\w[\w, ]*)", inspect.getdoc(reportgen.audit).split("Parameters")[1])
    assert keywords <= {name.strip() for head in heads for name in head.split(",")}
