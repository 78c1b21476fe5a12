"""Set an audit beside an earlier one."""

from collections.abc import Iterator

from reportgen.gates.changes import change, overlap_of
from reportgen.gates.differences import cautions, differences, obstacles
from reportgen.gates.syntax import Figure
from reportgen.gates.verdict import conclude, recorded_gates
from reportgen.results.audit import Results
from reportgen.results.baseline import Baseline, Change, FindingName, Overlap
from reportgen.results.estimate import Estimate
from reportgen.results.gates import Readings
from reportgen.results.lookup import held_figure
from reportgen.results.review import Finding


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
        info = results.glossary[key]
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


def _readings(results: Results, earlier: Results) -> Readings:
    return {
        gate.figure.name: {
            where: found
            for where in results.readings[gate.figure.name]
            if (found := _earlier_figure(earlier, gate.figure, where))
        }
        for gate in recorded_gates(results)
        if gate.change
    }


def _earlier_figure(earlier: Results, figure: Figure, where: str) -> Estimate | None:
    for name, parts in earlier.readings.items():
        if name.partition("[")[0] == figure.stem and where in parts:
            return parts[where]
    return held_figure(earlier, figure.metric, figure.cv, figure.threshold, where)
