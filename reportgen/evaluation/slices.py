"""The metrics of each slice, and how each differs from the others."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from reportgen.evaluation.bands import MISSING, Cut
from reportgen.predictions import Codes, Floats, Predictions
from reportgen.results.estimate import Estimate, Estimates
from reportgen.results.probes import Gap, Slice, Slicing
from reportgen.stats.confusion import Confusion
from reportgen.stats.disclosure import HIDDEN, hidden_slices
from reportgen.stats.intervals import difference, p_of, reach, undefined, with_interval
from reportgen.stats.label_methods import Proportion
from reportgen.stats.measure import declaration, measure
from reportgen.stats.metrics import METRICS
from reportgen.stats.parity import demographic_parity_ratio, equalized_odds_difference
from reportgen.stats.tallied import Tallied, tally_predictions
from reportgen.stats.tally import Sample

LEAST_ROWS = 30
LEAST_OF_A_CLASS = 5
BY_SLICE = tuple(metric for metric in METRICS.values() if metric.by_slice)

Weights = dict[str, float]
"""The weight of the rows behind each of a slice's metrics."""


def break_down(
    cuts: Sequence[Cut], sample: Sample, test: Predictions, decisions: Codes | None, seed: int
) -> tuple[Slicing, ...]:
    def tallied(places: Codes) -> Tallied:
        decided = None if decisions is None else decisions[places]
        return tally_predictions(sample.take(places), test.take(places), decided, seed=seed)

    groups = [rows_by_slice(cut, test) for cut in cuts]
    hidden = [hidden_slices(sample, rows) for rows in groups]
    measured = [
        _measure(_with_pooled(rows, names), tallied)
        for rows, names in zip(groups, hidden, strict=True)
    ]
    compared = ("roc_auc", "recall", "fpr") if sample.is_binary else ("roc_auc", "accuracy")
    tests = sum(
        key in each.figures and not each.too_small
        for slices, _, _ in measured
        for each in slices
        for key in compared
    )
    slicings = []
    for cut, rows, names, (slices, behind, across) in zip(
        cuts, groups, hidden, measured, strict=True
    ):
        shown = iter(_with_gaps(slices, behind, compared, tests))
        parts = [
            _blank(name, sample.take(places).rows, slices[0].figures)
            if name in names
            else next(shown)
            for name, places in rows.items()
        ]
        slicings.append(
            Slicing(
                column=cut.column,
                banded=cut.banded,
                slices=tuple(parts),
                figures=across,
                pooled=next(shown, None) if len(names) < len(rows) else None,
            )
        )
    return tuple(slicings)


def rows_by_slice(cut: Cut, test: Predictions) -> dict[str, Codes]:
    """The places among the test rows of each slice that has any."""
    codes = cut.codes[test.rows].astype(np.int16)
    order = np.argsort(codes, kind="stable")
    ends = np.cumsum(np.bincount(codes, minlength=len(cut.names)))
    parts = zip(cut.names, np.split(order, ends[:-1]), strict=True)
    return {name: places for name, places in parts if len(places)}


def _with_pooled(rows: dict[str, Codes], hidden: list[str]) -> list[tuple[str, Codes]]:
    """The slices that may be shown, and then the hidden ones as one."""
    left_out = set(hidden)
    visible = [(name, places) for name, places in rows.items() if name not in left_out]
    if not hidden:
        return visible
    others = hidden[0] if len(hidden) == 2 else f"one of {len(hidden) - 1:,} smaller slices"
    return [*visible, (f"{hidden[-1]} or {others}", np.concatenate([rows[n] for n in hidden]))]


def _blank(name: str, rows: int, like: Estimates) -> Slice:
    estimates = dict.fromkeys(like, undefined(HIDDEN, rows))
    return Slice(value=name, rows=rows, too_small=True, hidden=True, figures=estimates)


