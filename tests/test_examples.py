"""Every example runs, and the demo gives the published figures."""

import runpy
import shutil
from pathlib import Path

import pandas as pd
import pytest
from pypdf import PdfReader

import reportgen

EXAMPLES = Path(__file__).parent.parent / "examples"


def cells(figures):
    return [figures[cell].value for cell in ("tn", "fp", "fn", "tp")]


def test_the_demo_gives_the_published_figures(command):
    assert command("demo").status == 0
    results = reportgen.Results.load("demo/report")
    model = results.models[0]
    at_three_tenths = next(row for row in model.thresholds if row.threshold == 0.3).figures
    assert (results.data.rows_read, results.data.rows_used) == (768, 724)
    assert (cells(model.test), cells(at_three_tenths)) == ([108, 11, 26, 36], [82, 37, 8, 54])
    found = model.test["roc_auc"], model.cv.mean["accuracy"], model.cv.mean["roc_auc"]
    assert [f.value for f in found] == pytest.approx([0.858769, 0.779053, 0.837439], abs=5e-7)
    assert (results.findings, results.verdict) == ((), "ungated")
    assert len(PdfReader("demo/report/report.pdf").pages) <= 12


def test_the_demo_keeps_files_that_are_there(command, tmp_path):
    own = 'data = "diabetes.csv"\ntarget = "Outcome"\nscores = ["Glucose"]\n'
    (tmp_path / "audit.toml").write_text(own)
    assert command("demo", ".", "--format", "html").status == 0
    assert (tmp_path / "audit.toml").read_text() == own
    assert reportgen.Results.load("report").models[0].info.name == "Glucose"


def test_the_tickets_are_routed_without_their_ids(command):
    audit = EXAMPLES / "tickets" / "audit.toml"
    assert command("run", audit, "--out", "out", "--format", "html").status == 0
    results = reportgen.Results.load("out")
    assert len(results.data.classes) == 4
    assert [(each.name, each.kind) for each in results.data.unused] == [("ticket_id", "row_id")]
    assert results.models[0].test["accuracy"].low > results.models[0].no_skill["accuracy"]


def test_the_loans_show_their_weak_region(command):
    audit = EXAMPLES / "loans" / "audit.toml"
    assert command("run", audit, "--out", "out", "--format", "html").status == 0
    gap = next(f for f in reportgen.Results.load("out").findings if f.id == "slice_gap")
    # The model sees less in the West, and its probabilities rightly say so. That makes it a note.
    assert (gap.severity, "West" in gap.title) == ("note", True)


def test_the_script_prints_both_models_and_writes_a_report(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(EXAMPLES / "from_python.py")
    assert [line.split()[0] for line in capsys.readouterr().out.splitlines()[1:]] == [
        "logistic",
        "forest",
    ]
    assert (tmp_path / "report" / "report.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize("name", ["tickets", "loans"])
def test_the_synthetic_tables_come_from_their_script(name, tmp_path):
    shutil.copy(EXAMPLES / "make_data.py", tmp_path)
    for folder in ("tickets", "loans"):
        (tmp_path / folder).mkdir()
    runpy.run_path(tmp_path / "make_data.py", run_name="__main__")
    made, kept = (pd.read_csv(root / name / f"{name}.csv") for root in (tmp_path, EXAMPLES))
    pd.testing.assert_frame_equal(made, kept)
