"""Open models that are already fitted, refusing what could run code unless it is trusted."""

import re
from contextlib import suppress
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

from reportgen.dataset.dataset import SavedInputs
from reportgen.errors import InputError, did_you_mean, listed, missing_extra
from reportgen.models.fitting.params import components, describe_params
from reportgen.models.import_paths import check_path, library_of
from reportgen.models.loading.onnx_model import OnnxClassifier, open_onnx
from reportgen.models.loading.vocabulary import encodes_first, known_words, text_categories
from reportgen.models.predict import final_step, first_step
from reportgen.models.problems import as_problems, caught_warnings, gist
from reportgen.results.model import FitProblem, ModelInfo
from reportgen.settings.model import MODEL_SUFFIXES, FittingSettings
from reportgen.sources.locations import check_unchanged, file_source, stamp

_SAVED_VERSION = re.compile(rb"_sklearn_version.{1,80}?(\d+\.\d+(?:\.\d+)?)", re.DOTALL)
_SEARCHED_BYTES = 16_000_000


@dataclass(frozen=True)
class SavedModel:
    inputs: SavedInputs
    info: ModelInfo
    estimator: Any


def open_saved(settings: FittingSettings, root: Path) -> dict[str, SavedModel]:
    """Saved files and fitted instances by name. Other models get the checks that cost nothing."""
    models = settings.chosen_models
    for name, model in models.items():
        if model.estimator is not None:
            check_path(name, model.estimator, settings.trust)
        elif model.file is not None:
            _check_file(model.file, settings.trust)
    saved = {}
    for name, model in models.items():
        if model.file is not None:
            saved[name] = _open_file(name, model.file, settings.trust, root)
        elif model.instance is not None and _is_fitted(model.instance):
            saved[name] = _as_saved_model(model.instance, ModelInfo(name=name, origin="saved"))
    return saved


def _check_file(path: Path, trust: bool) -> None:
    if not path.is_file():
        nearby = [entry.name for entry in path.parent.glob("*")]
        raise InputError(f"There is no model file {path}.{did_you_mean(path.name, nearby)}")
    suffix = path.suffix.lower()
    if suffix not in MODEL_SUFFIXES:
        raise InputError(
            f"{path.name} is not a known kind of saved model. "
            f"Its name must end in one of {', '.join(MODEL_SUFFIXES)}."
        )
    if suffix not in (".skops", ".onnx") and not trust:
        raise InputError(
            f"{path.name} is a pickle, and opening one can run any code. Add --trust if you "
            "trust where it came from, or save the model with skops or as ONNX."
        )


def _open_file(name: str, path: Path, trust: bool, root: Path) -> SavedModel:
    before = stamp(path)
    with caught_warnings() as caught:
        try:
            estimator = _load(path, trust)
        except InputError:
            raise
        except Exception as error:
            fix = _version_clash(_saved_version(caught) or _version_in(path))
            if fix is None and isinstance(error, ImportError | AttributeError):
                fix = "The code that defines its classes must be installed or on PYTHONPATH."
            raise InputError(
                f"{path.name} could not be opened as a model: {gist(error)} "
                f"{fix or 'Check that it is a whole file of a classifier, and save it again.'}"
            ) from error
    problems = as_problems(w for w in caught if not hasattr(w, "original_sklearn_version"))
    if clash := _version_clash(_saved_version(caught)):
        problems = (FitProblem(kind="version", message=clash), *problems)
    source = file_source(path, "model", root)
    check_unchanged(path, before, source.name)
    info = ModelInfo(name=name, origin="saved", file=source, problems=problems)
    return _as_saved_model(estimator, info)


def _load(path: Path, trust: bool) -> Any:
    if path.suffix.lower() == ".onnx":
        return open_onnx(path)
    if path.suffix.lower() == ".skops":
        return _load_skops(path, trust)
    import joblib

    return joblib.load(path)


def _load_skops(path: Path, trust: bool) -> Any:
    try:
        import skops.io
    except ImportError as error:
        raise missing_extra("skops", f"Reading {path.name}") from error
    unlisted = skops.io.get_untrusted_types(file=path)
    if unlisted and not trust:
        raise InputError(
            f"{path.name} holds types that skops does not list as safe: {listed(unlisted)}. "
            "They could run any code. Add --trust if you trust where the file came from."
        )
    return skops.io.load(path, trusted=unlisted)


