"""What each section shows: a module's `view(results)` chooses, and its template has the words."""

from functools import cache
from importlib import import_module
from pkgutil import iter_modules

from reportgen.results.audit import Results


class Views:
    """`views.NAME` in a template: the view of the module NAME, made when it is first asked for."""

    def __init__(self, results: Results) -> None:
        self._view = cache(lambda name: import_module(f"{__name__}.{name}").view(results))

    def __getattr__(self, name: str) -> object:
        if name not in (module.name for module in iter_modules(__path__)):
            raise AttributeError(name)
        return self._view(name)
