"""Check, complete and describe an estimator's parameters."""

import inspect
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from reportgen.errors import InputError, did_you_mean, listed
from reportgen.models.import_paths import library_of
from reportgen.models.labels import code_of
from reportgen.models.problems import gist, shareable
from reportgen.results.data import WITHHELD

ByClass = dict[str, int | dict[int, float]]
"""Parameters that name a class or weigh the classes, with class codes in place of labels."""

_NAME_A_CLASS = ("constant", "pos_label")
_WEIGH_CLASSES = ("class_weight", "class_weights")
MONOTONE = ("monotonic_cst", "monotone_constraints", "monotone_constraint", "mc")
_CONCERN_CLASS_ONE = (
    *MONOTONE,
    *("scale_pos_weight", "base_score"),
    *("pos_bagging_fraction", "pos_bagging", "pos_sub_row", "pos_subsample"),
    *("neg_bagging_fraction", "neg_bagging", "neg_sub_row", "neg_subsample"),
)
SECRET = r"(?i:\w*(?:password|secret|token|credentials?|(?:api|access|secret|private)_?key))"
_QUOTED = "'[^']*'|\"[^\"]*\""

# Per library: a parameter, its value here, and the other names that the user may have set it by.
# One thread per fit keeps the metrics the same on any machine; the fits run side by side instead.
_LIBRARY_DEFAULTS: dict[str, list[tuple[str, object, tuple[str, ...]]]] = {
    "lightgbm": [
        ("verbose", -1, ("verbosity",)),
        ("n_jobs", 1, ("num_threads", "num_thread", "nthread", "nthreads")),
        # Left alone, LightGBM picks a layout by timing both, and they round differently.
        ("force_col_wise", True, ("force_row_wise",)),
    ],
    "xgboost": [("n_jobs", 1, ("nthread",))],
    "catboost": [
        ("verbose", False, ("silent", "logging_level", "verbose_eval")),
        ("allow_writing_files", False, ()),
        ("thread_count", 1, ()),
    ],
}


def construct(name: str, kind: Any, params: dict[str, Any]) -> Any:
    """The estimator, or an error about the first parameter that it cannot take."""
    known = _known_names(kind)
    for key in params:
        if known is not None and key not in known:
            hint = did_you_mean(key, known) or f" It takes {listed(sorted(known), most=25)}."
            raise InputError(
                f'Model "{name}": {kind.__name__} has no parameter "{key}" in the installed '
                f"version.{hint} Correct or remove it in params."
            )
    try:
        return kind(**params)
    except Exception as error:
        raise InputError(
            f'Model "{name}" could not be built: {gist(error)} Check its params.'
        ) from error


def refuse_unused(name: str, caught: Sequence[Warning]) -> None:
    """XGBoost takes any name, and says only while fitting that it ignored one."""
    for warning in caught:
        if unused := re.search(r"Parameters: \{ (.+) \} are not used", str(warning)):
            raise InputError(
                f'Model "{name}": XGBoost does not use {unused[1]}. Correct or remove it in params.'
            )


def components(estimator: Any) -> Iterator[Any]:
    """The estimator and all those inside it."""
    yield estimator
    yield from filter(_is_estimator, all_params(estimator).values())


def trained_parts(estimator: Any) -> list[Any]:
    """The components that are not frozen. Cloning leaves a frozen one the caller's own object."""
    parts = list(components(estimator))
    frozen = {id(inner) for part in filter(_is_frozen, parts) for inner in components(part)}
    return [part for part in parts if id(part) not in frozen]


def given_params(estimator: Any) -> Iterator[tuple[str, Any]]:
    """Every value that a fit may use, by its parameter's own name."""
    for part in trained_parts(estimator):
        own = all_params(part, deep=False)
        yield from ((key, value) for key, value in own.items() if value is not None)
    for key, value in _searched_params(estimator):
        yield from given_params(value) if _is_estimator(value) else [(key, value)]


def _searched_params(estimator: Any) -> Iterator[tuple[str, Any]]:
    """The candidates of every search. A distribution counts as one."""
    for part in trained_parts(estimator):
        grids = getattr(part, "param_grid", None) or getattr(part, "param_distributions", [])
        for grid in [grids] if isinstance(grids, dict) else grids:
            for key, values in grid.items():
                candidates = values if isinstance(values, Iterable) else [values]
                name = key.rpartition("__")[2]
                yield from ((name, value) for value in candidates if value is not None)


def _is_estimator(value: object) -> bool:
    return hasattr(value, "get_params") and not isinstance(value, type)


def _is_frozen(estimator: object) -> bool:
    return type(estimator).__name__ == "FrozenEstimator"


