"""Labels that are no class: in the predictions, in the truth, and under another numbering."""

import pandas as pd
import pytest

import reportgen
from tests.documents.conftest import words


def answers(*extra, yes="yes", no="no"):
    """Of 50 positives 35 are found; of 50 negatives 2 are flagged. `extra` are more rows."""
    rows = [(yes, yes)] * 35 + [(yes, no)] * 15 + [(no, no)] * 48 + [(no, yes)] * 2
    return pd.DataFrame([*rows, *extra], columns=["y", "guess"])


def audit(table, **settings):
    return reportgen.audit(table, target="y", **{"prediction": "guess", **settings})


def labels(results):
    return [each.label for each in results.data.classes]


@pytest.mark.parametrize("stray", ["I cannot say", "Indeterminate", "maybe", "NA", "", None])
def test_a_stray_answer_is_in_no_cell_of_a_binary_matrix(stray):
    results = audit(answers(*[("yes", stray)] * 10, *[("no", stray)] * 30))
    test = {key: figure.value for key, figure in results.models[0].test.items()}
    assert labels(results) == ["no", "yes"]
    assert [test[key] for key in ("tp", "fn", "tn", "fp")] == [35, 15, 48, 2]
    assert (test["recall"], test["specificity"]) == pytest.approx((35 / 60, 48 / 80))
    assert (test["precision"], test["npv"]) == pytest.approx((35 / 37, 48 / 63))
    assert (test["accuracy"], test["accuracy_answered"]) == pytest.approx((83 / 140, 0.83))
    assert test["coverage"] == pytest.approx(100 / 140)
    assert "no_valid_answer" in [found.id for found in results.findings]


def test_the_matrix_has_a_third_column_that_quotes_nothing(tmp_path):
    results = audit(answers(*[("yes", "Ask Dr Rey")] * 10, ("no", "Ask Dr Rey")))
    paths = results.save(tmp_path, "html,md")
    page = words((tmp_path / "report.html").read_text("utf-8"))
    assert "Predicted yes No valid answer" in page
    assert "and found. 10 17%" in page
    assert not any("Rey" in path.read_text("utf-8") for path in paths)


def test_a_gate_on_coverage_holds_when_every_row_is_answered():
    assert audit(answers(), gates="coverage >= 1").verdict == "pass"
    assert audit(answers(("no", None)), gates="coverage >= 1").verdict == "fail"


def test_true_and_false_still_answer_0_and_1_beside_a_refusal():
    table = answers(("1", "refused"), yes="1", no="0").replace(
        {"guess": {"1": "True", "0": "False"}}
    )
    assert audit(table).models[0].test["tp"].value == 35


def test_a_named_positive_keeps_the_task_binary():
    table = answers(*[("cat", "owl")] * 5, yes="cat", no="dog")
    assert labels(audit(table, positive="cat")) == ["dog", "cat"]
    assert labels(audit(table)) == ["cat", "dog", "owl"]


@pytest.mark.parametrize(
    "stray", [["eel"], ["I do not know"] * 3, ["unknown"] * 3, ["Sorry"] * 3, ["a@b.org"] * 3]
)
def test_among_several_classes_free_text_and_a_lone_label_are_no_class(stray):
    table = answers(("owl", "owl"), *[("owl", each) for each in stray], yes="cat", no="dog")
    results = audit(table)
    assert labels(results) == ["cat", "dog", "owl"]
    assert results.models[0].classes[2].figures["recall"].value == 1 / (1 + len(stray))


def test_mostly_invalid_answers_are_refused_without_quoting_free_text():
    table = answers(*[("yes", "Y")] * 60, *[("no", "Ask Dr Rey")] * 41)
    with pytest.raises(reportgen.InputError, match=r'50% of the rows.*"Y" against') as caught:
        audit(table)
    assert "Rey" not in str(caught.value)


def test_a_blank_prediction_beside_a_blank_score_is_left_out():
    table = answers(("yes", None)).assign(score=[0.9, 0.1] * 50 + [None])
    assert audit(table, scores="score").models[0].test["coverage"].value == 1


@pytest.mark.parametrize("stray", ["1:?", "-100", "-1", "unknown", "9"])
@pytest.mark.parametrize("rows", [1, 20])
def test_a_word_for_a_missing_truth_is_named(stray, rows):
    with pytest.raises(reportgen.InputError, match=r"row 101.*keep=") as caught:
        audit(answers(*[(stray, "0")] * rows, yes="1", no="0"))
    assert f'"{stray}"' in str(caught.value)


@pytest.mark.parametrize("stray", ["unknown", "maybe"])
def test_one_stray_in_both_columns_makes_no_third_class(stray):
    with pytest.raises(reportgen.InputError, match="row 101"):
        audit(answers((stray, stray)))


@pytest.mark.parametrize("how", [{}, {"thresholds": 0.5}, {"choose_threshold": "f1"}])
@pytest.mark.parametrize("confidence", [0, None])
def test_a_refusal_stays_one_whatever_its_confidence_and_the_threshold(how, confidence):
    table = answers(*[("yes", "I cannot say")] * 20).assign(c=[0.9] * 100 + [confidence] * 20)
    with pytest.raises(reportgen.InputError, match="confidence"):
        audit(table, scores="c")
    model = audit(table, scores="c", score_kind="confidence", **how).models[0]
    assert model.test["coverage"].value == 100 / 120
    assert model.thresholds[2].figures["recall"].value == 35 / 70


def test_a_missing_truth_is_not_learnt_as_a_class(refusal):
    table = answers(*[("unknown", "no")] * 20)
    assert '"unknown"' in refusal(table)
    assert '"-100"' in refusal(pd.DataFrame({"y": [0, 1, 2, 3, -100] * 9, "x": 1.0}))


def test_a_third_class_stays_one_if_it_is_predicted_named_or_next_in_line():
    assert len(labels(audit(answers(*[("maybe", "maybe")] * 6)))) == 3
    assert len(labels(audit(answers(("maybe", "no")), class_names={"maybe": "Maybe"}))) == 3
    assert len(labels(audit(answers(*[("2", "1")] * 9, yes="1", no="0")))) == 3


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("y,p\n0,1\n1,2\n0,1\n", {"prediction": "p"}),
        ("y,p\n1,0\n2,1\n3,2\n3,error\n", {"prediction": "p"}),
        ("y,p0,p1,p2\n1,.8,.1,.1\n2,.1,.8,.1\n3,.1,.1,.8\n", {"class_scores": "p"}),
    ],
)
def test_classes_that_are_off_by_one_are_refused(text, options, refusal):
    assert "off by one" in refusal(text, **options)


@pytest.mark.parametrize(
    "cells", [[["a"], ["a", "b"], []], [(0, 1), (1, 0), (1, 1)], ["a", "b", "c", "a|b", "b|c"]]
)
def test_lists_of_labels_are_refused(cells, refusal):
    assert "multi-label" in refusal(pd.DataFrame({"y": cells, "p": cells}), prediction="p")


def test_bands_and_names_with_commas_are_no_lists(read):
    for cells in (["(0, 10]", "(10, 20]", "(20, 30]"], ["Paris, TX", "Paris", "Rome, GA"]):
        assert (
            len(read(pd.DataFrame({"y": cells, "p": cells}), prediction="p").summary.classes) == 3
        )
