"""Sentences of the report, read against the numbers that they stand beside."""

import re

import pytest
from sklearn.metrics import roc_auc_score

from reportgen.render.figures.axis import across
from reportgen.render.html import to_html
from reportgen.wording.numbers import in_full
from tests.render.conftest import patients, scored, words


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
    figures = re.search(r"“mass” does worse \(AUC (\S+) against (\S+)\)", page_one(page)).groups()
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


def test_checks_that_need_a_history_share_a_row_and_are_all_named(documents):
    text = words(documents.html("labels"))
    assert text.count("There is no history") == 1
    assert all(check.id in text for check in documents.results("labels").checks)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("scores", [(-1.7e308, 1.7e308), (0, 1.7e308), (1.7e308,), (-1.7e308,)])
def test_an_axis_holds_scores_near_the_largest_float(scores):
    axis = across("Score", scores)
    assert len(axis.ticks) > 1
    assert all(0 <= place <= 1 for place in axis.place([*scores, *axis.ticks], 0, 1))
