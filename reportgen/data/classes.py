"""The classes of an audit: which there are, their order, and which is the positive."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.data.labels import (
    POLARITY,
    Labels,
    alike,
    key,
    known_pair,
    match,
    natural,
    shown,
)
from reportgen.data.table import Column
from reportgen.data.target import check_class_count
from reportgen.errors import InputError, did_you_mean, listed
from reportgen.predictions import Codes
from reportgen.results.data import Merged
from reportgen.settings import Settings


@dataclass(frozen=True)
class Classes:
    positions: dict[str, int]
    """The class of every label that was met, by its key."""
    labels: list[str]
    names: list[str]
    merged: tuple[Merged, ...]
    lookalikes: tuple[tuple[str, ...], ...]

    def codes(self, spellings: Sequence[str]) -> Codes:
        return np.array([self.positions[key(spelling)] for spelling in spellings], dtype=np.int32)

    def of_rows(self, labels: Labels) -> Codes:
        return np.append(self.codes(labels.keys), np.int32(-1))[labels.codes]


def find_classes(
    column: Column, truth: Labels, others: dict[str, list[list[str]]], settings: Settings
) -> Classes:
    """`others` has the spellings of each label of each model, under words that name the model."""
    spellings = {name: list(forms) for name, forms in zip(truth.keys, truth.spellings, strict=True)}
    for owner, labels in others.items():
        _add(spellings, labels, owner, column.name)
    check_class_count(column.name, len(spellings))
    if len(spellings) == 1:
        partner = _partner(column.name, spellings, settings)
        spellings[key(partner)] = [partner]

    keys = list(spellings) if truth.ordered else sorted(spellings, key=natural)
    labels_by_key = {name: shown(spellings[name][0]) for name in keys}
    if len(keys) == 2:
        positive = _positive(column.name, keys, list(labels_by_key.values()), settings.positive)
        keys = [keys[1 - positive], keys[positive]]
    elif settings.scores or settings.positive is not None:
        raise _not_binary(column, truth, list(labels_by_key.values()), settings)

    shown_labels = [labels_by_key[name] for name in keys]
    return Classes(
        positions={key(form): at for at, name in enumerate(keys) for form in spellings[name]}
        | {name: at for at, name in enumerate(keys)},
        labels=shown_labels,
        names=_display_names(keys, shown_labels, settings.class_names),
        merged=tuple(
            Merged(label=labels_by_key[name], spellings=tuple(dict.fromkeys(spellings[name])))
            for name in keys
            if len(set(spellings[name])) > 1
        ),
        lookalikes=tuple(tuple(group) for group in alike(shown_labels).values() if len(group) > 1),
    )


def _add(spellings: dict[str, list[str]], labels: list[list[str]], owner: str, target: str) -> None:
    """Match one model's labels to the classes so far, and add those that are new."""
    firsts = [forms[0] for forms in labels]
    keys = list(spellings)
    own = set(map(key, firsts))
    if (
        len(keys) == 1
        and known_pair(own)
        and (pair := known_pair({*keys, *own}) or known_pair(keys))
    ):
        keys += [word for word in pair if word not in keys]
    if own ^ set(keys) == {"-1", "0"} and own & set(keys) == {"1"}:
        # Outlier detectors write -1 for the positive, and margin classifiers for the negative.
        raise InputError(
            f'{owner} and the target "{target}" differ: one has -1 and 1, the other 0 and 1, and '
            "-1 could stand for either class. Use the same labels in both."
        )
    positions = match(firsts, keys)
    if all(position is None for position in positions) and len(keys) + len(firsts) > 2:
        raise InputError(
            f'{owner} and the target "{target}" have no label in common: '
            f"{listed(sorted(firsts, key=natural))} against {listed(sorted(keys, key=natural))}. "
            "Use the same labels in both."
        )
    for forms, position in zip(labels, positions, strict=True):
        name = key(forms[0]) if position is None else keys[position]
        spellings.setdefault(name, []).extend(forms)


def _partner(target: str, spellings: dict[str, list[str]], settings: Settings) -> str:
    """The class that a table with one label lacks, as on a night without a single fraud."""
    [(only, [spelling, *_])] = spellings.items()
    named = [label for label in (settings.positive, *settings.class_names) if label is not None]
    if pair := known_pair([only]):
        if only == "1" and "-1" in map(key, named):
            return "-1"
        word = pair[1 - POLARITY[only]]
        return word.upper() if spelling.isupper() else word.title() if spelling.istitle() else word
    if settings.positive is None:
        raise InputError(
            f'Every row of "{target}" has the label "{spelling}". If that is right, name the '
            "positive class with --positive, whether or not it occurs."
        )
    absent = (label for label in named if match([label], [only]) == [None])
    return next(absent, f"not {shown(spelling)}")


def _positive(target: str, keys: list[str], labels: list[str], positive: str | None) -> int:
    if positive is not None:
        [position] = match([positive], keys)
        if position is None:
            raise InputError(
                f'--positive "{positive}" is not a label of "{target}", which has '
                f"{listed(labels)}.{did_you_mean(positive, labels)}"
            )
        return position
    if pair := known_pair(keys):
        return keys.index(pair[1])
    raise InputError(
        f'"{target}" has the labels {listed(labels)}. Say which is the positive class, the one '
        f'to be found, with --positive, as in --positive "{labels[1]}".'
    )


def _not_binary(column: Column, truth: Labels, labels: list[str], settings: Settings) -> InputError:
    option, fix = "--positive", "To audit them all, leave --positive out."
    if settings.scores:
        option, fix = "--score", "To audit them all, give a column per class with --class-scores."
    problem = f"{option} is for two classes, and there are {len(labels):,}: {listed(labels)}."
    if len(truth.keys) <= 2:
        return InputError(f'{problem} Some are predicted but not in "{column.name}". {fix}')
    rarest = np.bincount(truth.codes).argmin()
    return column.error(
        truth.codes == rarest, f"is the rarest label. {problem} Leave strays out with --keep. {fix}"
    )


def _display_names(keys: list[str], labels: list[str], given: dict[str, str]) -> list[str]:
    names = list(labels)
    for (label, name), position in zip(given.items(), match(list(given), keys), strict=True):
        if position is None:
            raise InputError(
                f'class_names has an entry for "{label}", which is not a class. '
                f"The classes are {listed(labels)}.{did_you_mean(label, labels)}"
            )
        names[position] = name
    if len(set(names)) < len(names):
        repeated = next(name for name in names if names.count(name) > 1)
        raise InputError(f'class_names calls two classes "{repeated}". Give each its own name.')
    return names
