"""The checks, counted and in the order of their table."""

from collections import Counter
from typing import NamedTuple

from reportgen.checks.run import TOPICS
from reportgen.results.audit import Results
from reportgen.results.review import Check, Parts

_ORDER = ("found", "inconclusive", "passed")
_BY_SLICE = {"slice_gap": "performance", "slice_miscalibration": "calibration"}


class ChecksView(NamedTuple):
    counts: Counter[str]
    applying: int
    rows: list[tuple[str, Check]]
    """Those that apply, each with its status or with "accepted"."""
    unsettled: list[tuple[str, int | None]]
    """The topic of each inconclusive one, and the rows that it needs. Slices stand apart."""
    slices: dict[str, Parts]
    not_run: dict[str, list[str]]
    """The ids of those that do not apply, by the reason."""
    by_id: dict[str, Check]


def view(results: Results) -> ChecksView:
    accepted = {found.id for found in results.findings if found.accepted}
    not_run: dict[str, list[str]] = {}
    for check in results.checks:
        if check.status == "not_run":
            not_run.setdefault(check.reason or "", []).append(check.id)
    applying = [check for check in results.checks if check.status != "not_run"]
    applying.sort(key=lambda check: _ORDER.index(check.status))
    return ChecksView(
        counts=Counter(check.status for check in results.checks),
        applying=len(applying),
        rows=[("accepted" if each.id in accepted else each.status, each) for each in applying],
        unsettled=[
            (TOPICS[check.id], check.more_rows)
            for check in applying
            if check.status == "inconclusive" and check.parts is None
        ],
        slices={_BY_SLICE[each.id]: each.parts for each in results.checks if each.parts},
        not_run=not_run,
        by_id={check.id: check for check in results.checks},
    )
