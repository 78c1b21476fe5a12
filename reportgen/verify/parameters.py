"""Refuse a report's model parameters where they could name a file or a machine.

scikit-learn's classifiers have no such parameters. The boosting libraries have many, under many
aliases, so text is allowed only where it is known to be harmless.
"""

import re

from reportgen.errors import InputError
from reportgen.settings.model import PRESETS, ModelSettings

_SWITCHES = re.compile(r"file|save|snapshot|machine|worker|node_|port$")
_TAKE_WORDS = frozenset(
    {
        *("objective", "loss_function", "metric", "eval_metric", "importance_type"),
        *("booster", "boosting", "boosting_type", "tree_method", "grow_policy"),
        *("bootstrap_type", "auto_class_weights", "monotone_constraints"),
        *("class_weight", "class_weights", "cat_features", "categorical_feature"),
    }
)


def check_parameters(name: str, model: ModelSettings) -> None:
    if model.estimator in PRESETS or str(model.estimator).startswith("sklearn."):
        return
    for key, value in model.params.items():
        is_harmless = key.isidentifier() and not _SWITCHES.search(key)
        if not (is_harmless and _is_plain(value, words=key in _TAKE_WORDS)):
            raise InputError(
                f'Model "{name}": the parameter "{key}" could name a file or a machine. Give '
                "--audit your own audit file, or add --trust if you trust the report."
            )


def _is_plain(value: object, words: bool) -> bool:
    if isinstance(value, dict):
        # Weights by class, whose labels are turned into codes before a library sees them.
        return words and all(_is_plain(weight, words=False) for weight in value.values())
    if isinstance(value, list):
        return all(_is_plain(part, words) for part in value)
    if isinstance(value, str):
        # LightGBM joins its parameters into one text, where a space would start another.
        return words and re.fullmatch(r"[\w:.,()-]+", value) is not None
    return value is None or isinstance(value, int | float)
