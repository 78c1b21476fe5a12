"""Numbers as the report prints them: no more digits than their interval supports."""

import math
import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from statistics import median_low
from typing import NamedTuple

from reportgen.results.data import Period
from reportgen.results.estimate import Estimate, Unit
from reportgen.results.gates import COMPARISONS, Gate

DASH = "—"
MINUS = "−"
_POINTS = "\N{NO-BREAK SPACE}pts"

# The fewest and the most decimal places, after a percentage is multiplied by 100.
_PLACES: dict[Unit, tuple[int, int]] = {"percent": (0, 2), "decimal": (2, 4), "ratio": (0, 3)}
_ROUNDING_NOISE = 1e-10
_TO_A_POINT = Estimate(low=0, high=0.01)
"""Lends its digits to a metric that has no interval of its own."""
_HANDFUL = 30


def value(estimate: Estimate, unit: Unit = "decimal", column: Sequence[Estimate] = ()) -> str:
    """A metric without its interval; a dash if it is undefined."""
    return number(estimate.value, unit, _guides(estimate, unit, column))


def interval(estimate: Estimate, unit: Unit = "decimal", column: Sequence[Estimate] = ()) -> str:
    """Both ends, such as "73–85%"; empty if there is no interval."""
    if estimate.value is None or estimate.low is None or estimate.high is None:
        return ""
    guides = _guides(estimate, unit, column)
    low, high = (number(end, unit, guides) for end in (estimate.low, estimate.high))
    # A dash next to a minus sign or a bound is hard to read.
    joint = "–" if low[0].isdigit() and high[0].isdigit() else " to "
    return f"{low.removesuffix('%')}{joint}{high}"


def beside(amount: float | None, unit: Unit, column: Sequence[Estimate]) -> str:
    """A number that has no interval, with the precision of a column."""
    return number(amount, unit, _guides(Estimate(), unit, column))


def number(amount: float | None, unit: Unit = "decimal", like: Iterable[Estimate] = ()) -> str:
    """`amount` with the digits that the intervals of `like` support, as in a column of them."""
    if amount is None:
        return DASH
    if unit == "count":
        return count(amount)
    if unit == "p":
        return _p_value(amount)
    places = _usual_places(like, unit)
    most = _PLACES[unit][1]
    if unit == "percent":
        return f"{_fixed(100 * amount, 0 if amount in (0, 1) else places, 100, most)}%"
    return _fixed(amount, places, 1 if unit == "decimal" else None, most)


def percent(share: float | None) -> str:
    """A share that has no interval. One under 1% keeps a decimal, or 0.6% would read as 1%."""
    return number(share, "percent", [_TO_A_POINT] if 0 < (share or 0) < 0.01 else ())


def expected_and_seen(share: float, observed_expected: Estimate) -> tuple[str, str]:
    """The mean probability and the share observed, with the digits that its interval supports."""
    expected = share / (observed_expected.value or 1)
    low, high = (expected * (end or 0) for end in (observed_expected.low, observed_expected.high))
    like = [Estimate(low=low, high=high)] if high else []
    return number(expected, "percent", like), number(share, "percent", like)


def count(total: float | None, beside: float = 0) -> str:
    """Rows, or a weighted total: whole if it or its neighbour reaches 100, else three digits."""
    if total is None:
        return DASH
    whole = abs(total) >= 99.95 or (beside >= 100 and abs(total) > 0.5)
    text = f"{total:,.0f}" if whole else f"{total:.3g}"
    return "0" if abs(total) < _ROUNDING_NOISE else _with_minus(text)


def counted(total: float, one: str, many: str | None = None, beside: float = 0) -> str:
    """A count with its noun: "1 row", "1,200 rows"."""
    text = count(total, beside)
    return f"{text} {one if text == '1' else many or f'{one}s'}"


def signed(text: str) -> str:
    """A formatted change, with a plus sign if it is a rise."""
    return f"+{text}" if text[0].isdigit() and text.strip("0.%") else text


def shift(difference: Estimate, unit: Unit) -> str:
    """A change with its sign. One between percentages is in points, never in per cent."""
    if _is_nought(difference):
        difference = Estimate(value=0, low=0, high=0)
    return signed(_change(difference.value, unit, _like_change(difference))).replace("%", _POINTS)


