import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import pandas as pd
import pytest

import reportgen
from reportgen import pipeline
from reportgen.results.audit import to_json
from reportgen.settings.model import Settings
from reportgen.verify.rebuild import REPEATED, VETTED

SCORED = 'target = "label"\nscores = ["score"]\n'
AUDIT = f'data = "scores.csv"\n{SCORED}'


def auc(results):
    return results["models"][0]["test"]["roc_auc"]


def test_every_setting_is_either_repeated_vetted_or_never_taken_from_a_report():
    never = {"out", "formats", "template", "jobs", "cluster", "trust", "root"}
    never |= {"about", "baseline", "history", "new_baseline"}
    assert Settings.model_fields.keys() == REPEATED | VETTED | never


@pytest.mark.parametrize("report", ["report", "report/results.json"])
def test_an_honest_report_is_verified_even_if_its_gate_failed(desk, report):
    desk.run("--gate", "roc_auc >= 0.99", "--keep", "score > 0.05", "--choose-threshold", "f1")
    printed = desk.verify(report=report, status=0)
    assert "Matches: The data (scores.csv)" in printed
    assert "Matches: summary.md" in printed
    assert "1e-06" in printed


def test_a_trained_model_is_fitted_again(desk):
    desk.table(seed=1).to_csv("train.csv", index=False)
    desk.run("--model", "logistic", "--train", "train.csv", "--folds", 2, "--jobs", 1, "--seed", 4)
    assert "The training table (train.csv)" in desk.verify(status=0)


def test_changed_data_is_named_with_the_figures_that_it_moves(desk):
    desk.run()
    desk.table(seed=1).to_csv("scores.csv", index=False)
    printed = desk.verify(status=3)
    assert "scores.csv has changed" in printed
    assert "models[score].test." in printed


def test_other_bytes_with_the_same_figures_still_differ(desk):
    desk.run()
    desk.table().to_csv("scores.csv", index=False, lineterminator="\r\n")
    assert "Matches: The figures" in desk.verify(status=3)


def test_a_file_that_joins_a_glob_is_named(desk):
    desk.table(seed=1).to_csv("scores2.csv", index=False)
    desk.run(source="scores*.csv")
    desk.verify(status=0)
    desk.table(seed=2).to_csv("scores3.csv", index=False)
    assert "scores3.csv was found, but is not in the report" in desk.verify(status=3)


@pytest.mark.parametrize(
    ("change", "named"),
    [
        (lambda r: auc(r).update(value=0.99), "test.roc_auc.value: the report has 0.99"),
        (lambda r: auc(r).update(low=auc(r)["low"] + 1e-5), "test.roc_auc.low"),
        (lambda r: r.update(verdict="pass"), 'verdict: the report has "pass"; recomputed, "fail"'),
        (lambda r: r["gates"][0].update(status="passed"), "gates[roc_auc >= 0.99].status"),
        (lambda r: r.update(gates=[], verdict="ungated"), "gates[roc_auc >= 0.99]"),
        (lambda r: r["findings"].pop(0), "DIFFERS: The findings"),
        (lambda r: r["findings"][0].update(accepted="Fine"), ".accepted"),
        (lambda r: r["data"].update(rows_used=30000), "data.rows_used"),
        (lambda r: r["data"]["sources"][0].update(name="live.csv"), "calls it live.csv"),
        (lambda r: r["provenance"].update(seed=5), "provenance.seed"),
    ],
)
def test_an_edit_of_the_results_is_named(desk, change, named):
    desk.table(rows=40).to_csv("scores.csv", index=False)
    desk.run("--gate", "roc_auc >= 0.99")
    desk.forge(change)
    assert named in desk.verify(status=3)


def test_rounding_noise_is_no_difference(desk):
    desk.run()
    desk.forge(lambda r: auc(r).update(value=auc(r)["value"] + 1e-10))
    desk.verify(status=0)


def test_another_library_version_is_named_only_as_the_cause_of_a_difference(desk):
    desk.run()
    desk.forge(lambda r: r["provenance"]["versions"].update(numpy="1.0"))
    assert "numpy" not in desk.verify(status=0)
    desk.forge(lambda r: auc(r).update(value=0.9))
    assert "made with numpy 1.0" in desk.verify(status=3)


def test_last_counts_back_from_the_reports_own_clock(desk):
    when = pd.date_range(end="2020-03-01", periods=300, freq="h")
    desk.table().assign(when=when).to_csv("scores.csv", index=False)
    settings = Settings(data="scores.csv", target="label", scores="score", time="when", last="7d")
    results, _ = pipeline.measure(settings, datetime(2020, 3, 1, 6, tzinfo=UTC))
    Path("then.json").write_bytes(to_json(results))
    assert results.data.rows_used < 300
    desk.verify(report="then.json", status=0)


def test_the_inputs_are_found_through_the_root_or_the_audit_file(desk):
    desk.run()
    moved = desk.folder.parent / "moved [1]"
    moved.mkdir()
    shutil.move("scores.csv", moved)
    (moved / "audit.toml").write_text(AUDIT)
    assert "--root" in desk.verify(status=2)
    desk.verify("--root", moved, status=0)
    assert "Matches: The settings" in desk.verify("--audit", moved / "audit.toml", status=0)


def test_a_report_below_the_working_folder_finds_the_table_beside_it(desk, monkeypatch):
    desk.run()
    monkeypatch.chdir(desk.folder.parent)
    desk.table(seed=1).to_csv("scores.csv", index=False)
    desk.verify(report="work/report", status=0)


