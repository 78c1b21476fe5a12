"""How the ranking stands to chance."""

from typing import Literal, NamedTuple

from reportgen.documents.tables import needing
from reportgen.results.audit import Results
from reportgen.results.estimate import Estimate
from reportgen.results.performance import Decile

Skill = Literal["better", "barely", "backwards", "unclear"]


class RankingView(NamedTuple):
    skill: Skill
    keys: list[str]
    deciles: tuple[Decile, ...]
    """Empty for a few rows, whose tenths would be mostly interpolation."""
    curves: int


def view(results: Results) -> RankingView:
    model = results.models[0]
    return RankingView(
        skill=_skill(model.test["roc_auc"]),
        keys=needing(results, "scores"),
        deciles=model.ranking.deciles if model.ranking and results.split.test.rows >= 50 else (),
        curves=sum(each.roc is not None for each in model.classes),
    )


def _skill(auc: Estimate) -> Skill:
    if auc.low is not None and auc.low > 0.5:
        return "barely" if auc.low < 0.505 else "better"
    return "backwards" if auc.high is not None and auc.high < 0.5 else "unclear"
