"""From metrics to findings, gates and a verdict."""

from reportgen.checks.run import run_checks
from reportgen.gates.judging import judge_gate
from reportgen.results.audit import Results


def conclude(results: Results) -> Results:
    """The results with findings, gates and verdict worked out afresh from all else in them."""
    results = run_checks(results)
    gates = tuple(judge_gate(each, results) for each in results.requirements)
    statuses = {gate.status for gate in gates}
    verdict = "fail" if "failed" in statuses else "pass" if "passed" in statuses else "ungated"
    return results.model_copy(update={"gates": gates, "verdict": verdict})
