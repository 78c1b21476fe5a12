"""A table for each column that the test rows are sliced by."""

from itertools import pairwise
from typing import Literal, NamedTuple

from reportgen.documents.tables import present
from reportgen.plots.slices import MOST_SLICES, largest
from reportgen.results.audit import Results
from reportgen.results.estimate import Estimate, Estimates
from reportgen.results.probes import Slice, Slicing
from reportgen.results.review import Check

_BACK_TEST = ("mean_probability", "observed_rate", "observed_expected", "jeffreys_p")


class SliceTable(NamedTuple):
    slicing: Slicing
    shown: list[Slice]
    """The same as in the plot."""
    hidden: list[Slice]
    """Named without their metrics, while there is room."""
    unlisted: int
    groups: list[list[str]]
    """The metrics of each table: of decisions and of probabilities, or both in one."""
    parity: Estimates
    whole: Estimates
    is_restated: bool
    is_cut: bool
    is_long: bool
    has_small: bool
    partial_parity: Literal["both", "odds"] | None
    """Which of the parity metrics leave out the rows with no value."""
    is_parity_swayed: bool
    is_sorted_by_risk: bool
    is_monotone: bool


class SlicesView(NamedTuple):
    gap: Check | None
    calibration: str | None
    """The status of its check, or "off_overall" where the whole is what is off."""
    tables: list[SliceTable]


def view(results: Results) -> SlicesView:
    checks = {check.id: check for check in results.checks}
    tables = [_table(results, each) for each in results.models[0].slices[:6]]
    own, whole = (checks.get(name) for name in ("slice_miscalibration", "miscalibration"))
    status: str | None = own.status if own else None
    if status == "inconclusive" and whole and whole.status == "found":
        status = "off_overall"
    return SlicesView(checks.get("slice_gap"), status, tables)


def _table(results: Results, slicing: Slicing) -> SliceTable:
    shown, hidden = largest(slicing.shown), [each for each in slicing.slices if each.hidden]
    named = sum(each is not slicing.pooled for each in shown)
    listed = largest(hidden, MOST_SLICES - named)
    keys, parity = list(results.headline), {} if results.is_risk_model else slicing.figures
    if parity:
        # The parity ratio is made of the share flagged, so that takes the place of F1.
        keys = [key for key in keys if key != "f1"] + ["selection_rate"]
    groups = [["roc_auc", *_BACK_TEST]] if results.is_risk_model else [keys, list(_BACK_TEST)]
    model, is_restated = results.models[0], any(each.at_prevalence for each in shown)
    rows = [each.figures for each in shown] or [model.test]
    has_parity = any(each.value is not None for each in parity.values())
    partial = [key for key, each in parity.items() if (each.n or 0) < results.split.test.rows]
    is_partial = has_parity and "equalized_odds_difference" in partial
    small = {each.value for each in slicing.shown if each.too_small}
    return SliceTable(
        slicing=slicing,
        shown=shown,
        hidden=listed,
        unlisted=len(hidden) - len(listed),
        groups=[held for group in groups if (held := present(group, rows))],
        parity=parity,
        whole=model.in_use if is_restated else model.test,
        is_restated=is_restated,
        is_cut=len(shown) < len(slicing.shown),
        is_long=named + len(listed) > 4,
        has_small=any(each.too_small for each in shown),
        partial_parity=("both" if partial[1:] else "odds") if is_partial else None,
        is_parity_swayed=has_parity and bool(small - {"(missing)"}),
        is_sorted_by_risk=_is_sorted_by_risk(slicing, model.test),
        is_monotone=_is_monotone(slicing),
    )


def _is_sorted_by_risk(slicing: Slicing, whole: Estimates) -> bool:
    """As rating grades are: the probabilities of every slice imply a clearly lower AUC."""
    implied = [each.figures.get("implied_auc", Estimate()).value for each in slicing.shown]
    overall = whole.get("implied_auc", Estimate()).value or 0
    return all(each is not None and each < overall - 0.05 for each in implied)


def _is_monotone(slicing: Slicing) -> bool:
    pairs = sorted(
        [each.figures.get(key, Estimate()).value or 0 for key in _BACK_TEST[:2]]
        for each in slicing.shown
    )
    return all(before[1] < after[1] for before, after in pairwise(pairs))
