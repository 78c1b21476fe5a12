"""The parts of the results that exist only with more than two classes."""

import numpy as np

from reportgen.predictions import NO_ANSWER
from reportgen.results.estimate import Estimates
from reportgen.results.performance import Cell, ClassResults
from reportgen.stats import curves
from reportgen.stats.tallied import Tallied

MOST_CURVES = 40
MOST_CELLS = 4_000


def class_results(tallied: Tallied, per_class: tuple[Estimates, ...]) -> tuple[ClassResults, ...]:
    """Each class's metrics. With very many classes, only the weakest keep their ROC curve."""
    areas = {
        index: area
        for index, estimates in enumerate(per_class)
        if "roc_auc" in estimates and (area := estimates["roc_auc"].value) is not None
    }
    drawn = sorted(areas, key=areas.__getitem__)[:MOST_CURVES]
    points = curves.POINTS if len(drawn) <= 8 else 50
    rocs = {
        index: curves.roc(table, points)
        for index in drawn
        if (table := tallied.against_rest(index).table) is not None
    }
    rows = tallied.sample.by_class.rows
    return tuple(
        ClassResults(rows=round(rows[index]), figures=estimates, roc=rocs.get(index))
        for index, estimates in enumerate(per_class)
    )


def filled_cells(tallied: Tallied) -> tuple[Cell, ...]:
    """The matrix's non-empty cells, fullest first. The cap keeps every cell of 60 classes.

    Two classes have their counts among the metrics, and need cells only for no valid answer.
    """
    confusion = tallied.confusion
    if confusion is None or (tallied.sample.is_binary and confusion.answered.all()):
        return ()
    weight, totals = confusion.tally.weight, confusion.outcomes.positives
    fullest = np.argsort(-weight, kind="stable")[: min(MOST_CELLS, np.count_nonzero(weight))]
    return tuple(
        Cell(
            actual=actual,
            predicted=None if called == NO_ANSWER else called,
            count=count,
            share=count / totals[actual],
        )
        for actual, called, count in zip(
            confusion.actual[fullest].tolist(),
            confusion.called[fullest].tolist(),
            weight[fullest].tolist(),
            strict=True,
        )
    )
