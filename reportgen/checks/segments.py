"""Whether the model fails in a part of the rows that nobody named."""

from reportgen.checks.check import NO_FEATURES, Found, Inconclusive, NotRun, Outcome, check
from reportgen.results.audit import Results
from reportgen.results.probes import SegmentSearch
from reportgen.stats.tolerance import LEAST_TIMES
from reportgen.wording.numbers import percent, significant, value

MATTERS = 0.1
_ROWS_TO_PASS = 5_000
"""About what the search needs, where a fifth of the decisions are wrong."""


@check("Is there no segment where the model fails more than it expects to?", "weak segments")
def weak_segment(results: Results) -> Outcome:
    if (search := results.probes.segments) is None:
        if not results.data.features:
            return NO_FEATURES
        if results.models[0].operating_point is None:
            return NotRun("there is no threshold")
        if (rows := results.split.test.rows) < 200:
            return Inconclusive("there are too few test rows to search", _ROWS_TO_PASS / rows)
        return NotRun("there is no feature that a rule could use")
    if not search.confirmed:
        return _unless_ruled_out(search, results)
    worst = max(search.confirmed, key=lambda s: s.share * ((s.error.value or 0) - s.expected_error))
    seen, expected = value(worst.error, "percent"), percent(worst.expected_error)
    title, evidence = {
        "probabilities": (
            "The model fails",
            f"It gets {seen} of them wrong, where its own probabilities imply {expected}.",
        ),
        "risks": (
            "The probabilities are too low",
            f'{seen} of them are "{results.data.classes[-1].name}", where the probabilities '
            f"expect {expected}.",
        ),
        "other_rows": (
            "The model errs more",
            f"It gets {seen} of them wrong, against {expected} of the rest. Without probabilities, "
            "the audit cannot tell whether they are merely harder.",
        ),
    }[search.against]
    return Found(
        "note" if search.against == "other_rows" else "warning",
        f"{title} where {worst.rule}",
        f"That is about {percent(worst.share)} of the cases. {evidence} Rows that played no "
        "part in finding the segment confirmed it."
        + (" A value is withheld because it could be an id." if worst.withheld else ""),
        "Check those rows' labels and features. The model may lack an interaction, or such rows "
        "may have changed since it was trained.",
        {"share": worst.share, "error": worst.error.value or 0.0, "expected": worst.expected_error},
    )


def _unless_ruled_out(search: SegmentSearch, results: Results) -> Inconclusive | None:
    most, estimates = search.most_excess, results.models[0].in_use
    if most is None:
        return Inconclusive("no weak segment was found, and these results cannot rule one out")
    if search.against == "risks":
        what, usual = "positives", estimates["observed_rate"].value or 0.0
    else:
        what, usual = "errors", 1 - (estimates["accuracy"].value or 0.0)
    # As for a finding, half of the excess matters if it doubles the errors.
    matters = round(min(MATTERS, max(MATTERS / 2, usual)), 2)
    if most <= matters:
        return None
    return Inconclusive(
        f"no weak segment was found, but these rows are too few to rule one out: in a tenth of the "
        f"cases, the share of {what} could be {significant(100 * most, 3)} points higher than "
        f"expected, and a pass allows {100 * matters:g}",
        # The search reads no more rows than it does of a sample.
        None if search.sampled else max(LEAST_TIMES, (most / matters) ** 2),
    )
