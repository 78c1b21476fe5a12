"""Run every check, and list how each came out."""

from collections.abc import Mapping
from typing import get_args

from reportgen.checks import (
    calibration,
    development,
    history,
    rows,
    segments,
    skill,
    slice_calibration,
    slice_gaps,
    soundness,
)
from reportgen.checks.check import CHECKS, BySlice, Found, Inconclusive, NotRun
from reportgen.errors import InputError, did_you_mean
from reportgen.results.audit import Results
from reportgen.results.review import Check, Finding, Severity
from reportgen.stats.tolerance import more_rows

_MODULES = [
    module.__name__
    for module in (
        rows,
        skill,
        calibration,
        development,
        soundness,
        slice_gaps,
        slice_calibration,
        segments,
        history,
    )
]
QUESTIONS = {
    name: CHECKS[name].question
    for name in sorted(CHECKS, key=lambda name: _MODULES.index(CHECKS[name].function.__module__))
}
"""What each check asks, by its id, in the report's order."""
TOPICS = {name: declared.topic for name, declared in CHECKS.items()}


def check_accepted(accepted: Mapping[str, str]) -> None:
    for name, reason in accepted.items():
        if name not in CHECKS:
            raise InputError(
                f'[accept] names "{name}", which is not a finding.{did_you_mean(name, CHECKS)}'
            )
        if not reason.strip():
            raise InputError(f'[accept] gives no reason for "{name}". Say why it is acceptable.')


def run_checks(results: Results) -> Results:
    """The results with their findings and their list of checks."""
    findings, listed = [], []
    for name in QUESTIONS:
        outcome, parts = CHECKS[name].function(results), None
        if isinstance(outcome, BySlice):
            parts, outcome = outcome.parts, outcome.outcome
        match outcome:
            case Found() as found:
                findings.append(
                    Finding(id=name, accepted=results.accepted.get(name), **vars(found))
                )
                entry = Check(id=name, status="found")
            case Inconclusive(reason, times):
                more = more_rows(times, results.split.test.rows)
                entry = Check(id=name, status="inconclusive", reason=reason, more_rows=more)
            case NotRun(reason):
                entry = Check(id=name, status="not_run", reason=reason)
            case None:
                entry = Check(id=name, status="passed")
        listed.append(entry.model_copy(update={"parts": parts}))
    findings.sort(key=lambda f: (f.accepted is not None, get_args(Severity).index(f.severity)))
    return results.model_copy(update={"findings": tuple(findings), "checks": tuple(listed)})
