"""What the wrappers around a classifier settled on: a search's parameters, and a threshold."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from reportgen.models.fitting.params import describe_value
from reportgen.predictions import Predictions
from reportgen.results.model import ModelInfo, OwnThreshold

_THRESHOLDS = ("TunedThresholdClassifierCV", "FixedThresholdClassifier")


def layers(estimator: Any) -> Iterator[Any]:
    """A fitted model, then each one that it hands its rows to, down to the classifier."""
    while estimator is not None:
        yield estimator
        kind = type(estimator).__name__
        if kind == "Pipeline":
            estimator = estimator.steps[-1][1]
        elif kind == "FrozenEstimator":
            estimator = estimator.estimator
        elif kind in _THRESHOLDS:
            estimator = getattr(estimator, "estimator_", estimator.estimator)
        else:
            estimator = getattr(estimator, "best_estimator_", None)


def with_tuning(info: ModelInfo, estimator: Any, predictions: Predictions) -> ModelInfo:
    """`info` with the winning parameters and the threshold of the fit that made `predictions`."""
    chain = list(layers(estimator))
    best = {
        key: describe_value(key, value.item() if isinstance(value, np.generic) else value)
        for layer in chain
        for key, value in getattr(layer, "best_params_", {}).items()
    }
    deciders = (layer for layer in chain if type(layer).__name__ in _THRESHOLDS)
    threshold = next((_threshold(layer, predictions) for layer in deciders), None)
    return info.model_copy(update={"best_params": best, "threshold": threshold})


def _threshold(model: Any, predictions: Predictions) -> OwnThreshold | None:
    tuned = hasattr(model, "best_threshold_")
    value = model.best_threshold_ if tuned else model.threshold
    on_probability = (
        predictions.kind == "probability" and model.response_method != "decision_function"
    )
    if value == "auto":
        value = 0.5 if on_probability else 0.0
    if not math.isfinite(value):
        return None
    return OwnThreshold(
        value=value,
        tuned=tuned,
        on="probability" if on_probability else "decision_function",
        class_index=_class_above(value, predictions),
    )


def _class_above(threshold: float, predictions: Predictions) -> int | None:
    """Read from the decisions, since a tuned model keeps its positive label private."""
    scores = predictions.scores
    if scores is None or scores.ndim != 1:
        return None
    by_class = (1 - scores if predictions.kind == "probability" else -scores, scores)
    agreeing = [
        code
        for code, own in enumerate(by_class)
        if np.array_equal(own >= threshold, predictions.labels == code)
    ]
    return agreeing[0] if len(agreeing) == 1 else None
