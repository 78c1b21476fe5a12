"""The metrics that gates name: taken from the results where they are held, else computed."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from reportgen.evaluation.decisions import decide
from reportgen.evaluation.folds import cross_validate
from reportgen.evaluation.plan import Plan
from reportgen.evaluation.slices import parity, rows_by_slice
from reportgen.gates.planning import Scope
from reportgen.gates.syntax import Figure
from reportgen.predictions import Codes, ModelOutput, Predictions
from reportgen.results.audit import Results
from reportgen.results.estimate import Estimate, Estimates
from reportgen.results.gates import Readings
from reportgen.results.lookup import PARITY, held_figure
from reportgen.results.performance import OperatingPoint
from reportgen.results.probes import Slicing
from reportgen.stats.confusion import count_outcomes
from reportgen.stats.disclosure import HIDDEN
from reportgen.stats.intervals import undefined
from reportgen.stats.measure import declaration, measure
from reportgen.stats.tallied import Tallied, tally_predictions
from reportgen.stats.tally import Sample


def read_figure(
    figure: Figure,
    scope: Scope,
    results: Results,
    output: ModelOutput,
    sample: Sample,
    test: Predictions,
    decisions: Codes | None,
    plan: Plan,
) -> Iterator[tuple[str, Estimate]]:
    """The metric for each slice or class in its scope, under the keys of `Readings`."""
    key, point = figure.metric, results.models[0].operating_point
    if figure.threshold is not None:
        point = OperatingPoint(source="threshold", threshold=figure.threshold)
        decisions = decide(test, point)
    threshold = None if point is None else point.threshold

    def held(where: str) -> Estimate | None:
        return held_figure(results, key, figure.cv, figure.threshold, where)

    def judged(places: Codes) -> Tallied:
        answers = test.take(places)
        if declaration(key).needs == "labels":
            # Without scores there is nothing to sort.
            answers = replace(answers, scores=None)
        decided = None if decisions is None else decisions[places]
        return tally_predictions(sample.take(places), answers, decided, threshold, plan.seed)

    everything = np.arange(len(test.rows))
    if figure.cv:
        folds = None if held("") else cross_validate(output.folds, point, plan)
        yield "", held("") or _pick(folds.mean if folds else {}, key)
    elif scope.cut is not None and key in PARITY and decisions is not None:
        matrices = {
            name: count_outcomes(sample.take(rows), decisions[rows])
            for name, rows in rows_by_slice(scope.cut, test).items()
        }
        yield scope.cut.column, parity(matrices)[key]
    elif scope.cut is not None:
        rows = rows_by_slice(scope.cut, test)
        for name in rows if scope.every else [scope.cut.names[scope.places[0]]]:
            where = f"{scope.cut.column}={name}"
            if name in rows:
                known = held(where)
                is_shown = known is not None and known.reason != HIDDEN
                yield where, known if known and is_shown else _measured(judged(rows[name]), key)
            else:
                yield where, undefined("the slice has no test rows", 0)
    elif scope.of_class:
        for place in scope.places:
            where = f"class={results.data.classes[place].label}"
            yield where, held(where) or _measured(_of_class(judged(everything), place), key)
    else:
        yield "", held("") or _measured(judged(everything), key)


def split_readings(
    readings: Readings, scopes: dict[Figure, Scope], slicings: Sequence[Slicing]
) -> tuple[Readings, Readings]:
    """The readings with those of hidden slices left blank, and the ones that were taken out."""
    hidden = {
        slicing.column: {f"{slicing.column}={s.value}": s.rows for s in slicing.slices if s.hidden}
        for slicing in slicings
    }
    shown, withheld = dict(readings), {}
    for figure, scope in scopes.items():
        if scope.cut is None or not (sizes := hidden[scope.cut.column]):
            continue
        # Parity is the gap between two slices, and either may be a hidden one.
        sizes = sizes | {scope.cut.column: sum(sizes.values())}
        taken = {where: each for where, each in readings[figure.name].items() if where in sizes}
        withheld[figure.name] = taken
        shown[figure.name] = readings[figure.name] | {
            where: undefined(HIDDEN, sizes[where]) for where in taken
        }
    return shown, withheld


def _of_class(judged: Tallied, place: int) -> Tallied:
    """One class as the positive, against the rest."""
    if judged.sample.classes > 2:
        return judged.against_rest(place)
    if place == 1:
        return judged
    if (table := judged.table) is not None:
        scores = np.tile(table.scores, 2)[table.cell_of_row]
        turned = 1 - scores if judged.probabilities else -scores
        judged = replace(judged, class_scores=np.column_stack([turned, scores]))
    return judged.against_rest(0)


def _measured(judged: Tallied, key: str) -> Estimate:
    return _pick(measure(judged, [declaration(key)]).overall, key)


def _pick(figures: Estimates, key: str) -> Estimate:
    # Only net benefit can pass the plan and still be absent, for want of a known threshold.
    return figures.get(key) or Estimate(reason="the decisions were not cut at a known probability")
