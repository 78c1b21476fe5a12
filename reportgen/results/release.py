"""Which reportgen made some results, and how it stands to this one."""

import hashlib
import re
from functools import cache
from importlib.resources import files
from pathlib import Path

from reportgen import __version__
from reportgen.results.audit import Provenance

_TEMPLATE_SUFFIXES = (".html", ".css", ".md", ".xml")


@cache
def build_digest() -> str:
    """Of this copy's code and templates. Two clones can share a version and differ in words."""
    code, templates = (Path(str(files(name))) for name in ("reportgen", "reportgen.templates"))
    # An installed wheel holds these two folders within the package, and a clone beside it.
    paths = [p for p in code.rglob("*.py") if p.parent.name not in ("examples", "templates")]
    paths += [path for path in templates.rglob("*") if path.suffix in _TEMPLATE_SUFFIXES]
    # Git may change line endings.
    contents = sorted(path.read_bytes().replace(b"\r\n", b"\n") for path in paths)
    return hashlib.sha256(b"".join(contents)).hexdigest()[:12]


def other_release(provenance: Provenance) -> str | None:
    """The name of the release that made the results, unless it is this very one."""
    version = provenance.versions.get("reportgen", "of an unknown version")
    if version != __version__:
        return f"reportgen {version}"
    if provenance.build != build_digest():
        return f"another build of reportgen {version} ({provenance.build or 'unnamed'})"
    return None


def is_later(version: str) -> bool:
    return _numbers(version) > _numbers(__version__)


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d{1,9}", version)[:3]]
