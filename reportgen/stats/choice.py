"""Choose a threshold by a rule, and deal rows into parts so that it is judged on others."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import ROUND_FLOOR, Context
from typing import Literal

import numpy as np

from reportgen.errors import InputError
from reportgen.predictions import Codes, Floats
from reportgen.stats.score_table import ScoreTable
from reportgen.stats.tally import Sample

PARTS = 5
_NUMBER = r"([0-9]{1,12}(?:\.[0-9]{0,12})?|\.[0-9]{1,12})"


@dataclass(frozen=True)
class ThresholdRule:
    aim: str
    """youden, f1, recall, precision or cost."""
    number: float = 0.0
    """The floor, or what a false negative costs in false positives."""

    @property
    def floor(self) -> tuple[Literal["recall", "precision"], float] | None:
        if self.aim == "recall":
            return "recall", self.number
        return ("precision", self.number) if self.aim == "precision" else None

    @property
    def goal(self) -> str:
        floor = f"{100 * self.number:.10g}%"
        return {
            "youden": "the largest sum of recall and specificity (Youden's index)",
            "f1": "the largest F1",
            "recall": f"the fewest flags with recall of at least {floor}",
            "precision": f"the most recall with precision of at least {floor}",
            "cost": f"the least cost, where a miss costs {self.number:.4g} times a false alarm",
        }[self.aim]


def parse_threshold_rule(text: str) -> ThresholdRule:
    compact = "".join(text.lower().split()).replace("≥", ">=").replace("sensitivity", "recall")
    if compact in ("youden", "f1"):
        return ThresholdRule(compact)
    if match := re.fullmatch(rf"(recall|precision)>={_NUMBER}(%?)", compact):
        floor = float(match[2]) / (100 if match[3] else 1)
        if 0 < floor <= 1:
            return ThresholdRule(match[1], floor)
    if match := re.fullmatch(rf"cost={_NUMBER}:{_NUMBER}", compact):
        alarm, miss = float(match[1]), float(match[2])
        if alarm > 0 and miss > 0:
            return ThresholdRule("cost", miss / alarm)
    raise InputError(
        f'--choose-threshold "{text}" is not a rule. Use youden, f1, a floor between 0 and 1 such '
        'as "recall>=0.9" or "precision>=0.9", or costs above 0 such as cost=1:5 '
        "(false positive : false negative). In a shell, put a floor in quotes."
    )


def choose(scores: Floats, weight: Floats, rule: ThresholdRule) -> tuple[float, bool]:
    """The best of the scores seen, and whether it meets the rule's floor. Ties go to the higher.

    `weight` is laid out as in a score table. Steps without weight are never chosen.
    """
    seen = weight.any(axis=0)
    fp, tp = np.cumsum(weight[:, seen], axis=1)
    if not len(tp) or tp[-1] == 0 or fp[-1] == 0:
        raise InputError(
            "There are too few rows of each class to choose a threshold on some and judge it on "
            "others. Give the threshold with --threshold instead of --choose-threshold."
        )
    met = True
    if rule.aim == "youden":
        merit = tp / tp[-1] - fp / fp[-1]
    elif rule.aim == "f1":
        merit = 2 * tp / (tp + fp + tp[-1])
    elif rule.aim == "cost":
        merit = (tp * rule.number - fp) / (tp[-1] + fp[-1])
    elif rule.aim == "recall":
        merit = tp / tp[-1] >= rule.number - 1e-12
    else:
        precision = tp / (tp + fp)
        allowed = precision >= rule.number - 1e-12
        met = bool(allowed.any())
        merit = (allowed if met else precision >= precision.max()) * tp / tp[-1]
    best = int(np.argmax(merit >= merit.max() - 1e-12))
    return _shortened(*scores[seen][best : best + 2].tolist()), met


def _shortened(score: float, next_score: float = -math.inf) -> float:
    """The score rounded down to six digits, or as few more as keep it above the next one."""
    for digits in range(6, 17):
        short = float(Context(digits, ROUND_FLOOR).create_decimal(repr(score)))
        if short > next_score:
            return short
    return score


def cross_fit(sample: Sample, table: ScoreTable, part: Codes, rule: ThresholdRule) -> Floats:
    """For each part, the threshold that the rule picks on all the other parts."""
    thresholds = []
    for index in range(int(part.max()) + 1):
        others = sample.tally.weight * (part != index)
        weight = np.bincount(table.cell_of_row, others, len(table.tally.rows)).astype(float)
        thresholds.append(choose(table.scores, weight.reshape(2, -1), rule)[0])
    return np.array(thresholds)


def assign_parts(
    sample: Sample, scores: Sequence[Floats], seed: int
) -> tuple[Codes, Floats, Codes]:
    """Deal the rows into parts at random: for each piece, its row, its count and its part.

    An entity stays whole. Otherwise one draw is made for all rows that are alike in class, weight
    and every model's score, and a counted row may be cut into pieces, so that neither the rows'
    order nor their pooling changes the outcome.
    """
    rng = np.random.default_rng(seed)
    tally = sample.tally
    if tally.members is not None:
        part = rng.permutation(tally.members.entities) % PARTS
        return np.arange(len(tally.rows)), tally.rows, part[tally.members.entity]
    weights = [] if sample.weight is None else [sample.weight]
    keys = [sample.y_true, *(-score for score in scores), *weights]
    order = np.lexsort(keys[::-1])
    differs = np.any([(ordered := key[order])[1:] != ordered[:-1] for key in keys], axis=0)
    alike = np.add.reduceat(tally.rows[order], np.flatnonzero(np.append(True, differs)))
    part_ends = np.cumsum(rng.multinomial(alike.astype(np.int64), np.full(PARTS, 1 / PARTS)))
    row_ends = np.cumsum(tally.rows[order].astype(np.int64))
    # Both are sorted already, which a stable sort exploits and `union1d` does not.
    ends = np.sort(np.concatenate([row_ends, part_ends]), kind="stable")
    counts = np.diff(ends, prepend=0).astype(float)
    ends, counts = ends[counts > 0], counts[counts > 0]
    return order[np.searchsorted(row_ends, ends)], counts, np.searchsorted(part_ends, ends) % PARTS
