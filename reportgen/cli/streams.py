"""Standard output and error that cannot fail, so that a command's status stays its own."""

import io
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import IO, Any, cast

from reportgen.cli.messages import print_warning


class _Lossy:
    """A stream that drops what it cannot write."""

    def __init__(self, stream: IO[Any]) -> None:
        self._stream = stream

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, content: str) -> int:
        self._attempt(self._stream.write, content)
        return len(content)

    def flush(self) -> None:
        self._attempt(self._stream.flush)

    def _attempt(self, action: Callable[..., object], *arguments: object) -> None:
        try:
            action(*arguments)
        except OSError as error:
            # Python flushes what is left when it exits, and a second failure would set the status.
            with Path(os.devnull).open("wb") as nowhere:
                os.dup2(nowhere.fileno(), self._stream.fileno())
            # A reader that closes its pipe, as `head` does, has had all that it wants.
            if not isinstance(error, BrokenPipeError):
                print_warning(f"The printed output is incomplete: {error.strerror}.")


@contextmanager
def lossy_streams() -> Iterator[None]:
    with ExitStack() as stack:
        for redirect, given in ((redirect_stderr, sys.stderr), (redirect_stdout, sys.stdout)):
            # It is None if the command was started with it closed.
            stream = given or stack.enter_context(Path(os.devnull).open("w"))
            if isinstance(stream, io.TextIOWrapper):
                # A terminal that lacks a character should not turn a finished run into a failure.
                stream.reconfigure(errors="backslashreplace")
            lossy = _Lossy(stream)
            stack.enter_context(redirect(cast(IO[str], lossy)))
            stack.callback(lossy.flush)
        yield
