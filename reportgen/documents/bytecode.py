"""Compiling the package's templates takes longer than a small audit, so it is done once."""

import pickle
import sys
from contextlib import suppress
from importlib.util import cache_from_source, find_spec
from pathlib import Path

import jinja2
from jinja2.bccache import Bucket


class TemplateBytecode(jinja2.FileSystemBytecodeCache):
    """Kept beside Python's own bytecode and on its terms: only where it may be written."""

    def __init__(self, suffix: str, options: Path) -> None:
        """`options` is the file that sets up Jinja, which decides what a template compiles to."""
        package = find_spec("reportgen.templates")
        assert package is not None and package.origin is not None
        folder = Path(cache_from_source(package.origin)).parent
        super().__init__(str(folder), f"%s{suffix}.jinja")
        self._compiler = f"{jinja2.__version__} {options.stat().st_mtime_ns}"

    def get_source_checksum(self, source: str) -> str:
        return super().get_source_checksum(f"{self._compiler} {source}")

    def load_bytecode(self, bucket: Bucket) -> None:
        # Jinja compiles afresh for a damaged body, but not for a damaged head.
        with suppress(pickle.UnpicklingError, EOFError):
            super().load_bytecode(bucket)

    def dump_bytecode(self, bucket: Bucket) -> None:
        if not sys.dont_write_bytecode:
            with suppress(OSError):
                super().dump_bytecode(bucket)
