"""A setting has three spellings. Messages are written with the flag, and respelt at the edge."""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager

from reportgen.errors import InputError

_SINGULAR = ("feature", "format", "gate", "model", "score", "slice", "threshold")
"""A list's flag names one item."""
_VALUE = r""""[^"]*"|\d+(?:\.\d+)?\b|(?:probability|higher|lower|confidence|html|utf-16-le)\b"""
# Quoted text is the user's own, and may look like a flag.
_FLAG = re.compile(rf'"[^"]*"|(?<![\w-])--([a-z][a-z-]*[a-z])(?: ({_VALUE}))?')


def flag_of(key: str) -> str:
    return "--" + (key[:-1] if key[:-1] in _SINGULAR else key).replace("_", "-")


def key_of(flag: str) -> str:
    return (f"{flag}s" if flag in _SINGULAR else flag).replace("-", "_")


@contextmanager
def spelt_as(keys: Collection[str], equals: str) -> Iterator[None]:
    """Errors raised within name these settings by their keys, as in `keep="age > 17"`."""

    def respelt(found: re.Match[str]) -> str:
        key, value = key_of(found[1] or ""), found[2]
        if key not in keys:
            return found[0]
        if value is None:
            return f"`{key}`"
        return f'{key}{equals}"{value}"' if value[0].isalpha() else f"{key}{equals}{value}"

    try:
        yield
    except InputError as error:
        error.args = (_FLAG.sub(respelt, str(error)),)
        raise
