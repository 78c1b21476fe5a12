"""Run every check, and list what was found, passed and not run."""

from collections.abc import Mapping
from typing import get_args

from reportgen.checks import history, rows, skill, slices, soundness
from reportgen.checks.check import CHECKS, Found, NotRun
from reportgen.errors import InputError, did_you_mean
from reportgen.results.audit import Results
from reportgen.results.review import Check, Finding, Severity

_MODULES = [module.__name__ for module in (rows, skill, soundness, slices, history)]
QUESTIONS = {
    name: question
    for name, (question, function) in sorted(
        CHECKS.items(), key=lambda entry: _MODULES.index(entry[1][1].__module__)
    )
}
"""What each check asks, by its id, in the report's order."""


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
        _, function = CHECKS[name]
        match function(results):
            case Found() as found:
                findings.append(
                    Finding(id=name, accepted=results.accepted.get(name), **vars(found))
                )
                listed.append(Check(id=name, status="found"))
            case NotRun(reason):
                listed.append(Check(id=name, status="not_run", reason=reason))
            case None:
                listed.append(Check(id=name, status="passed"))
    findings.sort(key=lambda f: (f.accepted is not None, get_args(Severity).index(f.severity)))
    return results.model_copy(update={"findings": tuple(findings), "checks": tuple(listed)})