def shift_interval(difference: Estimate, unit: Unit) -> str:
    """Both ends of a change, such as "−4 to +2 pts"; empty if it has no interval."""
    if difference.value is None or difference.low is None or difference.low == difference.high:
        return ""
    if _is_nought(difference):
        return ""
    ends = (difference.low, difference.high)
    low, high = (signed(_change(end, unit, [difference])) for end in ends)
    return f"{low.removesuffix('%')} to {high}".replace("%", _POINTS)


def gate_figure(gate: Gate) -> str:
    """The gate's metric, which is what it compares unless it names an end of the interval."""
    if gate.end is None and gate.compared is not None:
        return compared(gate)
    return (shift if gate.change else value)(gate.figure, gate.unit)


def gate_interval(gate: Gate) -> str:
    """The metric's interval, with the end that the gate names as `compared` gives it."""
    text = (shift_interval if gate.change else interval)(gate.figure, gate.unit)
    if not text or gate.end is None or gate.compared is None:
        return text
    low, high = re.split("–| to ", text)
    low, high = (compared(gate), high) if gate.end == "low" else (low, compared(gate))
    return f"{low.removesuffix('%').removesuffix(_POINTS)}{' to ' if ' to ' in text else '–'}{high}"


def compared(gate: Gate) -> str:
    """The number held against the limit, with enough digits to show which side it is on."""
    like = _like_change(gate.figure) if gate.change else [gate.figure]
    text = number(gate.compared, gate.unit, like)
    if gate.compared is None:
        return text
    holds, scale = COMPARISONS[gate.operator], 100 if gate.unit == "percent" else 1
    level = math.isclose(gate.compared, gate.limit, rel_tol=1e-12)
    outcome = holds(gate.limit if level else gate.compared, gate.limit)
    for places in range(len(text.rstrip("%").partition(".")[2]) + 1, 14):
        shown = float(re.sub("[<>,%]", "", text).replace(MINUS, "-"))
        if holds(shown, round(scale * gate.limit, 13)) == outcome:
            break
        text = _with_minus(f"{scale * gate.compared:,.{places}f}{'%' * (scale == 100)}")
    return signed(text).replace("%", _POINTS) if gate.change else text


def significant(amount: float, digits: int = 4) -> str:
    """A threshold or a coefficient, whose scale could be anything."""
    rounded = float(f"{amount:.{digits}g}") if abs(amount) < 10**digits else round(amount)
    return _with_minus(f"{rounded + 0.0:,.15g}")


def in_full(amount: float) -> str:
    """A number that a reader will copy, such as the threshold to deploy, with every digit."""
    return _with_minus(repr(amount + 0.0).removesuffix(".0"))


def coefficient(amount: float) -> str:
    """Three decimal places, so that a column lines up, unless that would hide the number."""
    return _with_minus(f"{amount:,.3f}") if abs(amount) >= 0.001 else significant(amount, 2)


def p_clause(p: float) -> str:
    """A p-value in a sentence: "p = 0.04" or "p < 0.001"."""
    text = number(p, "p")
    sign, digits = (text[0], text[1:]) if text[0] in "<>" else ("=", text)
    return f"p\N{NO-BREAK SPACE}{sign}\N{NO-BREAK SPACE}{digits}"


def moment(time: str) -> str:
    """An ISO 8601 time, without a clock that says only midnight."""
    return re.sub(r"[T ]00:00:00(Z|\+00:00)?$", "", time).replace("T", " ")


def days(period: Period) -> str:
    """The first and last day of a period of dates, or its only one."""
    return " to ".join(dict.fromkeys(end.partition("T")[0] for end in (period.start, period.end)))


class Frequency(NamedTuple):
    """The words of "of 100 cases it finds 58"."""

    part: str
    whole: str
    cases: str = "cases"


def frequency(share: Estimate, in_hundreds: bool = False) -> Frequency | None:
    """So many of 100, or of as many more as keep the share from reading as none or all.

    A handful of rows is given as it is, since "50 of 100" would overstate one of two.
    `in_hundreds` is for a share that is no count of its rows, such as a weighted one.
    """
    if share.value is None:
        return None
    if share.n and share.n < _HANDFUL and not in_hundreds:
        whole = (f"the {share.n}", "cases") if share.n > 1 else ("the one", "case")
        return Frequency(str(round(share.value * share.n)), *whole)
    base = 100
    while 0 < share.value < 1 and _rounded(share.value * base, 0) in (0, base) and base < 10**12:
        base *= 10
    return Frequency(f"{_rounded(share.value * base, 0):,.0f}", f"{base:,}")


