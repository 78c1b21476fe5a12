"""The error that users see: what is wrong, where, and how to fix it."""

import re
from collections.abc import Iterable
from difflib import get_close_matches

# A path drops one of a URL's two slashes, and ODBC's settings come percent-encoded.
_PASSWORD_IN_URL = re.compile(r"(\w:/+[^\s/:]*:).+(?=@)")
_PASSWORD_IN_QUERY = re.compile(r"((?:[?&;]|%3B)\w*(?:password|passwd|pwd)(?:=|%3D))[^&\s]+", re.I)


class InputError(ValueError):
    """Bad input or usage. The message names the place, the cause and the fix.

    The command prints it alone and exits with status 2.
    """


def did_you_mean(name: str, choices: Iterable[str]) -> str:
    """A sentence, with a leading space, that offers the nearest choice; empty if none is near."""
    by_folded = {choice.casefold(): choice for choice in choices}
    nearest = get_close_matches(name.casefold(), by_folded, n=1)
    return f' Did you mean "{by_folded[nearest[0]]}"?' if nearest else ""


def listed(names: Iterable[object], most: int = 8) -> str:
    """Quoted names for a message, cut short after `most` unless only one more remains."""
    quoted = [f'"{name}"' for name in names]
    if len(quoted) > most + 1:
        return f"{', '.join(quoted[:most])} and {len(quoted) - most:,} more"
    if len(quoted) < 2:
        return "".join(quoted)
    return f"{', '.join(quoted[:-1])} and {quoted[-1]}"


def missing_extra(extra: str, purpose: str) -> InputError:
    """The error for a feature whose optional dependency is not installed."""
    return InputError(
        f'{purpose} needs the "{extra}" extra. '
        f'In a clone of reportgen, run: pip install ".[{extra}]"'
    )


def without_passwords(text: str) -> str:
    """The text with stars for the password of any URL in it."""
    return _PASSWORD_IN_QUERY.sub(r"\1***", _PASSWORD_IN_URL.sub(r"\1***", text))
