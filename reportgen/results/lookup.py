"""Every estimate of a model, under its coordinates."""

from collections.abc import Iterator
from typing import Any

from reportgen.results.audit import Results
from reportgen.results.estimate import Coordinates, Estimate, Estimates, Restated
from reportgen.results.performance import ModelResults

Located = Iterator[tuple[Coordinates, Estimate]]


def estimates_of(results: Results, model: ModelResults) -> Located:
    """In the order of metrics.csv."""
    yield from _at(model.test)
    yield from _at(model.at_prevalence, at_prevalence=True)
    yield from _both(model.comparison)
    yield from _at(model.train, sample="train")
    yield from _at(model.cv.mean if model.cv else None, sample="cv")
    yield from _both(model.development, sample="development")
    yield from _both(model.recalibration, sample="recalibrated")
    for row in model.thresholds:
        yield from _both(row, threshold=row.threshold)
    # A two-class model has no rows per class, so the lengths may differ.
    for named, against_rest in zip(results.data.classes, model.classes, strict=False):
        yield from _at(against_rest.figures, label=named.label)
    for slicing in model.slices:
        for part in slicing.slices:
            yield from _both(part, column=slicing.column, value=part.value)
        yield from _at(slicing.figures, column=slicing.column)


def audited_estimates(results: Results) -> dict[Coordinates, Estimate]:
    """Of the model under audit, with those that were measured for a gate."""
    gated = (reading for each in results.requirements for reading in each.readings)
    held = dict(estimates_of(results, results.models[0]))
    return held | {reading.at: reading.estimate for reading in gated}


def _both(held: Restated | None, **place: Any) -> Located:
    if held is not None:
        yield from _at(held.figures, **place)
        yield from _at(held.at_prevalence, **place, at_prevalence=True)


def _at(estimates: Estimates | None, **place: Any) -> Located:
    return ((Coordinates(key, **place), each) for key, each in (estimates or {}).items())
