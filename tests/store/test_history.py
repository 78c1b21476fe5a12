"""The history folder and its baseline rule."""

import runpy
import shutil
from pathlib import Path

import pytest

from reportgen import InputError, Results
from reportgen.gates.verdict import conclude
from reportgen.results.audit import to_json
from reportgen.store import history
from reportgen.store.folder import HISTORY_STATE
from tests.store.nights import audit, found, night, statuses

GATE = "roc_auc.change >= -0.05"


@pytest.fixture
def runs(tmp_path):
    return tmp_path / "private-runs"


@pytest.fixture
def tonight(runs, no_trends):
    seeds = iter(range(100))
    return lambda auc=0.85, *gates, **settings: audit(
        night(next(seeds), auc=auc), GATE, *gates, history=runs, **settings
    )


def test_until_there_is_a_baseline_a_change_gate_is_not_run(tonight):
    results = tonight()
    assert (statuses(results), results.verdict, results.baseline) == (["not_run"], "ungated", None)


def test_the_baseline_is_the_first_run_that_did_not_fail_and_never_drifts(tonight):
    nights = [tonight(auc, "roc_auc > 0.7") for auc in (0.6, 0.9, 0.87, 0.83, 0.8)]
    assert [each.verdict for each in nights] == ["fail", "pass", "pass", "fail", "fail"]
    assert {each.baseline.run for each in nights[2:]} == {nights[1].history.run}
    assert [run.id for run in nights[-1].history.trend] == [each.history.run for each in nights]
    assert conclude(nights[-1]) == nights[-1]


def test_a_new_baseline_waives_only_change_gates_and_holds_from_then_on(tonight):
    tonight(0.9)
    accepted, later = tonight(0.75, "roc_auc > 0.8", new_baseline=True), tonight(0.75)
    assert statuses(accepted) == ["waived", "failed"]
    assert accepted.gates[0].compared < -0.1
    assert (later.verdict, later.baseline.run) == ("pass", accepted.history.run)


def test_a_new_baseline_needs_a_history_and_a_person(tmp_path):
    with pytest.raises(InputError, match="needs `history`"):
        audit(night(), new_baseline=True)
    (tmp_path / "audit.toml").write_text("new_baseline = true")
    with pytest.raises(InputError, match="Only the person who runs it"):
        audit(tmp_path / "audit.toml")


def test_a_baseline_that_is_given_outranks_the_historys(tonight, tmp_path):
    audit(night(50, auc=0.95), out=tmp_path / "best")
    tonight()
    results = tonight(baseline=tmp_path / "best")
    assert (results.verdict, results.baseline.run) == ("fail", None)


@pytest.mark.parametrize("other", [{"target": "outcome"}, {"positive": 0}, {"scores": "v2"}])
def test_an_audit_of_something_else_is_never_the_baseline(runs, tonight, other):
    audit(night(50).eval("outcome = label").eval("v2 = score"), history=runs, **other)
    results = tonight()
    assert (results.baseline, len(results.history.trend)) == (None, 1)
    assert found(results)["broken_history"].severity == "warning"


def test_a_renamed_model_does_not_slip_past_its_gates_in_silence(command, runs, no_trends):
    night(1).eval("v2 = score").to_csv("rows.csv", index=False)
    flags = "--target", "label", "--history", runs, "--gate", GATE, "--format", "md", "--quiet"
    first, renamed, again = (
        command("run", "rows.csv", "--score", name, *flags).err for name in ("score", "v2", "v2")
    )
    assert first == again == ""
    assert 'change gates were not run. The history has no baseline for "v2"' in renamed


def test_a_run_is_never_touched_again(runs, tonight):
    folder = runs / tonight().history.run

    def state():
        return {path: (path.stat().st_mtime_ns, path.read_bytes()) for path in folder.iterdir()}

    before = state()
    tonight(new_baseline=True)
    with pytest.raises(InputError, match="never rewritten"):
        Results.load(folder).save(folder, "md")
    with pytest.raises(InputError, match="never rewritten"):
        tonight(out=folder)
    assert state() == before


