import re
import shutil
import subprocess

import pytest
from typer.testing import CliRunner

from reportgen.cli import app
from reportgen.errors import InputError
from reportgen.schedule import local
from reportgen.schedule.job import plan_job
from reportgen.schedule.local import cron_entry, systemd_entry

AWKWARD = 'Ann\'s 100% "best" model'
NAMES = [AWKWARD, r"a\%b\\c\ ", "$HOME `id` ; & #", "%", "modèle 日本"]
DATABASE = 'data = "postgresql://ann{}@localhost/db"\nsql = "select 1"\ntarget = "y"\n'


def as_cron_reads(command, unescapes):
    """The command ends at a bare %. Crons differ in which escapes they then remove."""
    before = re.match(r"(?:\\.|[^%\\])*", command)[0]
    return re.sub(r"\\(.)", lambda m: m[1] if m[1] in unescapes else m[0], before)


def run_as_cron(entry, home, unescapes="%\\"):
    [line] = [line for line in entry.splitlines() if not line.startswith("#")]
    command = as_cron_reads(line.split(" ", 5)[5], unescapes)
    bare = {"HOME": str(home), "LOGNAME": "ann", "PATH": "/usr/bin:/bin", "SHELL": "/bin/sh"}
    return subprocess.run(
        ["/bin/sh", "-c", command], env=bare, cwd=home, input="", capture_output=True, text=True
    )


def test_the_cron_line_runs_silently_and_keeps_a_history(audit_in, tmp_path):
    audit = audit_in(AWKWARD)
    done = run_as_cron(cron_entry(plan_job(str(audit), "02:00")), tmp_path)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    assert (audit.parent / "report" / "results.json").is_file()
    assert len(list(audit.parent.glob("history/*/results.json"))) == 1


def test_a_failed_gate_gives_cron_something_to_mail(audit_in, tmp_path):
    audit = audit_in(extra='gates = ["roc_auc >= 0.99"]')
    done = run_as_cron(cron_entry(plan_job(str(audit), "02:00")), tmp_path)
    assert done.returncode == 3
    assert "roc_auc" in done.stdout + done.stderr


@pytest.mark.parametrize("unescapes", ["%\\", "%", ""])
@pytest.mark.parametrize("name", NAMES)
def test_every_cron_passes_the_path_on_unchanged(audit_in, tmp_path, monkeypatch, name, unescapes):
    monkeypatch.setattr(local, "_program", lambda: ["printf", r"%s\n"])
    audit = audit_in(name)
    done = run_as_cron(cron_entry(plan_job(str(audit), "02:00")), tmp_path, unescapes)
    history = str(audit.parent / "history")
    assert done.stdout.splitlines() == ["run", str(audit), "--quiet", "--history", history]


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd-analyze is not on PATH")
@pytest.mark.parametrize("name", NAMES)
def test_systemd_accepts_the_units(audit_in, tmp_path, monkeypatch, name):
    audit = audit_in(name)
    program = audit.with_name("reportgen")
    program.touch(mode=0o755)
    monkeypatch.setattr(local, "_program", lambda: [str(program)])
    monkeypatch.setenv("PYTHONPATH", str(audit.parent))
    entry = systemd_entry(plan_job(str(audit), "23:05", trust=True))
    _, *parts = re.split(r"^# ~/.config/systemd/user/(.+)\n", entry, flags=re.MULTILINE)
    units = [tmp_path / unit for unit in parts[::2]]
    for unit, text in zip(units, parts[1::2], strict=True):
        unit.write_text(text, encoding="utf-8")
    done = subprocess.run(["systemd-analyze", "verify", *units], capture_output=True, text=True)
    assert [unit.suffix for unit in units] == [".service", ".timer"]
    assert done.returncode == 0
    assert "reportgen" not in done.stderr


