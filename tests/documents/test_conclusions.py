"""What the pages conclude, read against tables whose truth is known."""

import re

import numpy as np
import pandas as pd
from pytest import approx
from scipy.stats import beta

import reportgen
from reportgen.documents.formats import make_documents
from reportgen.documents.html import to_html
from tests.documents.conftest import borrowers, patients, scored, words


def page_one(results):
    return words(to_html(results, {})).partition("Contents")[0]


def test_a_risk_model_leads_with_ranking_and_calibration(documents):
    table, front = borrowers(6_000), page_one(documents.results("risk model"))
    expected, seen = table.score.mean() / 1.5, table.y.mean()
    assert f"expect {expected:.1%} of the cases to be positive, and {seen:.1%} are" in front
    assert "Observed / expected" in front
    assert not re.search("it finds|Accuracy|Recall", front)


def test_the_summary_follows_page_one(documents):
    summary = make_documents(documents.results("risk model"), ["md"]).files["summary.md"].decode()
    assert "| Calibration slope |" in summary
    assert "Recall" not in summary


def test_a_threshold_that_was_not_given_is_called_an_assumption():
    assert "0.5 is assumed" in page_one(scored())
    assert "assumed" not in page_one(scored(thresholds=0.5))


def test_a_slice_table_is_a_back_test(documents):
    rows = borrowers(6_000).query("region == 'West'")
    events, mean = rows.y.sum(), rows.score.mean()
    p = beta.cdf(mean, events + 0.5, len(rows) - events + 0.5)
    page = words(to_html(scored(borrowers(6_000), slices="region"), {}))
    row = page.partition(f"West {len(rows):,} {events} positive")[2].partition("All test")[0]
    assert f"{events / rows.score.sum():.2f}" in row
    assert row.split()[-1] == f"{p:.{3 if p < 0.1 else 2}f}"


def test_the_recalibration_to_deploy_is_shown_only_where_it_is_needed(documents):
    assert "Recalibration, tried" in words(documents.html("risk model"))
    assert "Recalibration, tried" not in words(to_html(scored(borrowers(6_000)), {}))


def test_a_threshold_moves_with_the_recalibration():
    table = borrowers(20_000).assign(score=lambda rows: rows.score / 2)
    [found] = [f for f in scored(table, thresholds=0.05).findings if f.id == "miscalibration"]
    # The true risks are twice the scores.
    assert float(re.search(r"with it, to ([\d.]+)\.", found.advice)[1]) == approx(0.1, abs=0.006)


def test_no_test_rows_are_asked_for_where_the_development_sample_is_too_small():
    results = scored(borrowers(20_000), train=borrowers(300, seed=1))
    [check] = [each for each in results.checks if each.id == "performance_drop"]
    assert (check.status, check.more_rows) == ("inconclusive", None)
    assert "development sample is too small" in check.reason


def test_a_rival_with_the_same_ranking_is_judged_by_its_calibration(documents):
    said = "“rival” ranks the cases exactly as “score” does. It is better calibrated"
    assert said in page_one(documents.results("risk model"))


def test_a_trade_off_between_two_models_is_named():
    table = patients().assign(eager=lambda rows: rows.score**0.5)
    front = page_one(scored(table, scores=["score", "eager"]))
    assert re.search(r"more sensitive \(recall \+[^)]*\) but less specific", front)


def test_page_one_names_what_is_inconclusive_and_the_rows_that_it_needs():
    front = page_one(scored(patients(200)))
    assert re.search(r"Inconclusive: calibration \(about [\d,]+ more test rows", front)
    assert "Nothing was found" not in front


def test_nothing_found_never_stands_beside_a_failed_gate():
    table = patients(20_000)
    assert "Nothing was found" in page_one(scored(table, gates="roc_auc >= 0.6"))
    assert "Nothing was found" not in page_one(scored(table, gates="roc_auc >= 0.99"))


def test_a_gate_on_a_chosen_threshold_says_that_it_is_cross_fitted():
    results = scored(choose_threshold="youden", gates=["recall >= 0.5", "roc_auc >= 0.5"])
    assert [gate.description.split()[0] for gate in results.gates] == ["Cross-fitted", "ROC"]


def test_page_one_names_the_weakest_class_and_what_it_is_taken_for():
    called = ["cat"] * 50 + ["dog"] * 45 + ["cat"] * 5 + ["fox"] * 20 + ["dog"] * 25 + ["cat"] * 5
    table = pd.DataFrame({"y": np.repeat(["cat", "dog", "fox"], 50), "called": called})
    front = page_one(reportgen.audit(table, target="y", prediction="called"))
    assert "weakest class is “fox”, with a recall of 40%" in front
    assert "takes 50% of those cases for “dog”" in front


def test_the_classes_come_before_the_roc_curves(documents):
    page = documents.html("3 classes")
    assert page.index('<section id="classes">') < page.index('<section id="ranking">')
