"""How this run stands to its baseline. Only for results that have one."""

from typing import Literal, NamedTuple

from reportgen.results.audit import Results
from reportgen.results.baseline import Baseline, Change

Gist = Literal[
    "incomparable", "unchanged", "identical", "beyond", "same_rows", "noise", "some_noise", "none"
]


class BaselineView(NamedTuple):
    gist: Gist
    beyond: dict[str, list[str]]
    """The headline metrics that are "worse", and then "better", if any are."""
    others: list[str]
    """The conclusion on each of the other metrics."""
    changes: dict[str, Change]
    any_moved: bool
    reasons: list[str]
    """Why changes are undefined."""


def view(results: Results) -> BaselineView:
    assert results.baseline
    changes = results.baseline.changes
    headline = {c.metric: c.conclusion for c in changes if c.metric in results.headline}
    undefined = (c.difference.reason for c in changes if c.difference.value is None)
    return BaselineView(
        gist=_gist(results.baseline, set(headline.values())),
        beyond={
            way: keys
            for way in ("worse", "better")
            if (keys := [key for key in headline if headline[key] == way])
        },
        others=[change.conclusion for change in changes if change.metric not in headline],
        changes={change.metric: change for change in changes},
        any_moved=any(change.conclusion == "moved" for change in changes),
        reasons=list(dict.fromkeys(filter(None, undefined)))[:4],
    )


def _gist(baseline: Baseline, found: set[str]) -> Gist:
    if not baseline.comparable:
        return "incomparable"
    if baseline.overlap == "identical":
        return "unchanged" if "same" in found and "unknown" not in found else "identical"
    if found & {"worse", "better"}:
        return "beyond"
    if baseline.overlap == "same_rows":
        return "same_rows"
    if found <= {"unknown"}:
        return "none"
    return "some_noise" if "unknown" in found else "noise"
