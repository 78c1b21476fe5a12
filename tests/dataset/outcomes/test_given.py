"""Predictions that come with the table."""

import subprocess
import sys

import pytest


def test_each_score_column_is_a_model_of_its_own_kind(read):
    given = read("y,a,b\n0,0,-2\n1,0.9,3\n", scores=["a", "b"]).given
    assert [(one.info.name, one.test.kind) for one in given] == [
        ("a", "probability"),
        ("b", "higher"),
    ]


def test_scores_are_never_flipped(read):
    [given] = read("y,s\n0,700\n1,500\n", scores="s", score_kind="lower").given
    assert (given.test.scores.tolist(), given.info.score_kind) == ([700, 500], "lower")


def test_labels_alone_or_beside_scores(read):
    text = "y,s,p\n0,0.1,0\n0,0.4,1\n"
    [alone], [beside] = (
        read(text, prediction="p").given,
        read(text, prediction="p", scores="s").given,
    )
    assert (alone.info.name, alone.test.scores, alone.info.score_kind) == ("p", None, None)
    assert (beside.info.name, beside.test.labels.tolist()) == ("s", [0, 1])


def test_probability_columns_are_matched_by_name(read):
    text = "y,p_c,P_A,p_b,p_value\na,0.1,0.7,0.2,0.4\nb,0.3,0.2,0.5,0.9\nc,0.33,0.33,0.33,0\n"
    [given] = read(text, class_scores="p_").given
    assert given.info.name == "class scores"
    assert given.test.scores[0].tolist() == [0.7, 0.2, 0.1]


def test_a_class_with_a_column_but_no_rows_is_kept(read):
    dataset = read("y,id,a,b,c\na,7,0.7,0.2,0.1\nb,8,0.2,0.5,0.3\n", class_scores="")
    assert [one.label for one in dataset.summary.classes] == ["a", "b", "c"]
    assert dataset.given[0].info.name == "class scores"


def test_two_probability_columns_become_the_positives_score(read):
    text = "y,p_bad,p_good\nbad,0.8,0.2\ngood,0.3,0.7\n"
    assert read(text, class_scores="p_", positive="bad").given[0].test.scores.tolist() == [0.8, 0.3]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("0,0.5,0.5\n1,0.5,0.9\n", "sum to 1.4"),
        ("0,50,50\n1,10,90\n", "not between 0 and 1"),
        ("0,0.5,0.5\n1,0.1,0.9\n2,0.5,0.5\n2,0.4,0.6\n", 'lacks "p2"'),
        ("a,0.5,0.5\nb,0.1,0.9\n", "no label in common"),
    ],
)
def test_class_scores_have_to_be_probabilities_of_every_class(rows, message, refusal):
    assert message in refusal("y,p0,p1\n" + rows, class_scores="p")


@pytest.mark.parametrize(
    ("cell", "kind"), [("inf", None), ("#DIV/0!", None), ("1.5", "probability")]
)
def test_an_impossible_score_is_placed(cell, kind, refusal):
    message = refusal(f"y,s\n0,0.1\n1,{cell}\n", scores="s", score_kind=kind)
    assert f'table.csv, data row 2, column "s": "{cell}"' in message


def test_training_figures_need_the_scores_in_the_training_table(read):
    text = "y,s\n0,0.1\n1,0.9\n"
    [without] = read(text, train="y\n0\n1\n1\n", scores="s").given
    assert (without.train, without.test.rows.tolist()) == (None, [3, 4])
    [scored] = read(text, train="y,s\n0,0.3\n", scores="s").given
    assert (scored.train.scores.tolist(), scored.test.scores.tolist()) == ([0.3], [0.1, 0.9])


def test_loading_imports_no_learning_or_plotting_library():
    check = (
        "import sys, reportgen.sources.locations; assert 'pandas' not in sys.modules;"
        "import reportgen.dataset.load;"
        "assert not {'sklearn', 'scipy', 'matplotlib'} & {*sys.modules}"
    )
    subprocess.run([sys.executable, "-c", check], check=True)
