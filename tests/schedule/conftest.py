import numpy as np
import pandas as pd
import pytest

AUDIT = 'data = "scores.csv"\ntarget = "label"\nscores = ["score"]\nformats = ["md"]\n'


@pytest.fixture
def audit_in(tmp_path):
    """Makes an audit file and its table in a folder of the given name."""

    def make(name="churn", extra=""):
        folder = tmp_path / name
        folder.mkdir(exist_ok=True)
        random = np.random.default_rng(0)
        score = random.random(200)
        table = pd.DataFrame({"label": (random.random(200) < score).astype(int), "score": score})
        table.to_csv(folder / "scores.csv", index=False)
        (folder / "audit.toml").write_text(AUDIT + extra, encoding="utf-8")
        return folder / "audit.toml"

    return make
