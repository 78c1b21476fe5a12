"""What a run leaves in its folder, prints, and exits with."""

import base64
import errno
import os
import shutil
from pathlib import Path

import pandas as pd
import pytest

import reportgen
from reportgen import InputError, Results
from reportgen.store.folder import STATE, check_folder, write_folder
from tests.store.nights import audit, night

LOGO = b'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9"><circle r="4"/></svg>'


def visible(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and STATE not in path.parts)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def test_documents_of_an_earlier_run_move_aside_and_other_files_stay(tmp_path):
    write_folder(tmp_path, {"results.json": b"1", "report.pdf": b"1", "figures/roc.svg": b"1"})
    (tmp_path / "notes.txt").write_bytes(b"mine")
    (tmp_path / "summary.md").write_bytes(b"mine")
    write_folder(tmp_path, {"results.json": b"2", "summary.md": b"2"})
    assert visible(tmp_path) == {
        "results.json": b"2",
        "summary.md": b"2",
        "notes.txt": b"mine",
        "previous/1/summary.md": b"mine",
        "previous/report.pdf": b"1",
        "previous/figures/roc.svg": b"1",
    }
    assert not (tmp_path / "figures").exists()


def test_more_documents_of_the_same_run_join_the_others(tmp_path):
    write_folder(tmp_path, {"results.json": b"1", "report.pdf": b"1"})
    write_folder(tmp_path, {"results.json": b"1", "summary.md": b"1"})
    assert set(visible(tmp_path)) == {"results.json", "report.pdf", "summary.md"}


@pytest.mark.parametrize("listing", [b"\0\0\0", b"\xff\n\n.\n../outside\n"])
def test_a_damaged_list_of_files_moves_nothing(tmp_path, listing):
    (tmp_path / "outside").touch()
    write_folder(tmp_path / "out", {"results.json": b"1"})
    (tmp_path / "out" / STATE / "files").write_bytes(listing)
    write_folder(tmp_path / "out", {"results.json": b"2"})
    assert (tmp_path / "outside").exists()
    assert (tmp_path / "out/results.json").read_bytes() == b"2"


def test_an_input_is_never_overwritten(tmp_path):
    with pytest.raises(InputError, match="is an input"):
        check_folder(tmp_path, ["metrics.csv"], [tmp_path / "metrics.csv"])


@pytest.fixture
def run(command):
    night(rows=300).to_csv("scores.csv", index=False)
    start = ["run", "scores.csv", "--target", "label", "--score", "score", "--format", "junit"]
    return lambda *flags: command(*start, *flags)


def test_a_quiet_pass_prints_nothing(run):
    done = run("--gate", "roc_auc > 0.6", "--history", "runs", "--quiet")
    assert (done.status, done.out + done.err) == (0, "")


def test_a_quiet_failure_prints_only_the_failed_gate_and_still_reports(run, tmp_path):
    done = run("--gate", "roc_auc > 0.6", "--gate", "recall.low > 0.99", "--quiet")
    assert done.status == 3
    assert "recall.low > 0.99" in done.out + done.err
    assert "roc_auc" not in done.out + done.err
    assert Results.load(tmp_path / "report").verdict == "fail"


def test_rendering_a_failed_run_again_is_no_failure(run, command):
    run("--gate", "roc_auc > 0.99")
    assert command("render", "report", "--format", "md").status == 0


def test_an_audit_files_paths_start_from_it_and_stay_private(tmp_path):
    folder = tmp_path / "private-folder"
    (folder / "house").mkdir(parents=True)
    (folder / "house/summary.md").write_text("Owned by {{ results.about.owner }}")
    (folder / "logo.svg").write_bytes(LOGO)
    night(rows=300).to_csv(folder / "scores.csv", index=False)
    (folder / "audit.toml").write_text(
        'data = "scores.csv"\ntarget = "label"\nscores = ["score"]\nformats = ["md"]\n'
        'history = "runs"\ntemplate = "house"\n'
        '[about]\nowner = "Risk"\nversion = 3\nlimitations = "Adults only"\nlogo = "logo.svg"\n'
    )
    results = reportgen.audit(folder / "audit.toml")
    files = visible(folder / "runs" / results.history.run)
    assert files["summary.md"] == b"Owned by Risk\n"
    assert (results.about.version, results.about.limitations) == ("3", ("Adults only",))
    assert results.about.logo == f"data:image/svg+xml;base64,{base64.b64encode(LOGO).decode()}"
    assert b"private-folder" not in files["results.json"]
    assert "template" not in results.provenance.settings


