import json
import os
import re
import shutil
import subprocess
import sysconfig
from textwrap import dedent
from types import SimpleNamespace

import pytest

from reportgen.errors import InputError
from reportgen.schedule import install
from reportgen.schedule.github import github_entry
from reportgen.schedule.job import plan_job

URL = "git+https://example.org/team/reportgen.git@v1"
AWKWARD = "Ann's 100% ${{ best }}: #1"
DATABASE = 'data = "postgresql://ann{}@localhost/db"\nsql = "select 1"\ntarget = "y"\n'


@pytest.fixture(autouse=True)
def repository(tmp_path):
    (tmp_path / ".git").mkdir()


def workflow(audit, source=URL):
    return github_entry(plan_job(str(audit), "02:00"), source) + "\n"


def step(text, name):
    return re.search(rf"- name: {name}.*\n(?: {{8}}.*\n)+", text)[0]


def installed_from(monkeypatch, record):
    found = SimpleNamespace(read_text=lambda name: record and json.dumps(record))
    monkeypatch.setattr(install, "distribution", lambda name: found)


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not on PATH")
@pytest.mark.parametrize("database", [False, True])
def test_actionlint_accepts_the_workflow(audit_in, database):
    audit = audit_in(AWKWARD)
    if database:
        audit.write_text(DATABASE.format(""))
    # ShellCheck's hint that a quoted dollar sign does not expand is just what is meant.
    command = ["actionlint", "-ignore", "SC2016", "-"]
    done = subprocess.run(command, input=workflow(audit), capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")


def test_a_failed_audit_still_has_a_history_and_a_summary(audit_in, tmp_path):
    text = workflow(audit_in(AWKWARD, 'gates = ["roc_auc >= 0.99"]'))
    summary = tmp_path / "job-summary.md"
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.defpath])
    statuses = [
        subprocess.run(
            ["bash", "-ec", dedent(step(text, name).partition("run: |\n")[2])],
            cwd=tmp_path,
            env={"PATH": path, "GITHUB_STEP_SUMMARY": str(summary), "NEW_BASELINE": ""},
            capture_output=True,
        ).returncode
        for name in ("Audit", "Post the summary")
    ]
    assert statuses == [3, 0]
    assert summary.read_bytes() == (tmp_path / "reportgen-report" / "summary.md").read_bytes()
    saving = step(text, "Save the history")
    assert len(list(tmp_path.glob(re.search("path: (.+)", saving)[1] + "/*/results.json"))) == 1
    assert "if: always()" in saving
    assert "if: always()" in step(text, "Post the summary")
    assert str(tmp_path) not in text


def test_it_installs_what_the_audit_needs_and_takes_the_password_from_a_secret(audit_in):
    audit = audit_in()
    audit.write_text(DATABASE.format("") + 'models.m = "lightgbm.LGBMClassifier"')
    text = workflow(audit)
    assert f"pip install 'reportgen[sql] @ {URL}' lightgbm\n" in text
    assert "REPORTGEN_DB_PASSWORD: ${{ secrets.REPORTGEN_DB_PASSWORD }}" in text


def test_a_copy_in_the_repository_is_installed_as_a_path(audit_in, tmp_path, monkeypatch):
    copy = tmp_path / "reportgen"
    copy.mkdir()
    (copy / "pyproject.toml").touch()
    installed_from(monkeypatch, {"url": copy.as_uri(), "dir_info": {}})
    assert "pip install ./reportgen\n" in workflow(audit_in(), None)


def test_an_install_from_git_is_pinned_to_its_commit(audit_in, monkeypatch):
    git = {"vcs": "git", "commit_id": "abc123"}
    installed_from(monkeypatch, {"url": "https://example.org/r.git", "vcs_info": git})
    assert "'reportgen @ git+https://example.org/r.git@abc123'" in workflow(audit_in(), None)


@pytest.mark.parametrize("record", [None, {"url": "file:///elsewhere", "dir_info": {}}])
def test_an_origin_that_no_runner_can_reach_asks_for_one(audit_in, monkeypatch, record):
    installed_from(monkeypatch, record)
    with pytest.raises(InputError, match="--install"):
        workflow(audit_in(), None)


def test_the_name_on_pypi_is_refused(audit_in):
    with pytest.raises(InputError, match="another project"):
        workflow(audit_in(), "reportgen")


@pytest.mark.parametrize("user", ["ann:hunter2", "hunter2", "ann:hunter2/x"])
def test_a_password_in_the_git_url_is_refused_unseen(audit_in, user):
    with pytest.raises(InputError, match="password") as error:
        workflow(audit_in(), f"https://{user}@example.org/r.git")
    assert "hunter2" not in str(error.value)


@pytest.mark.parametrize(
    "text",
    [
        DATABASE.format(":hunter2"),
        DATABASE.format("").replace("/db", "/db?sslpassword=hunter2"),
        DATABASE.format("").replace("/db", "/?odbc_connect=DSN%3Ddb%3BPWD%3Dhunter2"),
    ],
)
def test_a_password_in_the_audit_file_is_refused_unseen(audit_in, text):
    audit = audit_in()
    audit.write_text(text)
    with pytest.raises(InputError, match="secret REPORTGEN_DB_PASSWORD") as error:
        workflow(audit)
    assert "hunter2" not in str(error.value)


def test_an_input_outside_the_repository_is_named(audit_in, caplog):
    audit = audit_in(extra='train = "../train.csv"')
    (audit.parent / ".git").mkdir()
    (audit.parent.parent / "train.csv").touch()
    assert "reportgen run ./audit.toml" in workflow(audit)
    assert "train.csv is outside the repository" in caplog.text


@pytest.mark.parametrize(
    ("gate", "run_number", "status"),
    [("roc_auc.change >= 0", "1", 0), ("roc_auc.change >= 0", "2", 1), ("roc_auc >= 0", "2", 0)],
)
def test_a_lost_history_stops_a_job_with_change_gates(audit_in, gate, run_number, status):
    notice = step(workflow(audit_in(extra=f'gates = ["{gate}"]')), "Notice a lost history")
    script = dedent(notice.partition("run: |\n")[2])
    done = subprocess.run(["bash", "-ec", script], env={"GITHUB_RUN_NUMBER": run_number})
    assert done.returncode == status


def test_audit_files_of_one_name_share_no_history(audit_in):
    audits = [audit_in(folder) for folder in ("north", "south")]
    texts = [workflow(audit.rename(audit.with_name("nightly.toml"))) for audit in audits]
    assert len({re.search("restore-keys: (.+)", text)[1] for text in texts}) == 2
