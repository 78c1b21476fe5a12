"""The checks, counted and in the order of their table."""

from collections import Counter
from typing import NamedTuple

from reportgen.results.audit import Results
from reportgen.results.review import Check

_ORDER = ("found", "inconclusive", "passed", "not_run")
_FEWEST_SHARING = 5


class ChecksView(NamedTuple):
    counts: Counter[str]
    rows: list[tuple[str, Check]]
    """Each with its status, or with "accepted"."""
    shared: dict[str, list[str]]
    """The ids of checks that share a row, by the reason that none of them was run."""


def view(results: Results) -> ChecksView:
    accepted = {found.id for found in results.findings if found.accepted}
    not_run: dict[str, list[str]] = {}
    for check in results.checks:
        if check.status == "not_run" and check.reason:
            not_run.setdefault(check.reason, []).append(check.id)
    shared = {why: ids for why, ids in sorted(not_run.items()) if len(ids) >= _FEWEST_SHARING}
    rows: list[tuple[str, Check]] = [
        ("accepted" if check.id in accepted else check.status, check)
        for check in sorted(results.checks, key=lambda check: _ORDER.index(check.status))
        if check.reason not in shared
    ]
    return ChecksView(Counter(check.status for check in results.checks), rows, shared)
