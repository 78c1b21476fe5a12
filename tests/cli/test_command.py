"""The command as a user meets it: flags, audit files, messages and exit statuses."""

import csv
import hashlib
import inspect
import json
import os
import pty
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import joblib
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

import reportgen
from reportgen.cli.run import run
from reportgen.settings.model import Settings

SCORED = ("--target", "label", "--score", "score", "--format", "md")
HTML = ("--format", "html")
AUDIT = 'data = "scores.csv"\ntarget = "label"\nscores = ["score"]\nformats = ["md"]\n'


@pytest.fixture(autouse=True)
def scores(tmp_path):
    table = pd.DataFrame({"label": [0, 0, 1, 1] * 20, "score": [0.1, 0.6, 0.4, 0.9] * 20})
    table.to_csv(tmp_path / "scores.csv", index=False)
    return table


def imported(tmp_path, *arguments):
    """The exit status of a new process, and the packages that it loads."""
    line = [sys.executable, "-X", "importtime", "-m", "reportgen", *arguments]
    done = subprocess.run(line, capture_output=True, text=True, cwd=tmp_path)
    names = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    return done.returncode, names


def test_a_run_prints_its_headline_and_its_files(command):
    done = command("run", "scores.csv", *SCORED, *HTML)
    assert (done.status, done.err) == (0, "")
    assert next(line for line in done.out.splitlines() if "ROC AUC" in line).split()[2] == "0.75"
    for name in ("report.html", "metrics.csv", "results.json"):
        assert str(Path("report", name)) in done.out


def test_progress_shows_on_a_terminal(tmp_path):
    screen, terminal = pty.openpty()
    line = [sys.executable, "-m", "reportgen", "run", "scores.csv", *SCORED]
    quiet = {"stdout": subprocess.DEVNULL, "env": os.environ | {"TERM": "xterm"}}
    with subprocess.Popen(line, stderr=terminal, cwd=tmp_path, **quiet):
        shown = b""
        while b"Reading" not in shown and len(shown) < 100_000:
            shown += os.read(screen, 4096)
    assert b"Reading" in shown


def test_help_is_grouped_and_has_examples(command):
    done = command("run", "--help")
    assert done.status == 0
    assert all(text in done.out for text in ("Columns", "Splits", "Output", "Examples"))
    assert command("--version").out == f"reportgen {reportgen.__version__}\n"


@pytest.mark.parametrize("name", ["run", "verify", "schedule"])
def test_help_shows_no_value_after_a_switch(command, name):
    [line] = [line for line in command(name, "--help").out.splitlines() if "--trust" in line]
    assert "bool" not in line.lower()


def test_every_setting_has_a_flag_or_a_table_and_is_documented():
    flags = set(inspect.signature(run).parameters) | {"data", "models"}
    tables = {"class_names", "accept", "about", "date_origin"}
    assert set(Settings.model_fields) - flags == tables | {"root"}
    reference = (Path(__file__).parents[2] / "docs" / "reference.md").read_text()
    for key in set(Settings.model_fields) - {"root", "trust", "new_baseline", "models"}:
        assert f"`{key}`" in reference or f"`[{key}]`" in reference, key


def test_help_loads_nothing_heavy(tmp_path):
    status, names = imported(tmp_path, "run", "--help")
    assert (status, "typer" in names) == (0, True)
    assert not names & {"numpy", "jinja2", "reportgen.settings.model"}


def test_given_scores_never_load_the_learning_or_pdf_libraries(tmp_path):
    status, names = imported(tmp_path, "run", "scores.csv", *SCORED, *HTML)
    assert (status, "matplotlib" in names) == (0, True)
    assert not names & {"sklearn", "scipy", "weasyprint"}


def test_a_misspelt_column_is_refused_before_slow_libraries_load(tmp_path):
    status, names = imported(tmp_path, "run", "scores.csv", "--target", "lable")
    assert (status, "pyarrow" in names) == (2, True)
    assert not names & {"sklearn", "matplotlib"}


