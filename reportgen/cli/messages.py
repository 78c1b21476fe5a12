"""Text for a terminal, a CI log or a mail from cron, any of which may be passed on."""

import logging
import os
import re
import sys
import traceback
from collections.abc import Iterable

from reportgen import __version__
from reportgen.errors import without_passwords


def harmless(lines: Iterable[str]) -> str:
    """Users' names may hold control characters, which a terminal would obey."""
    return "\n".join(
        "".join(sign if sign.isprintable() else " " for sign in discreet(line)) for line in lines
    )


def discreet(text: str) -> str:
    """Without passwords, and with ~ for the home folder, which names its owner."""
    # Unlike Path.home, this never fails. In a container, the home folder can be the root.
    home = re.escape(os.path.expanduser("~"))  # noqa: PTH111
    return re.sub(rf"(?<![\w.:~/\\-]){home}(?<!/)(?=[/\\])", "~", without_passwords(text))


def print_error(message: str) -> None:
    """Later lines are indented, so that a name with a line break cannot pose as a message."""
    first, *rest = message.split("\n")
    print(harmless([f"Error: {first}", *(f"  {line}" for line in rest)]), file=sys.stderr)


def print_warning(message: str) -> None:
    print(harmless([f"Warning: {message}"]), file=sys.stderr)


def print_crash(error: BaseException, debug: bool) -> None:
    """Where it failed. A library's own message may quote the data, so it needs `debug`."""
    if debug:
        whole = "".join(traceback.format_exception(error)).splitlines()
        print(harmless([f"reportgen {__version__} failed unexpectedly.", *whole]), file=sys.stderr)
        return
    lines = [f"reportgen {__version__} failed unexpectedly. Traceback (most recent call last):"]
    lines += [
        f"  {frame.f_globals.get('__name__')}, line {line}, in {frame.f_code.co_name}"
        for frame, line in traceback.walk_tb(error.__traceback__)
    ]
    lines += [
        type(error).__name__,
        "Its message may quote your data, so it is not shown. To see it, add --debug.",
    ]
    print(harmless(lines), file=sys.stderr)


class WarningPrinter(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print_warning(record.getMessage())
