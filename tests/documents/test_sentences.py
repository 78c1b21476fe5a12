"""Sentences of the report, read against the numbers that they stand beside."""

import re

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from reportgen.documents.escaping import typeset
from reportgen.documents.html import to_html
from reportgen.wording.numbers import in_full, percent
from tests.documents.conftest import patients, scored, words


def page_one(page):
    return words(page).partition("Contents")[0]


def test_page_one_gives_the_chosen_threshold_and_its_goal(documents):
    threshold = documents.results("chosen threshold").models[0].choice.threshold
    said = rf"threshold to deploy is {threshold}, chosen for [^.]*recall of at least 90%"
    assert re.search(said, page_one(documents.html("chosen threshold")))


@pytest.mark.parametrize(
    ("amount", "text"), [(600.0, "600"), (-1.25, "−1.25"), (0.123456789012, "0.123456789012")]
)
def test_a_threshold_to_deploy_keeps_every_digit(amount, text):
    assert in_full(amount) == text


def test_page_one_counts_the_entities(documents):
    said = f"{patients().clinic.nunique()} distinct values of “clinic”"
    assert said in page_one(documents.html("weights and groups"))


def test_page_one_says_how_a_second_score_did():
    table = patients()
    page = to_html(scored(table, scores=["score", "mass"]), {})
    figures = re.search(
        r"“mass” does worse than “score” \(AUC (\S+) against (\S+)\)", page_one(page)
    ).groups()
    expected = [roc_auc_score(table.y, table[column]) for column in ("mass", "score")]
    assert list(map(float, figures)) == pytest.approx(expected, abs=0.005)


def test_a_difference_in_accuracy_is_in_points(documents):
    table = words(documents.html("20 long models")).partition("Paired comparisons")[2]
    assert re.search(r"−\d+ pts −\d+ to −\d+ pts", table)


def test_many_classes_have_no_positive_cases(documents):
    assert not re.search(r"(positive|negative|flagged) case", words(documents.html("3 classes")))


def test_a_plot_of_some_classes_says_how_many_it_draws(documents):
    assert "40 of the 300 classes are drawn" in words(documents.html("300 classes"))


def test_one_class_earns_no_praise_for_missing_nothing(documents):
    flagged = len(patients().query("y == 0 and score >= 0.5"))
    assert f"all negative, and it wrongly flags {flagged}." in words(documents.html("one class"))


def test_a_night_without_positives_says_nothing_of_finding_them(documents):
    text = words(documents.html("one class"))
    assert "no test row is “1”" in page_one(documents.html("one class"))
    assert re.search(r"Moving it to 0.3 raises \d+ more false alarms\.", text)
    assert "ROC and precision–recall: the rows hold only one class." in text
    assert "Recall, specificity" not in text


def test_a_threshold_that_changes_one_count_says_that_the_other_stays():
    table = pd.DataFrame({"y": [0, 0, 1, 1], "score": [0.1, 0.2, 0.4, 0.9]})
    said = "0.3 finds 1 more case and raises an unchanged number of false alarms."
    assert said in words(to_html(scored(table, thresholds=[0.5, 0.3]), {}))


def test_page_one_counts_a_handful_of_rows_as_they_are(documents):
    ill, well = (patients(24).query(f"y == {label}").score >= 0.5 for label in (1, 0))
    assert (
        f"Of the {len(ill)} positive cases it finds {ill.sum()}; "
        f"of the {len(well)} negative cases it wrongly flags {well.sum()}."
    ) in page_one(documents.html("24 rows"))


def test_a_clear_but_small_lead_is_printed_with_the_digits_that_show_it():
    table = patients(20_000)
    table["blurred"] = table.score + np.random.default_rng(1).normal(0, 0.02, len(table))
    page = page_one(to_html(scored(table, scores=["score", "blurred"]), {}))
    behind, ahead = re.search(r"does worse than “score” \(AUC (\S+) against (\S+)\)", page).groups()
    assert float(behind) < float(ahead) < float(behind) + 0.005


def test_the_table_of_many_classes_adds_up(documents):
    table = words(documents.html("300 classes")).partition("Rows in each class")[2]
    assert "292 other classes 1,752 97% All 1,800 100%" in table


def test_names_in_a_finding_are_escaped_and_isolated_and_its_ranges_stay_whole():
    assert typeset('Of "<b>مريض", 245 are in 0.1–0.25.') == (
        'Of <bdi dir="ltr">“&lt;b&gt;مريض”</bdi>, 245 are in <span class="whole">0.1–0.25</span>.'
    )


def test_checks_that_do_not_apply_are_named_at_the_back_and_not_counted(documents):
    text, checks = words(documents.html("labels")), documents.results("labels").checks
    assert text.count("there is no history") == 1
    assert all(check.id in text for check in checks)
    applying = sum(check.status != "not_run" for check in checks)
    assert f"Of the {applying} checks that apply" in page_one(documents.html("labels"))


def test_a_slight_error_in_calibration_is_said_to_be_no_finding():
    def said(positives):
        table = pd.DataFrame({"y": np.arange(10_000) < positives, "score": 0.3})
        return words(to_html(scored(table), {}))

    assert "probabilities run low" in said(3_200)
    assert ["real, but small enough" in said(n) for n in (3_000, 3_200, 5_000)] == [0, 1, 0]


def test_a_share_under_one_per_cent_is_not_rounded_up_to_it():
    assert [percent(share) for share in (0.005, 0.0065, 0.0002, 0.012)] == [
        "0.5%",
        "0.6%",
        "0.02%",
        "1%",
    ]


@pytest.mark.parametrize(("cases", "test"), [(4, "that of two independent AUCs"), (5, "DeLong’s")])
def test_a_comparison_names_the_test_that_it_used(cases, test):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"y": np.arange(100) < cases, "a": rng.random(100), "b": rng.random(100)})
    assert f"The p-value is {test}" in words(to_html(scored(table, scores=["a", "b"]), {}))
