"""The readable conditions on one feature that a weak segment is built from."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from reportgen.evaluation.bands import round_quantiles, spell
from reportgen.predictions import Floats
from reportgen.results.data import Feature
from reportgen.stats.tally import Mask

BANDS = 10
MOST_CATEGORIES = 20
# A rarer category could point at a person, and a report holds aggregates only.
LEAST_ROWS = 20


@dataclass(frozen=True)
class Condition:
    feature: Feature
    test: Literal["is", "is below", "is at least", "is missing"]
    value: float = 0.0

    def holds(self, column: Floats) -> Mask:
        if self.test == "is missing":
            return np.isnan(column)
        compare = {"is": np.equal, "is below": np.less, "is at least": np.greater_equal}[self.test]
        return np.asarray(compare(column, self.value))

    def words(self, features: pd.DataFrame) -> str:
        """The condition without the feature's name."""
        if self.test == "is missing":
            return self.test
        if self.feature.kind == "category":
            return f'is "{features[self.feature.name].cat.categories[int(self.value)]}"'
        if self.feature.kind == "boolean":
            return f"is {'true' if self.value else 'false'}"
        if self.feature.kind == "date":
            day = np.datetime64(int(self.value), "D")
            return f"is {'before' if self.test == 'is below' else 'on or after'} {day}"
        return f"{self.test} {spell(self.value)}"


def conditions_on(feature: Feature, column: Floats) -> list[Condition]:
    known = column[~np.isnan(column)]
    found = [Condition(feature, "is missing")] if len(column) - len(known) >= LEAST_ROWS else []
    if not len(known):
        return found
    distinct, sizes = np.unique(known, return_counts=True)
    if feature.kind in ("category", "boolean"):
        common = np.argsort(-sizes, kind="stable")[:MOST_CATEGORIES]
        return found + [
            Condition(feature, "is", distinct[i]) for i in common if sizes[i] >= LEAST_ROWS
        ]
    edges = distinct[1:] if len(distinct) <= BANDS else round_quantiles(known, BANDS)
    if feature.kind == "date" or (distinct % 1 == 0).all():
        edges = np.unique(np.ceil(edges))
    below = [Condition(feature, "is below", edge) for edge in edges]
    return found + below + [Condition(feature, "is at least", edge) for edge in edges]


def rule_text(conditions: tuple[Condition, ...], features: pd.DataFrame) -> str:
    first, *others = conditions
    text = f"{first.feature.name} {first.words(features)}"
    for other in others:
        words = other.words(features)
        same = other.feature == first.feature
        text += f" and {words.removeprefix('is ') if same else f'{other.feature.name} {words}'}"
    return text
