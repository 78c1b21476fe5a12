"""The classes of an audit: which there are, their order, and which is the positive."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.dataset.outcomes.strays import (
    is_free_text,
    refuse_other_numbering,
    refuse_stray_truth,
)
from reportgen.dataset.outcomes.target import check_class_count
from reportgen.dataset.values.labels import (
    POLARITY,
    Labels,
    alike,
    key,
    known_pair,
    match,
    natural,
    shown,
)
from reportgen.errors import InputError, did_you_mean, listed
from reportgen.predictions import NO_ANSWER, Codes, Floats
from reportgen.results.data import Merged, Task
from reportgen.settings.model import ColumnSettings, DatasetSettings, PredictionSettings
from reportgen.sources.table import Column


@dataclass(frozen=True)
class Classes:
    task: Task
    positions: dict[str, int]
    """The class of every label that was met, by its key."""
    labels: list[str]
    names: list[str]
    merged: tuple[Merged, ...]
    lookalikes: tuple[tuple[str, ...], ...]

    def codes(self, spellings: Sequence[str]) -> Codes:
        return np.array([self.positions[key(spelling)] for spelling in spellings], dtype=np.int32)

    def of_rows(self, labels: Labels) -> Codes:
        """`NO_ANSWER` for a blank, and for a label that is no class."""
        codes = [self.positions.get(name, NO_ANSWER) for name in labels.keys]
        return np.array([*codes, NO_ANSWER], dtype=np.int32)[labels.codes]


def find_classes(
    column: Column,
    y_true: Labels,
    declared: dict[str, Sequence[str]],
    predicted: Labels | None,
    count: Floats | None,
    settings: DatasetSettings,
) -> Classes:
    """`declared` has the classes of each model that knows its own, under words that name it."""
    spellings = {
        name: list(forms) for name, forms in zip(y_true.keys, y_true.spellings, strict=True)
    }
    named: set[str] = set()
    for owner, labels in declared.items():
        named |= _add_declared(spellings, labels, owner, column.name)
    predictable = set(named)
    if predicted is not None:
        predictable |= _add_predicted(spellings, predicted, count, column.name, settings)
    if not settings.scores and settings.positive is None:
        listed_by_user = match(list(settings.class_names), y_true.keys)
        vouched = named | {y_true.keys[at] for at in listed_by_user if at is not None}
        refuse_stray_truth(column, y_true, y_true.sizes(count), vouched, predictable)
    check_class_count(column.name, len(spellings))
    if len(spellings) == 1:
        partner = _partner(column.name, spellings, settings)
        spellings[key(partner)] = [partner]

    keys = list(spellings) if y_true.ordered else sorted(spellings, key=natural)
    labels_by_key = {name: shown(spellings[name][0]) for name in keys}
    task: Task = "binary" if len(keys) == 2 else "multiclass"
    if task == "binary":
        positive = _positive(column.name, keys, list(labels_by_key.values()), settings.positive)
        keys = [keys[1 - positive], keys[positive]]
    elif settings.scores or settings.positive is not None:
        raise _not_binary(column, y_true, list(labels_by_key.values()), settings)

    shown_labels = [labels_by_key[name] for name in keys]
    return Classes(
        task=task,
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


def _add_declared(
    spellings: dict[str, list[str]], labels: Sequence[str], owner: str, target: str
) -> set[str]:
    """Match one model's classes to those so far, add the new ones, and give their keys."""
    keys = _completed(list(spellings), set(map(key, labels)))
    refuse_other_numbering(set(map(key, labels)), keys, owner, target)
    positions = match(labels, keys)
    if all(position is None for position in positions) and len(keys) + len(labels) > 2:
        raise InputError(
            f'{owner} and the target "{target}" have no label in common: '
            f"{listed(sorted(labels, key=natural))} against {listed(sorted(keys, key=natural))}. "
            "Use the same labels in both."
        )
    names = [
        key(label) if at is None else keys[at] for label, at in zip(labels, positions, strict=True)
    ]
    for name, label in zip(names, labels, strict=True):
        spellings.setdefault(name, []).append(label)
    return set(names)


def _add_predicted(
    spellings: dict[str, list[str]],
    predicted: Labels,
    count: Floats | None,
    target: str,
    settings: DatasetSettings,
) -> set[str]:
    """The same for a column of predictions, whose strays are no valid answer and no class."""
    owner = f'--prediction "{settings.prediction}"'
    keys = _completed(list(spellings), set(predicted.keys) & POLARITY.keys())
    refuse_other_numbering(predicted.keys, keys, owner, target)
    sizes = dict(zip(predicted.keys, predicted.sizes(count), strict=True))
    positions = dict(zip(predicted.keys, match(predicted.keys, keys), strict=True))
    names = {label: keys[at] for label, at in positions.items() if at is not None}
    strays = [label for label in sizes if label not in names and not is_free_text(label, keys)]
    strays.sort(key=lambda label: -sizes[label])

    if not (known_pair(keys) or settings.scores or settings.positive is not None):
        new = [label for label in strays if sizes[label] > 1 and (names or len(keys) == 1)]
    elif len(keys) > 1 or known_pair(keys):
        new = []
    elif settings.positive is not None and match([settings.positive], keys) == [None]:
        new = [label for label in sizes if match([settings.positive], [label]) == [0]]
    else:
        new = strays[:1]
    names |= {label: label for label in new}
    for label, forms in zip(predicted.keys, predicted.spellings, strict=True):
        if label in names:
            spellings.setdefault(names[label], []).extend(forms)
    return set(names.values())


def _completed(keys: list[str], own: set[str]) -> list[str]:
    """A lone label with its partner, if a model's labels show that it is one of a known pair."""
    pair = known_pair({*keys, *own}) or known_pair(keys)
    if len(keys) > 1 or not (pair and known_pair(own)):
        return keys
    return list(dict.fromkeys([*keys, *pair]))


def _partner(target: str, spellings: dict[str, list[str]], settings: ColumnSettings) -> str:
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


def _not_binary(
    column: Column, y_true: Labels, labels: list[str], settings: PredictionSettings
) -> InputError:
    option, fix = "--positive", "To audit them all, leave --positive out."
    if settings.scores:
        option, fix = "--score", "To audit them all, give a column per class with --class-scores."
    problem = f"{option} is for two classes, and there are {len(labels):,}: {listed(labels)}."
    if len(y_true.keys) <= 2:
        return InputError(f'{problem} A model knows some that are not in "{column.name}". {fix}')
    rarest = np.bincount(y_true.codes).argmin()
    return column.error(
        y_true.codes == rarest,
        f"is the rarest label. {problem} Leave strays out with --keep. {fix}",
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
