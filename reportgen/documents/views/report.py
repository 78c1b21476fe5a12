"""What several sections need to know."""

from typing import NamedTuple

from reportgen.results.audit import Results

_CODES = ("0", "1", "-1", "true", "false", "yes", "no")


class ReportView(NamedTuple):
    fullest: float
    """The fullest cell of the confusion matrix, which says whether fractions of a weight matter."""
    coded: bool
    """Whether the positive class's name reads badly before a noun, as in "100 “1” cases"."""
    reviewed: bool
    """Whether there are gates, a baseline or a history."""
    has_facts: bool
    has_signoff: bool


def view(results: Results) -> ReportView:
    model, about = results.models[0], results.about
    cells = [model.test[key].value or 0 for key in ("tp", "fp", "tn", "fn") if key in model.test]
    has_facts = bool(about and (about.intended_use or about.data_source or about.limitations))
    return ReportView(
        fullest=max(cells or [cell.count for cell in model.confusion], default=0),
        coded=results.data.classes[-1].name.lower() in _CODES,
        reviewed=bool(results.gates or results.baseline or results.history),
        has_facts=has_facts,
        has_signoff=has_facts or bool(about and (about.reviewers or about.owner)),
    )
