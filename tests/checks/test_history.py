"""The findings that compare a run with recent ones."""

from datetime import UTC, datetime, timedelta

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ks_2samp

from reportgen.pipeline import measure
from reportgen.progress import silent
from reportgen.settings.gather import gather
from reportgen.store.runs import placed
from tests.store.nights import audit, found, night

NIGHTLY = {"stale_data", "fewer_rows", "score_shift", "balance_shift", "sudden_drop"}


def measured(table, now, **settings):
    return measure(gather(table, {"target": "label", "scores": "score"} | settings), now, silent)[0]


def after(runs, table, new_baseline=False, **settings):
    """The findings of the next night, which joins `runs`."""
    now = datetime(2026, 1, 1, tzinfo=UTC) + timedelta(days=len(runs))
    results = measured(table, now, **settings)
    results = placed(results, f"run {len(runs)}", runs, [], new_baseline, None)
    runs.append(results.history.trend[-1])
    return {key: finding for key, finding in found(results).items() if key in NIGHTLY}


@pytest.fixture(scope="module")
def usual():
    runs = []
    for seed in range(3):
        after(runs, night(seed))
    return tuple(runs)


@pytest.mark.parametrize("rows", [60, 3000])
def test_an_unchanged_model_has_no_findings(rows):
    runs = []
    assert not any(after(runs, night(seed, rows)) for seed in range(12))


def test_without_a_history_they_are_listed_as_not_run():
    checks = {check.id: check.status for check in audit(night()).checks}
    assert {checks[key] for key in NIGHTLY} == {"not_run"}


def test_the_same_rows_in_another_order_are_stale(usual):
    assert set(after(list(usual), night(2).sample(frac=1, random_state=0))) == {"stale_data"}


def test_a_file_that_stopped_growing_is_stale_although_its_window_moves():
    days = np.datetime64("2025-12-22") + np.arange(2000) % 10
    table, runs = night().assign(day=days), []
    findings = [after(runs, table, time="day", last="7d") for _ in range(2)]
    assert runs[0].rows != runs[1].rows
    assert "stale_data" in findings[1]


def test_stale_data_turns_critical_after_a_long_weekend(usual):
    runs = list(usual)
    severities = [after(runs, night(2))["stale_data"].severity for _ in range(4)]
    assert severities == ["warning", "warning", "warning", "critical"]


@pytest.mark.parametrize(("rows", "expected"), [(1200, set()), (700, {"fewer_rows"})])
def test_under_half_the_usual_rows_is_far_fewer(usual, rows, expected):
    assert set(after(list(usual), night(9, rows))) == expected


def test_a_shift_in_scores_is_found_and_never_overstated(usual):
    shifted = night(9).eval("score = score ** 0.6")
    distance = after(list(usual), shifted)["score_shift"].evidence["distance"]
    exact = np.median([ks_2samp(shifted.score, night(seed).score).statistic for seed in range(3)])
    assert exact - 0.06 < distance <= exact


def test_tied_scores_are_no_shift():
    runs = []
    assert not any(after(runs, night(seed).round({"score": 0})) for seed in range(4))


def test_a_shift_in_class_balance_is_found(usual):
    finding = after(list(usual), night(9, prevalence=0.1))["balance_shift"]
    assert finding.evidence == pytest.approx({"share": 0.1, "usual_share": 0.2}, abs=0.02)


def test_a_night_with_one_class_is_a_shift_in_balance(usual):
    assert "balance_shift" in after(list(usual), night(9).assign(label=0))


def test_a_sudden_drop_is_found_even_if_it_clears_the_baseline(tmp_path):
    nights = [
        audit(night(seed, auc=auc), "roc_auc.change.high >= 0", history=tmp_path)
        for seed, auc in enumerate([0.8, 0.92, 0.92, 0.83])
    ]
    assert ["sudden_drop" in found(each) for each in nights] == [False, False, False, True]
    assert nights[-1].verdict == "pass"


