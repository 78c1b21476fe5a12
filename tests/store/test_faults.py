"""After each fault, the last good report and the whole history still open."""

import errno
import os
import shutil
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path
from xml.etree import ElementTree

import pytest

from reportgen import InputError, Results
from reportgen.pipeline import run
from reportgen.settings.gather import gather
from reportgen.store.folder import write_folder
from reportgen.store.publish import publish
from tests.store.nights import audit, found, night

pytestmark = pytest.mark.skipif(os.name != "posix", reason="the faults are made with POSIX calls")

PLACES = {"out": "report", "history": "runs"}
FLAGS = ["--target", "label", "--score", "score", "--format", "junit", "--history", "runs"]
COMMAND = [sys.executable, "-m", "reportgen", "run", "scores.csv", *FLAGS]


@pytest.fixture(autouse=True)
def good(tmp_path, monkeypatch):
    """One good night, and the next night's table."""
    monkeypatch.chdir(tmp_path)
    night(1, rows=300).to_csv("scores.csv", index=False)
    return audit(night(0, rows=300), **PLACES)


def assert_whole(root=Path()):
    """Returns the ids of the runs."""
    runs = sorted((root / "runs").glob("[!.]*/"))
    for folder in (root / "report", *runs):
        assert Results.load(folder).models
        ElementTree.parse(folder / "junit.xml")
        assert (folder / "metrics.csv").read_text().endswith("\n")
    assert (root / "runs/index.html").read_text(encoding="utf-8").rstrip().endswith("</html>")
    return [folder.name for folder in runs]


def assert_untouched(good, root=Path()):
    assert assert_whole(root) == [good.history.run]
    assert Results.load(root / "report") == good


@pytest.fixture
def write_next(no_trends):
    """Writes the next night's results."""
    settings = gather(
        "scores.csv", {"target": "label", "scores": "score", "formats": "junit"} | PLACES
    )
    results, _ = run(settings)
    return lambda: publish(results, None, settings)


def at_step(step, fault, patch):
    """Make the n-th flush or rename meet a fault."""
    steps = count()

    def before(function):
        def call(*arguments, **options):
            if next(steps) == step:
                fault()
            return function(*arguments, **options)

        return call

    for name in ("fsync", "rename", "replace"):
        patch(os, name, before(getattr(os, name)))


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_kill_at_any_step_of_writing_leaves_everything_whole(good, write_next):
    for step in count():
        if (child := os.fork()) == 0:
            try:
                at_step(step, lambda: os.kill(os.getpid(), signal.SIGKILL), setattr)
                write_next()
                os._exit(0)
            finally:
                os._exit(1)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        runs = assert_whole()
        if status != -signal.SIGKILL:
            break
    assert (status, step > 15) == (0, True)
    last = Results.load("report")
    assert (last.history.earlier_runs, last.history.skipped) == (len(runs) - 1, ())
    assert last.baseline.run == good.history.run
    assert not Path("report/previous").exists()


def refuse_links(*_):
    raise OSError(errno.EPERM, os.strerror(errno.EPERM))


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("links", [True, False], ids=["with links", "on a disk without links"])
def test_a_kill_never_leaves_files_of_two_runs(links, monkeypatch):
    names = ("report.html", "figures/roc.svg", "metrics.csv", "results.json")
    if not links:
        monkeypatch.setattr(Path, "symlink_to", refuse_links)
    for step in count():
        out = Path(f"out{step}")
        write_folder(out, dict.fromkeys((*names, "report.pdf"), b"old"))
        if (child := os.fork()) == 0:
            try:
                at_step(step, lambda: os.kill(os.getpid(), signal.SIGKILL), setattr)
                write_folder(out, dict.fromkeys(("summary.md", *names), b"new"))
                os._exit(0)
            finally:
                os._exit(1)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        left = [name for name in (*names, "report.pdf", "summary.md") if (out / name).exists()]
        assert len({(out / name).read_bytes() for name in left}) == 1
        assert set(left) >= (set(names) if links else {"results.json"})

        write_folder(out, {"results.json": b"next"})
        assert not any(path.is_symlink() for path in out.rglob("*"))
        assert all((out / "previous" / name).is_file() for name in set(left) - {"results.json"})
        if status != -signal.SIGKILL:
            break
    assert (status, step > 10) == (0, True)


