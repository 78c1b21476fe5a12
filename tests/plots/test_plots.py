"""What each plot shows, read from the artists of its axes."""

import numpy as np
import pytest
from matplotlib.figure import Figure

from reportgen.plots import PLOTS, available
from reportgen.plots.trends import Trend, trend
from reportgen.results.estimate import Estimate
from tests.plots.cases import (
    AWKWARD,
    CASES,
    GRID,
    LONG,
    estimate,
    model,
    multiclass,
    results,
    rivals,
    runs,
    slicing,
    trained,
)

SCORES = {"distribution", "rates", "roc", "precision_recall", "gains"}
PROBABILITIES = {"calibration", "decision_curve"}
FITTED = {"folds", "roc_folds", "importance", "learning_curve"}


def drawn(audit, name):
    return audit.plot(name, Figure().subplots(1, PLOTS[name].count(audit)))


def words(texts):
    return [text.get_text() for text in texts]


def legend(ax):
    return words(ax.get_legend().get_texts())


def line(ax, label):
    [found] = [each for each in ax.lines if each.get_label() == label]
    return found


@pytest.mark.parametrize(
    ("case", "expected"),
    [
        ("close thresholds", SCORES | PROBABILITIES),
        ("trained", SCORES | PROBABILITIES | FITTED | {"slices_0"}),
        ("3 models", SCORES | PROBABILITIES | {"models_roc", "models_precision_recall"}),
        ("3 classes", {"roc", "calibration"}),
        ("30 classes", {"roc", "calibration", "confusion", "classes"}),
        ("300 classes", {"roc", "calibration", "classes"}),
    ],
)
def test_only_the_plots_that_apply_are_offered(case, expected):
    assert set(available(CASES[case]())) == expected


def test_labels_alone_have_no_plots():
    assert available(results(model(ranking=None, calibration=None, decision_curve=None))) == []


def test_the_roc_curve_and_its_operating_point_are_where_the_results_say():
    ax = drawn(results(model()), "roc")
    x, y = max(ax.lines, key=lambda each: len(each.get_xdata())).get_data()
    assert y == pytest.approx(np.array(x) ** 0.25)
    assert line(ax, "Operating point").get_xydata().tolist() == [[0.125, 0.125**0.25]]
    assert legend(ax) == ["Operating point", "Other threshold", "No skill"]


@pytest.mark.parametrize("name", ["distribution", "rates", "roc", "precision_recall"])
def test_every_close_threshold_is_labelled(name):
    ax = drawn(results(model(thresholds=(0.5, 0.5001, 0.51))), name)
    assert sorted(words(ax.texts)) == ["0.5", "0.5001", "0.51"]


def test_a_long_list_of_thresholds_is_thinned_but_keeps_the_operating_point():
    labels = words(drawn(results(model(thresholds=(0.555, *GRID[1:-1]))), "roc").texts)
    assert "0.555" in labels
    assert 4 <= len(labels) <= 7


def test_tied_precision_is_drawn_in_steps():
    tied = model()
    tied["ranking"]["precision_recall"] = {"x": [0, 0.5, 1], "y": [0.9, 0.9, 0.3]}
    [curve] = [
        each
        for each in drawn(results(tied), "precision_recall").lines
        if len(each.get_xdata()) == 3
    ]
    assert curve.get_path().vertices.tolist()[-3:] == [[0.5, 0.9], [0.5, 0.3], [1, 0.3]]


def test_the_histograms_stand_back_to_back():
    ax = drawn(results(model()), "distribution")
    totals = {bars.get_label(): bars.get_data().values.sum() for bars in ax.patches}
    assert totals == pytest.approx({"Diabetic": 1, "Healthy": -1})


def test_a_class_without_rows_is_left_out_of_the_histogram():
    quiet = model()
    quiet["ranking"]["distribution"]["positives"] = [0] * 20
    assert legend(drawn(results(quiet), "distribution")) == ["Healthy"]


def test_awkward_names_stay_literal():
    audit = trained(AWKWARD, classes=AWKWARD[:2])
    keys = drawn(audit, "distribution").get_legend().get_texts()
    rows = drawn(audit, "slices_0")[0].get_yticklabels()
    assert words(keys) == ["_hidden", "$a$ <b>&"]
    assert words(rows)[:4] == ["$a$ <b>&", "_hidden", "two lines", AWKWARD[3]]
    assert not any(text.get_parse_math() for text in (*keys, *rows))


