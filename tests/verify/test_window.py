"""A night can be verified after its table has moved on."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest

AUDIT = 'target = "label"\nscores = ["score"]\ntime = "at"\nlast = "7d"\nhistory = "runs"\n'


def rows(desk, days_ago):
    at = pd.Timestamp.now("UTC") - pd.Timedelta(days=days_ago)
    return desk.table(seed=abs(days_ago)).assign(at=at.isoformat(timespec="seconds"))


def change(statement):
    with closing(sqlite3.connect("scores.db")) as database, database:
        database.execute(statement)


@pytest.fixture
def night(desk):
    """A report on the middle of three days' rows, of which the last arrived after it."""
    Path("audit.toml").write_text(f'data = "sqlite:///scores.db"\nsql = "select * from t"\n{AUDIT}')
    with closing(sqlite3.connect("scores.db")) as database:
        pd.concat([rows(desk, 20), rows(desk, 2)]).to_sql("t", database, index=False)
        desk.run(source="audit.toml")
        rows(desk, -1).to_sql("t", database, index=False, if_exists="append")
    return lambda status: desk.verify("--audit", "audit.toml", status=status)


def test_later_rows_and_purged_ones_are_no_difference(night):
    assert "Not checked: The rows that were left out" in night(0)
    change("delete from t where rowid <= 300")
    assert "Matches: The data in the report's window" in night(0)


@pytest.mark.parametrize(
    "statement",
    [
        "update t set score = score * 0.999 where rowid = 400",
        "update t set label = 1 - label where rowid = 400",
        "delete from t where rowid = 400",
    ],
)
def test_a_change_within_the_window_differs(night, statement):
    change(statement)
    assert "DIFFERS: The data" in night(3)


def test_an_edited_figure_still_differs(desk, night):
    desk.forge(lambda results: results["models"][0]["test"]["recall"].update(value=0.99))
    assert "DIFFERS: The figures" in night(3)


def test_a_glob_may_gain_later_files_but_not_change_its_own(desk):
    Path("audit.toml").write_text(f'data = "day*.csv"\n{AUDIT}')
    rows(desk, 20).to_csv("day1.csv", index=False)
    rows(desk, 2).to_csv("day2.csv", index=False)
    desk.run(source="audit.toml")
    rows(desk, -1).to_csv("day3.csv", index=False)
    desk.verify(status=0)
    rows(desk, 21).to_csv("day1.csv", index=False)
    assert "day1.csv has changed" in desk.verify(status=3)
