"""Which findings are open, and how their section begins."""

from typing import Literal, NamedTuple

from reportgen.results.audit import Results
from reportgen.results.review import Finding

Lead = Literal["only", "all", "first", "several", "notes", "accepted"]


class FindingsView(NamedTuple):
    open: list[Finding]
    accepted: list[Finding]
    serious: int
    lead: Lead
    new: set[str]
    """The ids that the baseline did not have."""


def view(results: Results) -> FindingsView:
    unaccepted = [found for found in results.findings if not found.accepted]
    serious = sum(found.severity != "note" for found in unaccepted)
    lead: Lead
    if not serious:
        lead = "notes" if unaccepted else "accepted"
    elif serious == len(results.findings):
        lead = "only" if serious == 1 else "all"
    else:
        lead = "first" if serious == 1 else "several"
    accepted = [found for found in results.findings if found.accepted]
    new = {found.id for found in results.baseline.new_findings} if results.baseline else set()
    return FindingsView(unaccepted, accepted, serious, lead, new)
