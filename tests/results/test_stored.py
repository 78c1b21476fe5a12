"""What users stored with a release must open whole in every later one.

The folders beside this file were written by the release that introduced their format. Never
regenerate them.
"""

import json
import shutil
from pathlib import Path

import pytest

import reportgen
from reportgen.gates.judging import judge_gate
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


def without(entries, *keys):
    return [{key: each[key] for key in each if key not in keys} for each in entries]


@pytest.mark.parametrize("path", STORED, ids=lambda path: path.parent.name)
def test_a_stored_result_opens_whole_and_renders(path, tmp_path):
    results, stored = reportgen.Results.load(path), json.loads(path.read_bytes())
    # Words now come from the package.
    glossary = stored.pop("glossary")
    assert list(glossary) == list(results.glossary)
    for key, info in results.glossary.items():
        assert (info.unit, info.interval) == (glossary[key]["unit"], glossary[key]["interval"])
    stored["checks"] = without(stored["checks"], "question")
    if stored["history"]:
        stored["history"]["trend"] = without(stored["history"]["trend"], "labels", "percent")

    # These moved.
    stored["probes"]["simple_model"] = stored["probes"].pop("yardstick")
    readings = [each for gate in results.requirements for each in gate.readings]
    for owner, moved in ((stored, readings), (stored["baseline"], results.baseline)):
        if owner is not None:
            kept = [each for named in owner.pop("readings").values() for each in named.values()]
            found = [each.estimate.model_dump() for each in getattr(moved, "readings", moved)]
            assert all(each in found for each in kept)

    assert holds(json.loads(to_json(results)), stored | {"schema_version": 2})
    results.save(tmp_path, "html,md,junit")
    assert results.title in (tmp_path / "report.html").read_text("utf-8")


@pytest.mark.parametrize("path", STORED, ids=lambda path: path.parent.name)
def test_the_gates_of_a_stored_result_come_out_as_they_did(path):
    results = reportgen.Results.load(path)
    judged = [judge_gate(each, results) for each in results.requirements]
    stored = json.loads(path.read_bytes())["gates"]
    assert [(gate.text, gate.status, gate.where) for gate in judged] == [
        (gate["text"], gate["status"], gate["where"]) for gate in stored
    ]


def test_a_stored_audit_file_continues_its_stored_history(command, tmp_path):
    shutil.copytree(VERSION_1, tmp_path / "job")
    shutil.copy(Path(__file__).parent.parent / "reference" / "binary.csv", tmp_path / "job")
    first, _ = sorted(path.parent.name for path in STORED if path.parent.parent.name == "runs")
    assert command("run", "job/audit.toml").status == 0
    results = reportgen.Results.load("job/report")
    assert (results.baseline.run, results.baseline.comparable) == (first, True)
    assert (results.history.earlier_runs, results.history.skipped) == (2, ())
