"""What other thresholds would give, and what they are set against."""

from typing import Literal, NamedTuple

from reportgen.documents.tables import classes_held, present
from reportgen.results.audit import Results
from reportgen.results.estimate import Estimates
from reportgen.results.performance import ThresholdRow

_CELLS = ("tp", "fp", "fn", "tn")
_RATES = ("recall", "specificity", "precision", "npv", "f1", "accuracy")


class ThresholdsView(NamedTuple):
    classes: Literal["both", "positive", "negative"]
    against: Literal["rule", "threshold", "decisions"]
    moves: list[ThresholdRow]
    matrices: list[ThresholdRow]
    across: int
    operating: float | None
    """The one threshold that decided every row, if there is one."""
    choice_keys: list[str]
    ways: list[Estimates]
    """By the rule and, if there is a default, by that."""
    apparent: Estimates
    is_restated: bool
    keys: list[str]
    has_featured: bool
    has_changes: bool


def view(results: Results) -> ThresholdsView:
    model = results.models[0]
    choice, rows = model.choice, model.thresholds
    threshold = model.operating_point.threshold if model.operating_point else None
    featured = [row for row in rows if row.featured and not results.is_risk_model]
    compared = [row for row in featured if row.more_tp is not None][:4]
    fullest = max(model.test[k].value or 0 for k in _CELLS) if "tp" in model.test else 0
    default = (choice.default or {}) | (choice.default_at_prevalence or {}) if choice else {}
    apparent = (choice.apparent or {}) | (choice.apparent_at_prevalence or {}) if choice else {}
    return ThresholdsView(
        classes=classes_held(results),
        against="rule" if choice else "decisions" if threshold is None else "threshold",
        moves=[row for row in compared if row.more_tp or row.more_fp],
        matrices=featured[:6] if len(featured) > 1 else [],
        across=2 if len(featured) in (2, 4) or fullest >= 1e7 else 3,
        operating=None if choice and choice.method == "cross_fitted" else threshold,
        choice_keys=present(_RATES, [default or apparent]),
        ways=[model.in_use, *filter(None, [default])],
        apparent=apparent,
        is_restated=any(row.at_prevalence for row in rows)
        or bool(choice and choice.apparent_at_prevalence),
        keys=present((key for key in _RATES if key != "npv"), [row.figures for row in rows]),
        has_featured=bool(featured),
        has_changes=bool(rows)
        and rows[0].more_tp is not None
        and fullest < 1e6
        and not results.is_risk_model,
    )
