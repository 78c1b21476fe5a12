"""Whether features, scores and labels differ between earlier and later rows."""

import math
from dataclasses import replace
from typing import Literal

import numpy as np

from reportgen.dataset.dataset import Dataset
from reportgen.predictions import Codes, Experiment, Floats, Predictions
from reportgen.probes.sampling import draw, row_budget, values
from reportgen.results.probes import Drift, Shift
from reportgen.stats.intervals import Z, holm
from reportgen.stats.shift import Side, category_shift, number_shift
from reportgen.stats.tally import Sample

LEVEL = 0.005
MATTERS = 0.1
"""The least distance that counts as drift."""
LABELS_MATTER = 0.05
LEAST_ROWS = 20

Variable = Literal["feature", "score", "label"]


def probe_drift(
    dataset: Dataset, sample: Sample, experiment: Experiment, trains_alike: bool, seed: int
) -> Drift | None:
    """`trains_alike` says that the model does no better on its training rows than on others."""
    first = experiment.outputs[0]
    test = first.test
    between: Literal["tables", "split", "halves"]
    if experiment.train_rows is not None and experiment.split.method in ("table", "time"):
        between = "tables" if experiment.split.method == "table" else "split"
        sides = experiment.train_rows, test.rows
        # A model that has learnt its training rows by heart scores them unlike any others.
        scored = _scores(first.train) if first.train and trains_alike else None, _scores(test)
    elif dataset.time is not None:
        between = "halves"
        time = dataset.time[test.rows]
        count = None if dataset.count is None else dataset.count[test.rows]
        middle = np.quantile(time, 0.5, weights=count, method="inverted_cdf")
        late = time > middle if middle < time.max() else time == middle
        halves = test.take(np.flatnonzero(~late)), test.take(np.flatnonzero(late))
        sides = halves[0].rows, halves[1].rows
        scored = _scores(halves[0]), _scores(halves[1])
    else:
        return None

    most = row_budget(dataset.features.shape[1])
    drawn = [rows[_draw(sample, rows, most, seed)] for rows in sides]
    if min(map(len, drawn)) < LEAST_ROWS:
        return None
    bare = [_side(sample, rows) for rows in drawn]

    def filled(columns: list[Floats]) -> list[Side]:
        return [replace(side, values=column) for side, column in zip(bare, columns, strict=True)]

    # Labels are read from all rows, since a sample holds too few of a rare class.
    earlier, later = (sample.take(rows) for rows in sides)
    labels = category_shift(_labels(earlier), _labels(later))
    # Two classes move alike, and the positive is the one that readers follow.
    moved = 1 if sample.is_binary else int(np.abs(later.shares - earlier.shares).argmax())
    moved_most = dataset.summary.classes[moved].name, earlier.shares[moved], later.shares[moved]
    tested: list[tuple[str, Variable, tuple[float, float]]] = [
        (dataset.summary.target, "label", labels)
    ]
    for feature in dataset.summary.features:
        # Later rows have later dates, which is no news.
        if feature.kind != "date":
            columns = [values(dataset.features, feature.name, rows) for rows in drawn]
            shift = category_shift if feature.kind == "category" else number_shift
            tested.append((feature.name, "feature", shift(*filled(columns))))
    if scored[0] is not None and scored[1] is not None:
        score_sides = []
        for rows, scores in (scored[0], scored[1]):
            places = _draw(sample, rows, most, seed)
            score_sides.append(replace(_side(sample, rows[places]), values=scores[places]))
        tested.append((first.info.name, "score", number_shift(*score_sides)))

    matters = {"label": LABELS_MATTER}
    # A distance is a difference between two shares, whose variance is largest at a half.
    margins = {"label": _margin([_labels(earlier), _labels(later)], 0.5)}
    if sample.is_binary:
        # A rare class that grows by half has drifted, however small its share.
        matters["label"] = min(LABELS_MATTER, float(earlier.shares.min()) / 2)
        rarer = max(earlier.shares.min(), later.shares.min())
        margins["label"] = _margin([_labels(earlier), _labels(later)], rarer)
    shifts = [
        Shift(
            name=name,
            kind=kind,
            distance=distance,
            adjusted_p=p,
            drifted=p < LEVEL and distance >= matters.get(kind, MATTERS),
            significant=p < LEVEL,
            margin=margins.get(kind, _margin(bare, 0.5)),
            tolerance=matters.get(kind, MATTERS),
            moved_most=moved_most if kind == "label" else None,
        )
        for (name, kind, (distance, _)), p in zip(
            tested, holm([p for _, _, (_, p) in tested]), strict=True
        )
    ]
    shifts.sort(key=lambda shift: (not shift.drifted, -shift.distance))
    return Drift(
        between=between,
        earlier_rows=len(drawn[0]),
        later_rows=len(drawn[1]),
        sampled=max(earlier.rows, later.rows) > most,
        shifts=tuple(shifts),
    )


def _margin(sides: list[Side], share: float) -> float:
    return Z * math.sqrt(share * (1 - share) * sum(1 / side.size for side in sides))


def _draw(sample: Sample, rows: Codes, most: int, seed: int) -> Codes:
    return draw(len(rows), None if sample.count is None else sample.count[rows], most, seed)[0]


def _side(sample: Sample, rows: Codes) -> Side:
    tally = replace(sample.take(rows), count=None).tally
    return Side(np.empty(0), tally.weight, tally.effective_size(tally.rows > 0))


def _labels(sample: Sample) -> Side:
    tally = sample.by_class
    return Side(
        np.arange(sample.classes, dtype=float), tally.weight, tally.effective_size(tally.rows > 0)
    )


def _scores(predictions: Predictions) -> tuple[Codes, Floats] | None:
    """Rows and one score each: with several classes, the highest."""
    if (scores := predictions.scores) is None:
        return None
    return predictions.rows, scores if scores.ndim == 1 else scores.max(axis=1)
