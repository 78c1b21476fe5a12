import json
import tomllib
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from jsonschema import Draft202012Validator

import reportgen
from reportgen.errors import InputError
from reportgen.settings.gather import gather
from reportgen.settings.schemas import schemas

ROOT = Path(__file__).parents[2]
FOLDER = ROOT / "docs" / "schema"
EXAMPLES = sorted(path for path in ROOT.glob("examples/*/*.toml"))
LEAST = 'data = "a.csv"\ntarget = "y"\n'


@cache
def validator(name):
    schema = json.loads(schemas()[f"{name}.schema.json"])
    Draft202012Validator.check_schema(schema)
    return Draft202012Validator(schema)


def test_the_published_schemas_are_current():
    published = {path.name: path.read_text(encoding="utf-8") for path in FOLDER.glob("*.json")}
    is_current = published == schemas()
    assert is_current, "Run: python -m reportgen.settings.schemas docs/schema"


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_the_example_audit_files_are_valid(path):
    validator("audit").validate(tomllib.loads(path.read_text(encoding="utf-8")))


@pytest.mark.parametrize(
    ("line", "valid"),
    [
        ("positive = 1", True),
        ("positive = true", True),
        ('scores = "risk"', True),
        ("thresholds = 0.3", True),
        ('formats = "html,md"', True),
        ('models.m = "forest"', True),
        ("about.version = 3", True),
        ("class_names.0 = 'No'", True),
        ("treshold = 0.3", False),
        ("trust = true", False),
        ("new_baseline = true", False),
        ("test_size = 1.5", False),
        ('formats = ["docx"]', False),
        ('thresholds = ["high"]', False),
        ("train = 3", False),
        ("models.m.parameters = {}", False),
    ],
)
def test_the_schema_and_the_command_agree_on_an_audit_file(tmp_path, line, valid):
    path = tmp_path / "audit.toml"
    path.write_text(LEAST + line)
    try:
        accepted = bool(gather(path, {}))
    except InputError:
        accepted = False
    assert (accepted, validator("audit").is_valid(tomllib.loads(LEAST + line))) == (valid, valid)


@pytest.mark.parametrize("classes", [2, 3])
def test_real_results_are_valid_and_damaged_ones_are_not(tmp_path, classes):
    random = np.random.default_rng(0)
    label = random.integers(classes, size=200)
    table = pd.DataFrame({"y": label, "x": label + random.normal(size=200), "side": [*"ab"] * 100})
    settings = {"target": "y", "folds": 2, "jobs": 1, "slices": "side", "about": {"owner": "Risk"}}
    nightly = {"history": tmp_path / "runs", "gates": "roc_auc.change >= 0", "formats": "md"}
    for _ in range(2):
        reportgen.audit(table, out=tmp_path / "report", **settings, **nightly)
    results = json.loads((tmp_path / "report" / "results.json").read_bytes())
    assert results["baseline"] is not None
    validator("results").validate(results)
    assert not validator("results").is_valid(results | {"verdict": "fine"})


def test_a_fields_docstring_describes_it_in_the_schema():
    estimate = validator("results").schema["$defs"]["Estimate"]["properties"]
    assert estimate["n"]["description"] == "The unweighted number of rows behind the metric."
