"""The libraries that made a report, against those of this machine."""

import platform
from collections.abc import Iterable
from importlib.metadata import PackageNotFoundError, version

from reportgen import __version__
from reportgen.results.audit import Results


def other_libraries(results: Results, names: Iterable[str]) -> str:
    """Those of `names` that made the report in another version, as a phrase; empty if none."""
    then = results.provenance.versions
    return " and ".join(f"{n} {then[n]}" for n in names if n in then and then[n] != installed(n))


def installed(name: str) -> str | None:
    own = {"reportgen": __version__, "python": platform.python_version()}
    # The name is the report's, and is looked up as part of a path.
    if name in own or not name.replace("-", "_").isidentifier():
        return own.get(name)
    try:
        return version(name)
    except PackageNotFoundError:
        return None
