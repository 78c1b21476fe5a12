"""The words that a fitted model knows, which show how its training table was read."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np

_CATEGORY_LISTS = ("categories_", "pandas_categorical")
"""Where scikit-learn's encoders and LightGBM keep their categories."""


def known_words(estimator: Any) -> frozenset[str] | None:
    """Its categories and text parameters; None if no part of it lists categories."""
    contents = list(_contents(estimator, {}))
    attributes = (vars(part) for part in contents if _is_model(part))
    if not any(key in found for found in attributes for key in _CATEGORY_LISTS):
        return None
    return frozenset(part for part in contents if isinstance(part, str))


def text_categories(estimator: Any) -> dict[str, frozenset[str]]:
    """By column, the text that the encoder which it goes straight to knows, or its imputer."""
    found: dict[str, frozenset[str]] = {}
    for part in filter(_is_model, _contents(estimator, {})):
        steps = [step for _, step in getattr(part, "steps", [("", part)])]
        # An imputer hands on the values without their names.
        first = next((step for step in steps if type(step).__name__ != "SimpleImputer"), None)
        names = getattr(steps[0], "feature_names_in_", ())
        lists = getattr(first, "categories_", ())
        if len(names) == len(lists):
            marks = (getattr(step, "missing_values", None) for step in steps)
            gaps = {mark for mark in marks if isinstance(mark, str)}
            for name, categories in zip(names, lists, strict=True):
                if words := {str(each) for each in categories if isinstance(each, str)}:
                    found[name] = found.get(name, frozenset()) | words | gaps
    return found


def encodes_first(estimator: Any) -> bool:
    """Whether no step could rewrite the table's text before an encoder sees it."""
    pipelines = (part for part in _contents(estimator, {}) if _is_model(part))
    return not any(
        text_categories(step) and type(earlier).__name__ != "SimpleImputer"
        for pipeline in pipelines
        for (_, earlier), (_, step) in pairwise(getattr(pipeline, "steps", ()))
    )


def _is_model(value: object) -> bool:
    is_estimator = hasattr(value, "fit") or hasattr(value, "predict")
    return is_estimator and hasattr(value, "__dict__") and not isinstance(value, type)


def _contents(value: Any, seen: dict[int, Any]) -> Iterator[Any]:
    """The value and all that it holds. `get_params` would miss the fitted copies of its parts."""
    if id(value) in seen:
        return
    seen[id(value)] = value
    yield value
    inner: Any = ()
    if isinstance(value, dict):
        inner = [*value, *value.values()]
    elif isinstance(value, list | tuple | set):
        inner = value
    elif isinstance(value, np.ndarray) and value.dtype.kind in "OU":
        inner = value.flat
    elif _is_model(value):
        inner = vars(value).values()
    for part in inner:
        yield from _contents(part, seen)
