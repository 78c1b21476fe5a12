"""Row rules such as `BMI != 0`: parsed, never evaluated as code."""

import operator
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from reportgen.dataset.values.dates import (
    Dates,
    checked_dates,
    is_dated,
    iso_instant,
    numbered_dates,
    read_dates,
)
from reportgen.dataset.values.labels import NUMBER, known_pair, match, read_labels
from reportgen.dataset.values.numbers import as_printed, read_numbers
from reportgen.errors import InputError
from reportgen.results.data import WITHHELD
from reportgen.sources.numerals import EXACT_INTEGERS
from reportgen.sources.table import Column, Mask, is_number

ORDERINGS: dict[str, Callable[[Any, Any], Mask]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
QUOTED = r""""[^"]*"|'[^']*'|`[^`]*`"""
RULE = re.compile(
    rf"""\s*(?P<column>{QUOTED}|[^<>=!"`\s][^<>=!]*?)\s*(?P<operator>==|!=|<=|>=|<|>|=)"""
    rf"""\s*(?P<value>{QUOTED}|[^<>=!"'`\s](?:[^<>=]*[^<>=\s])?)\s*"""
)
DATE = re.compile(r"\d{4}-\d\d-\d\d")
CONJUNCTION = r" (and|or|AND|OR|&&?|\|\|?) "


@dataclass(frozen=True)
class RowRule:
    text: str
    column: str
    operator: str
    value: str

    @property
    def withheld(self) -> str:
        return f"{self.column} {self.operator} {WITHHELD}"


def parse_row_rule(text: str) -> RowRule:
    parts = RULE.fullmatch(text)
    if parts is None:
        raise InputError(
            f'--keep "{text}" is not a rule. Write a column, one of == != < <= > >=, and a '
            'value, as in "BMI != 0". Give each condition its own --keep, and put quotes around '
            "a name or value that contains one of those signs. In a shell, quote the whole rule."
        )
    if not re.fullmatch(QUOTED, parts["value"]) and re.search(CONJUNCTION, parts["value"]):
        raise InputError(
            f'--keep "{text}" seems to list alternatives, but a rule has one value. Give each '
            "condition its own --keep, or put quotes around the value if it is meant as it is."
        )
    column, value = (
        part[1:-1] if re.fullmatch(QUOTED, part) else part
        for part in parts.group("column", "value")
    )
    sign = "==" if parts["operator"] == "=" else parts["operator"]
    return RowRule(text.strip(), column, sign, value)


def passes(rule: RowRule, column: Column, date_format: str | None) -> tuple[Mask, tuple[str, ...]]:
    """The rows that meet the rule, and notes on how they were read.

    A blank equals only "", and is neither more nor less.
    """
    column = as_printed(column)
    dates = _dates(rule, column, date_format)
    if dates is not None:
        compare = {"==": operator.eq, "!=": operator.ne, **ORDERINGS}[rule.operator]
        return compare(dates.values, _instant(rule, column.style.zone)), dates.notes
    if rule.operator in ORDERINGS:
        return _ordered(rule, column), ()
    equal = _equal(rule, column)
    return equal if rule.operator == "==" else ~equal, ()


def _dates(rule: RowRule, column: Column, date_format: str | None) -> Dates | None:
    """The column as dates, if the rule is about dates."""
    names_date = DATE.match(rule.value) is not None
    if is_dated(column.values, date_format):
        if rule.operator in ORDERINGS:
            return checked_dates(column, date_format)
        return read_dates(column, date_format) if names_date else None
    if not names_date or (found := read_numbers(column)).strays.any():
        return None
    return numbered_dates(column, found.values)


def _ordered(rule: RowRule, column: Column) -> Mask:
    if not NUMBER.fullmatch(rule.value):
        raise InputError(
            f'--keep "{rule.text}": {rule.operator} compares numbers, or dates in a column of '
            "dates. For text, use == or !=. For numbers of days, set date_origin."
        )
    found = read_numbers(column)
    if found.strays.any():
        raise column.error(found.strays, f'is not a number, and --keep "{rule.text}" needs one.')
    return ORDERINGS[rule.operator](found.values, _number(rule))


def _equal(rule: RowRule, column: Column) -> Mask:
    is_code = re.match(r"0\d", rule.value) and not is_number(column.values)
    if NUMBER.fullmatch(rule.value) and not is_code and abs(_number(rule)) < EXACT_INTEGERS:
        found = read_numbers(column)
        if not found.strays.all():
            return np.asarray(found.values == _number(rule))
    labels = read_labels(column)
    if not rule.value.strip():
        return labels.codes < 0
    pair = known_pair(labels.keys)
    keys = [*labels.keys, *(word for word in pair or () if word not in labels.keys)]
    [position] = match([rule.value], keys)
    return np.zeros(len(column), dtype=bool) if position is None else labels.codes == position


def _number(rule: RowRule) -> float:
    if re.fullmatch(r"[+-]?[1-9]\d{0,2},\d{3}", rule.value):
        raise InputError(
            f'--keep "{rule.text}": write the number with a decimal point and no thousands '
            "separator."
        )
    return float(rule.value.replace(",", "."))


def _instant(rule: RowRule, zone: str | None) -> np.datetime64:
    instant = iso_instant(rule.value, zone)
    if np.isnat(instant):
        raise InputError(f'--keep "{rule.text}": write the date year first, as in 2024-01-31.')
    return instant
