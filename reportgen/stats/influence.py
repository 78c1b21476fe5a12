"""How far each row moves each metric, which is what pairs two models' estimates."""

from collections.abc import Collection
from typing import Protocol, runtime_checkable

import numpy as np

from reportgen.predictions import Codes, Floats
from reportgen.stats.confusion import Statistic
from reportgen.stats.label_methods import (
    Accuracy,
    AtThreshold,
    BalancedAccuracy,
    OfAnswers,
    OfMatrix,
    OfPositive,
    Proportion,
    class_mean,
)
from reportgen.stats.measure import class_mean_influences, declaration
from reportgen.stats.score_methods import OfTable
from reportgen.stats.tallied import Tallied


@runtime_checkable
class KnowsRows(Protocol):
    def of_rows(self, tallied: Tallied) -> Floats: ...


def statistic_of(key: str, tallied: Tallied) -> Statistic | None:
    """A metric as a function of the confusion matrix, if it is one."""
    method, confusion, threshold = declaration(key).method, tallied.confusion, tallied.threshold
    if confusion is None:
        return None
    is_mean = isinstance(method, BalancedAccuracy) or not tallied.sample.is_binary
    if is_mean and isinstance(method, BalancedAccuracy | Proportion | OfPositive):
        return class_mean(confusion, method.per_class, key != declaration(key).key)
    if isinstance(method, AtThreshold) and threshold is not None:
        return lambda outcomes: method.per_class(outcomes, threshold)[..., 1]
    if isinstance(method, Accuracy | Proportion | OfPositive | OfMatrix):
        return method.statistic
    return None


def of_decisions(key: str, tallied: Tallied, actual: Codes, called: Codes) -> Floats | None:
    """For rows of these classes that got these decisions."""
    method, confusion = declaration(key).method, tallied.confusion
    if confusion is None:
        return None
    if isinstance(method, OfAnswers):
        hits, among = method.hits_and_among(confusion)
        share, _ = confusion.tally.share(hits, among)
        per_cell = among * (hits - share) / (confusion.tally.weight @ among)
    elif statistic := statistic_of(key, tallied):
        per_cell = confusion.influence(statistic)
    else:
        return None
    held = confusion.actual * (confusion.classes + 1) + confusion.called
    order = np.argsort(held)
    wanted = actual * (confusion.classes + 1) + called
    return np.asarray(per_cell[order[np.searchsorted(held, wanted, sorter=order)]])


def of_scores(keys: Collection[str], tallied: Tallied) -> dict[str, Floats]:
    """Per row, for those of these defined metrics whose method can tell."""
    methods = {key: declaration(key).method for key in keys}
    found = {key: m.of_rows(tallied) for key, m in methods.items() if isinstance(m, KnowsRows)}
    ranked = {key: method for key, method in methods.items() if isinstance(method, OfTable)}
    if (table := tallied.table) is not None:
        return found | {
            k: m.influence(tallied, table)[table.cell_of_row] for k, m in ranked.items()
        }
    return found | (class_mean_influences(ranked, tallied) if ranked else {})
