"""Audit a classifier and write the report. The public names load on first use."""

from importlib import import_module
from typing import TYPE_CHECKING

from reportgen.errors import InputError

if TYPE_CHECKING:
    from reportgen.api import Results, audit

__all__ = ["InputError", "Results", "__version__", "audit"]
__version__ = "0.2.0"


def __getattr__(name: str) -> object:
    if name in ("Results", "audit"):
        return getattr(import_module("reportgen.api"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
