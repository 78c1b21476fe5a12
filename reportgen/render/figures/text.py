"""Names and numbers as they are printed in a figure, and the room that they need."""

import unicodedata
from collections.abc import Sequence
from itertools import accumulate, dropwhile, takewhile

from reportgen.render.figures.backend import advance
from reportgen.render.figures.style import TEXT

_DIRECTION_CONTROLS = {"LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI"}


def width(words: str, size: float = TEXT) -> float:
    return size * sum(map(advance, words))


def widest(names: Sequence[str], size: float = TEXT) -> float:
    return max((width(name, size) for name in names), default=0.0)


def fit(names: Sequence[str], room: float, size: float = TEXT) -> list[str]:
    """Each name on one line of at most `room` points, cut where most of them stay distinct."""
    lines = [_one_line(name) for name in names]
    attempts = []
    for head in (0.6, 1.0, 0.3, 0.0):
        attempts.append([_shorten(line, room / size, head) for line in lines])
        if len(set(attempts[-1])) == len(set(lines)):
            break
    return max(attempts, key=lambda attempt: len(set(attempt)))


def number(value: float, digits: int = 12) -> str:
    """At most that many significant digits, though a whole part is never rounded."""
    if value and not 1e-4 <= abs(value) < 1e7:
        return _scientific(value, digits)
    whole_digits = len(str(round(abs(value))))
    return f"{value + 0.0:,.{max(digits, whole_digits)}g}".replace("-", "−")


def aligned_numbers(values: Sequence[float]) -> list[str]:
    """With the same number of decimals, or all with an exponent if any needs one."""
    written = [number(value) for value in values]
    if any("e" in each for each in written):
        return [_scientific(value, 12) if value else "0" for value in values]
    decimals = max((len(each.partition(".")[2]) for each in written), default=0)
    return [f"{value:,.{decimals}f}".replace("-", "−") if value else "0" for value in values]


def distinct_numbers(values: Sequence[float]) -> list[str]:
    """With three significant digits, or as many more as it takes to tell them apart."""
    for digits in range(3, 17):
        written = [number(value, digits) for value in values]
        if len(set(written)) == len(set(values)):
            break
    return written


def _scientific(value: float, digits: int) -> str:
    mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
    return f"{mantissa.rstrip('0').rstrip('.')}e{int(exponent)}".replace("-", "−")


def _one_line(name: str) -> str:
    # XML cannot hold control characters, and a direction control would reverse what follows.
    printable = (
        " "
        if unicodedata.category(character) in ("Cc", "Cs", "Cn")
        or unicodedata.bidirectional(character) in _DIRECTION_CONTROLS
        else character
        for character in unicodedata.normalize("NFC", name)
    )
    return " ".join("".join(printable).split()) or "(blank)"


def _shorten(line: str, ems: float, head: float) -> str:
    if width(line, 1) <= ems + 1e-6:
        return line
    ems -= advance("…")
    start = _leading(line, ems * head).rstrip()
    end = _leading(line[::-1], ems - width(start, 1))[::-1].lstrip() if head < 1 else ""
    return f"{start}…{''.join(dropwhile(_is_mark, end))}"


def _is_mark(character: str) -> bool:
    """An accent or a vowel sign, which means nothing without the letter before it."""
    return unicodedata.category(character).startswith("M")


def _leading(line: str, ems: float) -> str:
    fitting = takewhile(lambda used: used <= ems, accumulate(map(advance, line)))
    return line[: len(list(fitting))]
