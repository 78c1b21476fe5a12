"""Open a report, given as a PDF, a results file or a folder."""

import json
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from reportgen.documents.formats import FIGURES_FOLDER, FILE_OF_FORMAT, METRICS_FILE
from reportgen.errors import InputError
from reportgen.results.audit import RESULTS_FILE, Results
from reportgen.store.results_file import from_json
from reportgen.verify.pdf import attached_results

PDF_FILE = FILE_OF_FORMAT["pdf"]
PREDICTIONS_FILE = FILE_OF_FORMAT["predictions"]


@dataclass(frozen=True)
class Report:
    results: Results
    documents: dict[str, bytes]
    """By the names that reportgen gives them. A PDF on its own is report.pdf, whatever its name."""
    others: tuple[str, ...] = ()
    """Files of the report that were not read."""
    is_folder: bool = False
    predictions: bytes | None = None
    """Apart from the documents, since only the inputs can give it again."""


def open_report(path: Path) -> Report:
    """A results.json stands for its folder, since the documents beside it are what people read."""
    if path.is_dir():
        return _open_folder(path)
    content = _read(path)
    if path.name == RESULTS_FILE:
        return _open_folder(path.parent)
    if content.startswith(b"%PDF") or path.suffix.lower() == ".pdf":
        name = f"The {RESULTS_FILE} attached to {path}"
        results = _parse(attached_results(content, str(path)), name)
        return Report(results, {PDF_FILE: content}, _beside(path))
    return Report(_parse(content, str(path)), {}, _beside(path))


def _open_folder(folder: Path) -> Report:
    if not (folder / RESULTS_FILE).exists():
        raise InputError(
            f"{folder} holds no {RESULTS_FILE}. Give a report's folder, its PDF or its results."
        )
    files = {name: _read_inside(folder, name) for name in _known_names(folder)}
    predictions = files.pop(PREDICTIONS_FILE, None)
    results = _parse(files.pop(RESULTS_FILE), str(folder / RESULTS_FILE))
    return Report(results, files, is_folder=True, predictions=predictions)


def _known_names(folder: Path) -> list[str]:
    names = [RESULTS_FILE, METRICS_FILE, *FILE_OF_FORMAT.values()]
    figures = (folder / FIGURES_FOLDER).glob("*.svg")
    names += sorted(f"{FIGURES_FOLDER}/{figure.name}" for figure in figures)
    return [name for name in names if (folder / name).exists() and not (folder / name).is_dir()]


def _beside(path: Path) -> tuple[str, ...]:
    return tuple(name for name in _known_names(path.parent) if name != path.name)


def _read_inside(folder: Path, name: str) -> bytes:
    if not (folder / name).resolve().is_relative_to(folder.resolve()):
        raise InputError(
            f"{folder / name} is a link that leads out of the report's folder, so it is not read. "
            "Put the file itself in its place."
        )
    return _read(folder / name)


def _read(path: Path) -> bytes:
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"{path} is not an ordinary file. Save the report, and give its path.")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None


def _parse(content: bytes, name: str) -> Results:
    def refuse_repeats(pairs: list[tuple[str, object]]) -> None:
        # Parsers disagree on which of the two counts, so a reader could be shown the other.
        for key, times in Counter(key for key, _ in pairs).items():
            if times > 1:
                raise InputError(
                    f'{name} gives "{key}" twice, which reportgen never does. Ask for the original.'
                )

    results = from_json(content, name)
    json.loads(content, object_pairs_hook=refuse_repeats)
    return results
