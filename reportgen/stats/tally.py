"""Rows pooled into cells, with all that their sampling variance needs."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from reportgen.predictions import Codes, Floats
from reportgen.stats.intervals import Z, scarcity, t_quantile
from reportgen.stats.resampling import unit_weight

Mask = NDArray[np.bool_]

MANY_ENTITIES = 50


class Members(NamedTuple):
    """The weight that each entity has in each cell, one entry per triple."""

    entity: Codes
    cell: Codes
    weight: Floats
    entities: int


@dataclass(frozen=True)
class Tally:
    """Per cell: its rows, their total weight, and the total of their squared weights.

    Without weights the three are one array. A table of rows is a tally with a cell per row.
    """

    rows: Floats
    weight: Floats
    squares: Floats
    members: Members | None = None
    stratum: Codes | None = None
    """Each cell's class, if the classes' shares are fixed and so add nothing to a variance."""

    @property
    def plain(self) -> bool:
        """Whether the rows are independent and count equally."""
        return self.weight is self.rows and self.members is None

    def pool(self, cell: Codes, size: int) -> "Tally":
        """Merge cells: the i-th goes into `cell[i]` of `size` new ones."""

        def total(values: Floats) -> Floats:
            return np.bincount(cell, values, size).astype(float, copy=False)

        rows = total(self.rows)
        members = None if self.members is None else _pool_members(self.members, cell, size)
        if self.weight is self.rows:
            return Tally(rows, rows, rows, members)
        weight = total(self.weight)
        stratum = None
        if self.stratum is not None:
            positives = total(self.weight * self.stratum)
            if ((positives == 0) | (positives == weight)).all():
                stratum = (positives > 0).astype(np.intp)
        return Tally(rows, weight, total(self.squares), members, stratum)

    def independent_variance(self, influence: Floats) -> float:
        """The variance of a metric if no two rows shared an entity."""
        influence = self._centred(influence)
        return float(np.einsum("i,i,i", self.squares, influence, influence))

    def variance(self, influence: Floats, may_shrink: bool = False) -> float:
        """The variance of a metric that moves by `influence` per unit of weight in each cell.

        With entities it is widened so that the normal quantile gives the interval of Student's t
        on them. It is not below that of independent rows, unless it `may_shrink` and there are
        enough entities to trust that.
        """
        independent = self.independent_variance(influence)
        if self.members is None or independent == 0:
            return independent
        entity, cell, weight, _ = self.members
        moved = weight * self._centred(influence)[cell]
        entities = int(np.count_nonzero(np.bincount(entity, np.abs(moved))))
        if entities < 2:
            return independent * self._kish(influence != 0)
        totals = np.bincount(entity, moved)
        clustered = float(totals @ totals) * entities / (entities - 1)
        floor = 0.0 if may_shrink and entities >= MANY_ENTITIES else independent
        return max(floor, clustered * (t_quantile(entities - 1) / Z) ** 2)

    def design_effect(self, influence: Floats) -> float:
        """How many times larger the entities make a metric's variance."""
        independent = self.independent_variance(influence)
        if independent > 1e-18:
            return self.variance(influence) / independent
        everything = self.rows > 0
        return self._kish(everything) / self.effective_size(everything)

    def farthest(self, influence: Floats) -> Floats:
        """How far down and up one more row like the sample's most extreme would move a metric.

        A sample that misses a long tail shows too little variance as well, so some intervals
        allow for this.
        """
        moves = self._centred(influence) * unit_weight(self.weight, self.squares)
        moves[self.rows == 0] = 0
        effect = 1.0 if self.members is None else self.design_effect(influence)
        return np.array([effect * moves.min(initial=0), effect * moves.max(initial=0)])

    def effective_size(self, among: Mask) -> float:
        """Kish's effective size of some cells: of their entities, if there are entities."""
        if self.members is None:
            return self._kish(among)
        entity, cell, weight, _ = self.members
        totals = np.bincount(entity, weight * among[cell])
        return min(float(totals.sum() ** 2 / (totals @ totals)), self._kish(among))

    def share(self, hits: Mask, among: Mask) -> tuple[float, float]:
        """The weighted share of `hits` in `among`, and the sample size that it is worth."""
        found = float(self.weight[hits & among].sum())
        total = found + float(self.weight[among & ~hits].sum())
        share = found / total
        if share in (0, 1):
            return share, self.effective_size(among)
        variance = self.variance(among * (hits - share) / total)
        return share, min(share * (1 - share) / max(variance, 1e-300), self._kish(among))

    def within_classes(self, influence: Floats, share: float = 1.0) -> Floats:
        """Less that share of each class's mean, if the classes' shares are fixed."""
        if self.stratum is None:
            return influence
        means = np.bincount(self.stratum, self.weight * influence) / self._strata[0]
        return np.asarray(influence - (share * means)[self.stratum])

    def _centred(self, influence: Floats) -> Floats:
        if self.stratum is None:
            return influence
        # A scarce class cannot show how its rows vary, so its share then counts as uncertain.
        return self.within_classes(influence, 1 - scarcity(*self._strata))

    @cached_property
    def _strata(self) -> list[Floats]:
        assert self.stratum is not None
        return [np.bincount(self.stratum, by).astype(float) for by in (self.weight, self.squares)]

    def _kish(self, among: Mask) -> float:
        return float(self.weight[among].sum() ** 2 / self.squares[among].sum())