def test_systemd_expands_nothing_in_a_path(audit_in):
    entry = systemd_entry(plan_job(str(audit_in('%h $HOME "\\')), "2:30"))
    assert r'/%%h $$HOME \"\\/audit.toml"' in entry
    assert "OnCalendar=*-*-* 02:30:00" in entry


def test_the_command_prints_cron_with_absolute_paths_and_writes_nothing(audit_in, monkeypatch):
    audit = audit_in()
    monkeypatch.chdir(audit.parent)
    printed = CliRunner().invoke(app, ["schedule", "../churn/audit.toml", "--at", "14:05"]).stdout
    assert printed.splitlines()[-1].startswith("5 14 * * * /")
    assert f" run {audit} --quiet" in printed
    assert sorted(path.name for path in audit.parent.iterdir()) == ["audit.toml", "scores.csv"]


def test_the_audit_files_history_holds_unless_another_is_given(audit_in, tmp_path):
    job = plan_job(str(audit_in(extra='history = "runs"')), "02:00")
    assert "--history" not in cron_entry(job)
    assert f"--history {tmp_path}/other" in cron_entry(job, tmp_path / "other")


@pytest.mark.parametrize("entry", [cron_entry, systemd_entry])
def test_no_password_is_printed(tmp_path, monkeypatch, entry):
    monkeypatch.setenv("REPORTGEN_DB_PASSWORD", "hunter2")
    audit = tmp_path / "audit.toml"
    audit.write_text(DATABASE.format(":hunter2"))
    assert "hunter2" not in entry(plan_job(str(audit), "02:00"))
    audit.write_text(DATABASE.format(""))
    printed = entry(plan_job(str(audit), "02:00"))
    assert "hunter2" not in printed
    assert "REPORTGEN_DB_PASSWORD" in printed


def test_a_url_in_place_of_the_audit_file_is_refused_without_being_repeated():
    with pytest.raises(InputError, match="must be an audit file") as error:
        plan_job("postgresql://ann:hunter2@localhost/db.toml", "02:00")
    assert "hunter2" not in str(error.value)


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        ("treshold = 0.5", 'Did you mean "thresholds"'),
        ('gates = ["roc_acu >= 0.5"]', "roc_auc"),
        ('keep = ["score"]', "is not a rule"),
        ('train = "-"', "standard input"),
        ('[models.m]\nestimator = "mine.Model"', "--trust"),
    ],
)
def test_a_mistake_in_the_audit_file_shows_at_once(audit_in, extra, message):
    with pytest.raises(InputError, match=message):
        plan_job(str(audit_in(extra=extra)), "02:00")


@pytest.mark.parametrize("at", ["24:00", "2", "2am", "02:60", "02:00:00"])
def test_a_time_is_hours_and_minutes(audit_in, at):
    with pytest.raises(InputError, match="24-hour clock"):
        plan_job(str(audit_in()), at)


def test_a_table_that_is_not_there_yet_is_a_warning(audit_in, caplog):
    audit = audit_in()
    audit.with_name("scores.csv").unlink()
    assert cron_entry(plan_job(str(audit), "02:00"))
    assert "scores.csv" in caplog.text


def test_what_cron_cannot_hold_is_refused(audit_in, tmp_path):
    with pytest.raises(InputError, match="line break"):
        cron_entry(plan_job(str(audit_in("two\nlines")), "02:00"))
    with pytest.raises(InputError, match="at most 998"):
        cron_entry(plan_job(str(audit_in()), "02:00"), tmp_path / ("long/" * 200))


def test_audit_files_of_one_folder_share_no_history_and_no_unit(audit_in):
    audit = audit_in()
    copies = [shutil.copy(audit, audit.with_name(f"{name}.toml")) for name in ("север", "юг")]
    jobs = [plan_job(str(path), "02:00") for path in (audit, *copies)]
    assert len({cron_entry(job).partition("--history")[2] for job in jobs}) == 3
    assert len({job.name for job in jobs}) == 3
