"""The class labels as scikit-learn would meet them in the user's own script."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reportgen.dataset.dataset import Dataset
from reportgen.predictions import Codes

_BOOLEANS = {"false": False, "true": True}


def class_labels(dataset: Dataset) -> tuple[str, ...]:
    return tuple(entry.label for entry in dataset.summary.classes)


def typed_labels(labels: Sequence[str]) -> NDArray[Any]:
    """The labels as pandas reads them: booleans, numbers, or else text."""
    values = [_value(label) for label in labels]
    if len(set(values)) < len(labels) or any(isinstance(value, str) for value in values):
        return np.array(labels, dtype=object)
    return np.array(values)


def sorted_ranks(labels: Sequence[str]) -> Codes:
    """Each class's place in sorted order, which decides scikit-learn's splits and ties."""
    return np.argsort(np.argsort(typed_labels(labels)))


def code_of(label: object, labels: Sequence[str]) -> int | None:
    """The class that a parameter names, however it spells it."""
    text = str(label)
    if text in labels:
        return labels.index(text)
    wanted = _value(text.strip().casefold())
    matches = [code for code, other in enumerate(labels) if _value(other.casefold()) == wanted]
    return matches[0] if len(matches) == 1 else None


def _value(label: str) -> bool | int | float | str:
    if label.lower() in _BOOLEANS:
        return _BOOLEANS[label.lower()]
    try:
        number = float(label)
    except ValueError:
        return label
    if not math.isfinite(number):
        return label
    return int(number) if number.is_integer() else number
