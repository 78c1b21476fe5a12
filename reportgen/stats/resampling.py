"""Intervals from redrawing a tally's cells, so that no resample ever visits a row."""

from collections.abc import Callable

import numpy as np

from reportgen.predictions import Floats
from reportgen.stats.intervals import Interval

RESAMPLES = 2_000


def redraw(
    weight: Floats,
    squares: Floats,
    *,
    prior: Floats | float,
    spare_unit: Floats,
    design_effect: float,
    seed: int,
) -> Floats:
    """Plausible weights of the cells, with a leading axis of resamples.

    Each cell is a gamma variable on its effective rows plus `prior` imagined ones. For plain
    rows that makes the shares a Dirichlet draw on the counts. An imagined row in an empty cell
    weighs `spare_unit`.
    """
    unit = design_effect * unit_weight(weight, squares, spare_unit)
    # The sampler changes algorithm at exactly 1, so rounding dust there would change every draw.
    shape = np.round(weight / unit + prior, 9)
    return unit * np.random.default_rng(seed).standard_gamma(shape, (RESAMPLES, *weight.shape))


def unit_weight(weight: Floats, squares: Floats, spare: Floats | None = None) -> Floats:
    """What one effective row weighs in each cell; in an empty one, `spare` or the average."""
    fallback = squares.sum() / weight.sum() if spare is None else spare
    unit = np.full(weight.shape, fallback)
    np.divide(squares, weight, out=unit, where=weight > 0)
    return unit


def percentiles(draws: Floats) -> Interval:
    """The middle 95% of the draws that are defined."""
    ordered = np.sort(draws[np.isfinite(draws)])
    tail = int(0.025 * len(ordered))
    return float(ordered[tail]), float(ordered[-1 - tail])


def add_slopes(first: Floats | float, second: Floats) -> Floats:
    """Their sum. Slopes that cancel leave only their own error, which is no influence."""
    total = first + second
    total[np.abs(total) < 1e-5 * np.abs(second)] = 0
    return total


def gradient(statistic: Callable[[Floats], Floats], point: Floats) -> Floats:
    """How a statistic moves per unit added to each entry. The statistic takes a leading axis."""
    # A step must be small beside its own entry too, as with five misses among a billion rows.
    steps = np.minimum(1e-8 * point.sum(), 1e-4 * point.ravel())
    changes = np.empty(point.size)
    base = statistic(point)
    # In blocks, so that memory does not grow with the square of the entries.
    for start in range(0, point.size, 256):
        nudges = steps * np.eye(min(256, point.size - start), point.size, start)
        moved = statistic(point + nudges.reshape(-1, *point.shape))
        changes[start : start + 256] = moved - base
    # Rounding dust is no slope, and an empty cell has no rows to influence anything.
    real = np.isfinite(changes) & (np.abs(changes) > 4e-15 * np.abs(base))
    slopes: Floats = np.divide(changes, steps, out=np.zeros(point.size), where=real)
    return slopes.reshape(point.shape)
