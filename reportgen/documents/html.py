"""The report as one HTML file, from the templates."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from reportgen.checks.run import QUESTIONS
from reportgen.documents.front import Front, on_paper, on_screen
from reportgen.documents.pdf import fits_page_one
from reportgen.documents.templating import fill
from reportgen.documents.views import Views
from reportgen.results.audit import Results
from reportgen.stats.glossary import Described

if TYPE_CHECKING:
    from reportgen.plots.svg import Image


def to_html(results: Results, figures: Mapping[str, "Image"], template: Path | None = None) -> str:
    """The whole report. Equal results, plots and templates give the same text."""
    return _page(context(results), figures, on_screen(results), template)


def to_paged_html(
    results: Results, figures: Mapping[str, "Image"], template: Path | None = None
) -> str:
    """The report for the PDF, with as much on page one as trial layouts find room for."""
    names = context(results)

    def fits(front: Front) -> bool:
        return fits_page_one(_page(names, figures, front, template, page_one_only=True))

    return _page(names, figures, on_paper(results, fits), template)


def _page(
    names: dict[str, object],
    plots: Mapping[str, "Image"],
    front: Front,
    template: Path | None,
    page_one_only: bool = False,
) -> str:
    page = {"figures": plots, "front": front, "page_one_only": page_one_only}
    return fill("report.html", names | page, template)


def context(results: Results) -> dict[str, object]:
    """What every document of a report can name."""
    results = Described.model_construct(**dict(results))
    return {
        "questions": QUESTIONS,
        "views": Views(results),
        "results": results,
        "data": results.data,
        "split": results.split,
        "glossary": results.glossary,
        "model": results.models[0],
    }
