"""The readable conditions on one feature that a weak segment is built from."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from reportgen.dataset.dataset import Dataset
from reportgen.dataset.identifiers import names_people
from reportgen.evaluation.bands import round_quantiles, spell
from reportgen.predictions import Codes, Floats
from reportgen.probes.sampling import values
from reportgen.results.data import WITHHELD, Feature
from reportgen.stats.disclosure import (
    holds_serial_number,
    lists_entities,
    numbers_entities,
)
from reportgen.stats.tally import Mask

BANDS = 10
MOST_CATEGORIES = 20
# A rarer category could point at a person, and a report holds aggregates only.
LEAST_ROWS = 20


@dataclass(frozen=True)
class FeatureCondition:
    feature: Feature
    test: Literal["is", "is below", "is at least", "is missing"]
    value: float = 0.0

    def holds(self, column: Floats) -> Mask:
        if self.test == "is missing":
            return np.isnan(column)
        compare = {"is": np.equal, "is below": np.less, "is at least": np.greater_equal}[self.test]
        return np.asarray(compare(column, self.value))

    def is_private(self, dataset: Dataset, rows: Codes) -> bool:
        """Whether its value could be an id, as far as those rows show."""
        name = self.feature.name
        if self.test == "is missing" or self.feature.kind in ("boolean", "date"):
            return False
        if self.feature.kind == "category":
            # The slices print every value of their column anyway.
            categories = dataset.features[name].cat.categories
            if name in dataset.slices:
                return False
            return lists_entities(categories) or names_people(name, categories)
        # Cuts through a measurement are round numbers. Only an id needs all its digits.
        if self.value % 1 == 0 and holds_serial_number(spell(self.value)):
            return True
        entity = None if dataset.entity is None else dataset.entity[rows]
        return numbers_entities(values(dataset.features, name, rows), entity)

    def words(self, dataset: Dataset, private: bool) -> str:
        """The condition without the feature's name."""
        if private:
            return f"{self.test} {WITHHELD}"
        if self.test == "is missing":
            return self.test
        if self.feature.kind == "category":
            return f'is "{dataset.features[self.feature.name].cat.categories[int(self.value)]}"'
        if self.feature.kind == "boolean":
            return f"is {'true' if self.value else 'false'}"
        if self.feature.kind == "date":
            day = np.datetime64(int(self.value), "D")
            return f"is {'before' if self.test == 'is below' else 'on or after'} {day}"
        return f"{self.test} {spell(self.value)}"


def conditions_on(feature: Feature, column: Floats) -> list[FeatureCondition]:
    known = column[~np.isnan(column)]
    found = (
        [FeatureCondition(feature, "is missing")] if len(column) - len(known) >= LEAST_ROWS else []
    )
    if not len(known):
        return found
    distinct, sizes = np.unique(known, return_counts=True)
    if feature.kind in ("category", "boolean"):
        common = np.argsort(-sizes, kind="stable")[:MOST_CATEGORIES]
        return found + [
            FeatureCondition(feature, "is", distinct[i]) for i in common if sizes[i] >= LEAST_ROWS
        ]
    edges = distinct[1:] if len(distinct) <= BANDS else round_quantiles(known, BANDS)
    if feature.kind == "date" or (distinct % 1 == 0).all():
        edges = np.unique(np.ceil(edges))
    below = [FeatureCondition(feature, "is below", edge) for edge in edges]
    return found + below + [FeatureCondition(feature, "is at least", edge) for edge in edges]


def rule_text(
    conditions: tuple[FeatureCondition, ...], dataset: Dataset, rows: Codes
) -> tuple[str, bool]:
    """The rule in words, and whether it withholds a value."""
    private = [each.is_private(dataset, rows) for each in conditions]
    clauses: list[str] = []
    for condition, hidden in zip(conditions, private, strict=True):
        words = condition.words(dataset, hidden)
        repeated = clauses and condition.feature == conditions[0].feature
        clauses.append(
            words.removeprefix("is ") if repeated else f"{condition.feature.name} {words}"
        )
    return " and ".join(clauses), any(private)