def _saved_version(caught: list[Warning]) -> str | None:
    versions = (getattr(warning, "original_sklearn_version", None) for warning in caught)
    return next(filter(None, versions), None)


def _version_in(path: Path) -> str | None:
    """Loading can fail before scikit-learn compares versions, but the file still names its own."""
    try:
        with path.open("rb") as file:
            found = _SAVED_VERSION.search(file.read(_SEARCHED_BYTES))
    except OSError:
        return None
    return found[1].decode() if found else None


def _version_clash(saved: str | None) -> str | None:
    if saved is None or saved == (installed := version("scikit-learn")):
        return None
    return (
        f"The model was saved with scikit-learn {saved} and this is {installed}, so it may not "
        f"behave as it did. Audit it with scikit-learn {saved}, or fit and save it again."
    )


def _classes(estimator: Any) -> tuple[str, ...]:
    classes = getattr(estimator, "classes_", None)
    return () if classes is None or isinstance(estimator, type) else tuple(map(str, classes))


def _is_fitted(estimator: Any) -> bool:
    return bool(_classes(estimator)) or not hasattr(estimator, "fit")


def _as_saved_model(estimator: Any, info: ModelInfo) -> SavedModel:
    is_onnx = isinstance(estimator, OnnxClassifier)
    classes = _classes(estimator)
    if len(classes) < 2 or not (is_onnx or hasattr(estimator, "predict")):
        place = f'Model "{info.name}"' if info.file is None else info.file.name
        raise InputError(
            f"{place} holds an object of type {type(estimator).__name__}, which is not a fitted "
            "classifier: that needs a predict method, and two or more classes in classes_. "
            "Give the fitted classifier or pipeline itself, or audit its scores with --score."
        )
    details = {"estimator": "ONNX model"} if is_onnx else _details(estimator)
    categories = text_categories(estimator)
    inputs = SavedInputs(
        name=info.name,
        features=feature_names(estimator),
        classes=classes,
        words=known_words(estimator),
        text_columns=estimator.text_columns if is_onnx else frozenset(categories),
        categories=categories if encodes_first(estimator) else {},
    )
    return SavedModel(inputs, info.model_copy(update=details), estimator)


def _details(estimator: Any) -> dict[str, Any]:
    """A pipeline is described by its classifier, and the kinds of step that come before it."""
    classifier = final_step(estimator)
    details: dict[str, Any] = {"estimator": type(classifier).__name__}
    # Another version of its library may have saved it without a parameter that this one has.
    with suppress(AttributeError):
        details["params"] = describe_params(classifier)
        own = list(map(id, components(classifier)))
        kinds = (type(part).__name__ for part in components(estimator) if id(part) not in own)
        if steps := [kind for kind in dict.fromkeys(kinds) if kind != "Pipeline"]:
            details["preprocessing"] = (f"Its pipeline first applies {', '.join(steps)}.",)
    return details


def feature_names(estimator: Any) -> tuple[str, ...] | None:
    """The columns that a fitted model reads, in its order; None if it knows no names."""
    known = getattr(estimator, "feature_names_in_", None)
    if known is None:
        known = getattr(estimator, "feature_names_", None)
    if known is None:
        # A threshold around a fitted model needs no fit of its own, and then has no names.
        wrapped = getattr(estimator, "estimator", None)
        return feature_names(wrapped) if _classes(wrapped) else None
    names = tuple(map(str, known))
    # LightGBM and CatBoost make up names for the columns of a bare array.
    made_up = library_of(final_step(estimator)) in ("lightgbm", "catboost")
    if made_up and all(name in (f"Column_{at}", str(at)) for at, name in enumerate(names)):
        return None
    return _not_dropped(names, estimator)


def _not_dropped(names: tuple[str, ...], estimator: Any) -> tuple[str, ...]:
    """A report must not say that a model uses sex when its ColumnTransformer throws it away."""
    estimator = first_step(estimator)
    if type(estimator).__name__ != "ColumnTransformer":
        return names
    # The public `transformers_` has the columns as they were asked for: names, masks or slices.
    places = estimator._transformer_to_input_indices
    steps = (step for step, transformer, _ in estimator.transformers_ if transformer != "drop")
    return tuple(names[at] for at in sorted({at for step in steps for at in places[step]}))
