"""A history's index.html: trends, verdicts and links to every run."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from reportgen.documents.images import draw_trends
from reportgen.documents.runs import by_subject, outcome
from reportgen.documents.templating import fill
from reportgen.results.history import Run, Skipped, baseline_of
from reportgen.stats.glossary import glossary

_MOST_SUBJECTS_DRAWN = 3
_MOST_IN_FULL = 60
"""Earlier runs are given briefly, so that the page stays quick."""


def to_index(
    entries: Iterable[Run], skipped: Iterable[Skipped], title: str, template: Path | None = None
) -> str:
    """The entries may come in any order. Links are relative to the history's folder."""
    subjects = [
        _subject(runs, is_drawn=place < _MOST_SUBJECTS_DRAWN)
        for place, runs in enumerate(by_subject(entries))
    ]
    context = {"title": title, "subjects": subjects, "skipped": list(skipped)}
    return fill("index.html", context, template)


def _subject(runs: list[Run], is_drawn: bool) -> dict[str, object]:
    baseline, recent = baseline_of(runs), runs[-_MOST_IN_FULL:]
    outcomes = Counter(map(outcome, runs))
    return {
        "runs": runs,
        "baseline": baseline,
        "figures": draw_trends(runs, baseline) if is_drawn else {},
        "glossary": glossary(runs[-1].subject.task),
        "recent": recent,
        "earlier": runs[:-_MOST_IN_FULL],
        "failed": outcomes["fail"],
        "counts_failures": len(runs) > 1 and outcomes["ungated"] < len(runs),
        "any_unjudged": bool(outcomes["ungated"] or outcomes["set_aside"]),
        "baseline_is_recent": baseline in recent,
        "serious": {
            run.id: [name for name, severity in run.findings.items() if severity != "note"]
            for run in recent
        },
    }
