"""Arranges a history's runs for its pages."""

from collections.abc import Iterable
from urllib.parse import quote

from reportgen.results.history import Run, Subject


def by_subject(runs: Iterable[Run]) -> list[list[Run]]:
    """Each subject's runs, oldest first. The subject of the latest run comes first."""
    groups: dict[Subject, list[Run]] = {}
    for run in sorted(runs, key=lambda run: (run.number, run.created, run.id), reverse=True):
        groups.setdefault(run.subject, []).append(run)
    return [group[::-1] for group in groups.values()]


def outcome(run: Run) -> str:
    """The verdict, or "set_aside" where there were gates and none was judged."""
    return "set_aside" if run.set_aside else run.verdict


def link(run: Run, document: str) -> str:
    """A run's document, from the index. No name can make this another site's address."""
    return f"{quote(run.id, safe='', errors='replace')}/{quote(document, errors='replace')}"
