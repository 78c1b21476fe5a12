"""The metrics of each slice, and how each differs from the others."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reportgen.evaluation.bands import MISSING, Cut
from reportgen.evaluation.performance import Assessed
from reportgen.evaluation.plan import Plan
from reportgen.predictions import Codes, Floats, Predictions
from reportgen.results.estimate import Estimate, Estimates
from reportgen.results.probes import Gap, Slice, SliceCalibration, Slicing
from reportgen.stats.calibration import expit, log_odds
from reportgen.stats.confusion import Confusion
from reportgen.stats.disclosure import HIDDEN, hidden_slices
from reportgen.stats.intervals import difference, p_of, reach, undefined, with_interval
from reportgen.stats.label_methods import Proportion
from reportgen.stats.measure import declaration, measure
from reportgen.stats.metrics import METRICS
from reportgen.stats.parity import demographic_parity_ratio, equalized_odds_difference
from reportgen.stats.risk_methods import rarer_ratio
from reportgen.stats.tallied import Tallied, tally_predictions

LEAST_ROWS = 30
LEAST_OF_A_CLASS = 5
BY_SLICE = tuple(metric for metric in METRICS.values() if metric.by_slice)

Weights = dict[str, float]
"""The weight of the rows behind each of a slice's metrics."""


def break_down(model: Assessed, plan: Plan) -> tuple[Slicing, ...]:
    cuts, sample = plan.cuts, model.tallied.sample
    groups = [rows_by_slice(cut, model.test) for cut in cuts]
    hidden = [hidden_slices(sample, rows) for rows in groups]
    measured = [
        _measure(_with_pooled(rows, names), model, plan)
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
            _blank(name, sample.take(places).rows, slices[0]) if name in names else next(shown)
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


def _blank(name: str, rows: int, like: Slice) -> Slice:
    blank = undefined(HIDDEN, rows)
    return Slice(
        value=name,
        rows=rows,
        too_small=True,
        hidden=True,
        figures=dict.fromkeys(like.figures, blank),
        at_prevalence=like.at_prevalence and dict.fromkeys(like.at_prevalence, blank),
    )


def _measure(
    groups: list[tuple[str, Codes]], model: Assessed, plan: Plan
) -> tuple[list[Slice], list[Weights], Estimates]:
    """The slices, the weight behind each of their metrics, and the parity across them."""

    def tally(whole: Tallied, places: Codes) -> Tallied:
        decided = None if model.decisions is None else model.decisions[places]
        rows = whole.sample.take(places)
        return tally_predictions(rows, model.test.take(places), decided, seed=plan.seed)

    metrics = [metric for metric in BY_SLICE if metric.unit != "p" or not plan.prevalence]
    slices, matrices, behind = [], {}, []
    for name, places in groups:
        in_use = tallied = tally(model.tallied, places)
        estimates, restated = measure(tallied, metrics).overall, None
        if model.in_use.sample.fixed_shares:
            in_use = tally(model.in_use, places)
            restated = measure(in_use, [metric for metric in metrics if metric.restated]).overall
        part = tallied.sample
        slices.append(
            Slice(
                value=name,
                rows=part.rows,
                too_small=_is_too_small(part.by_class.rows),
                figures=estimates,
                at_prevalence=restated,
                calibration=_calibration(in_use, model),
            )
        )
        behind.append({key: _weight_behind(key, tallied) for key in estimates})
        if slices[-1].calibration and (table := in_use.table):
            chances = 1 - table.scores if _negatives_are_rarer(model) else table.scores
            behind[-1]["observed_expected"] = float((table.weight @ chances).sum())
        if tallied.two_by_two is not None:
            matrices[name] = tallied.two_by_two
    return _with_other_ratios(slices, behind), behind, parity(matrices)


def _negatives_are_rarer(model: Assessed) -> bool:
    return bool(model.in_use.sample.shares[1] > 0.5)


def _calibration(tallied: Tallied, model: Assessed) -> SliceCalibration | None:
    if tallied.table is None or not tallied.probabilities:
        return None
    of_negatives, mended = _negatives_are_rarer(model), None
    if remedy := model.results.recalibration:
        scores = expit(remedy.intercept + remedy.slope * log_odds(tallied.table.scores))
        table = replace(tallied.table, scores=scores)
        mended = rarer_ratio(replace(tallied, table=table), of_negatives)
    return SliceCalibration(ratio=rarer_ratio(tallied, of_negatives), recalibrated=mended)


def _with_other_ratios(slices: list[Slice], behind: list[Weights]) -> list[Slice]:
    held = {
        index: each.calibration
        for index, each in enumerate(slices)
        if each.calibration and each.calibration.ratio.value is not None
    }
    weights = [behind[index]["observed_expected"] for index in held]
    rests = _others([each.ratio for each in held.values()], weights)
    for (index, own), rest in zip(held.items(), rests, strict=False):
        calibration = own.model_copy(update={"rest": rest})
        slices[index] = slices[index].model_copy(update={"calibration": calibration})
    return slices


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
    implied = _against_others("implied_auc", slices, behind)
    for key in keys:
        for index, (rest, gap) in _against_others(key, slices, behind).items():
            gaps[index].append(
                Gap(
                    metric=key,
                    rest=rest,
                    difference=gap,
                    adjusted_p=min(1.0, tests * p_of(gap)),
                    implied=implied[index][1].value
                    if key == "roc_auc" and index in implied
                    else None,
                )
            )
    return [
        each.model_copy(update={"gaps": tuple(own)}) for each, own in zip(slices, gaps, strict=True)
    ]


def _against_others(
    key: str, slices: list[Slice], behind: list[Weights]
) -> dict[int, tuple[float, Estimate]]:
    """For each slice that is large enough: the others' metric, and its own minus that."""
    held = {index: each.in_use.get(key, Estimate()) for index, each in enumerate(slices)}
    defined = {index: each for index, each in held.items() if each.value is not None}
    rests = _others(list(defined.values()), [behind[index][key] for index in defined])
    return {
        index: (rest.value or 0.0, difference(own, rest))
        for (index, own), rest in zip(defined.items(), rests, strict=False)
        if not slices[index].too_small
    }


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
