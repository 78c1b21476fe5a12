import re

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, softmax
from sklearn.linear_model import LogisticRegression, LogisticRegressionCV, SGDClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.svm import LinearSVC

from tests.models.experiments import COLUMNS, numbers, output, path, raw
from tests.models.explaining.reports import written

SGD = "sklearn.linear_model.SGDClassifier"
STRENGTH = "alpha" if "alpha" in LogisticRegression().get_params() else "C"
LINKS = {
    "logistic": expit,
    "identity": lambda sums: sums,
    "softmax": lambda sums: softmax(sums, axis=1),
    "one_vs_rest": lambda sums: expit(sums) / expit(sums).sum(axis=1, keepdims=True),
}


def term_of(entry, entries, table):
    """As docs/models.md tells a reader to make it."""
    cells = table[entry["column"]]
    if entry["kind"] == "gap":
        return cells.isna()
    if entry["kind"] == "category":
        return cells == entry["category"]
    if entry["kind"] == "other":
        own = [e for e in entries if e["column"] == entry["column"] and e["kind"] != "other"]
        return sum(term_of(each, entries, table) for each in own) == 0
    if entry["kind"] == "date":
        cells = (cells - pd.Timestamp("1970-01-01")) / pd.Timedelta(days=365.25)
    cells = cells.astype(float)
    if entry["fill"] is not None:
        cells = cells.fillna(entry["fill"])
    return cells if entry["scale"] is None else (cells - entry["centre"]) / entry["scale"]


def rebuilt(results, table):
    features = results["models"][0]["features"]
    entries, equation = features["coefficients"], features["equation"]
    sums = np.zeros((len(table), len(equation["intercepts"])))
    for intercept in equation["intercepts"]:
        sums[:, intercept["class_index"] or 0] += intercept["value"]
    for entry in entries:
        sums[:, entry["class_index"] or 0] += entry["value"] * term_of(entry, entries, table)
    return LINKS[equation["link"]](sums)


def mixed(labels):
    table = raw().join(numbers(400, seed=1, labels=labels)[["a"]] * 30 + 100)
    table["y"] = numbers(400, seed=1, labels=labels).y
    table.loc[:7, "region"] = list("ppqqrrss")
    return table


@pytest.mark.parametrize(
    ("model", "labels", "settings"),
    [
        ("logistic", (0, 1), {}),
        ("logistic", ("good", "bad"), {"positive": "bad"}),
        ("logistic", ("r", "p", "q"), {}),
        (path(C=0.1, max_iter=5000), (0, 1), {}),
        (path("sklearn.linear_model.RidgeClassifier"), ("good", "bad"), {"positive": "bad"}),
        (path(SGD, loss="log_loss", alpha=30.0), ("r", "p", "q"), {}),
    ],
)
def test_the_results_alone_give_the_test_scores(tmp_path, model, labels, settings):
    table = mixed(labels)
    results, predictions, page = written(tmp_path, table, model, **settings)
    kinds = {entry["kind"] for entry in results["models"][0]["features"]["coefficients"]}
    assert kinds == {"number", "date", "gap", "category", "other"}
    scores = rebuilt(results, table.iloc[predictions.row - 1])
    assert scores.max(axis=1) == pytest.approx(predictions.score.to_numpy(), abs=1e-9)
    if len(labels) > 2:
        classes = np.array([each["label"] for each in results["data"]["classes"]])
        assert classes[scores.argmax(axis=1)].tolist() == predictions.predicted.tolist()
    assert "all that is needed to rebuild" in page


@pytest.mark.parametrize("saved", [False, True])
def test_a_scaler_and_a_classifier_are_rebuilt_too(tmp_path, saved):
    table = numbers().assign(a=lambda t: 50 + 9 * t.a)
    model = make_pipeline(StandardScaler(), LogisticRegression())
    if saved:
        model.fit(table[COLUMNS], table.y)
    results, predictions, _ = written(tmp_path, table, model)
    scores = rebuilt(results, table.iloc[predictions.row - 1])
    assert scores[:, 0] == pytest.approx(predictions.score.to_numpy(), abs=1e-9)


