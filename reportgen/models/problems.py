"""Catch what libraries warn of, and put their warnings and errors into plain words."""

import re
import threading
import warnings
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from reportgen.results.model import FitProblem

NOT_CONVERGED = (
    "The solver stopped before it converged, so the figures may understate the model. "
    "Raise max_iter, or put the features on similar scales."
)

_ABOUT_CODE = (
    DeprecationWarning,
    FutureWarning,
    ImportWarning,
    PendingDeprecationWarning,
    ResourceWarning,
)
_LONGEST = 300
_FOLDERS = re.compile(r"(?<![\w:/.])(?:[A-Za-z]:)?(?:[/\\]+[\w.\-][\w.\-'() ]*)+[/\\]+(?=[\w.\-])")
_CLOCK_OR_ADDRESS = re.compile(r"\[\d\d:\d\d:\d\d\] | at 0x[0-9a-fA-F]+")

_thread = threading.local()
_lock = threading.Lock()
_listeners = 0
_hook = ExitStack()


@contextmanager
def caught_warnings() -> Iterator[list[Warning]]:
    """Collect this thread's warnings.

    `warnings.catch_warnings` swaps process-wide state, so fits in threads would take each other's
    warnings. Here the first thread in installs one hook, and the last one out removes it.
    """
    global _listeners
    outer = getattr(_thread, "caught", None)
    caught: list[Warning] = []
    _thread.caught = caught
    with _lock:
        if not _listeners:
            _hook.enter_context(warnings.catch_warnings(action="always"))
            warnings.showwarning = _collect
        _listeners += 1
    try:
        yield caught
    finally:
        _thread.caught = outer
        with _lock:
            _listeners -= 1
            if not _listeners:
                _hook.close()


def _collect(message: Warning | str, *place: Any, **more: Any) -> None:
    caught = getattr(_thread, "caught", None)
    if caught is not None and isinstance(message, Warning):
        caught.append(message)


def as_problems(caught: Iterable[Warning], fit: str | None = None) -> tuple[FitProblem, ...]:
    """Warnings about the code, such as notices of deprecation, say nothing of the model."""
    fits = () if fit is None else (fit,)
    return merge_problems(
        FitProblem(kind="not_converged", message=NOT_CONVERGED, fits=fits)
        if _is_about_convergence(warning)
        else FitProblem(kind="warning", message=gist(warning), fits=fits)
        for warning in caught
        if not isinstance(warning, _ABOUT_CODE)
    )


def merge_problems(problems: Iterable[FitProblem]) -> tuple[FitProblem, ...]:
    """Each problem once, with all the fits that had it."""
    merged: dict[str, FitProblem] = {}
    for problem in problems:
        earlier = merged.get(problem.message, problem)
        fits = tuple(dict.fromkeys(earlier.fits + problem.fits))
        merged[problem.message] = problem.model_copy(update={"fits": fits})
    return tuple(merged.values())


def gist(error: BaseException) -> str:
    """The opening of a library's message, as a sentence."""
    text = shareable(str(error).strip().partition("\n\n")[0]) or type(error).__name__
    return text if text.endswith((".", "?", "…")) else f"{text.rstrip(':')}."


def shareable(text: str) -> str:
    """One short line, without the folders, clock times and addresses of this machine."""
    line = " ".join(_CLOCK_OR_ADDRESS.sub("", _FOLDERS.sub("", text)).split())
    return line if len(line) <= _LONGEST else f"{line[:_LONGEST]}…"


def _is_about_convergence(warning: Warning) -> bool:
    return type(warning).__name__ == "ConvergenceWarning"