def _measure(
    groups: list[tuple[str, Codes]], judge_rows: Callable[[Codes], Tallied]
) -> tuple[list[Slice], list[Weights], Estimates]:
    """The slices, the weight behind each of their metrics, and the parity across them."""
    slices, matrices, behind = [], {}, []
    for name, places in groups:
        tallied = judge_rows(places)
        part = tallied.sample
        too_small = _is_too_small(part.by_class.rows)
        estimates = measure(tallied, BY_SLICE).overall
        slices.append(Slice(value=name, rows=part.rows, too_small=too_small, figures=estimates))
        behind.append({key: _weight_behind(key, tallied) for key in estimates})
        if tallied.two_by_two is not None:
            matrices[name] = tallied.two_by_two
    return slices, behind, parity(matrices)


def _is_too_small(class_rows: Floats) -> bool:
    lopsided = len(class_rows) == 2 and class_rows.min() < LEAST_OF_A_CLASS
    return bool(lopsided or class_rows.sum() < LEAST_ROWS)


def _weight_behind(key: str, tallied: Tallied) -> float:
    """For a proportion its denominator, so that the mean of slices is that of their pooled rows."""
    method, confusion = declaration(key).method, tallied.two_by_two
    if isinstance(method, Proportion) and confusion is not None:
        return float(confusion.tally.weight[confusion.cells(method.among)].sum())
    return float(tallied.sample.by_class.weight.sum())


def parity(by_slice: dict[str, Confusion]) -> Estimates:
    """A few blank cells are no group of people, and are left out."""
    if not by_slice:
        return {}
    named = [matrix for name, matrix in by_slice.items() if name != MISSING]
    blank = [by_slice[MISSING]] if MISSING in by_slice else []
    class_rows = blank[0].tally.pool(blank[0].actual, 2).rows if blank else np.zeros(2)
    return {
        # The share flagged needs no rows of either class.
        "demographic_parity_ratio": demographic_parity_ratio(
            named if class_rows.sum() < LEAST_ROWS else named + blank
        ),
        "equalized_odds_difference": equalized_odds_difference(
            named if _is_too_small(class_rows) else named + blank
        ),
    }


def _with_gaps(
    slices: list[Slice], behind: list[Weights], keys: Sequence[str], tests: int
) -> list[Slice]:
    gaps: list[list[Gap]] = [[] for _ in slices]
    for key in keys:
        estimates = {
            index: each.figures[key]
            for index, each in enumerate(slices)
            if key in each.figures and each.figures[key].value is not None
        }
        weights = [behind[index][key] for index in estimates]
        for index, rest in zip(estimates, _others(list(estimates.values()), weights), strict=False):
            if not slices[index].too_small:
                gap = difference(estimates[index], rest)
                adjusted_p = min(1.0, tests * p_of(gap))
                gaps[index].append(
                    Gap(metric=key, rest=rest.value or 0.0, difference=gap, adjusted_p=adjusted_p)
                )
    return [
        each.model_copy(update={"gaps": tuple(own)}) for each, own in zip(slices, gaps, strict=True)
    ]


def _others(estimates: list[Estimate], weights: list[float]) -> list[Estimate]:
    """For each metric, the weighted mean of all the others."""
    if len(estimates) < 2:
        return []
    terms = np.array([reach(estimate) for estimate in estimates]) * np.array(weights)[:, None]
    terms = np.column_stack([terms[:, 0], terms[:, 1:] ** 2, weights])
    # Those before plus those after: taking one from the total would lose the rest beside a giant.
    rest = np.zeros_like(terms)
    rest[1:] += np.cumsum(terms[:-1], axis=0)
    rest[:-1] += np.cumsum(terms[:0:-1], axis=0)[::-1]
    others = []
    for value, below, above, weight in rest:
        interval = (value - math.sqrt(below)) / weight, (value + math.sqrt(above)) / weight
        others.append(with_interval(value / weight, interval, 0))
    return others
