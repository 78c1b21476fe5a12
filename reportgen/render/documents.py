"""Which files a set of formats stands for, and their contents."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import TYPE_CHECKING

from reportgen.errors import InputError
from reportgen.progress import Progress, silent
from reportgen.render.figures import draw
from reportgen.render.html import to_html
from reportgen.render.metrics import cell_text, to_csv
from reportgen.render.pdf import to_pdf
from reportgen.results.audit import Results
from reportgen.results.storage import RESULTS_FILE, to_json

if TYPE_CHECKING:
    import pandas as pd

METRICS_FILE = "metrics.csv"
FILE_OF_FORMAT = {"html": "report.html", "pdf": "report.pdf", "predictions": "predictions.csv"}


@dataclass(frozen=True)
class Documents:
    files: dict[str, bytes]
    pdf_failure: Exception | None = None
    """Why there is no PDF. The other files are still worth writing."""


def file_names(formats: Collection[str]) -> list[str]:
    return [*(FILE_OF_FORMAT[name] for name in formats), METRICS_FILE, RESULTS_FILE]


def make_documents(
    results: Results,
    formats: Collection[str],
    predictions: bytes | None = None,
    progress: Progress = silent,
) -> Documents:
    if "predictions" in formats and predictions is None:
        raise InputError(
            "The results hold no rows, so predictions.csv cannot be made from them. "
            "Ask for that format when you run the audit."
        )
    contents: dict[str, bytes | None] = {"predictions": predictions}
    failure = None
    if "html" in formats or "pdf" in formats:
        progress("Drawing", 0, 1)
        html = to_html(results, draw(results))
        contents["html"] = html.encode()
        if "pdf" in formats:
            progress("Typesetting", 0, 1)
            try:
                contents["pdf"] = to_pdf(html, results)
            except Exception as error:
                failure = error
    files = {FILE_OF_FORMAT[name]: body for name in formats if (body := contents.get(name))}
    files |= {METRICS_FILE: to_csv(results).encode(), RESULTS_FILE: to_json(results)}
    return Documents(files, failure)


def predictions_csv(table: "pd.DataFrame") -> bytes:
    """The table as CSV. Users' text is in its categorical columns."""
    safe = {
        str(name): column.cat.rename_categories(cell_text)
        for name, column in table.select_dtypes("category").items()
    }
    return table.assign(**safe).to_csv(index=False, lineterminator="\r\n").encode()
