"""Which files a set of formats stands for, and their contents."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from reportgen.documents.html import context, to_html, to_paged_html
from reportgen.documents.images import draw
from reportgen.documents.metrics_csv import cell_text, to_csv
from reportgen.documents.overrides import folder_hash
from reportgen.documents.pdf import to_pdf
from reportgen.documents.templating import fill
from reportgen.errors import InputError
from reportgen.plots import PLOTS
from reportgen.progress import Progress, silent
from reportgen.results.audit import RESULTS_FILE, Results, to_json

if TYPE_CHECKING:
    import pandas as pd

METRICS_FILE = "metrics.csv"
FILE_OF_FORMAT = {
    "html": "report.html",
    "pdf": "report.pdf",
    "md": "summary.md",
    "junit": "junit.xml",
    "predictions": "predictions.csv",
}
FIGURES_FOLDER = "figures"


@dataclass(frozen=True)
class Documents:
    files: dict[str, bytes]
    pdf_failure: Exception | None = None
    """Why there is no PDF. The other files are still worth writing."""


def file_names(formats: Collection[str]) -> list[str]:
    """Every file that these formats may write. Which plots there are depends on the results."""
    names = [FILE_OF_FORMAT[name] for name in formats if name != "svg"]
    figures = [_figure_file(name) for name in PLOTS] if "svg" in formats else []
    return [*names, *figures, METRICS_FILE, RESULTS_FILE]


def make_documents(
    results: Results,
    formats: Collection[str],
    predictions: bytes | None = None,
    progress: Progress = silent,
    template: Path | None = None,
) -> Documents:
    """`template` is a folder of templates that override the built-in ones."""
    if "predictions" in formats and predictions is None:
        raise InputError(
            "The results hold no rows, so predictions.csv cannot be made from them. "
            "Ask for that format when you run the audit."
        )
    results = _naming_templates(results, template)
    contents: dict[str, bytes | None] = {"predictions": predictions}
    figures, failure = {}, None
    for name in ("md", "junit"):
        if name in formats:
            text = fill(FILE_OF_FORMAT[name], context(results), template)
            contents[name] = f"{text.strip()}\n".encode()
    if any(name in formats for name in ("html", "pdf", "svg")):
        progress("Drawing", 0, 1)
        figures = draw(results)
    if "html" in formats or "pdf" in formats:
        # Made for a PDF too, as a mistake in a template stops the run and is no failure of the PDF.
        contents["html"] = to_html(results, figures, template).encode()
    if "pdf" in formats:
        progress("Typesetting", 0, 1)
        try:
            html = to_paged_html(results, figures, template)
            contents["pdf"] = to_pdf(html, results, restyled=template is not None)
        except Exception as error:
            failure = error
    files = {FILE_OF_FORMAT[name]: body for name in formats if (body := contents.get(name))}
    if "svg" in formats:
        files |= {_figure_file(name): f"{plot.svg}\n".encode() for name, plot in figures.items()}
    files |= {METRICS_FILE: to_csv(results).encode(), RESULTS_FILE: to_json(results)}
    return Documents(files, failure)


def predictions_csv(table: "pd.DataFrame") -> bytes:
    """The table as CSV. Users' text is in its categorical columns."""
    safe = {
        str(name): column.cat.rename_categories(cell_text)
        for name, column in table.select_dtypes("category").items()
    }
    return table.assign(**safe).to_csv(index=False, lineterminator="\r\n").encode()


def _naming_templates(results: Results, template: Path | None) -> Results:
    """Without this, `verify` could not tell a house style from an edited document."""
    settings = {k: v for k, v in results.provenance.settings.items() if k != "template"}
    if template is not None and (digest := folder_hash(template)):
        settings["template"] = digest
    provenance = results.provenance.model_copy(update={"settings": settings})
    return results.model_copy(update={"provenance": provenance})


def _figure_file(name: str) -> str:
    return f"{FIGURES_FOLDER}/{name}.svg"