def test_an_audit_files_paths_are_its_own_and_flags_override_it(command, tmp_path):
    (tmp_path / "job").mkdir()
    (tmp_path / "scores.csv").rename(tmp_path / "job" / "scores.csv")
    (tmp_path / "job" / "a.toml").write_text(AUDIT + 'thresholds = [0.3]\ntitle = "Kept"\n')
    assert command("run", "job/a.toml", "--threshold", "0.7").status == 0
    results = reportgen.Results.load("job/report")
    assert (results.title, results.models[0].operating_point.threshold) == ("Kept", 0.7)
    assert results.provenance.settings["data"] == "scores.csv"


@pytest.mark.parametrize(
    "saved",
    [
        ("\ufeff" + AUDIT.replace("\n", "\r\n")).encode(),
        AUDIT.replace('["score"]', '"Score"').replace('["md"]', '"MD"').encode(),
    ],
)
def test_an_audit_file_as_people_save_it(command, tmp_path, saved):
    (tmp_path / "AUDIT.TOML").write_bytes(saved)
    assert command("run", "AUDIT.TOML").status == 0
    assert reportgen.Results.load("report").models[0].test["roc_auc"].value == 0.75


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            AUDIT + "treshold = 0.3",
            'a.toml has an unknown key "treshold". Did you mean "thresholds"',
        ),
        (AUDIT.replace("target", "Target"), 'unknown key "Target". Did you mean "target"'),
        (AUDIT + "[models.m]\nestimater = 'forest'", 'Did you mean "estimator"'),
        (AUDIT + "[models.m]\nestimator = 'forest'\nseed = 1", "Move it above"),
        (AUDIT + "test_size = 25", 'In a.toml, "test_size" cannot be 25: it should be less than 1'),
        (AUDIT + "trust = true", 'cannot set "trust"'),
        (AUDIT + "title = Scores", "is not valid TOML"),
        pytest.param("a = " + "[" * 5000, "is not valid TOML", id="nested too deep"),
        (AUDIT + 'out = "a\\u0000"', "null character"),
        ('data = "scores.csv"', 'a.toml needs the key "target"'),
    ],
)
def test_a_mistake_in_an_audit_file_is_named(command, tmp_path, text, message):
    (tmp_path / "a.toml").write_text(text)
    done = command("run", "a.toml")
    assert (done.status, done.out) == (2, "")
    assert message in done.err
    assert not (tmp_path / "report").exists()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--folds", "1"], "--folds must be at least 2"),
        (["--paper", "A5"], "--paper cannot be 'A5'"),
        (["--format", "docx"], "--format cannot be 'docx'"),
        (["--threshold", "nan"], "--threshold cannot be nan"),
        (["--title", "caf\udce9"], "not UTF-8"),
        (["--out", "a" * 300], "too long"),
        ([f"--threshold={number}" for number in range(101)], "limited to 100 values"),
        (["--last", "7d"], "--last needs --time"),
        (["--folds", "500", "--repeats", "3"], "limited to 1,000"),
        ([f"--score=s{number}" for number in range(101)], "limited to 100 models"),
    ],
)
def test_a_mistake_in_a_flag_is_named(command, flags, message):
    done = command("run", "scores.csv", *SCORED, *flags)
    assert (done.status, message in done.err) == (2, True), done.err


def test_render_gives_the_same_html_and_can_change_the_title(command, tmp_path):
    command("run", "scores.csv", *SCORED, *HTML)
    (tmp_path / "scores.csv").unlink()
    assert command("render", "report/results.json", "--out", "b", "--format", "html").status == 0
    for name in ("report.html", "metrics.csv", "results.json"):
        assert Path("b", name).read_bytes() == Path("report", name).read_bytes()
    command("render", "report", "--out", "c", "--format", "html", "--title", "Second look")
    assert "<title>Second look" in Path("c/report.html").read_text()


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda results: "label,score", "is not JSON"),
        (lambda results: "[1]", "holds no reportgen results"),
        (lambda results: json.dumps(results | {"schema_version": 99}), "from a newer reportgen"),
        (lambda results: json.dumps(results | {"split": 3}), 'damaged at "split"'),
        (lambda results: json.dumps(results | {"models": []}), 'damaged at "models"'),
    ],
)
def test_render_names_what_is_wrong_with_its_input(command, edit, message):
    command("run", "scores.csv", *SCORED)
    Path("other.json").write_text(edit(json.loads(Path("report/results.json").read_text())))
    done = command("render", "other.json", "--out", "b")
    assert (done.status, message in done.err) == (2, True), done.err


