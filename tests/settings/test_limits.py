"""Input past a stated limit is refused before any heavy work, under a cap on memory."""

import resource
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from reportgen.settings import limits

ROWS = 60_000
CAP = 3 * 2**30
"""Bytes of data. A confusion matrix of the row ids alone would need nine times as much."""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, rows = tmp_path_factory.mktemp("limits"), np.arange(ROWS)
    columns = {
        "label": rows % 2,
        "score": rows % 97 / 100,
        "id": [f"r{row}" for row in rows],
        "many": [f"v{row // 4}" for row in rows],
    }
    pd.DataFrame(columns).to_csv(folder / "long.csv", index=False)
    wide = pd.DataFrame(np.ones((4, limits.COLUMNS + 1), dtype=int)).add_prefix("x")
    wide.assign(label=[0, 1, 0, 1]).to_csv(folder / "wide.csv", index=False)
    return folder


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("long.csv --target id --feature score", "row id"),
        ("long.csv --target many --feature score", f"{limits.CLASSES:,}"),
        ("long.csv --target label --prediction id", '"id"'),
        ("long.csv --target label --feature score --slice many", f"{limits.SLICES:,}"),
        ("long.csv --target label --feature score --fold many", f"{limits.FOLDS:,}"),
        ("long.csv --target label --feature score --folds 50000", f"{limits.FOLDS:,}"),
        ("wide.csv --target label", f"{limits.COLUMNS:,}"),
        (
            "long.csv --target label --score score"
            + "".join(f" --threshold {step / 1000}" for step in range(limits.THRESHOLDS + 1)),
            f"{limits.THRESHOLDS}",
        ),
    ],
    ids=[
        "id",
        "classes",
        "predicted ids",
        "slices",
        "fixed folds",
        "folds",
        "columns",
        "thresholds",
    ],
)
def test_past_a_limit_is_refused_with_the_cause(folder, arguments, cause):
    done = subprocess.run(
        [sys.executable, "-m", "reportgen", "run", *arguments.split()],
        cwd=folder,
        capture_output=True,
        text=True,
        timeout=120,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (CAP, CAP)),
    )
    assert (done.returncode, cause in done.stderr) == (2, True), done.stderr
    assert not (folder / "report").exists()
