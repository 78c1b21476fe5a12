"""Labels, their spellings, and the classes that they make."""

import numpy as np
import pandas as pd
import pytest

from reportgen.dataset.dataset import SavedInputs
from reportgen.settings import limits


def table(y_true, guess=None):
    return pd.DataFrame({"y": y_true, "guess": y_true if guess is None else guess}).to_csv(
        index=False
    )


def labels(dataset):
    return [one.label for one in dataset.summary.classes]


@pytest.fixture
def guessed(read):
    return lambda y_true, guess=None, **options: read(
        table(y_true, guess), prediction="guess", **options
    )


@pytest.mark.parametrize(
    "pair", [("0", "1"), ("-1", "1"), ("FALSE", "TRUE"), ("No", "Yes"), ("negative", "positive")]
)
def test_the_positive_of_a_known_pair_is_known(pair, guessed):
    dataset = guessed(pair[::-1])
    assert (labels(dataset), dataset.y_true.tolist()) == (list(pair), [1, 0])


def test_the_positive_comes_second_even_if_it_sorts_first(guessed):
    assert labels(guessed(["bad", "good"], positive="BAD")) == ["good", "bad"]


def test_an_unclear_positive_is_asked_for(refusal):
    message = refusal(table(["bad", "good"]), prediction="guess")
    assert "--positive" in message
    assert '"bad" and "good"' in message


def test_none_and_na_are_classes_and_regions(read):
    dataset = read(
        "y,p,region\nNone,NA,NA\nNA,NA,EU\nMild,None,\n", prediction="p", slices="region"
    )
    assert labels(dataset) == ["Mild", "NA", "None"]
    assert dataset.slices["region"].tolist()[:2] == ["NA", "EU"]
    assert dataset.slices["region"].isna().tolist() == [False, False, True]


@pytest.mark.parametrize(
    ("rows", "options"),
    [
        ("0,1\n1,1\nNA,0\n", {"prediction": "s"}),
        ("no,yes\nyes,yes\nNA,yes\n", {"prediction": "s"}),
        ("cat,0.1\ndog,0.9\nNA,0.5\n", {"scores": "s", "positive": "dog"}),
    ],
)
def test_na_in_a_binary_audit_is_a_missing_label(rows, options, read):
    dataset = read("y,s\n" + rows, **options)
    assert dataset.y_true.tolist() == [0, 1]
    assert [(one.kind, one.rows) for one in dataset.summary.exclusions] == [("blank", 1)]


def test_none_can_be_one_of_two_classes(read):
    assert labels(read("y,s\nNone,0.1\nMild,0.9\n", scores="s", positive="Mild")) == [
        "None",
        "Mild",
    ]


def test_awkward_names_are_ordinary_classes(guessed):
    assert labels(guessed(["accuracy", "_x", "<b>"])) == ["<b>", "_x", "accuracy"]


def test_spellings_of_one_class_are_merged_and_listed(guessed):
    dataset = guessed(["Yes", "yes", " yes ", "yes", "no"])
    assert dataset.y_true.tolist() == [1, 1, 1, 1, 0]
    [merged] = dataset.summary.merged
    assert (merged.label, set(merged.spellings)) == ("yes", {"Yes", "yes", " yes "})


@pytest.mark.parametrize("guess", [[1.0, 0.0], ["1", "0"], [True, False], ["TRUE", "false"]])
def test_spellings_match_across_target_predictions_model_and_positive(guess, read):
    model = SavedInputs("m", ("x",), tuple(map(str, guess)))
    frame = pd.DataFrame({"y": [1, 0], "p": guess, "x": [0.1, 0.2]})
    dataset = read(frame, prediction="p", positive=guess[0], saved=[model])
    assert labels(dataset) == ["0", "1"]
    assert dataset.given[0].test.labels.tolist() == dataset.saved_classes["m"].tolist() == [1, 0]


@pytest.mark.parametrize("twins", [("A", "a"), ("01", "1")])
def test_lookalikes_in_one_column_stay_apart(twins, guessed):
    dataset = guessed([*twins, "z"])
    assert labels(dataset) == [*twins, "z"]
    assert dataset.summary.lookalikes == (twins,)


def test_two_columns_that_pair_off_are_matched(guessed):
    dataset = guessed(["Cat", "Dog", "01"], ["cat", "DOG", "1"])
    assert dataset.given[0].test.labels.tolist() == dataset.y_true.tolist()