def test_other_pipelines_say_that_they_cannot_be_rebuilt(tmp_path):
    _, _, page = written(tmp_path, numbers(), make_pipeline(MinMaxScaler(), LogisticRegression()))
    assert "cannot be rebuilt" in page
    assert "per unit" not in page


def test_without_a_holdout_the_equation_is_that_of_all_rows(tmp_path):
    table = numbers()
    results, _, page = written(tmp_path, table, test_size=0, folds=3)
    reference = make_pipeline(StandardScaler(), LogisticRegression()).fit(table[COLUMNS], table.y)
    expected = reference.predict_proba(table[COLUMNS])[:, 1]
    assert rebuilt(results, table)[:, 0] == pytest.approx(expected)
    assert "The coefficients are those of a fit on all rows" in page


@pytest.mark.parametrize(
    ("model", "expected"),
    [
        ("logistic", ("l2", STRENGTH, 1.0, None)),
        (path(C=float("inf")), ("none", None, None, None)),
        (LinearSVC(penalty="l1", C=0.5), ("l1", "C", 0.5, None)),
        (SGDClassifier(penalty="elasticnet", alpha=0.01), ("elasticnet", "alpha", 0.01, 0.15)),
        (SGDClassifier(penalty=None), ("none", None, None, None)),
        (LogisticRegressionCV(Cs=[1e-9, 0.3], scoring="neg_log_loss"), ("l2", "C", 0.3, None)),
    ],
)
def test_the_penalty_is_the_one_that_was_used(model, expected):
    penalty = output(numbers(), model).features.equation.penalty
    assert (penalty.kind, penalty.parameter, penalty.strength, penalty.l1_ratio) == expected


def test_a_mean_or_median_of_a_few_people_is_withheld(tmp_path):
    table = numbers().assign(pay=np.nan, award=0.0, flag=0)
    table.loc[:2, "pay"] = [41_000.5, 52_345.5, 90_000.5]
    table.loc[5, ["award", "flag"]] = [300_000.0, 1]
    results, _, page = written(tmp_path, table, train=table)
    entries = {e["term"]: e for e in results["models"][0]["features"]["coefficients"]}
    assert {term for term, entry in entries.items() if entry["withheld"]} == {"pay", "award"}
    for term in ("pay", "award"):
        assert [entries[term][key] for key in ("fill", "centre", "scale")] == [None] * 3
    assert "cannot be rebuilt" in page


def test_many_rows_of_a_few_entities_give_no_centre():
    table = numbers(400).assign(person=np.arange(400) // 50)
    assert {e.centre for e in output(table, group="person").features.coefficients} == {None}


def test_the_order_of_withheld_categories_does_not_name_them():
    table = numbers(600).assign(client=[f"client {row % 30:02}" for row in range(600)])
    entries = output(table, train=table).features.coefficients
    sizes = [abs(entry.value) for entry in entries if entry.withheld]
    assert len(sizes) == 30
    assert sizes == sorted(sizes, reverse=True)
    assert not any(entry.category for entry in entries)


def test_a_huge_equation_is_capped_and_the_page_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr("reportgen.models.explaining.coefficients.MOST_COEFFICIENTS", 7)
    _, _, page = written(tmp_path, numbers(labels=("p", "q", "r")))
    assert "Of its 12 coefficients, results.json holds only the first 6." in page
    assert "cannot be rebuilt" in page


def test_only_terms_on_one_scale_are_ranked_by_size(tmp_path):
    table = numbers(1000).assign(a=lambda t: t.a * 3000)[["d", "c", "b", "a", "y"]]
    pattern = r" ([abcd]) −?\d+\.(\d+)"
    for model, ranked in (("logistic", True), (path(max_iter=5000), False)):
        _, _, page = written(tmp_path / str(ranked), table, model)
        section = page.partition("The model’s coefficients")[2].partition("A positive")
        rows = re.findall(pattern, section[0])
        # Unscaled, the feature that matters most has the smallest coefficient.
        assert [name for name, _ in rows] == COLUMNS
        assert {len(digits) for _, digits in rows} == {3 if ranked else 5}
        assert ("largest come first" in section[2]) == ranked
    assert [entry.term for entry in output(table, path()).features.coefficients] == list("dcba")
