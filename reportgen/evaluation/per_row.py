"""Each test row's prediction: the one output that holds rows."""

import numpy as np
import pandas as pd

from reportgen.dataset.dataset import Dataset
from reportgen.evaluation.decisions import decide
from reportgen.predictions import NO_ANSWER, Codes, Experiment
from reportgen.results.audit import Results


def per_row(dataset: Dataset, experiment: Experiment, results: Results) -> pd.DataFrame:
    """One line per model and test row, then per row of each fold. Labels are categories.

    Decisions are made at the operating point, so with a chosen threshold, at the one to deploy.
    """
    labels = pd.CategoricalDtype([each.label for each in results.data.classes])
    parts = []

    def ids(rows: Codes) -> dict[str, pd.Categorical]:
        if dataset.ids is None or not dataset.ids.asked_for:
            return {}
        return {"id": pd.Categorical(dataset.ids.values.take(rows).to_pandas())}

    for output, model in zip(experiment.outputs, results.models, strict=True):
        samples = [("test", None, None, output.test)]
        folds = [("cv", f.repeat, f.fold, f.predictions) for f in output.folds]
        for sample, repeat, fold, predictions in (*samples, *folds):
            y_true = dataset.y_true[predictions.rows]
            decisions = decide(predictions, model.operating_point)
            scores = predictions.scores
            if scores is not None and not results.data.is_binary and decisions is not None:
                scores = scores[np.arange(len(scores)), decisions]
                scores[decisions == NO_ANSWER] = np.nan
            called = np.full(len(y_true), -1) if decisions is None else decisions
            part = {
                "model": model.info.name,
                "sample": sample,
                "repeat": repeat,
                "fold": fold,
                "row": dataset.source_rows[predictions.rows],
                **ids(predictions.rows),
                "actual": pd.Categorical.from_codes(y_true, dtype=labels),
                "predicted": pd.Categorical.from_codes(called, dtype=labels),
                "correct": None if decisions is None else (decisions == y_true).astype(int),
                "score": np.nan if scores is None else scores,
            }
            parts.append(pd.DataFrame(part).sort_values("row"))
    table = pd.concat(parts, ignore_index=True)
    return table.astype(dict.fromkeys({"model", "sample", "id"} & set(table), "category"))