def test_a_disk_that_fills_at_any_write_leaves_the_last_report(good, write_next, monkeypatch):
    flush = os.fsync
    for step in count():
        flushes = count()

        def fill_up(file, step=step, flushes=flushes):
            if next(flushes) == step:
                os.ftruncate(file, 10)
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            flush(file)

        monkeypatch.setattr(os, "fsync", fill_up)
        try:
            write_next()
            break
        except InputError as error:
            assert "No space left" in str(error)
        assert_whole()
        assert Results.load("report") == good
        assert not list(Path().glob("*/.reportgen*/new"))
    assert step >= 10


def on_own_mounts(script):
    """Run a script whose mounts no other process sees. They bind root too, unlike permissions."""
    Path("disk").mkdir()
    start = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    experiment = [*start, "mount -t tmpfs none disk"]
    if not shutil.which("unshare") or subprocess.run(experiment, capture_output=True).returncode:
        pytest.skip("this machine allows no private mounts")
    return subprocess.run([*start, script, "sh", *COMMAND], capture_output=True, text=True)


def test_a_disk_that_is_really_full_is_reported(good):
    done = on_own_mounts(
        "mount -t tmpfs -o size=2m none disk && cp -a report runs scores.csv disk && cd disk;"
        'cat /dev/zero > filler; truncate -s -16K filler; "$@"; status=$?;'
        "cp -a . ../afterwards; exit $status"
    )
    assert done.returncode == 2
    assert "cannot be added to the history runs: No space left" in done.stderr
    assert_untouched(good, Path("afterwards"))


@pytest.mark.parametrize(("folder", "flag"), [("report", "--out"), ("runs", "--history")])
def test_a_read_only_folder_is_refused(good, folder, flag):
    done = on_own_mounts(f'mount --bind -o ro {folder} {folder} && "$@"')
    assert done.returncode == 2
    assert f"{folder} cannot be written to. Choose another {flag}" in done.stderr
    assert_untouched(good)


def test_overlapping_runs_each_reach_the_history_and_never_mix():
    def start(name):
        return subprocess.run([*COMMAND, "--title", name, "--quiet"]).returncode

    with ThreadPoolExecutor() as pool:
        assert list(pool.map(start, ["Alpha", "Beta"])) == [0, 0]
    histories = [Results.load(Path("runs", name)).history for name in assert_whole()]
    assert sorted((each.number, each.earlier_runs) for each in histories) == [
        (1, 0),
        (2, 1),
        (3, 2),
    ]
    kept = Path("runs", Results.load("report").history.run)
    assert all(
        file.read_bytes() == Path("report", file.name).read_bytes() for file in kept.iterdir()
    )


def test_writers_to_one_folder_take_turns(good):
    versions = [good.model_copy(update={"title": f"Title {n}."}) for n in range(8)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda results: results.save("report", "md,junit"), versions))
    assert_whole()
    assert Results.load("report").title in Path("report/junit.xml").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: path.write_bytes(path.read_bytes()[:999]),
        lambda path: path.write_bytes(b"\0" * path.stat().st_size),
        lambda path: path.write_text(path.read_text().replace('"interval_methods"', '"lost"')),
        lambda path: path.write_text('{"schema_version": 99}'),
        Path.unlink,
    ],
    ids=["cut short", "zeros", "a key lost", "newer", "missing"],
)
def test_a_corrupt_baseline_is_skipped_and_named(good, damage, no_trends):
    second = audit(night(2, rows=300), **PLACES)
    damage(Path("runs", good.history.run, "results.json"))
    results = audit(night(3, rows=300), **PLACES)
    assert [entry.id for entry in results.history.skipped] == [good.history.run]
    assert results.baseline.run == second.history.run
    assert "baseline" in found(results)["broken_history"].title
    assert good.history.run in Path("runs/index.html").read_text(encoding="utf-8")


