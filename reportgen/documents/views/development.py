"""The test rows' ranking and calibration against the development sample's."""

from typing import NamedTuple

from reportgen.results.audit import Results
from reportgen.results.estimate import Estimate, Estimates
from reportgen.stats.intervals import difference

_KEYS = (
    *("roc_auc", "gini", "ks", "implied_auc", "observed_rate", "mean_probability"),
    *("observed_expected", "calibration_slope", "ici", "brier"),
)


class DevelopmentView(NamedTuple):
    before: Estimates
    after: Estimates
    changes: Estimates
    """Test minus development, for the metrics that both have with an interval."""
    is_restated: bool
    moved: list[str]
    """Of the level and the slope, those whose change is beyond noise."""


def view(results: Results) -> DevelopmentView:
    model = results.models[0]
    before, after = model.development.in_use if model.development else {}, model.in_use
    # Pooled periods mix their base rates, which flatters a metric of the ranking.
    is_pooled = results.split.folds is not None and results.split.folds.method in ("time", "fixed")
    changes = {
        key: difference(after[key], before[key])
        for key in _KEYS
        if all(side.get(key, Estimate()).low is not None for side in (before, after))
        and not (key == "ks" and is_pooled)
    }
    moved: list[str] = [
        key
        for key in ("observed_expected", "calibration_slope")
        if key in changes and not (changes[key].low or 0) <= 0 <= (changes[key].high or 0)
    ]
    return DevelopmentView(before, after, changes, "brier" in (model.at_prevalence or {}), moved)
