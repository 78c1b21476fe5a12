"""Gather settings from an audit file and from flags or keywords, with errors that name the key."""

import glob
import logging
import os
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from reportgen.errors import InputError, did_you_mean, listed
from reportgen.settings.model import MODEL_SUFFIXES, AboutSettings, ModelSettings, Settings
from reportgen.settings.spelling import flag_of, spelt_as

Model = TypeVar("Model", bound=BaseModel)

_NOT_IN_FILES = ("trust", "new_baseline", "root")
_SKLEARN_NAMES = {
    "y": "target",
    "cv": "folds",
    "random_state": "seed",
    "groups": "group",
    "sample_weight": "weight",
    "n_jobs": "jobs",
    "pos_label": "positive",
    "estimator": "models",
}
_SECTIONS: dict[str, type[BaseModel]] = {"models": ModelSettings, "about": AboutSettings}


def gather(source: object, overrides: Mapping[str, Any]) -> Settings:
    """Settings for an audit file or a table. An override replaces the file's key."""
    if isinstance(source, str | os.PathLike) and Path(source).suffix.lower() == ".toml":
        path = Path(source)
        values = _read_audit_file(path)
        with spelt_as(values.keys() - overrides.keys(), " = "):
            settings = validated(Settings, values | dict(overrides), overrides, path)
        _warn_of_lost_gates(values.get("gates"), settings, path)
        return settings
    return validated(Settings, {"data": source, **overrides}, overrides)


def validated(
    model: type[Model],
    values: Mapping[str, Any],
    overrides: Mapping[str, Any],
    file: Path | None = None,
) -> Model:
    try:
        return model.model_validate(values)
    except ValidationError as error:
        # A misspelt key also leaves the real one missing, and the misspelling is the cause.
        problem = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
        from_file = file is not None and not overrides.keys() & set(problem["loc"][:1])
        raise InputError(_explain(problem, file if from_file else None)) from None


def _warn_of_lost_gates(in_file: object, settings: Settings, path: Path) -> None:
    """Someone who means to add a gate would otherwise switch the agreed ones off unawares."""
    gates = in_file if isinstance(in_file, list) else [in_file] if in_file else []
    if lost := [gate for gate in gates if str(gate) not in settings.gates]:
        logging.getLogger("reportgen").warning(
            "The gates given replace those of %s, so this run does not check %s.",
            path,
            listed(lost),
        )


def _read_audit_file(path: Path) -> dict[str, Any]:
    try:
        values = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{path} is not valid TOML: {error}. Text goes in quotes, as in "
            "target = \"label\"; a path with backslashes goes in 'single quotes'."
        ) from None
    for key in _NOT_IN_FILES:
        if key in values:
            raise InputError(f'{path} cannot set "{key}". Only the person who runs it can.')
    return _anchored(values, path.parent)


def _anchored(values: dict[str, Any], folder: Path) -> dict[str, Any]:
    """The file's values, with its paths made relative to the file."""
    values = {"out": "report", **values, "root": folder}
    for key in ("data", "train"):
        if isinstance(values.get(key), str):
            values[key] = _table_from(folder, values[key])
    for key in ("out", "template", "baseline", "history"):
        if isinstance(values.get(key), str):
            values[key] = _from(folder, values[key])
    about = values.get("about")
    if isinstance(about, dict) and isinstance(about.get("logo"), str):
        about["logo"] = _from(folder, about["logo"])
    models = values.get("models")
    for name, model in models.items() if isinstance(models, dict) else ():
        if isinstance(model, str) and model.lower().endswith(MODEL_SUFFIXES):
            values["models"][name] = _from(folder, model)
        elif isinstance(model, dict) and isinstance(model.get("file"), str):
            model["file"] = _from(folder, model["file"])
    return values


def _table_from(folder: Path, location: str) -> str:
    """The folder's name is escaped, so that it is not read as part of a URL or a glob."""
    if sqlite := re.fullmatch(r"(sqlite(?:\+\w+)?:///(?:file:)?+)([^/].*)", location):
        escaped = str(folder).replace("%", "%25").replace("?", "%3F")
        return f"{sqlite[1]}{Path(escaped, sqlite[2])}"
    if location == "-" or "://" in location:
        return location
    exact = _from(folder, location)
    return exact if os.path.lexists(exact) else _from(Path(glob.escape(str(folder))), location)


def _from(folder: Path, location: str) -> str:
    if "\0" in location:
        raise InputError(f"The path {location!r} holds a null character. Take it out.")
    # Path.expanduser raises an error on a name such as ~old.csv.
    return str(folder / os.path.expanduser(location))  # noqa: PTH111


def _explain(problem: ErrorDetails, file: Path | None) -> str:
    names = [str(part) for part in problem["loc"] if isinstance(part, str)]
    cause = problem["msg"].removeprefix("Value error, ")
    if not names:
        return f"{cause[0].upper()}{cause[1:]}."
    key = ".".join(names)
    flag = flag_of(names[0])
    if problem["type"] == "extra_forbidden":
        section = _SECTIONS.get(names[0], Settings) if len(names) > 1 else Settings
        unknown = f'{file} has an unknown key "{key}".' if file else f'There is no setting "{key}".'
        if section is not Settings and names[-1] in Settings.model_fields:
            return f"{unknown} Move it above the first [heading]."
        if len(names) == 1 and key in AboutSettings.model_fields:
            return f"{unknown} It belongs under [about]."
        return unknown + did_you_mean(_SKLEARN_NAMES.get(key, names[-1]), section.model_fields)
    if problem["type"] == "missing":
        what = Settings.model_fields[names[0]].description or ""
        place = f'{file} needs the key "{key}"' if file else f"The audit needs {flag}"
        return f"{place}: {what[:1].lower()}{what[1:]}"
    place = f'In {file}, "{key}"' if file else f'"{key}"' if names[0] == "about" else flag
    given = problem["input"]
    if problem["type"] == "too_long":
        return f"{place} is limited to {problem['ctx']['max_length']} values."
    if key == "models" and not file:
        return f'{place} must name each model, as in {{"mine": estimator, "rival": "forest"}}.'
    shown = repr(given) if isinstance(given, str | int | float) else "that"
    cause = cause.replace("Input should", "it should").replace("a valid tuple", "a list")
    return f"{place} cannot be {shown}: {cause[0].lower()}{cause[1:]}."
