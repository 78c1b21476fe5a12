"""The results as a file."""

import json
from pathlib import Path

from pydantic import ValidationError

from reportgen.errors import InputError
from reportgen.results.audit import Results

RESULTS_FILE = "results.json"


def to_json(results: Results) -> bytes:
    return f"{results.model_dump_json()}\n".encode()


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
        raise InputError(
            f"{name} comes from a newer reportgen: its format is version {version}, and this "
            f"one reads up to version {current}. Upgrade reportgen to open it."
        )
    try:
        return Results.model_validate(document)
    except ValidationError as error:
        problem = error.errors()[0]
        place = ".".join(map(str, problem["loc"]))
        raise InputError(
            f'{name} is damaged at "{place}": {problem["msg"]}. Run the audit again.'
        ) from None
