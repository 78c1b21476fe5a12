"""A history's index.html: trends, verdicts and links to every run."""

from collections.abc import Iterable
from pathlib import Path

from reportgen.documents.images import draw_trends
from reportgen.documents.runs import by_subject
from reportgen.documents.templating import fill
from reportgen.results.history import Run, Skipped, baseline_of
from reportgen.stats.glossary import glossary

_MOST_SUBJECTS_DRAWN = 3


def to_index(
    entries: Iterable[Run], skipped: Iterable[Skipped], title: str, template: Path | None = None
) -> str:
    """The entries may come in any order. Links are relative to the history's folder."""
    subjects = []
    for place, runs in enumerate(by_subject(entries)):
        baseline = baseline_of(runs)
        figures = draw_trends(runs, baseline) if place < _MOST_SUBJECTS_DRAWN else {}
        subjects.append(
            {
                "runs": runs,
                "baseline": baseline,
                "figures": figures,
                "glossary": glossary(runs[-1].subject.task),
            }
        )
    context = {"title": title, "subjects": subjects, "skipped": list(skipped)}
    return fill("index.html", context, template)
