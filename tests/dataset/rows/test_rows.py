"""Which rows are kept, and how the others are counted."""

import random
from datetime import UTC, datetime

import pandas as pd
import pytest

from reportgen.dataset.rows.rules import parse_row_rule
from reportgen.errors import InputError

PEOPLE = """y,s,age,home region,member,seen,zip
0,0.1,20,North,TRUE,13/01/2024,01
1,0.9,35.0,South,false,14/01/2024,1
0,0.2,,NA,True,15/01/2024,02
1,0.8,50,,false,16/01/2024,01
"""


def exclusions(dataset):
    return [(one.kind, one.reason, one.rows) for one in dataset.summary.exclusions]


@pytest.mark.parametrize(
    ("rule", "rows"),
    [
        ("age >= 35", [2, 4]),
        ("AGE<35", [1]),
        ("age == 35", [2]),
        ("age != 35", [1, 3, 4]),
        ("age != ''", [1, 2, 4]),
        ("home region == North", [1]),
        ("`home region` = 'NA'", [3]),
        ("home region != North", [2, 3, 4]),
        ("member == true", [1, 3]),
        ("member == 0", [2, 4]),
        ("seen > 2024-01-14", [3, 4]),
        ("seen == 2024-01-14", [2]),
        ("zip == 01", [1, 4]),
    ],
)
def test_a_rule_keeps_the_rows_that_meet_it(rule, rows, read):
    dataset = read(PEOPLE, scores="s", keep=rule)
    assert dataset.source_rows.tolist() == rows
    assert exclusions(dataset) == [("rule", rule, 4 - len(rows))]


@pytest.mark.parametrize(
    "rule",
    ["age", "age > 1 and age < 9", "1 < age < 9", "__import__('os').getcwd()", "age => 3", "age ="],
)
def test_anything_else_is_not_a_rule(rule, refusal):
    assert "is not a rule" in refusal(PEOPLE, scores="s", keep=rule)


@pytest.mark.parametrize("rule", ["home region != North or South", "age != 20 | 50"])
def test_alternatives_are_not_mistaken_for_a_value(rule, refusal):
    assert "quotes" in refusal(PEOPLE, scores="s", keep=rule)


def test_any_text_is_a_rule_or_an_input_error(read):
    rng = random.Random(0)
    pieces = [*"<>=!\"'` -.,(\\\n", "==", "1", "1e999", "2024-01-14", "2024-13-45", "é", "true"]
    for _ in range(400):
        start = rng.choice(["", "age", "seen", "member"]) + rng.choice(["", " == ", " < "])
        text = start + "".join(rng.choices(pieces, k=rng.randrange(4)))
        try:
            assert parse_row_rule(text).operator in ("==", "!=", "<", "<=", ">", ">=")
            assert read(PEOPLE, scores="s", keep=text).summary.rows_read == 4
        except InputError as error:
            assert str(error)


def test_a_row_counts_under_its_first_reason(read):
    text = "y,s,w\n0,0.1,1\n,,0\n1,,0\n1,0.5,0\n1,0.9,2\n0,oops,-1\n"
    dataset = read(text, scores="s", weight="w", keep=["w >= 0", "w < 9"])
    assert exclusions(dataset) == [
        ("rule", "w >= 0", 1),
        ("rule", "w < 9", 0),
        ("blank", 'blank "y"', 1),
        ("blank", 'blank "s"', 1),
        ("weightless", 'zero "w"', 1),
    ]
    assert (dataset.summary.rows_read, dataset.weight.tolist()) == (6, [1, 2])


def test_a_rule_on_an_id_or_group_is_recorded_without_its_value(read):
    rows = "".join(f"{n % 2},0.5,mail{n}@x.org,P{n // 2},{n // 3}\n" for n in range(20))
    keep = ["mail != mail7@x.org", "patient != P3", "shop_id != 4", "s > 0"]
    summary = read(
        "y,s,mail,patient,shop_id\n" + rows, scores="s", group="patient", keep=keep
    ).summary
    withheld = [f"{name} != (withheld)" for name in ("mail", "patient", "shop_id")]
    assert list(summary.rules) == [one.reason for one in summary.exclusions] == [*withheld, "s > 0"]


