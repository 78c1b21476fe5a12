"""Find the class behind an import path, without running code that the user has not trusted."""

from importlib import import_module
from typing import Any

from reportgen.errors import InputError, did_you_mean, listed
from reportgen.models.problems import gist
from reportgen.settings.model import MODEL_SUFFIXES, PRESETS

LIBRARIES = ("sklearn", "xgboost", "lightgbm", "catboost")


def library_of(estimator: object) -> str:
    return type(estimator).__module__.partition(".")[0]


def check_path(name: str, path: str, trust: bool) -> None:
    """Refuse what can be refused without importing anything."""
    if path in PRESETS:
        return
    steps = path.split(".")
    if len(steps) < 2 or not all(step.isidentifier() for step in steps):
        raise InputError(
            f'There is no model "{path}".{did_you_mean(path, PRESETS)} The presets are '
            f"{listed(PRESETS)}; or give an import path such as sklearn.svm.SVC, or a file "
            f"that ends in one of {', '.join(MODEL_SUFFIXES)}."
        )
    internal = any(
        step.startswith("_") or step in ("tests", "testing", "conftest", "externals")
        for step in steps
    )
    if not trust and (steps[0] not in LIBRARIES or internal):
        raise _needs_trust(name, path)


def import_class(name: str, path: str, trust: bool) -> Any:
    check_path(name, path, trust)
    module_name, _, attribute = path.rpartition(".")
    try:
        module = import_module(module_name)
    except ModuleNotFoundError as error:
        if error.name in LIBRARIES:
            fix = f"Install it with: pip install {error.name}"
        else:
            fix = "Check the spelling, and that it is installed or on PYTHONPATH."
        raise InputError(f'Model "{name}": there is no module "{error.name}". {fix}') from error
    except Exception as error:
        raise InputError(
            f'Model "{name}": importing "{module_name}" failed: {gist(error)}'
        ) from error
    found = getattr(module, attribute, None)
    if not callable(found):
        hint = did_you_mean(attribute, dir(module))
        raise InputError(f'Model "{name}": {module_name} has no class "{attribute}".{hint}')
    if not trust and not _is_library_classifier(found):
        raise _needs_trust(name, path)
    return found


def _is_library_classifier(found: object) -> bool:
    from sklearn.base import ClassifierMixin

    if not isinstance(found, type) or found.__module__.partition(".")[0] not in LIBRARIES:
        return False
    # CatBoost does not build on scikit-learn's classes.
    return issubclass(found, ClassifierMixin) or found.__name__ == "CatBoostClassifier"


def _needs_trust(name: str, path: str) -> InputError:
    return InputError(
        f'Model "{name}": {path} is not a public classifier class of scikit-learn, XGBoost, '
        "LightGBM or CatBoost, and using it could run any code. "
        "Name a classifier, or add --trust if you trust it."
    )
