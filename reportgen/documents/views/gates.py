"""The verdict and the gates, for the page, summary.md and junit.xml."""

from collections import Counter
from typing import NamedTuple

from reportgen.documents.tables import failed_first, is_of_worst
from reportgen.results.audit import Results
from reportgen.results.gates import Gate
from reportgen.wording.numbers import gate_interval


class GatesView(NamedTuple):
    verdict: str
    """It is "ungated" too if no gate was judged, where 0.1.0 stored a pass."""
    ordered: list[Gate]
    counts: dict[str, int]
    """By status, for those that occur, in the order of telling."""
    set_aside: int
    any_of_worst: bool

    def failed_after(self, shown: int) -> int:
        return max(self.counts.get("failed", 0) - shown, 0)

    def adds_worst(self, gate: Gate) -> bool:
        """A reason that names one slice alone has already named the worst."""
        return is_of_worst(gate) and gate.failures != 1

    def fails_as_undefined(self, gate: Gate) -> bool:
        return gate.status == "failed" and gate.compared is None and not gate.withheld

    def shows_value(self, gate: Gate) -> bool:
        return gate.figure.value is not None or gate.compared is not None or gate.status == "failed"

    def judges_value(self, gate: Gate) -> bool:
        return not gate.end or (gate.compared is not None and not gate_interval(gate))

    def judges_an_end(self, gates: list[Gate]) -> bool:
        return any(gate.end and gate.compared is not None for gate in gates)

    def has_points(self, gates: list[Gate]) -> bool:
        return any(g.change and g.unit == "percent" and g.figure.value is not None for g in gates)


def view(results: Results) -> GatesView:
    counts = Counter[str](gate.status for gate in results.gates)
    return GatesView(
        verdict=results.verdict if counts["passed"] or counts["failed"] else "ungated",
        ordered=failed_first(results.gates),
        counts={s: counts[s] for s in ("failed", "passed", "not_run", "waived") if counts[s]},
        set_aside=counts["not_run"] + counts["waived"],
        any_of_worst=any(map(is_of_worst, results.gates)),
    )