def _pool_members(members: Members, cell: Codes, size: int) -> Members:
    moved = cell[members.cell]
    if members.entities * size > len(moved):
        return members._replace(cell=moved)
    totals = np.bincount(members.entity * size + moved, members.weight).astype(float, copy=False)
    filled = np.flatnonzero(totals)
    return Members(filled // size, filled % size, totals[filled], members.entities)


@dataclass(frozen=True)
class Sample:
    """True classes of some rows, and how the rows were sampled."""

    y_true: Codes
    classes: int
    weight: Floats | None = None
    count: Floats | None = None
    entity: Codes | None = None
    inflation: float = 1.0
    """What every variance is multiplied by, as when the predictions come from several fits."""
    fixed_shares: bool = False

    @property
    def is_binary(self) -> bool:
        """Also of one class against the rest."""
        return self.classes == 2

    def take(self, rows: Codes) -> Self:
        """The sample of those rows."""
        return type(self)(
            self.y_true[rows],
            self.classes,
            None if self.weight is None else self.weight[rows],
            None if self.count is None else self.count[rows],
            None if self.entity is None else self.entity[rows],
            self.inflation,
        )

    def at_prevalence(self, prevalence: float | None) -> Self:
        """Two classes reweighted so that positives have that share, if the rows hold both."""
        if prevalence is None or not self.shares.all():
            return self
        weight = (np.array([1 - prevalence, prevalence]) / self.shares)[self.y_true]
        if self.weight is not None:
            weight *= self.weight
        return replace(self, weight=weight, fixed_shares=True)

    @cached_property
    def tally(self) -> Tally:
        """One cell per row."""
        rows = np.broadcast_to(1.0, len(self.y_true)) if self.count is None else self.count
        weight = squares = rows
        if self.weight is not None:
            weight = rows * self.weight
            squares = weight * self.weight
        if self.inflation != 1:
            weight, squares = weight.copy(), squares * self.inflation
        members = None
        if self.entity is not None:
            entities, entity = np.unique(self.entity, return_inverse=True)
            own = weight * math.sqrt(self.inflation)
            members = Members(entity, np.arange(len(entity)), own, len(entities))
        return Tally(rows, weight, squares, members, self.y_true if self.fixed_shares else None)

    @cached_property
    def by_class(self) -> Tally:
        """One cell per class."""
        return self.tally.pool(self.y_true, self.classes)

    @property
    def shares(self) -> Floats:
        """Each class's share of the weight."""
        return self.by_class.weight / float(self.by_class.weight.sum())

    @property
    def rows(self) -> int:
        return int(self.by_class.rows.sum())

    @property
    def class_entities(self) -> tuple[int, ...]:
        """How many entities have rows of each class; empty without entities."""
        if self.entity is None:
            return ()
        pairs = np.unique(self.entity.astype(np.int64) * self.classes + self.y_true)
        return tuple(np.bincount(pairs % self.classes, minlength=self.classes).tolist())

    @property
    def effective_rows(self) -> tuple[float, ...]:
        """Kish's effective size of each class."""
        tally, classes = self.by_class, np.arange(self.classes)
        return tuple(tally.effective_size(classes == k) if tally.rows[k] else 0.0 for k in classes)
