"""What the sections on the data and the model choose to show."""

import pandas as pd
import pytest

import reportgen
from reportgen.documents.html import to_html
from reportgen.documents.images import draw
from reportgen.documents.views import (
    calibration,
    classes,
    confusion,
    data,
    models,
    ranking,
    slices,
    split,
    thresholds,
)
from reportgen.results.estimate import Estimate
from tests.documents.conftest import patients, scored, words


def with_estimate(results, key, low, high):
    first = results.models[0]
    test = first.test | {key: Estimate(value=(low + high) / 2, low=low, high=high)}
    return results.model_copy(update={"models": (first.model_copy(update={"test": test}),)})


def labelled(counts):
    """`counts` is by actual and predicted class: {"ab": 2} takes a for b twice."""
    rows = [tuple(pair) for pair, count in counts.items() for _ in range(count)]
    table = pd.DataFrame(rows, columns=["y", "guess"])
    return reportgen.audit(table, target="y", prediction="guess")


def sliced(sizes):
    sites = [f"site {index}" for index, size in enumerate(sizes) for _ in range(size)]
    return scored(patients(len(sites)).assign(site=sites), slices="site")


@pytest.mark.parametrize(("case", "own", "rest"), [("3 classes", 3, 0), ("30 classes", 8, 22)])
def test_classes_beyond_the_largest_share_a_row(documents, case, own, rest):
    view = data.view(documents.results(case))
    assert (len(view.classes), len(view.rest)) == (own, rest)


def test_the_split_leads_with_auc_and_names_each_fold(documents):
    view = split.view(documents.results("trained"))
    assert (view.lead, list(view.folds)) == ("roc_auc", ["1", "2", "3"])


@pytest.mark.parametrize(
    ("mistakes", "lead"),
    [({}, "faultless"), ({"ab": 3, "bc": 2}, "commonest"), ({"ab": 2, "bc": 2}, "tied")],
)
def test_a_mistake_is_the_commonest_only_without_a_tie(mistakes, lead):
    assert confusion.view(labelled({"aa": 20, "bb": 20, "cc": 20} | mistakes)).lead == lead


def test_a_mistake_is_shaded_from_a_twentieth_of_its_class():
    view = confusion.view(labelled({"aa": 37, "ab": 2, "ac": 1, "bb": 20, "cc": 20}))
    assert [shade for shade, _ in view.grid[0]] == ["right", "wrong", "slight"]


def test_the_extremes_of_recall_name_every_class_that_has_them():
    view = classes.view(labelled({"aa": 30, "bb": 20, "ca": 10}))
    ends = [(recall.value, names) for recall, names in view.extremes]
    assert (ends, view.never_predicted) == ([(0, ["c"]), (1, ["a", "b"])], ["c"])


def test_a_cross_fitted_rule_has_no_one_operating_threshold(documents):
    view = thresholds.view(documents.results("chosen threshold"))
    assert (view.against, view.operating) == ("rule", None)


@pytest.mark.parametrize(
    ("low", "high", "skill"),
    [(0.6, 0.7, "better"), (0.502, 0.6, "barely"), (0.5, 0.6, "unclear"), (0.3, 0.4, "backwards")],
)
def test_the_ranking_is_judged_by_its_interval(documents, low, high, skill):
    results = with_estimate(documents.results("24 rows"), "roc_auc", low, high)
    assert ranking.view(results).skill == skill


@pytest.mark.parametrize(
    ("low", "high", "slope"),
    [
        (0.9, 1.1, None),
        (1.1, 1.5, "flat"),
        (0.2, 0.8, "extreme"),
        (-0.2, 0.5, "uninformative"),
        (-0.9, -0.1, "backwards"),
    ],
)
def test_the_slope_is_judged_by_its_interval(documents, low, high, slope):
    results = with_estimate(documents.results("24 rows"), "calibration_slope", low, high)
    assert calibration.view(results).slope == slope


def test_a_rival_that_is_mostly_noise_does_worse():
    view = models.view(scored(scores=["age", "mass"], score_kind="higher"))
    assert (view.conclusions, view.tests) == ({"worse": ["mass"]}, [("roc_auc", "paired")])


def test_hidden_slices_do_not_count_towards_the_cap():
    results = sliced([12] * 20 + [2] * 10)
    (table,) = slices.view(results).tables
    assert (len(table.shown), len(table.hidden), table.unlisted) == (21, 4, 6)
    page = words(to_html(results, draw(results)))
    assert "The slices of “site”, each" in page
    assert "6 hidden slices are not listed." in page


def test_the_caption_and_the_table_count_the_pooled_slice_once():
    results = sliced([12] * 26 + [3] * 10)
    (table,) = slices.view(results).tables
    assert [each.rows for each in table.shown] == [12] * 23 + [30]
    page = words(to_html(results, draw(results)))
    assert "The 24 largest of the 27 slices of “site”" in page
    assert "The 24 largest of 27 slices are shown" in page