@pytest.mark.parametrize(
    ("content", "message"),
    [(b"password=1", "not a PNG"), (b"<html/>", "not a PNG"), (LOGO * 9000, "over 500 kB")],
    ids=["text", "markup", "large"],
)
def test_a_logo_must_be_a_small_image(tmp_path, content, message):
    (tmp_path / "logo.png").write_bytes(content)
    with pytest.raises(InputError, match=message):
        audit(night(), about={"logo": tmp_path / "logo.png"})


def test_a_misspelt_fact_gets_a_suggestion():
    with pytest.raises(InputError, match='Did you mean "reviewers"'):
        audit(night(), about={"reviewer": "Risk"})


@pytest.mark.parametrize(
    ("gate", "words"),
    [
        ("recall >= 0.9", "it is 15 pts too low"),
        ("fp <= 1", "it is 9 too high"),
        ("recall > 0.75", "it is at the limit"),
        ("recall.low >= 0.7", "the lower end is 10 pts too low"),  # Wilson's is 59.8%.
    ],
)
def test_a_failure_says_by_how_much_and_what_to_read(command, tmp_path, gate, words):
    rows = "1,1\n" * 30 + "1,0\n" * 10 + "0,1\n" * 10 + "0,0\n" * 50
    (tmp_path / "calls.csv").write_text(f"label,call\n{rows}")
    flags = ["--target", "label", "--prediction", "call", "--format", "junit,md"]
    done = command("run", "calls.csv", *flags, "--gate", gate, "--quiet")
    assert words in done.err
    assert done.err.rstrip().endswith("summary.md")


def test_rendering_beside_other_results_does_not_replace_them(run, command, tmp_path):
    run("--title", "Main")
    (tmp_path / "report/results.json").rename(tmp_path / "report/main.json")
    run("--title", "Branch")
    done = command("render", "report/main.json", "--format", "md")
    assert (done.status, "Give --out" in done.err) == (2, True)
    assert Results.load(tmp_path / "report").title == "Branch"


def test_gates_that_a_flag_switches_off_are_named(run, command, tmp_path):
    (tmp_path / "audit.toml").write_text(
        'data = "scores.csv"\ntarget = "label"\nscores = ["score"]\nformats = ["md"]\n'
        'gates = ["roc_auc > 0.99", "recall > 0"]\n'
    )
    flags = ["run", "audit.toml", "--gate", "recall > 0"]
    assert 'does not check "roc_auc > 0.99".' in command(*flags).err
    assert command(*flags, "--quiet").err == ""


def test_the_worst_of_many_failing_classes_are_named_first():
    hits = {"a": 8, "b": 7, "c": 2, "d": 6, "e": 4}
    rows = [(name, name if n < hits[name] else "z") for name in hits for n in range(10)]
    table = pd.DataFrame([*rows, ("z", "z")], columns=["label", "call"])
    results = reportgen.audit(table, target="label", prediction="call", gates="recall[class] > .9")
    assert results.gates[0].reason.endswith('"class=c", "class=e", "class=d" and 2 more')


def test_rendering_without_the_house_style_keeps_its_other_documents(run, command, tmp_path):
    (tmp_path / "house").mkdir()
    (tmp_path / "house/summary.md").write_text("In our style")
    run("--format", "md", "--template", "house")
    command("render", "report", "--format", "junit", "--title", "Plain")
    assert (tmp_path / "report/previous/summary.md").read_text() == "In our style\n"


