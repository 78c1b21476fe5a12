"""From metrics to findings, gates and a verdict."""

from reportgen.checks.run import review
from reportgen.gates.judging import judge_gate
from reportgen.gates.syntax import Condition, parse_gate
from reportgen.results.audit import Results


def conclude(results: Results) -> Results:
    """The results with findings, gates and verdict worked out afresh from all else in them."""
    accepted = results.provenance.settings.get("accept")
    reasons = accepted.items() if isinstance(accepted, dict) else ()
    results = review(results, {name: str(reason) for name, reason in reasons})
    gates = tuple(judge_gate(gate, results) for gate in recorded_gates(results))
    statuses = {gate.status for gate in gates}
    verdict = "fail" if "failed" in statuses else "pass" if "passed" in statuses else "ungated"
    return results.model_copy(update={"gates": gates, "verdict": verdict})


def recorded_gates(results: Results) -> list[Condition]:
    texts = results.provenance.settings.get("gates")
    return [parse_gate(str(text)) for text in texts] if isinstance(texts, list) else []