def test_a_run_keeps_its_documents_but_no_rows_and_no_path(runs, tonight, tmp_path):
    results = tonight(formats="md,predictions", out=tmp_path / "out")
    folder = runs / results.history.run
    assert {path.name for path in folder.iterdir()} == {"summary.md", "metrics.csv", "results.json"}
    assert (folder / "results.json").read_bytes() == (tmp_path / "out/results.json").read_bytes()
    assert b"private-runs" not in to_json(results)


def test_someone_elses_index_is_not_overwritten(runs, tonight):
    runs.mkdir()
    (runs / "index.html").write_text("My site")
    with pytest.raises(InputError, match="not a history"):
        tonight()


@pytest.mark.parametrize("cache", [None, "", "[1]", '{"runs": {"x": 1}}'])
def test_a_lost_or_corrupt_cache_is_rebuilt_from_the_runs(runs, tonight, cache):
    tonight()
    started = tonight(new_baseline=True)
    shutil.rmtree(runs / HISTORY_STATE)
    if cache is not None:
        (runs / HISTORY_STATE).mkdir()
        (runs / HISTORY_STATE / "runs.json").write_text(cache)
    results = tonight()
    assert results.history.trend[:2] == started.history.trend
    assert results.baseline.run == started.history.run


def test_unchanged_runs_are_not_read_again(tonight, monkeypatch):
    tonight()
    tonight()
    monkeypatch.setattr(history, "_read_run", pytest.fail)
    assert tonight().history.earlier_runs == 2


def test_a_report_copied_into_the_history_is_a_run(runs, tonight, tmp_path):
    audit(night(50), out=tmp_path / "launch")
    shutil.copytree(tmp_path / "launch", runs / "launch")
    assert tonight().baseline.run == "launch"


def test_the_trend_stops_growing(runs, tonight):
    first = runs / tonight().history.run
    for number in range(40):
        shutil.copytree(first, runs / f"copy-{number}")
    results = tonight()
    assert (len(results.history.trend), results.history.earlier_runs) == (30, 41)


def test_the_example_fails_on_its_regression_and_only_then(tmp_path):
    example = runpy.run_path(Path(__file__).parents[2] / "examples/nightly/simulate.py")
    example["simulate"](tmp_path / "month", example["SHORT"])
    folders = sorted((tmp_path / "month/runs").glob("2026-*"))
    nights = [Results.load(folder) for folder in folders]
    assert [each.verdict for each in nights] == ["pass", "pass", "pass", "fail", "pass"]
    assert "stale_data" in found(nights[1])
    assert "fewer_rows" in found(nights[2])
    index = (tmp_path / "month/runs/index.html").read_text(encoding="utf-8")
    assert all(f"{folder.name}/report.html" in index for folder in folders)


def test_a_run_that_no_gate_judged_is_ungated_and_still_becomes_the_baseline(tmp_path, no_trends):
    gate, kept = "roc_auc.change >= -0.5", {"history": tmp_path, "formats": "md"}
    first = audit(night(0, 300), gate, **kept)
    second = audit(night(1, 300), gate, history=tmp_path, formats="html")
    waived = audit(night(2, 300), gate, new_baseline=True, **kept)
    partly = audit(night(3, 300), gate, "roc_auc > 0.5", new_baseline=True, **kept)
    verdicts = [each.verdict for each in (first, second, waived, partly)]
    assert verdicts == ["ungated", "pass", "ungated", "pass"]
    assert second.baseline.run == first.history.run
    assert [run.set_aside for run in partly.history.trend] == [True, False, True, False]
    assert "Not judged" in (tmp_path / first.history.run / "summary.md").read_text("utf-8")
    assert "which had no verdict" in (tmp_path / second.history.run / "report.html").read_text(
        "utf-8"
    )
