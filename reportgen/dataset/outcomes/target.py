"""Checks that a column holds classes, and which of its words stand for a missing label."""

import re

import numpy as np
import pyarrow.compute as pc

from reportgen.dataset.identifiers import is_row_id, names_people
from reportgen.dataset.outcomes.strays import refuse_lists
from reportgen.dataset.values.labels import NUMBER, Labels, key, known_pair, read_labels
from reportgen.errors import InputError
from reportgen.settings import limits
from reportgen.settings.model import DatasetSettings
from reportgen.sources.numerals import GAPS
from reportgen.sources.table import Column, Mask, Table

FEW_VALUES = 20
"""Up to this many, even 0.5 and 1.5 are taken for classes."""
LONE_VALUES = 0.25
"""Whole numbers are measurements if more than this share of them occur only once."""
SPELLINGS_PER_CLASS = 4
SPREADSHEET_ERROR = re.compile(r"#(DIV/0!|VALUE!|REF!|NAME\?|NUM!|NULL!|SPILL!|CALC!)")


def read_classes(table: Table, name: str, settings: DatasetSettings, is_target: bool) -> Labels:
    """The labels of the target or of the predictions, unless they are plainly something else."""
    column = table.column(name)
    values, counts = pc.value_counts(column.values.drop_null()).flatten()
    if len(values) > FEW_VALUES:
        sample = [key(str(value)) for value in values[:1_000].to_pylist()]
        numeric = [text for text in sample if NUMBER.fullmatch(text)]
        mostly_numeric = len(numeric) > 0.9 * len(sample)
        if mostly_numeric and any(set(text) & set(".,") for text in numeric):
            raise _continuous(name, len(values), is_target)
        if is_target and is_row_id(table, name):
            raise InputError(
                f'The target "{name}" has a different value in every row, like a row id. '
                "Name the column of true labels with --target."
            )
        # Species and products have a "name" too, and a prediction that is no class is not printed.
        if is_target and name.lower() != "name" and names_people(name, sample):
            raise InputError(
                f'"{name}" seems to identify people, and a report must not name them. Name the '
                "column of labels, or rename this one if they really are the classes."
            )
        trains = is_target and not settings.has_given_predictions
        too_many = len(values) > limits.CLASSES
        if (
            mostly_numeric
            and (too_many or trains)
            and np.mean(counts.to_numpy() == 1) > LONE_VALUES
        ):
            raise _continuous(name, len(values), is_target)
        if is_target and len(values) > SPELLINGS_PER_CLASS * limits.CLASSES:
            check_class_count(name, len(values))
    labels = read_labels(column)
    _refuse_spreadsheet_errors(column, labels)
    if is_target:
        refuse_lists(name, labels.keys)
    return labels


def check_class_count(name: str, classes: int) -> None:
    if classes > limits.CLASSES:
        raise InputError(
            f'"{name}" gives {classes:,} classes, and the limit is {limits.CLASSES:,}. '
            "Check that it holds labels, or merge the rare ones."
        )


def _is_plainly_binary(y_true: Labels, settings: DatasetSettings) -> bool:
    """Whether words like NA can only be missing labels, as R writes them."""
    words = [name for name in y_true.keys if name.casefold() in GAPS]
    classes = [name for name in y_true.keys if name not in words]
    if settings.positive is not None and settings.positive.strip().casefold() in GAPS:
        return False
    if len(classes) == 2:
        return bool(known_pair(classes) or settings.scores or settings.positive is not None)
    # Beside a lone "Yes", "None" is the other class.
    return bool(known_pair(classes)) and "none" not in map(str.casefold, words)


def blank_labels(labels: Labels, settings: DatasetSettings) -> Mask:
    binary = _is_plainly_binary(labels, settings)
    missing = [binary and name.casefold() in GAPS for name in labels.keys]
    return np.array([*missing, True])[labels.codes]


def _continuous(name: str, values: int, is_target: bool) -> InputError:
    if not is_target:
        return InputError(
            f'--prediction "{name}" holds {values:,} different numbers, not labels. '
            "If they are scores, give the column with --score."
        )
    return InputError(
        f'The target "{name}" holds {values:,} different numbers, which looks like regression. '
        "reportgen audits classifiers: name a column of classes, or cut this one into classes."
    )


def _refuse_spreadsheet_errors(column: Column, labels: Labels) -> None:
    for code, name in enumerate(labels.keys):
        if SPREADSHEET_ERROR.fullmatch(name):
            raise column.error(
                labels.codes == code, "is a spreadsheet error, not a label. Correct the cell."
            )