def _p_value(p: float) -> str:
    if not 0.001 <= p <= 0.99:
        return "<0.001" if p < 0.001 else ">0.99"
    return f"{p:.{3 if p < 0.1 else 2}f}"


def _change(amount: float | None, unit: Unit, like: list[Estimate]) -> str:
    """One too small for its digits is nought, as a bound such as ">−0.0001" is hard to read."""
    text = number(amount, unit, like)
    return number(0, unit, like) if text[0] in "<>" and abs(amount or 0) < 0.5 else text


def _is_nought(difference: Estimate) -> bool:
    """Two fits that agree in truth still differ by their tolerance."""
    ends = difference.low, difference.high
    return all(end is not None and abs(end) < 1e-7 for end in ends)


def _like_change(difference: Estimate) -> list[Estimate]:
    """With no interval to go by, a change gets the digits of one that is known to a point."""
    return [_TO_A_POINT if difference.low == difference.high else difference]


def _guides(estimate: Estimate, unit: Unit, column: Sequence[Estimate]) -> Sequence[Estimate]:
    """A column has one precision, with a digit more if that keeps some pair of ends apart.

    None of its estimates gets two digits more than it supports. One whose ends would still read
    the same keeps its own precision.
    """
    if unit not in _PLACES or not (known := [e for e in column if _width(e, unit) is not None]):
        return [estimate]
    places, fewest = _usual_places(known, unit), min(_places(each, unit) or 0 for each in known)
    places += any(_ROUNDING_NOISE < (_width(each, unit) or 0) < 10.0**-places for each in known)
    places = min(places, fewest + 1)
    if _ROUNDING_NOISE < (_width(estimate, unit) or 0) < 10.0**-places:
        return [estimate]
    return [Estimate(value=10, low=0, high=5 * 10.0**-places / (100 if unit == "percent" else 1))]


def _width(estimate: Estimate, unit: Unit) -> float | None:
    if estimate.low is None or estimate.high is None:
        return None
    return (estimate.high - estimate.low) * (100 if unit == "percent" else 1)


def _usual_places(estimates: Iterable[Estimate], unit: Unit) -> int:
    supported = [
        places for estimate in estimates if (places := _places(estimate, unit)) is not None
    ]
    return median_low(supported) if supported else 0 if unit == "percent" else 2


def _places(estimate: Estimate, unit: Unit) -> int | None:
    """The first place in which the interval spans at least four steps."""
    if (width := _width(estimate, unit)) is None:
        return None
    fewest, most = _PLACES[unit]
    if unit == "ratio" and abs(estimate.value or 0) < 10:
        fewest = 2 if abs(estimate.value or 0) < 2 else 1
    if width < _ROUNDING_NOISE:
        return most
    places = min(max(math.ceil(-math.log10(width / 4)), fewest), most)
    # Past the usual limit only if both ends would otherwise read the same.
    return max(places, math.ceil(-math.log10(width)))


def _fixed(amount: float, places: int, perfect: float | None, most: int) -> str:
    """Rounded, but never onto nought or `perfect`.

    A near miss gains a digit or two, as far as `most` places, or else becomes a bound.
    """
    landmark = _rounded(amount, places)
    if landmark not in (0, perfect) or abs(amount - landmark) < _ROUNDING_NOISE:
        return _with_minus(f"{landmark + 0.0:,.{places}f}")
    last = min(places + 2, max(places, most))
    for more in range(places + 1, last + 1):
        if (nearer := _rounded(amount, more)) != landmark:
            return _with_minus(f"{nearer:.{more}f}")
    step = math.copysign(10.0**-last, amount - landmark)
    return _with_minus(f"{'<' if step > 0 else '>'}{landmark + step:.{last}f}")


def _rounded(amount: float, places: int) -> float:
    """Halves go to the even digit, so that 0.325 and 32.5% agree and shares add up to 100%."""
    return float(round(Decimal(f"{amount:.14g}").scaleb(places)) / 10**places)


def _with_minus(text: str) -> str:
    return text.replace("-", MINUS)