def test_nothing_in_previous_is_ever_overwritten(tmp_path):
    (tmp_path / "previous").mkdir()
    (tmp_path / "previous/report.pdf").write_bytes(b"signed")
    write_folder(tmp_path, {"results.json": b"1", "report.pdf": b"1"})
    write_folder(tmp_path, {"results.json": b"2"})
    assert visible(tmp_path / "previous") == {"report.pdf": b"1", "1/report.pdf": b"signed"}


def test_a_report_copied_without_its_hidden_folder_is_not_mixed_with_the_next(run, tmp_path):
    run("--format", "md", "--title", "Old")
    shutil.rmtree(tmp_path / "report" / STATE)
    run("--title", "New")
    assert not (tmp_path / "report/summary.md").exists()
    assert "Old" in (tmp_path / "report/previous/summary.md").read_text("utf-8")


def test_a_template_is_never_replaced_by_the_document_made_from_it(run, command, tmp_path):
    (tmp_path / "house").mkdir()
    (tmp_path / "house/summary.md").write_text("In our style")
    flags = "--format", "md", "--template", "house", "--out", "house"
    run()
    for done in (run(*flags), command("render", "report", *flags)):
        assert (done.status, "is an input" in done.err) == (2, True)
    assert visible(tmp_path / "house") == {"summary.md": b"In our style"}


def test_a_site_that_holds_a_report_is_not_taken_for_a_history(run, tmp_path):
    run("--out", "site/latest")
    (tmp_path / "site/index.html").write_text("Mine")
    assert run("--history", "site").status == 2
    assert (tmp_path / "site/index.html").read_text() == "Mine"


def test_a_history_is_no_place_for_a_report(run):
    run("--history", "runs")
    assert "lies in a history" in run("--out", "runs").err


def test_rows_left_in_previous_are_named_at_each_run_until_they_are_gone(
    run, command, caplog, capsys
):
    left = Path("report/previous/predictions.csv")
    assert run("--format", "predictions", "--title", "With rows").err == ""
    for done in (run(), run("--quiet"), command("render", "report", "--format", "md", "--quiet")):
        assert (done.status, f'"{left}". Delete that file' in done.err) == (0, True)
    caplog.clear()
    audit("scores.csv", out="report").save("report", "md")
    assert [str(left) in message for message in caplog.messages] == [True, True]
    left.unlink()
    capsys.readouterr()
    assert run("--quiet").err == ""


@pytest.mark.parametrize("links", [False, True], ids=["without links", "with links"])
@pytest.mark.parametrize("held", ["report.pdf", "metrics.csv", "results.json", "summary.md"])
def test_a_file_that_another_program_holds_leaves_the_old_report_whole(
    tmp_path, monkeypatch, held, links
):
    shared = ("report.html", "report.pdf", "metrics.csv", "results.json")
    write_folder(tmp_path, dict.fromkeys((*shared, "figures/roc.svg", "summary.md"), b"old"))
    (tmp_path / "junit.xml").write_bytes(b"mine")
    before, new = visible(tmp_path), dict.fromkeys((*shared, "junit.xml"), b"new")

    def as_on_windows(function):
        def call(*paths, **options):
            if tmp_path / held in map(Path, paths):
                raise PermissionError(errno.EACCES, "The process cannot access the file")
            return function(*paths, **options)

        return call

    def refuse(*_):
        raise OSError(errno.EPERM, "No links")

    with monkeypatch.context() as patch:
        for name in ("replace", "rename", "unlink"):
            patch.setattr(os, name, as_on_windows(getattr(os, name)))
        if not links:
            patch.setattr(Path, "symlink_to", refuse)
        with pytest.raises(InputError, match=f"its {held} cannot be moved.* has it open"):
            write_folder(tmp_path, new)
    assert visible(tmp_path) == before
    write_folder(tmp_path, new)
    assert visible(tmp_path).items() >= (new | {"previous/1/junit.xml": b"mine"}).items()
