"""Predict rows with a fitted model, in the dataset's class codes and order."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from reportgen.models.encoding import Encoder, encode
from reportgen.models.import_paths import library_of
from reportgen.models.inputs import Arrays, Inputs
from reportgen.models.loading.onnx_model import OnnxClassifier
from reportgen.predictions import Codes, Floats, Predictions
from reportgen.results.model import ScoreKind

BATCH_CELLS = 4_000_000

# Their `predict` is the most probable class, so asking for it would do the work twice.
_PREDICT_THE_LIKELIEST = {
    ("sklearn", "LogisticRegression"),
    ("sklearn", "DecisionTreeClassifier"),
    ("sklearn", "RandomForestClassifier"),
    ("sklearn", "ExtraTreesClassifier"),
    ("sklearn", "HistGradientBoostingClassifier"),
    ("lightgbm", "LGBMClassifier"),
}


@dataclass(frozen=True)
class Fitted:
    """A model that is ready to predict, whether it was fitted here or saved."""

    estimator: Any
    classes: "pd.Index[Any]"
    """In the estimator's own terms and order."""
    codes: Codes
    """The dataset's code for each of them."""
    class_count: int
    """Of the dataset, which may have classes that the estimator never saw."""
    encoder: Encoder | None = None


def predict(model: Fitted, table: Inputs, rows: Codes) -> Predictions:
    """Predictions for rows of the table, in batches so that no second copy of it is made."""
    step = max(1, BATCH_CELLS // len(table.names))
    batches = [
        predict_batch(model, table.take(rows[start : start + step]))
        for start in range(0, len(rows), step)
    ]
    return joined(batches, rows)


def joined(parts: list[Predictions], rows: Codes) -> Predictions:
    labels = [part.labels for part in parts if part.labels is not None]
    scores = [part.scores for part in parts if part.scores is not None]
    return Predictions(
        rows=rows,
        labels=np.concatenate(labels) if labels else None,
        scores=np.concatenate(scores) if scores else None,
        kind=parts[0].kind,
    )


def predict_batch(model: Fitted, batch: Inputs) -> Predictions:
    """Predictions for every row of a batch, which is overwritten."""
    if isinstance(batch, Arrays):
        assert model.encoder is not None
        inputs = encode(model.encoder, batch)
    else:
        inputs = batch.inputs
    y_pred, raw, kind = _raw_outputs(model.estimator, inputs)
    scores = None
    if raw is not None:
        raw = _one_column_per_class(raw, kind, len(model.codes))
        scores = _in_dataset_order(raw, kind, model)
    if y_pred is None:
        places = raw.argmax(axis=1)
    else:
        places = model.classes.get_indexer(pd.Index(np.ravel(y_pred)))
    if len(places) != len(batch) or (places < 0).any():
        raise ValueError("predict must give one of the model's classes for each row")
    labels = model.codes.astype(np.int16)[places]
    return Predictions(np.arange(len(batch)), labels, scores, kind)


def first_step(estimator: Any) -> Any:
    """The step of a pipeline that meets the table."""
    while type(estimator).__name__ == "Pipeline":
        estimator = estimator.steps[0][1]
    return estimator


def final_step(estimator: Any) -> Any:
    """The classifier at the end of a pipeline."""
    while type(estimator).__name__ == "Pipeline":
        estimator = estimator.steps[-1][1]
    return estimator


def _raw_outputs(estimator: Any, inputs: Any) -> tuple[Any, Any, ScoreKind | None]:
    """Labels, or None where the highest score decides; scores, if any; and their kind."""
    if isinstance(estimator, OnnxClassifier):
        return estimator.run(inputs)
    last = final_step(estimator)
    implied = (library_of(last), type(last).__name__) in _PREDICT_THE_LIKELIEST
    y_pred = None if implied else estimator.predict(inputs)
    if hasattr(estimator, "predict_proba"):
        return y_pred, estimator.predict_proba(inputs), "probability"
    # One-versus-one margins belong to pairs of classes, and rank no single class.
    best = final_step(getattr(last, "best_estimator_", last))
    paired = getattr(best, "decision_function_shape", None) == "ovo" and len(best.classes_) > 2
    if hasattr(estimator, "decision_function") and not paired:
        return y_pred, estimator.decision_function(inputs), "higher"
    return y_pred, None, None


def _one_column_per_class(raw: Any, kind: ScoreKind | None, classes: int) -> Floats:
    scores = np.asarray(raw, dtype=np.float64).reshape(len(raw), -1)
    if not np.isfinite(scores).all():
        raise ValueError("it gave scores that are missing or infinite")
    if kind == "probability":
        if scores.min() < -1e-6 or scores.max() > 1 + 1e-6:
            raise ValueError("it gave probabilities outside 0 to 1")
        scores = scores.clip(0, 1)
    if scores.shape[1] == 1 and classes == 2:
        return np.hstack([1 - scores if kind == "probability" else -scores, scores])
    if scores.shape[1] != classes:
        raise ValueError(f"it gave {scores.shape[1]} scores per row for {classes} classes")
    return scores


def _in_dataset_order(raw: Floats, kind: ScoreKind | None, model: Fitted) -> Floats:
    """A class that the model never saw has probability 0, or the same lowest margin everywhere."""
    never = 0.0 if kind == "probability" else float(np.finfo(np.float32).min)
    scores = np.full((len(raw), model.class_count), never)
    scores[:, model.codes] = raw
    return scores[:, 1].copy() if model.class_count == 2 else scores
