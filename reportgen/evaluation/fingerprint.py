"""Digests of the test rows and the predictions, in a few passes over each column."""

import hashlib
from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reportgen.dataset.dataset import Dataset
from reportgen.predictions import Codes, Floats, Predictions
from reportgen.results.fingerprint import QUANTILES, Fingerprint
from reportgen.stats.tally import Sample

Words = NDArray[np.uint64]

MOST_COLUMNS = 8
"""Enough to tell two sets of rows apart, however wide the table."""
MOST_SCORES = 50_000
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def fingerprint(dataset: Dataset, sample: Sample, test: Predictions) -> Fingerprint:
    """`sample` holds the rows of `test`."""
    classes = _of_text(each.label for each in dataset.summary.classes)
    y_true = classes[sample.y_true]
    if sample.count is not None:
        y_true = _mixed(y_true, [_of_numbers(sample.count)])
    changes = np.count_nonzero(sample.y_true[1:] != sample.y_true[:-1])
    sequence = [np.arange(len(y_true), dtype=np.uint64)]
    columns = list(_identifying(dataset, test.rows))
    shuffled = changes > 2 * sample.classes
    ids = None if dataset.ids is None else dataset.ids.hashes[test.rows]
    # Row numbers beside sorted labels are the same in every table of that size.
    if ids is not None and not shuffled and (np.diff(ids) == 1).all():
        ids = None
    return Fingerprint(
        labels=_digest(y_true, sequence) if shuffled else None,
        ids=None if ids is None else _digest(y_true, [ids]),
        rows=_digest(y_true, columns) if columns else None,
        predictions=_digest(y_true, _answers(sample, test, classes)),
        score_quantiles=() if test.scores is None else _quantiles(sample, test.scores),
    )


def _identifying(dataset: Dataset, rows: Codes) -> Iterator[Words]:
    if dataset.time is not None:
        yield dataset.time[rows].view(np.uint64)
    for name in sorted(dataset.features.columns)[:MOST_COLUMNS]:
        column = dataset.features[name]
        if isinstance(column.dtype, pd.CategoricalDtype):
            # A code depends on which other values the table holds, so the text is hashed.
            codes, used = pd.factorize(column.cat.codes.to_numpy()[rows])
            names = np.append(column.cat.categories.astype(str).to_numpy(dtype=object), "")
            yield pd.util.hash_array(names[used], categorize=False)[codes]
        elif column.dtype.kind == "M":
            yield column.to_numpy(dtype="datetime64[us]")[rows].view(np.uint64)
        else:
            yield _of_numbers(column.to_numpy()[rows])


def _answers(sample: Sample, test: Predictions, classes: Words) -> Iterator[Words]:
    if sample.weight is not None:
        yield _of_numbers(sample.weight)
    if test.labels is not None:
        yield np.append(classes, np.uint64(0))[test.labels]
    if test.scores is not None:
        yield from map(_of_numbers, test.scores.reshape(len(test.rows), -1).T)


def _of_text(texts: Iterable[str]) -> Words:
    digests = b"".join(hashlib.sha256(text.encode()).digest()[:8] for text in texts)
    return np.frombuffer(digests, dtype="<u8")


def _of_numbers(values: Floats) -> Words:
    """Rounded to about seven digits, since the last few differ between machines."""
    words = (np.asarray(values, dtype=np.float64) + 0.0).view(np.uint64)
    words += np.uint64(1 << 27)
    words >>= np.uint64(28)
    words[np.isnan(values)] = 1
    return words


def _mixed(start: Words, columns: Iterable[Words]) -> Words:
    state = start.copy()
    for column in columns:
        state ^= column
        for _ in range(2):
            state *= _MULTIPLIER
            state ^= state >> np.uint64(32)
    return state


def _digest(y_true: Words, columns: Iterable[Words]) -> str:
    """The sum of a hash per row, which no reordering changes."""
    return f"{int(_mixed(y_true, columns).sum()):016x}"


def _quantiles(sample: Sample, scores: Floats) -> tuple[float, ...]:
    weight = sample.tally.weight
    if len(scores) > MOST_SCORES:
        drawn = np.random.default_rng(0).integers(len(scores), size=MOST_SCORES)
        scores, weight = scores[drawn], weight[drawn]
    highest = scores if scores.ndim == 1 else scores.max(axis=1)
    quantiles = np.quantile(highest, QUANTILES, weights=weight, method="inverted_cdf")
    return tuple(float(f"{quantile:.5g}") for quantile in quantiles)