def test_classes_are_in_natural_order(guessed):
    assert labels(guessed(["g10", "g2", "10", "9"])) == ["9", "10", "g2", "g10"]


@pytest.mark.parametrize("stored", [False, True])
def test_ordered_categories_keep_their_order(stored, read):
    order = ["low", "mid", "high"]
    values = pd.Categorical(["high", "low", "mid"], order, ordered=True)
    frame = pd.DataFrame({"y": values, "x": values})
    dataset = read(frame.to_parquet() if stored else frame, name="t.parquet", slices="x")
    assert labels(dataset) == dataset.slices["x"].cat.categories.tolist() == order


@pytest.mark.parametrize(
    ("only", "options", "expected"),
    [
        ("0", {}, ["0", "1"]),
        ("1", {}, ["0", "1"]),
        ("Yes", {}, ["No", "Yes"]),
        ("fine", {"positive": "fraud"}, ["fine", "fraud"]),
        ("fraud", {"positive": "fraud"}, ["not fraud", "fraud"]),
    ],
)
def test_one_true_class_still_makes_two(only, options, expected, read):
    assert labels(read(f"y,s\n{only},0.1\n{only},0.2\n", scores="s", **options)) == expected


def test_a_quiet_night_can_be_predicted_wrongly_throughout(guessed):
    assert labels(guessed(["fine"] * 2, ["fraud"] * 2, positive="fraud")) == ["fine", "fraud"]


def test_a_class_that_is_only_predicted_is_kept_if_it_recurs(guessed):
    classes = guessed(["a", "b", "b", "b"], ["a", "b", "c", "c"]).summary.classes
    assert [(one.label, one.rows) for one in classes] == [("a", 1), ("b", 3), ("c", 0)]


def test_a_label_found_only_in_excluded_rows_is_no_class(read):
    assert labels(read("y,s\n0,0.1\n1,0.9\n2,\n", scores="s")) == ["0", "1"]


def test_predictions_with_other_labels_are_refused(refusal):
    assert "no label in common" in refusal(table(list("abc"), [0, 1, 2]), prediction="guess")


def test_minus_one_is_not_guessed_to_mean_zero(refusal):
    assert "either class" in refusal(table([0, 1], [-1, 1]), prediction="guess")


def test_a_slice_of_na_alone_keeps_its_name(read):
    assert (
        read("y,s,r\n0,0,NA\n1,1,NA\n", scores="s", slices="r").slices["r"].tolist() == ["NA"] * 2
    )


def test_a_third_label_beside_a_score_is_placed(refusal):
    message = refusal("y,s\n0,.1\n1,.9\n7,.5\n0,.2\n1,.8\n", scores="s")
    assert 'data row 3, column "y": "7"' in message


def test_a_spreadsheet_error_is_no_class(refusal):
    assert "data row 2" in refusal("y,x\na,1\n#REF!,2\nb,3\nc,4\n")


def test_class_names_match_as_labels_do(guessed, refusal):
    dataset = guessed([0, 1], class_names={"1.0": "Ill"})
    assert [one.name for one in dataset.summary.classes] == ["0", "Ill"]
    assert "not a class" in refusal(table([0, 1]), prediction="guess", class_names={"2": "Ill"})


@pytest.mark.parametrize(
    ("target", "message"),
    [
        (np.linspace(0, 1, 300), "regression"),
        (np.random.default_rng(0).integers(25, 350, 400), "regression"),
        (np.arange(300), "row id"),
        ([f"case {n}" for n in range(300)], "row id"),
        ([f"c{n}" for n in range(limits.CLASSES + 1)] * 2, "the limit is 2,000"),
    ],
)
def test_a_target_that_holds_no_classes_is_refused(target, message, refusal):
    assert message in refusal(pd.DataFrame({"y": target, "x": 1.0}))


def test_three_hundred_numbered_classes_are_classes(read):
    assert len(labels(read(pd.DataFrame({"y": list(range(300)) * 2, "x": 1.0})))) == 300


def test_scores_given_as_predictions_are_redirected(refusal, scored):
    assert "--score" in refusal(scored, prediction="s")


def test_an_accent_is_the_same_however_it_is_encoded(read):
    table = "y,s\ncaf\u00e9,0.9\ncafe\u0301,0.8\ntea,0.1\n"
    assert read(table, scores="s", positive="caf\u00e9").y_true.tolist() == [1, 1, 0]