@pytest.mark.parametrize("flags", [(), ("--gate", "roc_auc >= 0.5")], ids=["dropped", "eased"])
def test_a_report_that_escapes_a_gate_of_the_audit_file_differs(desk, flags):
    desk.run(*flags)
    Path("audit.toml").write_text(AUDIT + 'gates = ["roc_auc >= 0.99"]')
    assert 'leaves out the gate "roc_auc >= 0.99"' in desk.verify("--audit", "audit.toml", status=3)


def test_a_report_that_accepts_more_than_a_gated_audit_file_differs(desk):
    agreed = AUDIT + 'gates = ["critical_findings == 0"]\n'
    Path("audit.toml").write_text(agreed)
    Path("eased.toml").write_text(agreed + 'accept.inverted_scores = "Fine"')
    desk.run(source="eased.toml")
    assert '"inverted_scores"' in desk.verify("--audit", "audit.toml", status=3)


def test_a_further_gate_or_another_spelling_is_only_noted(desk):
    desk.run("--gate", "roc_auc>=50%", "--gate", "recall > 0")
    Path("audit.toml").write_text(AUDIT + 'gates = ["roc_auc >= 0.5"]')
    assert 'They depart in "gates"' in desk.verify("--audit", "audit.toml", status=0)


def test_a_withheld_rule_comes_from_the_audit_file(desk):
    Path("audit.toml").write_text(AUDIT + 'keep = ["user_id != 7003"]')
    desk.run(source="audit.toml")
    assert "withholds the value" in desk.verify(status=2)
    assert "7003" not in desk.verify("--audit", "audit.toml", status=0)
    Path("audit.toml").write_text(AUDIT + 'keep = ["user_id != 7004"]')
    desk.verify("--audit", "audit.toml", status=3)


def test_a_database_is_queried_only_as_the_audit_file_says_and_the_hash_confirms(desk):
    audit = f'data = "sqlite:///scores.db"\nsql = "select * from scores"\n{SCORED}'
    Path("audit.toml").write_text(audit)
    with closing(sqlite3.connect("scores.db")) as database:
        desk.table().to_sql("scores", database, index=False)
        desk.run(source="audit.toml")
        assert "--audit" in desk.verify(status=2)
        desk.verify("--audit", "audit.toml", status=0)
        Path("other.toml").write_text(audit.replace("from scores", "from scores limit 99"))
        assert "was not run" in desk.verify("--audit", "other.toml", status=2)
        database.execute("update scores set label = 1 - label where user_id = 7000")
        database.commit()
    assert "query's result" in desk.verify("--audit", "audit.toml", status=3)


def test_standard_input_is_verified_from_a_saved_copy(desk, monkeypatch):
    with monkeypatch.context() as patch, Path("scores.csv").open() as piped:
        patch.setattr("sys.stdin", piped)
        reportgen.audit("-", target="label", scores="score", out="report", formats="md")
    assert "standard input" in desk.verify(status=2)
    Path("audit.toml").write_text(AUDIT)
    desk.verify("--audit", "audit.toml", status=0)


def test_a_dataframe_cannot_be_checked_but_its_verdict_must_follow_from_its_figures(desk):
    settings = {"target": "label", "scores": "score", "gates": "roc_auc >= 0.99"}
    reportgen.audit(desk.table(), **settings, out="report", formats="md")
    assert "DataFrame" in desk.verify(status=2)
    desk.forge(lambda r: r.update(verdict="pass"))
    assert "verdict" in desk.verify(status=3)


@pytest.mark.parametrize("seed", [0, 1])
def test_every_night_of_a_history_is_verified_without_the_history(desk, seed):
    nightly = ("--history", "runs", "--gate", "roc_auc.change >= 0.5")
    desk.run(*nightly)
    desk.verify(status=0)
    desk.table(seed).to_csv("scores.csv", index=False)
    desk.run(*nightly)
    desk.verify(report=max(Path("runs").glob("2*")), status=0)
    shutil.rmtree("runs")
    printed = desk.verify(status=0)
    assert "Not checked: The baseline's own figures" in printed
    assert "Not checked: The earlier runs" in printed


def test_a_baseline_on_the_same_rows_is_verified(desk):
    desk.run("--out", "earlier")
    desk.table().assign(score=desk.table(seed=1).score).to_csv("scores.csv", index=False)
    desk.run("--baseline", "earlier")
    desk.verify(status=0)


@pytest.mark.parametrize(
    "change",
    [
        lambda r: r["baseline"]["changes"][0].update(conclusion="moved"),
        lambda r: r["baseline"]["changes"][0]["after"].update(value=0.99),
        lambda r: r["history"]["trend"][-1]["figures"]["roc_auc"].update(value=0.99),
    ],
)
def test_this_runs_side_of_a_baseline_or_trend_is_checked(desk, change):
    desk.run("--history", "runs")
    desk.table(seed=1).to_csv("scores.csv", index=False)
    desk.run("--history", "runs")
    desk.forge(change)
    desk.verify(status=3)


def test_an_unexpected_failure_verifies_nothing_and_quotes_nothing(desk, monkeypatch):
    def fail(*given, **options):
        raise KeyError("PATIENT-7")

    desk.run()
    monkeypatch.setattr(pipeline, "load", fail)
    printed = desk.verify(status=2)
    assert ("KeyError" in printed, "PATIENT-7" in printed) == (True, False)
    assert "KeyError: 'PATIENT-7'" in desk.verify("--debug", status=2)
