"""What users stored with a release must open whole in every later one.

The folders beside this file were written by the release that introduced their format. Never
regenerate them.
"""

import json
import shutil
from pathlib import Path

import pytest

import reportgen
from reportgen.results.audit import to_json

VERSION_1 = Path(__file__).parent / "version_1"
STORED = sorted(VERSION_1.rglob("results.json"))


def holds(whole, part):
    """Whether all of `part` is in `whole`, which may have gained keys."""
    if isinstance(part, dict):
        return all(key in whole and holds(whole[key], each) for key, each in part.items())
    if isinstance(part, list):
        return len(whole) == len(part) and all(map(holds, whole, part))
    return whole == part


@pytest.mark.parametrize("path", STORED, ids=lambda path: path.parent.name)
def test_a_stored_result_opens_whole_and_renders(path, tmp_path):
    results = reportgen.Results.load(path)
    assert holds(json.loads(to_json(results)), json.loads(path.read_bytes()))
    results.save(tmp_path, "html,md,junit")
    assert results.title in (tmp_path / "report.html").read_text("utf-8")


def test_a_stored_audit_file_continues_its_stored_history(command, tmp_path):
    shutil.copytree(VERSION_1, tmp_path / "job")
    shutil.copy(Path(__file__).parent.parent / "reference" / "binary.csv", tmp_path / "job")
    first, _ = sorted(path.parent.name for path in STORED if path.parent.parent.name == "runs")
    assert command("run", "job/audit.toml").status == 0
    results = reportgen.Results.load("job/report")
    assert (results.baseline.run, results.baseline.comparable) == (first, True)
    assert (results.history.earlier_runs, results.history.skipped) == (2, ())