def test_predictions_name_their_rows_and_stay_text(command):
    Path("t.csv").write_text("y,guess\n=1+1,=1+1\n,b\nb,c\nc,c\n")
    flags = "--target", "y", "--prediction", "guess", "--format", "predictions"
    assert command("run", "t.csv", *flags).status == 0
    with Path("report/predictions.csv").open(newline="") as file:
        rows = [(r["row"], r["actual"], r["predicted"], r["correct"]) for r in csv.DictReader(file)]
    assert rows == [("1", "'=1+1", "'=1+1", "1"), ("3", "b", "c", "0"), ("4", "c", "c", "1")]


def test_the_summary_gives_the_chosen_threshold_and_each_comparison(command, scores):
    scores.assign(twin=scores.score).to_csv("two.csv", index=False)
    out = command(
        "run", "two.csv", *SCORED, "--score", "twin", "--choose-threshold", "recall>=1"
    ).out
    assert "Threshold chosen by recall>=1: 0.4\n" in out
    assert "twin: not clearly better or worse than score\n" in out


def test_a_saved_models_hash_and_an_accepted_finding_are_on_the_page(command, scores):
    joblib.dump(LogisticRegression().fit(scores[["score"]], scores.label), "m.joblib")
    scores[:40].to_csv("few.csv", index=False)
    Path("a.toml").write_text(
        'data = "few.csv"\ntarget = "label"\nmodels.m = "m.joblib"\n'
        'accept.small_sample = "A pilot."\n'
    )
    assert command("run", "a.toml", "--trust", "--format", "html").status == 0
    page = Path("report/report.html").read_text("utf-8")
    assert hashlib.sha256(Path("m.joblib").read_bytes()).hexdigest() in page
    assert ">Accepted</td>" in page


@pytest.mark.parametrize("data", ["scores.csv", "exports/*.csv", "sqlite:///scores.db"])
def test_an_audit_files_folder_is_no_pattern(command, scores, data):
    folder, twin = Path("job [1] %41"), Path("job 1 %41")
    for place, table in ((folder, scores), (twin, scores.assign(score=1 - scores.score))):
        (place / "exports").mkdir(parents=True)
        for name in ("scores.csv", "exports/day.csv"):
            table.to_csv(place / name, index=False)
        with closing(sqlite3.connect(place / "scores.db")) as database:
            table.to_sql("t", database, index=False)
    query = 'sql = "select * from t"' if data.endswith(".db") else ""
    (folder / "a.toml").write_text(AUDIT.replace("scores.csv", data) + query)
    assert command("run", folder / "a.toml", "--format", "md").status == 0
    assert reportgen.Results.load(folder / "report").models[0].test["roc_auc"].value == 0.75
    assert command("verify", folder / "report", "--audit", folder / "a.toml").status == 0


def test_a_table_named_with_a_tilde_is_no_home_folder(command):
    Path("scores.csv").rename("~scores.csv")
    Path("a.toml").write_text(AUDIT.replace("scores.csv", "~scores.csv"))
    assert command("run", "a.toml", "--format", "md").status == 0


def test_arguments_are_not_expanded_on_windows(command, monkeypatch):
    given = {}
    monkeypatch.setattr("reportgen.cli.app", lambda **options: given.update(options))
    command("run", "*.csv")
    assert given["windows_expand_args"] is False


@pytest.mark.parametrize("arguments", [(), ("run",), ("run", "scores.csv", "--tagret", "label")])
def test_wrong_usage_shows_the_right_one(command, arguments):
    done = command(*arguments)
    assert (done.status, "Usage" in done.out + done.err) == (2, True)


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (["--class-scores", "p_", "--class-scores", "q_"], "only once"),
        (["--prediction", "old", "--prediction", "new"], "only once"),
        (["--score", "score", "--cluster", "patient"], "use --group"),
    ],
)
def test_a_flag_that_would_be_ignored_is_refused(command, flags, said):
    done = command("run", "rows.csv", "--target", "label", *flags)
    assert done.status == 2
    assert said in done.err
