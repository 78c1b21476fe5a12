"""Tables to fit on, and a way to run an experiment from settings alone."""

import numpy as np
import pandas as pd

from reportgen.dataset.load import load
from reportgen.models.experiment import open_saved, run_experiment
from reportgen.progress import silent
from reportgen.settings.model import Settings

COLUMNS = list("abcd")
LOGISTIC = "sklearn.linear_model.LogisticRegression"


def numbers(rows=300, seed=0, labels=(0, 1)):
    """The label follows a, b and c, in that order of strength. d is noise."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.normal(size=(rows, 4)), columns=COLUMNS)
    signal = 2 * table.a - table.b + 0.5 * table.c + rng.logistic(size=rows)
    return table.assign(y=np.array(labels)[pd.qcut(signal, len(labels), labels=False)])


def raw(rows=400, seed=0):
    """Every kind of column. The label follows the region alone."""
    rng = np.random.default_rng(seed)
    region = rng.choice(["north", "south", "east"], rows)
    return pd.DataFrame(
        {
            "region": region,
            "shop": pd.Series(rng.choice(["x", "y"], rows)).mask(rng.random(rows) < 0.2),
            "age": np.where(rng.random(rows) < 0.2, np.nan, rng.normal(40, 10, rows)),
            "member": rng.random(rows) < 0.5,
            "joined": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 900, rows), "D"),
            "y": ((region == "north") ^ (rng.random(rows) < 0.05)).astype(int),
        }
    )


def path(estimator=LOGISTIC, **params):
    return {"estimator": estimator, "params": params}


def experiment(table, model=None, progress=silent, **options):
    """Without cross-validation, unless the test asks for it."""
    if model is not None:
        options["models"] = {"m": model}
    settings = Settings(**{"data": table, "target": "y", "folds": 0, **options})
    saved = open_saved(settings, settings.root)
    dataset = load(settings, [model.inputs for model in saved.values()])
    return run_experiment(dataset, settings, saved, progress)


def output(table, model=None, **options):
    return experiment(table, model, **options).outputs[0]


def fold_rows(result):
    return [fold.predictions.rows.tolist() for fold in result.outputs[0].folds]