def test_no_rows_left_says_why(refusal):
    message = refusal(PEOPLE, scores="s", keep="home region == Nort")
    assert '4 by the rule "home region == Nort"' in message
    assert 'Did you mean "North"?' in message


@pytest.mark.parametrize(
    ("cell", "role", "problem"),
    [
        ("-1", "weight", "is negative"),
        ("heavy", "weight", "is not a number"),
        ("1.5", "count", "is not a whole number"),
        ("inf", "count", "is infinite"),
    ],
)
def test_a_bad_weight_or_count_is_placed(cell, role, problem, refusal):
    message = refusal(f"y,s,w\n0,0.1,1\n1,0.9,{cell}\n", scores="s", **{role: "w"})
    assert f'data row 2, column "w": "{cell}" {problem}' in message


def test_counts_are_of_the_expanded_table(read):
    summary = read("y,s,n\n0,0.1,70\n1,0.9,20\n1,,10\n", scores="s", count="n").summary
    assert (summary.rows_read, summary.rows_used, summary.exclusions[0].rows) == (100, 90, 10)
    assert [one.rows for one in summary.classes] == [70, 20]


def test_groups_and_folds_become_codes(read):
    dataset = read("y,x,g,f\n0,1,b,10\n1,1,,2\n1,1,a,2\n0,1, b,10\n", group="g", fold="f")
    assert (dataset.entity.tolist(), dataset.summary.entities) == ([1, 0, 1], 2)
    assert dataset.fold.tolist() == [1, 0, 1]


def test_last_counts_back_from_now(read):
    now = datetime(2024, 1, 15, 12, tzinfo=UTC)
    dataset = read(PEOPLE, scores="s", time="seen", last="2d", now=now)
    assert dataset.source_rows.tolist() == [2, 3]
    assert exclusions(dataset) == [
        ("window", "outside the last 2d", 1),
        ("future", '"seen" in the future', 1),
    ]


def test_a_stale_table_says_when_it_ends(refusal):
    assert "to 2024-01-16" in refusal(PEOPLE, scores="s", time="seen", last="7d")


@pytest.mark.parametrize(("time", "last"), [("seen", "soon"), ("age", "7d")])
def test_a_window_needs_a_length_and_dates(time, last, refusal):
    assert "--last" in refusal(PEOPLE, scores="s", time=time, last=last)


def test_training_rows_come_first_and_share_their_categories(read):
    dataset = read("y,x,extra\n1,b,5\n0,c,6\n", train="X;Y\na;0\nb;\nb;1\n")
    assert (dataset.train_rows, dataset.source_rows.tolist()) == (2, [1, 3, 1, 2])
    assert dataset.features.to_dict("list") == {"x": ["a", "b", "b", "c"]}
    assert [one.table for one in dataset.summary.exclusions] == ["train"]
    assert [source.role for source in dataset.summary.sources] == ["data", "train"]
    assert '"extra"' in dataset.summary.notes[0]


def test_fixed_folds_need_only_be_in_the_training_table(read):
    dataset = read("y,x\n1,1\n", train="y,x,f\n0,1,a\n1,2,b\n", fold="f")
    assert dataset.fold[:2].tolist() == [0, 1]


def test_a_named_feature_has_to_be_in_the_training_table(refusal):
    assert 'train.csv has no column "x"' in refusal("y,x\n1,1\n", train="y,z\n0,1\n", features="x")


@pytest.mark.parametrize(("rule", "rows"), [("s >= 0.7", 3), ("s == 0.7", 2)])
def test_a_rule_reads_single_precision_as_it_prints(rule, rows, read):
    table = pd.DataFrame({"y": [0, 1, 0, 1], "s": [0.7, 0.7, 0.1, 0.9]}).astype({"s": "float32"})
    assert read(table, scores="s", keep=[rule]).summary.rows_used == rows