def test_a_new_baseline_resets_what_is_usual(usual):
    runs = list(usual)
    assert not after(runs, night(8, rows=800, auc=0.7), new_baseline=True)
    assert not after(runs, night(9, rows=800, auc=0.7))


def test_the_checks_against_a_history_are_listed_last():
    reasons = [check.reason for check in audit(night()).checks]
    assert reasons[-6:] == ["there is no history"] * 6


@pytest.mark.parametrize("name", ["score_shift", "balance_shift", "sudden_drop"])
def test_a_night_of_few_rows_is_open_and_says_what_a_pass_takes(usual, name):
    results = measured(night(9, 100), datetime(2026, 2, 1, tzinfo=UTC))
    checks = placed(results, "short", usual, [], False, None).checks
    check = next(each for each in checks if each.id == name)
    assert check.status == "inconclusive"
    assert "; a pass " in check.reason
    assert check.more_rows > 100


def test_large_unchanged_nights_pass():
    runs = []
    after(runs, night(0, 60_000))
    results = measured(night(1, 60_000), datetime(2026, 1, 2, tzinfo=UTC))
    checks = placed(results, "large", runs, [], False, None).checks
    assert {check.status for check in checks if check.id in NIGHTLY} == {"passed"}


def test_classes_that_take_turns_among_the_commonest_are_no_shift_in_balance():
    runs = []
    for seed in range(5):
        label = np.random.default_rng(seed).integers(60, size=3_000)
        table = pd.DataFrame({"label": label, "guess": label}).map("c{}".format)
        assert "balance_shift" not in after(runs, table, scores=(), prediction="guess")


def test_a_window_that_no_new_row_enters_is_stale():
    hours = pd.Timestamp("2025-12-31 23:00") - pd.to_timedelta(np.arange(2000) // 12, unit="h")
    table, runs = night().assign(seen=hours), []
    # A query that bounds the time gives fewer old rows each night, so the table is never the same.
    fetched = (table[: 2000 - 10 * day] for day in range(5))
    nights = [after(runs, rows, time="seen", last="7d").get("stale_data") for rows in fetched]
    assert [each and each.severity for each in nights] == [None, *["warning"] * 3, "critical"]
    assert nights[-1].title == "No newer row has arrived"
    fed = pd.concat([table, night(1, 300).assign(seen=pd.Timestamp("2026-01-05"))])
    assert "stale_data" not in after(runs, fed, time="seen", last="7d")


@pytest.mark.parametrize(
    ("column", "settings"),
    [
        ("week", {}),
        ("week", {"scores": (), "prediction": "call"}),
        ("week", {"time": "seen", "last": "7d"}),
        ("batch_id", {}),
    ],
    ids=["scores", "few labels", "a window", "a withheld rule"],
)
def test_another_part_of_one_file_is_not_stale_and_the_same_part_is(column, settings):
    table = night(rows=600).eval("call = score > 0.5").astype({"call": int})
    table[column] = [1] * 320 + [2] * 280
    table["seen"] = pd.Timestamp("2025-12-31 09:00")
    runs = []
    nights = [after(runs, table, keep=f"{column} == {part}", **settings) for part in (1, 2, 2)]
    assert ["stale_data" in each for each in nights] == [False, False, True]


@pytest.mark.parametrize(("week", "is_stale"), [(1, True), (2, False)])
def test_a_run_stored_without_its_rules_is_known_by_its_rows(week, is_stale):
    table = night(rows=600).eval("call = score > 0.5").astype({"call": int})
    table["week"] = [1, 2] * 300
    runs, settings = [], {"scores": (), "prediction": "call"}
    after(runs, table, keep="week == 1", **settings)
    stored = [runs[0].model_copy(update={"selection": None})]
    assert ("stale_data" in after(stored, table, keep=f"week == {week}", **settings)) == is_stale
