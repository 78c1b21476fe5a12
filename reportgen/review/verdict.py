"""From figures to findings, gates and a verdict."""

from reportgen.results.audit import Results
from reportgen.review.findings import review


def conclude(results: Results) -> Results:
    """The results with findings, gates and verdict worked out afresh from all else in them."""
    accepted = results.provenance.settings.get("accept")
    reasons = accepted.items() if isinstance(accepted, dict) else ()
    return review(results, {name: str(reason) for name, reason in reasons})
