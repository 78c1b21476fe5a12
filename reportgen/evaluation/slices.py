"""The figures of each slice, and how each differs from the others."""

import math
from collections.abc import Sequence

import numpy as np

from reportgen.evaluation.bands import MISSING, Cut
from reportgen.predictions import Codes, Floats, Predictions
from reportgen.results.estimate import Estimate, Figures
from reportgen.results.probes import Gap, Slice, Slicing
from reportgen.stats.intervals import difference, estimate, p_of, reach
from reportgen.stats.judged import Judged, judge
from reportgen.stats.label_methods import Proportion, cells
from reportgen.stats.measure import declaration, measure
from reportgen.stats.metrics import METRICS
from reportgen.stats.parity import demographic_parity_ratio, equalized_odds_difference
from reportgen.stats.tally import Sample, Tally

LEAST_ROWS = 30
LEAST_OF_A_CLASS = 5
BY_SLICE = tuple(metric for metric in METRICS.values() if metric.by_slice)

Weights = dict[str, float]
"""The weight of the rows behind each of a slice's figures."""


def break_down(
    cuts: Sequence[Cut], sample: Sample, test: Predictions, decisions: Codes | None, seed: int
) -> tuple[Slicing, ...]:
    measured = [_measure(cut, sample, test, decisions, seed) for cut in cuts]
    compared = ("roc_auc", "recall", "fpr") if sample.classes == 2 else ("roc_auc", "accuracy")
    tests = sum(
        key in each.figures and not each.too_small
        for slicing, _ in measured
        for each in slicing.slices
        for key in compared
    )
    return tuple(_with_gaps(slicing, behind, compared, tests) for slicing, behind in measured)


def rows_by_slice(cut: Cut, test: Predictions) -> dict[str, Codes]:
    """The places among the test rows of each slice that has any."""
    codes = cut.codes[test.rows].astype(np.int16)
    order = np.argsort(codes, kind="stable")
    ends = np.cumsum(np.bincount(codes, minlength=len(cut.names)))
    parts = zip(cut.names, np.split(order, ends[:-1]), strict=True)
    return {name: places for name, places in parts if len(places)}


def _measure(
    cut: Cut, sample: Sample, test: Predictions, decisions: Codes | None, seed: int
) -> tuple[Slicing, list[Weights]]:
    slices, matrices, behind = [], {}, []
    for name, places in rows_by_slice(cut, test).items():
        part = sample.take(places)
        decided = None if decisions is None else decisions[places]
        judged = judge(part, test.take(places), decided, seed=seed)
        too_small = _is_too_small(part.by_class.rows)
        figures = measure(judged, BY_SLICE).overall
        slices.append(Slice(value=name, rows=part.rows, too_small=too_small, figures=figures))
        behind.append({key: _weight_behind(key, judged) for key in figures})
        if judged.confusion is not None and sample.classes == 2:
            matrices[name] = judged.confusion.tally
    slicing = Slicing(
        column=cut.column, banded=cut.banded, slices=tuple(slices), figures=parity(matrices)
    )
    return slicing, behind


def _is_too_small(class_rows: Floats) -> bool:
    lopsided = len(class_rows) == 2 and class_rows.min() < LEAST_OF_A_CLASS
    return bool(lopsided or class_rows.sum() < LEAST_ROWS)


def _weight_behind(key: str, judged: Judged) -> float:
    """For a proportion its denominator, so that the mean of slices is that of their pooled rows."""
    method, confusion = declaration(key).method, judged.confusion
    if isinstance(method, Proportion) and confusion is not None and confusion.classes == 2:
        return float(confusion.tally.weight[cells(method.among)].sum())
    return float(judged.sample.by_class.weight.sum())


def parity(by_slice: dict[str, Tally]) -> Figures:
    """A few blank cells are no group of people, and are left out."""
    if not by_slice:
        return {}
    named = [tally for name, tally in by_slice.items() if name != MISSING]
    blank = [by_slice[MISSING]] if MISSING in by_slice else []
    class_rows = sum((tally.rows.reshape(2, 2).sum(axis=1) for tally in blank), np.zeros(2))
    return {
        # The share flagged needs no rows of either class.
        "demographic_parity_ratio": demographic_parity_ratio(
            named if class_rows.sum() < LEAST_ROWS else named + blank
        ),
        "equalized_odds_difference": equalized_odds_difference(
            named if _is_too_small(class_rows) else named + blank
        ),
    }


def _with_gaps(slicing: Slicing, behind: list[Weights], keys: Sequence[str], tests: int) -> Slicing:
    gaps: list[list[Gap]] = [[] for _ in slicing.slices]
    for key in keys:
        figures = {
            index: each.figures[key]
            for index, each in enumerate(slicing.slices)
            if key in each.figures and each.figures[key].value is not None
        }
        weights = [behind[index][key] for index in figures]
        for index, rest in zip(figures, _others(list(figures.values()), weights), strict=False):
            if not slicing.slices[index].too_small:
                gap = difference(figures[index], rest)
                adjusted_p = min(1.0, tests * p_of(gap))
                gaps[index].append(
                    Gap(metric=key, rest=rest.value or 0.0, difference=gap, adjusted_p=adjusted_p)
                )
    slices = zip(slicing.slices, gaps, strict=True)
    with_gaps = tuple(each.model_copy(update={"gaps": tuple(own)}) for each, own in slices)
    return slicing.model_copy(update={"slices": with_gaps})


def _others(figures: list[Estimate], weights: list[float]) -> list[Estimate]:
    """For each figure, the weighted mean of all the others."""
    if len(figures) < 2:
        return []
    terms = np.array([reach(figure) for figure in figures]) * np.array(weights)[:, None]
    terms = np.column_stack([terms[:, 0], terms[:, 1:] ** 2, weights])
    # Those before plus those after: taking one from the total would lose the rest beside a giant.
    rest = np.zeros_like(terms)
    rest[1:] += np.cumsum(terms[:-1], axis=0)
    rest[:-1] += np.cumsum(terms[:0:-1], axis=0)[::-1]
    others = []
    for value, below, above, weight in rest:
        interval = (value - math.sqrt(below)) / weight, (value + math.sqrt(above)) / weight
        others.append(estimate(value / weight, interval, 0))
    return others
