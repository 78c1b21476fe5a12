"""The results as a file."""

import json
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from reportgen import __version__
from reportgen.errors import InputError
from reportgen.results.audit import RESULTS_FILE, Results
from reportgen.results.release import is_later
from reportgen.store.migrations import migrated


class LaterReleaseError(InputError):
    """Results that are not damaged, but that this release is too old to read."""


def read_results(path: Path) -> Results:
    """From results.json, or from the folder that holds it."""
    path = path / RESULTS_FILE if path.is_dir() else path
    try:
        return from_json(path.read_bytes(), str(path))
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None


def from_json(content: bytes, name: str) -> Results:
    try:
        document = json.loads(content)
    except (ValueError, RecursionError):
        raise InputError(f"{name} is not JSON. Give the {RESULTS_FILE} of a report.") from None
    version = document.get("schema_version") if isinstance(document, dict) else None
    current = Results.model_fields["schema_version"].default
    if not isinstance(version, int):
        raise InputError(f"{name} holds no reportgen results. Give the {RESULTS_FILE} of a report.")
    if version > current:
        raise LaterReleaseError(
            f"{name} comes from a newer reportgen: its format is version {version}, and this "
            f"one reads up to version {current}. Upgrade reportgen to open it."
        )
    try:
        return Results.model_validate(migrated(document))
    except (LookupError, TypeError, AttributeError):
        raise InputError(f"{name} is damaged: a part is missing. Run the audit again.") from None
    except ValidationError as error:
        if is_later(release := _recorded_release(document)):
            raise LaterReleaseError(
                f"{name} was written by a later release, reportgen {release}, and holds what "
                f"{__version__} cannot read. Upgrade reportgen to open it."
            ) from None
        problem = error.errors()[0]
        place = ".".join(map(str, problem["loc"]))
        raise InputError(
            f'{name} is damaged at "{place}": {problem["msg"]}. Run the audit again.'
        ) from None


def _recorded_release(document: dict[str, Any]) -> str:
    match document:
        case {"provenance": {"versions": {"reportgen": str(release)}}}:
            return release
    return ""
