"""Turn results into documents, and put those in the history and the output folder."""

import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from reportgen.documents.formats import (
    FIGURES_FOLDER,
    FILE_OF_FORMAT,
    Documents,
    file_names,
    make_documents,
)
from reportgen.documents.templating import check_template
from reportgen.errors import InputError, listed
from reportgen.progress import Progress, silent
from reportgen.results.audit import Results
from reportgen.settings.model import Rendering, Settings
from reportgen.store.folder import PREVIOUS, check_folder, own_files, write_folder
from reportgen.store.results_file import read_results


@dataclass(frozen=True)
class Written:
    results: Results
    """With a history, as judged against it."""
    paths: list[Path]
    pdf_failure: Exception | None


def publish(
    results: Results,
    predictions: bytes | None,
    settings: Settings,
    progress: Progress = silent,
    to_out: bool = True,
) -> Written:
    """The history comes first, so that no report names a run that the history lacks."""
    kept = []
    if settings.history is None:
        documents = _documents(results, predictions, settings, progress)
    else:
        results, documents, index = _keep(
            results, predictions, settings, settings.history, progress
        )
        kept.append(index)
    paths = _write(settings.out, documents) if to_out else []
    return Written(results, [*paths, *kept], documents.pdf_failure)


def write_again(results: Results, how: Rendering, progress: Progress = silent) -> Written:
    """The documents of finished results.

    A new title, paper or template reaches all of that run's documents in the folder, since any
    that kept the old one would no longer match results.json.
    """
    check_template(how.template)
    check_folder(how.out, file_names(how.formats), how.template_files)
    predictions = None
    if _restyles(results, how):
        names = own_files(how.out) or _unlisted(how.out)
        held = [name for name in names if (how.out / name).is_file()]
        formats = [kind for name in held if (kind := format_of(name))]
        how = how.model_copy(update={"formats": tuple(dict.fromkeys((*how.formats, *formats)))})
        if "predictions" in formats:
            predictions = (how.out / FILE_OF_FORMAT["predictions"]).read_bytes()
    documents = _documents(results, predictions, how, progress)
    return Written(results, _write(how.out, documents), documents.pdf_failure)


def warn_of_rows_left(folder: Path) -> None:
    """A report's folder gets passed on, and nobody looks for rows among its old documents."""
    if left := sorted((folder / PREVIOUS).rglob(FILE_OF_FORMAT["predictions"])):
        logging.getLogger(__name__).warning(
            "Rows of an earlier run are still in %s. Delete %s before you pass the folder on.",
            listed(left),
            "those files" if left[1:] else "that file",
        )


def format_of(name: str) -> str | None:
    """The format that a report's file belongs to; None for those that are always written."""
    if name.startswith(f"{FIGURES_FOLDER}/"):
        return "svg"
    return next((kind for kind, file in FILE_OF_FORMAT.items() if file == name), None)


def _write(folder: Path, documents: Documents) -> list[Path]:
    return write_folder(folder, documents.files, () if own_files(folder) else _unlisted(folder))


def _unlisted(folder: Path) -> list[str]:
    """The documents of a report that was copied without its hidden list, as `cp *` leaves it."""
    try:
        read_results(folder)
    except InputError:
        return []
    # A predictions.csv could as well be the user's table.
    names = file_names({*FILE_OF_FORMAT, "svg"} - {"predictions"})
    return [name for name in names if (folder / name).is_file()]


def _restyles(results: Results, how: Rendering) -> bool:
    """Whether the folder holds this very run, perhaps with another title, paper or template."""
    try:
        held = read_results(how.out)
    except InputError:
        return False
    style: dict[str, Any] = {"title": True, "paper": True, "provenance": {"settings": {"template"}}}
    if held.model_dump(exclude=style) != results.model_dump(exclude=style):
        return False
    if how.template is not None:
        return True
    # Documents in a house style cannot be remade without it, so they go to previous/.
    is_plain = "template" not in held.provenance.settings
    return is_plain and (held.title, held.paper) != (results.title, results.paper)


def _documents(
    results: Results, predictions: bytes | None, how: Rendering, progress: Progress
) -> Documents:
    return make_documents(results, how.formats, predictions, progress, how.template)


def _keep(
    results: Results,
    predictions: bytes | None,
    settings: Settings,
    folder: Path,
    progress: Progress,
) -> tuple[Results, Documents, Path]:
    from reportgen.documents.index import to_index
    from reportgen.store import history
    from reportgen.store.runs import in_brief, placed

    with history.opened(folder) as held:
        run_id = history.free_id(held, results.provenance.created)
        baseline = None if settings.baseline else history.read_baseline(held, results)
        results = placed(results, run_id, held.runs, held.skipped, settings.new_baseline, baseline)
        documents = _documents(results, predictions, settings, progress)
        # A history is kept for good and passed around, so it never holds rows.
        files = {
            n: body for n, body in documents.files.items() if n != FILE_OF_FORMAT["predictions"]
        }
        run = in_brief(results, run_id)
        names = tuple(sorted({name.partition("/")[0] for name in files}))
        entries = [*history.with_documents(held), run.model_copy(update={"documents": names})]
        index = to_index(entries, held.skipped, results.title, settings.template)
        history.add_run(held, run, files, index)
    return results, documents, folder / history.INDEX
