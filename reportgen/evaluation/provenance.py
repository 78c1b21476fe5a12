"""What a report records of its own making, without anything private."""

import glob
import hashlib
import platform
import re
import sys
from datetime import datetime
from importlib.metadata import version
from pathlib import Path

from pydantic import JsonValue

from reportgen import __version__
from reportgen.models.fitting.params import SECRET
from reportgen.models.problems import shareable
from reportgen.results.audit import Provenance
from reportgen.results.data import WITHHELD, DataSummary
from reportgen.results.model import ModelInfo
from reportgen.results.release import build_digest
from reportgen.settings.model import ModelSettings, Settings
from reportgen.sources.locations import is_url, public_name
from reportgen.stats.resampling import RESAMPLES

# These say where and how the run happened. They change no metric, and may hold private paths.
_UNRECORDED = {"out", "formats", "template", "jobs", "cluster", "trust", "root"}
# The results hold what came of these, without their paths.
_HELD_ELSEWHERE = {"about", "baseline", "history", "new_baseline"}
_ALWAYS_USED = ("numpy", "pandas", "pyarrow", "matplotlib", "jinja2", "weasyprint")
MODEL_LIBRARIES = {
    "sklearn": "scikit-learn",
    "scipy": "scipy",
    "xgboost": "xgboost",
    "lightgbm": "lightgbm",
    "catboost": "catboost",
    "skops": "skops",
    "onnxruntime": "onnxruntime",
}


def record(
    settings: Settings, data: DataSummary, models: list[ModelInfo], now: datetime
) -> Provenance:
    versions = {"reportgen": __version__, "python": platform.python_version()}
    versions |= {name: version(name) for name in _ALWAYS_USED}
    if settings.chosen_models:
        versions |= {
            name: str(sys.modules[module].__version__)
            for module, name in MODEL_LIBRARIES.items()
            if module in sys.modules
        }
    return Provenance(
        created=now,
        seed=settings.seed,
        resamples=RESAMPLES,
        settings=_recorded(settings, data, {info.name: info for info in models}),
        versions=versions,
        build=build_digest(),
    )


def query_hash(sql: str) -> str:
    """What a report holds in place of a query, which may name people or hold a password."""
    return f"sha256:{hashlib.sha256(sql.encode()).hexdigest()}"


def recorded_estimator(model: ModelSettings) -> JsonValue:
    """An estimator's settings as a report holds them, without credentials or folders."""
    return _without_secrets(model.model_dump(mode="json", exclude_defaults=True, fallback=repr))


def _recorded(
    settings: Settings, data: DataSummary, models: dict[str, ModelInfo]
) -> dict[str, JsonValue]:
    recorded: dict[str, JsonValue] = {
        role: _table_name(getattr(settings, role), role, data, settings.root)
        for role in ("data", "train")
        if getattr(settings, role) is not None
    }
    apart = _UNRECORDED | _HELD_ELSEWHERE | {"data", "train", "models"}
    recorded |= settings.model_dump(mode="json", exclude=apart, exclude_defaults=True)
    if settings.sql is not None:
        recorded["sql"] = query_hash(settings.sql)
    if settings.keep:
        recorded["keep"] = list(data.rules)
    if settings.models:
        recorded["models"] = {
            name: _model(model, models[name], settings.root)
            for name, model in settings.models.items()
        }
    return recorded


def _table_name(table: object, role: str, data: DataSummary, root: Path) -> str:
    if isinstance(table, str) and not is_url(table):
        # An audit file's glob starts with its folder's name, escaped.
        escaped = Path(glob.escape(str(root)))
        return public_name(Path(table), escaped if Path(table).is_relative_to(escaped) else root)
    return next(source.name for source in data.sources if source.role == role)


def _model(model: ModelSettings, info: ModelInfo, root: Path) -> JsonValue:
    if model.file is not None:
        return {"file": public_name(model.file, root)}
    if model.estimator is None:
        return {"instance": info.estimator}
    return recorded_estimator(model)


def _without_secrets(value: JsonValue) -> JsonValue:
    if isinstance(value, dict):
        return {
            key: WITHHELD if re.fullmatch(SECRET, key) else _without_secrets(each)
            for key, each in value.items()
        }
    if isinstance(value, list):
        return [_without_secrets(each) for each in value]
    return shareable(value) if isinstance(value, str) else value
