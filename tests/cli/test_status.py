"""The exit status when output cannot be printed, and what a crash prints."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.store.nights import audit, night

RUN = ("run", "scores.csv", "--target", "label", "--score", "score", "--format", "md")
FAILING = (*RUN, "--gate", "roc_auc > 0.99")
SCHEDULE = ("schedule", "audit.toml")

needs_full_device = pytest.mark.skipif(not Path("/dev/full").exists(), reason="no /dev/full")


@pytest.fixture(autouse=True)
def job(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    night(rows=200).to_csv("scores.csv", index=False)
    Path("audit.toml").write_text('data = "scores.csv"\ntarget = "label"\nscores = ["score"]\n')


def redirected(redirection, arguments, **streams):
    line = ["sh", "-c", f'exec "$@" {redirection}', "sh", sys.executable, "-m", "reportgen"]
    return subprocess.run([*line, *arguments], text=True, **streams)


@needs_full_device
@pytest.mark.parametrize("redirection", [">/dev/full 2>&1", ">&- 2>&-"])
@pytest.mark.parametrize(
    ("arguments", "status"),
    [(FAILING, 3), (("render", "missing"), 2), (("run", "--tagret"), 2)],
    ids=["run", "bad input", "bad usage"],
)
def test_full_or_closed_streams_keep_the_status(redirection, arguments, status):
    assert redirected(redirection, arguments).returncode == status


@needs_full_device
def test_a_schedule_that_cannot_be_written_is_no_success():
    assert redirected(">/dev/full 2>&1", SCHEDULE).returncode == 2


@needs_full_device
def test_output_that_a_full_disk_loses_is_reported():
    done = redirected(">/dev/full", ["--version"], stderr=subprocess.PIPE)
    assert done.stderr == "Warning: The printed output is incomplete: No space left on device.\n"


@pytest.mark.skipif(os.name != "posix", reason="the pipe is passed through sh")
@pytest.mark.parametrize(
    ("arguments", "status"), [(RUN, 0), (("verify", "report"), 3), (("--help",), 0)]
)
def test_a_pipe_without_a_reader_keeps_the_status_in_silence(arguments, status):
    audit("scores.csv", out="report")
    Path("report/junit.xml").write_text("edited")
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "w") as pipe:
        done = redirected("", arguments, stdout=pipe, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (status, "")


@pytest.mark.parametrize(
    ("arguments", "broken"),
    [
        (RUN, "reportgen.cli.actions.gather"),
        (("demo",), "reportgen.cli.actions.gather"),
        (("render", "report"), "reportgen.cli.actions.read_results"),
        (("verify", "report"), "reportgen.verify.verify.open_report"),
        (SCHEDULE, "reportgen.schedule.job.plan_job"),
    ],
)
def test_a_crash_shows_its_message_only_with_debug(command, monkeypatch, arguments, broken):
    def fail(*given):
        raise ValueError("cell 7 at postgresql://me:hunter2@db/x") from KeyError("the cause")

    monkeypatch.setattr(broken, fail)
    whole, plain = command(*arguments, "--debug"), command(*arguments)
    assert (plain.status, whole.status) == (1, 1)
    assert ("--debug" in plain.err, "cell 7" in plain.err) == (True, False)
    for text in ("ValueError: cell 7", "KeyError: 'the cause'", 'test_status.py", line'):
        assert text in whole.err
    assert "hunter2" not in whole.err