def test_an_unreachable_database_leaves_the_last_report(good):
    pytest.importorskip("psycopg")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = f"postgresql://night:hunter2@127.0.0.1:{deaf.getsockname()[1]}/scores"
        with pytest.raises(InputError) as caught:
            audit(url, sql="SELECT * FROM scores", **PLACES)
    assert "hunter2" not in str(caught.value)
    assert_untouched(good)


@pytest.mark.parametrize("content", ["", "label,score\n", "label,score\n,\n1,\n"])
def test_an_empty_table_leaves_the_last_report(good, content):
    Path("scores.csv").write_text(content)
    with pytest.raises(InputError, match=r"scores\.csv|No rows"):
        audit("scores.csv", **PLACES)
    assert_untouched(good)


@pytest.fixture
def no_pango(tmp_path, monkeypatch):
    """WeasyPrint's import fails as it does without Pango."""
    (tmp_path / "weasyprint.py").write_text("raise OSError('cannot load library pango')")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "weasyprint", raising=False)


def test_without_pango_all_but_the_pdf_is_written(no_pango):
    with pytest.raises(InputError, match="Pango"):
        audit("scores.csv", formats="pdf,junit", **PLACES)
    assert len(assert_whole()) == 2
    assert not list(Path().rglob("*.pdf"))


def test_a_failed_gate_outranks_a_missing_pdf(no_pango, command):
    flags = ["--format", "pdf", "--gate", "roc_auc > 0.99", "--quiet"]
    done = command("run", "scores.csv", *FLAGS, *flags)
    assert done.status == 3
    assert "Pango" in done.err
    assert audit("scores.csv", "roc_auc > 0.99", formats="pdf", out="other").verdict == "fail"


def test_a_night_runs_as_cron_would(good, tmp_path):
    bare = {"PATH": os.defpath, "HOME": os.devnull, "LC_ALL": "C", "DISPLAY": ":99"}
    Path("audit.toml").write_text(
        'data = "scores.csv"\ntarget = "label"\nscores = ["score"]\nhistory = "runs"\n'
        'title = "Ночь"\ngates = ["roc_auc > 0.99"]\nformats = ["html", "junit"]\n',
        encoding="utf-8",
    )
    command = [*COMMAND[:4], tmp_path / "audit.toml", "--quiet"]
    done = subprocess.run(command, env=bare, cwd="/", capture_output=True, stdin=subprocess.DEVNULL)
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (3, b"", 4)
    assert done.stderr.decode().splitlines()[-1].startswith("The history keeps it as 20")
    assert len(assert_whole()) == 2


def test_markup_in_a_gate_or_a_runs_name_stays_text(good):
    name = "<script>{{ 7*7 }} $a$ =1+1 | x"
    Path("runs", name).mkdir()
    table = night(2, rows=300).replace({"region": {"North": name}})
    gate = f"recall[region={name}] > 0.99"
    audit(table, gate, slices="region", title=name, formats="html,md,junit", **PLACES)
    for document in ("report/report.html", "report/summary.md", "runs/index.html"):
        assert "<script>" not in Path(document).read_text(encoding="utf-8").replace("\\<", "")
    assert gate in ElementTree.parse("report/junit.xml").find(".//testcase").get("name")


def test_a_nights_results_do_not_grow_with_its_rows():
    for rows in (3_000, 300_000):
        audit(night(rows=rows), "recall[region] > 0", slices="region", out=str(rows))
    small, large = (Path(name, "results.json").stat().st_size for name in ("3000", "300000"))
    assert large < 1.2 * small
