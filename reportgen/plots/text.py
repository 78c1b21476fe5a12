"""Names and numbers as a plot prints them, and the room that they need."""

import unicodedata
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import accumulate, dropwhile, takewhile

BEFORE_ANCHOR = {"left": 0.0, "center": 0.5, "right": 1.0}
"""The share of a text that comes before the point that it is aligned on."""
_DIRECTION_CONTROLS = {"LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI"}


def font_file() -> str:
    """matplotlib's own DejaVu Sans: on every machine, and as wide as any that a reader gets."""
    from matplotlib import get_data_path

    return f"{get_data_path()}/fonts/ttf/DejaVuSans.ttf"


def width(text: str) -> float:
    """In ems."""
    return sum(map(_advance, text))


def widest(texts: Iterable[str]) -> float:
    return max(map(width, texts), default=0.0)


def shortened(names: Sequence[str], ems: float) -> list[str]:
    """Each name on one line of at most that width, cut where most of them stay distinct."""
    lines = [_one_line(name) for name in names]
    attempts = [[_cut(line, ems, head) for line in lines] for head in (0.6, 1.0, 0.3, 0.0)]
    return max(attempts, key=lambda attempt: len(set(attempt)))


def number(value: float, digits: int = 12) -> str:
    """At most that many significant digits, though a whole part is never rounded."""
    if value and not 1e-4 <= abs(value) < 1e7:
        mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
        return f"{mantissa.rstrip('0').rstrip('.')}e{int(exponent)}".replace("-", "−")
    whole_digits = len(str(round(abs(value))))
    return f"{value + 0.0:,.{max(digits, whole_digits)}g}".replace("-", "−")


def needs_shaping(text: str) -> bool:
    """Whether its letters join, stack or run from the right."""
    return any(_is_mark(each) or unicodedata.bidirectional(each) in ("R", "AL") for each in text)


@cache
def _advance(character: str) -> float:
    from matplotlib.font_manager import get_font
    from matplotlib.ft2font import LoadFlags

    font = get_font(font_file())
    font.set_size(1, 72)
    if glyph := font.get_char_index(ord(character)):
        return font.load_glyph(glyph, LoadFlags.NO_HINTING).linearHoriAdvance / 2**16
    return 1.15  # The box that matplotlib lays out in its place. An ideograph is narrower.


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


def _cut(line: str, ems: float, head: float) -> str:
    """`head` is the share of the room that goes before the ellipsis."""
    if width(line) <= ems:
        return line
    ems -= width("…")
    start = _leading(line, ems * head).rstrip()
    end = _leading(line[::-1], ems - width(start))[::-1].lstrip() if head < 1 else ""
    return f"{start}…{''.join(dropwhile(_is_mark, end))}"


def _leading(line: str, ems: float) -> str:
    fitting = takewhile(lambda used: used <= ems, accumulate(map(_advance, line)))
    return line[: len(list(fitting))]


def _is_mark(character: str) -> bool:
    """An accent or a vowel sign, which means nothing without the letter before it."""
    return unicodedata.category(character).startswith("M")
