"""Audits read back from the files that they write."""

import json

import pandas as pd

import reportgen
from tests.documents.conftest import words


def written(folder, table, model="logistic", **settings):
    """The results, the predictions and the words of the page."""
    settings = {"folds": 0, "formats": ["html", "predictions"], **settings}
    reportgen.audit(table, target="y", models={"m": model}, out=folder, **settings)
    return (
        json.loads((folder / "results.json").read_text()),
        pd.read_csv(folder / "predictions.csv"),
        words((folder / "report.html").read_text()),
    )