def test_shortened_names_stay_distinct():
    names = words(drawn(multiclass(30, LONG), "confusion").get_yticklabels())
    assert len({name for name in names if "…" in name}) == 30


def test_the_heat_map_has_the_actual_class_in_its_rows():
    ax = drawn(multiclass(10, ""), "confusion")
    cells = {text.get_position(): text.get_text() for text in ax.texts}
    assert [cells[column, 0] for column in range(3)] == ["20", "64", "16"]
    [shade] = [each for each in ax.patches if each.get_path().contains_point((1, 0))]
    assert shade.get_label() == "50–75%"
    assert "No valid answer" not in words(ax.get_xticklabels())


def test_invalid_answers_get_the_last_column_of_the_heat_map():
    ax = drawn(CASES["invalid answers"](), "confusion")
    assert words(ax.get_xticklabels())[12:] == ["No valid answer"]
    [shade] = [each for each in ax.patches if each.get_path().contains_point((12, 1))]
    assert shade.get_label() == "25–50%"


def test_the_largest_slices_are_shown_in_their_own_order():
    names = [f"shop {index}" for index in range(40)]
    assert words(drawn(trained(names), "slices_0")[0].get_yticklabels()) == names[-24:]


def test_a_hidden_slice_is_left_out():
    column = slicing("abcd")
    column["slices"][1] |= {"figures": {}, "hidden": True}
    ax = drawn(results(model(slices=[column])), "slices_0")[1]
    recalls = [part["figures"]["recall"]["value"] for part in column["slices"][2:]]
    assert words(ax.figure.axes[0].get_yticklabels()) == ["a", "c", "d"]
    assert line(ax, "Slice, 95% interval").get_xydata().tolist() == [
        [recalls[0], 1],
        [recalls[1], 2],
    ]


def test_only_the_first_six_slice_columns_are_drawn():
    names = available(results(model(slices=[slicing("ab", column) for column in "stuvwxyz"])))
    assert [name for name in names if "slices" in name] == [f"slices_{n}" for n in range(6)]


def test_an_undefined_slice_metric_says_so():
    assert [words(ax.texts).count("undefined") for ax in drawn(trained(), "slices_0")] == [1, 0, 0]


def test_among_many_classes_the_weakest_are_named():
    audit = multiclass(30)
    for names in (legend(drawn(audit, "roc")), words(drawn(audit, "classes").texts)):
        assert {"class 0", "class 1"} <= set(names)
        assert "class 29" not in names


def test_among_many_models_the_audited_one_and_its_best_rivals_are_named():
    named = ["model 0", "model 19", "model 18", "model 17", "16 more models", "No skill"]
    assert legend(drawn(rivals(20), "models_roc")) == named


def test_calibration_of_rare_events_is_not_squeezed_into_a_corner():
    bins = [{"predicted": p, "observed": estimate(p, p / 2)} for p in (0.0005, 0.001, 0.002, 0.04)]
    ax = drawn(results(model(calibration={"bins": bins, "error": 0})), "calibration")
    top = ax.get_xlim()[1]
    assert top < 0.1
    assert (ax.transData - ax.transAxes).transform((top / 4, top / 4)) == pytest.approx([0.5, 0.5])
    assert ax.get_xlabel() == "Predicted probability (square-root scale)"


def test_a_trend_marks_failures_and_the_baseline_and_leaves_a_gap_where_undefined():
    ax = Figure().subplots()
    trend(ax, Trend(runs([0.8, None, 0.7, 0.4], failed={1, 3}), "recall", Estimate(value=0.8)))
    assert line(ax, "Run failed").get_xydata().tolist() == [[3, 0.4]]
    assert set(line(ax, "Baseline").get_ydata()) == {0.8}
    [band] = ax.collections
    spans = [tuple(path.get_extents().intervalx) for path in band.get_paths()]
    assert spans == [(-0.25, 0.25), (1.75, 3.25)]
    assert words(ax.get_xticklabels()) == ["1 Jan", "2 Jan", "3 Jan", "4 Jan"]
