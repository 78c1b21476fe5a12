"""Set an audit beside an earlier one."""

from collections.abc import Iterator

from reportgen.gates.changes import change
from reportgen.gates.differences import cautions, differences, obstacles
from reportgen.gates.verdict import conclude
from reportgen.results.audit import Results
from reportgen.results.baseline import Baseline, Change, FindingName, Overlap
from reportgen.results.estimate import Estimate
from reportgen.results.gates import Reading
from reportgen.results.identity import overlap_of
from reportgen.results.lookup import audited_estimates
from reportgen.results.review import Finding
from reportgen.stats.glossary import describe


def compared_with(results: Results, earlier: Results, run: str | None = None) -> Results:
    """Concluded results, with `earlier` as their baseline and their gates judged against it."""
    reasons = tuple(obstacles(results, earlier))
    baseline = Baseline(
        run=run,
        title=earlier.title,
        model=earlier.models[0].info.name,
        created=earlier.provenance.created,
        verdict=earlier.verdict,
        comparable=not reasons,
        reasons=reasons,
        differences=tuple(differences(results, earlier)),
    )
    if not reasons:
        overlap = overlap_of(results.fingerprint, earlier.fingerprint)
        before = {finding.id for finding in earlier.findings}
        passed = {check.id for check in results.checks if check.status == "passed"}
        comparison = {
            "overlap": overlap,
            "cautions": tuple(cautions(results, earlier)),
            "changes": tuple(_changes(results, earlier, overlap)),
            "new_findings": tuple(_named(f) for f in results.findings if f.id not in before),
            "gone_findings": tuple(_named(f) for f in earlier.findings if f.id in passed),
            "readings": _readings(results, earlier),
        }
        baseline = baseline.model_copy(update=comparison)
    return conclude(results.model_copy(update={"baseline": baseline}))


def _named(finding: Finding) -> FindingName:
    return FindingName(id=finding.id, severity=finding.severity, title=finding.title)


def _changes(results: Results, earlier: Results, overlap: Overlap) -> Iterator[Change]:
    now, then = results.models[0].test, earlier.models[0].test
    for key in dict.fromkeys((*results.headline, *now)):
        info = describe(results, key)
        if key in then and info.unit != "count":
            gap = change(now[key], then[key], overlap)
            yield Change.model_validate(
                {
                    "metric": key,
                    "before": then[key],
                    "after": now[key],
                    "difference": gap,
                    "conclusion": _conclusion(gap, info.better),
                }
            )


def _conclusion(gap: Estimate, better: str) -> str:
    if gap.low is None or gap.high is None:
        return "unknown"
    if gap.low <= 0 <= gap.high:
        return "same" if gap.low == gap.high else "within_noise"
    if better == "none":
        return "moved"
    return "better" if (gap.low > 0) == (better == "higher") else "worse"


def _readings(results: Results, earlier: Results) -> tuple[Reading, ...]:
    changing = (each for each in results.requirements if each.condition.change)
    wanted = dict.fromkeys(reading.at for each in changing for reading in each.readings)
    held = audited_estimates(earlier) if wanted else {}
    return tuple(Reading(at=at, estimate=held[at]) for at in wanted if at in held)
