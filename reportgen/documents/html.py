"""The report as one HTML file, from the templates."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from reportgen.checks.run import QUESTIONS
from reportgen.documents.front import plan
from reportgen.documents.templating import fill
from reportgen.documents.views import Views
from reportgen.results.audit import Results
from reportgen.stats.glossary import Described

if TYPE_CHECKING:
    from reportgen.plots.svg import Image


def to_html(results: Results, figures: Mapping[str, "Image"], template: Path | None = None) -> str:
    """The whole report. Equal results, plots and templates give the same text."""
    page = {"figures": figures, "front": plan(results)}
    return fill("report.html", context(results) | page, template)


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