def all_params(estimator: Any, deep: bool = True) -> dict[str, Any]:
    return dict(estimator.get_params(deep=deep)) if hasattr(estimator, "get_params") else {}


def set_seed(estimator: Any, seed: int) -> None:
    """Give every unset `random_state` the seed, a search's shuffled splitter included."""
    for part in trained_parts(estimator):
        params = all_params(part, deep=False)
        if any(params.get(key) is not None for key in ("random_state", "random_seed", "seed")):
            continue
        if "random_state" in params or library_of(part) == "catboost":
            part.set_params(random_state=seed)
    for part in trained_parts(estimator):
        splitter: Any = getattr(part, "cv", None)
        if getattr(splitter, "random_state", seed) is None and getattr(splitter, "shuffle", True):
            splitter.random_state = seed


def set_library_defaults(estimator: Any) -> None:
    """Unless the user says otherwise: no logging, no side files and one thread."""
    for part in trained_parts(estimator):
        params = all_params(part, deep=False)
        for key, value, aliases in _LIBRARY_DEFAULTS.get(library_of(part), []):
            if all(params.get(alias) is None for alias in (key, *aliases)):
                part.set_params(**{key: value})


def concerns_class_one(estimator: Any) -> bool:
    """Whether a parameter takes the class that sorts last for the positive one."""
    return any(key in _CONCERN_CLASS_ONE for key, _ in given_params(estimator))


def check_renumbering(name: str, estimator: Any, positive: str) -> None:
    """Refuse to swap the classes under a part whose labels `params_by_class` cannot restate."""
    fixed = [
        f"the search over {key}"
        for key, value in _searched_params(estimator)
        if key in _NAME_A_CLASS or (key in _WEIGH_CLASSES and not isinstance(value, str))
    ]
    for key, value in given_params(estimator):
        if key == "scoring" and "pos_label" in repr(value):
            fixed.append("the scorer's pos_label")
        elif key in _WEIGH_CLASSES and isinstance(value, list | tuple):
            fixed.append(f"the list of {key}")
    if any(map(_is_frozen, components(estimator))):
        fixed.append("the frozen model")
    if fixed:
        raise InputError(
            f'Model "{name}" has a weight or constraint for the positive class, so "{positive}" '
            f"is fitted as class 1, but {fixed[0]} goes by your labels. Remove it, or recode the "
            "target as 0 and 1, with 1 for the positive class."
        )


def params_by_class(name: str, estimator: Any, labels: Sequence[str]) -> ByClass:
    def code(key: str, label: object) -> int:
        found = code_of(label, labels)
        if found is None:
            raise InputError(
                f'Model "{name}": {key} names the class "{label}", but the classes are '
                f"{listed(labels)}.{did_you_mean(str(label), labels)}"
            )
        return found

    by_class: ByClass = {}
    for key, value in all_params(estimator).items():
        last = key.rpartition("__")[2]
        if last in _WEIGH_CLASSES and isinstance(value, dict):
            by_class[key] = {code(key, label): weight for label, weight in value.items()}
        elif last in _NAME_A_CLASS and value is not None:
            by_class[key] = code(key, value)
    return by_class


def describe_params(estimator: Any) -> dict[str, str]:
    """The arguments that differ from the class's defaults."""
    defaults = {
        key: parameter.default
        for kind in reversed(type(estimator).__mro__)
        if "__init__" in vars(kind)
        for key, parameter in inspect.signature(vars(kind)["__init__"]).parameters.items()
    }
    return {
        key: describe_value(key, value)
        for key, value in all_params(estimator, deep=False).items()
        if repr(value) != repr(defaults.get(key))
    }


def describe_value(key: str, value: object) -> str:
    """A model that calls a service may hold its credentials, also in a step of a pipeline."""
    if re.fullmatch(SECRET, key):
        return WITHHELD
    text = value if isinstance(value, str) else repr(value)
    # A search's grid holds a list of them.
    secrets = rf"""\b({SECRET}'?(?:=|: ))(?:{_QUOTED}|[\[(](?:(?:{_QUOTED}|None),? ?)+[\])])"""
    return shareable(re.sub(secrets, rf"\1{WITHHELD}", text))


def _known_names(kind: Any) -> set[str] | None:
    """None if the class takes any name."""
    parameters = inspect.signature(kind).parameters.values()
    names = {entry.name for entry in parameters if entry.kind is not entry.VAR_KEYWORD}
    if len(names) == len(parameters):
        return names
    if kind.__module__.startswith("lightgbm."):
        # LightGBM would ignore a misspelt name in silence. Its list of names is not public.
        aliases: Any = getattr(inspect.getmodule(kind), "_ConfigAliases", None)
        if hasattr(aliases, "_get_all_param_aliases"):
            return names.union(*aliases._get_all_param_aliases().values())
    return None
