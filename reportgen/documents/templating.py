"""Fills a template in Jinja's sandbox, from the package or from a user's folder."""

import re
import traceback
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache, partial
from pathlib import Path, PurePosixPath

from jinja2 import (
    ChoiceLoader,
    Environment,
    FileSystemBytecodeCache,
    PackageLoader,
    PrefixLoader,
    StrictUndefined,
    TemplateNotFound,
    TemplateSyntaxError,
    pass_context,
)
from jinja2.sandbox import ImmutableSandboxedEnvironment

from reportgen import __version__
from reportgen.documents import escaping
from reportgen.documents.filters import FILTERS
from reportgen.documents.outline import HeadLoader, outline
from reportgen.documents.overrides import BUILT_IN, FolderLoader, embed, overriding
from reportgen.errors import InputError, did_you_mean

_PACKAGE = PackageLoader("reportgen.templates", "")
_PARTIAL = re.compile(r"sections/[^/]+\.html")
_ESCAPES = {".html": None, ".md": escaping.for_markdown, ".xml": escaping.for_xml}


def fill(name: str, context: Mapping[str, object], folder: Path | None = None) -> str:
    """The text of a document. Every value is escaped as that kind of document needs."""
    suffix = PurePosixPath(name).suffix
    if folder is None:
        return escaping.printable(_own_environment(suffix).get_template(name).render(context))
    names = overriding(folder, template_names())
    try:
        text = _environment(suffix, folder, names).get_template(name).render(context)
    except InputError:
        raise
    except Exception as error:
        raise _located(error, folder, names) from None
    if suffix == ".html":
        from reportgen.documents.outside import refuse_outside

        refuse_outside(text, folder, names)
    return escaping.printable(text)


def check_template(folder: Path | None) -> None:
    """Refuse stray files and bad syntax, which need no results to find."""
    if folder is None:
        return
    names, environment = overriding(folder, template_names()), _environment(".html", folder)
    try:
        for name in names:
            environment.get_template(name)
    except TemplateSyntaxError as error:
        raise _located(error, folder, names) from None


def template_names() -> list[str]:
    """Every template that a folder may override."""
    return [
        name
        for name in _PACKAGE.list_templates()
        if name.endswith((*_ESCAPES, ".css")) and not name.startswith("schedule/")
    ]


@cache
def _own_environment(suffix: str) -> Environment:
    environment = _environment(suffix)
    # The escaping and the release's options are compiled in, but are no part of Jinja's own key.
    pattern = f"reportgen-{__version__}{suffix}-%s.cache"
    with suppress(OSError, RuntimeError):  # There is no temporary folder that is safe to write to.
        environment.bytecode_cache = FileSystemBytecodeCache(pattern=pattern)
    return environment


def _environment(suffix: str, folder: Path | None = None, names: Iterable[str] = ()) -> Environment:
    """`names` are the templates of the folder."""
    theirs = [FolderLoader(folder)] if folder else []
    environment = ImmutableSandboxedEnvironment(
        loader=ChoiceLoader([HeadLoader(), PrefixLoader({BUILT_IN: _PACKAGE}), *theirs, _PACKAGE]),
        autoescape=True,
        finalize=_ESCAPES[suffix],
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        # Each template runs about once, so folding its constants costs more than it saves.
        optimized=False,
        auto_reload=False,
    )
    environment.filters.update(FILTERS, embed=partial(embed, folder))
    partials = {name for name in (*template_names(), *names) if _PARTIAL.fullmatch(name)}
    environment.globals["declared_sections"] = pass_context(partial(outline, partials))
    return environment


def _located(error: Exception, folder: Path, names: list[str]) -> InputError:
    """Jinja gives each template a frame in the traceback, under its own file and line."""
    own = {str(folder / name) for name in names}
    frames = traceback.extract_tb(error.__traceback__)
    blamed = [frame for frame in frames if frame.filename in own]
    built_in = [frame for frame in frames if PurePosixPath(frame.filename).suffix in _ESCAPES]
    if blamed:
        place = f"{blamed[-1].filename}, line {blamed[-1].lineno}"
    elif built_in:
        name = Path(built_in[-1].filename).name
        place = f"{folder} does not fit the built-in {name}, line {built_in[-1].lineno}"
    else:
        place = str(folder)
    problem = _problem(error, names)
    return InputError(f"{place}: {problem}{'' if problem.endswith(('.', '?')) else '.'}")


def _problem(error: Exception, names: list[str]) -> str:
    if isinstance(error, RecursionError):
        return f'a template calls on itself. For the one that it replaces, write "{BUILT_IN}/NAME"'
    if isinstance(error, TemplateNotFound):
        known = [*names, *(f"{at}{n}" for n in template_names() for at in ("", f"{BUILT_IN}/"))]
        return f'there is no template "{error.name}".{did_you_mean(str(error.name), known)}'
    if isinstance(error, TemplateSyntaxError):
        return str(error.message)
    return f"there is no key {error}" if isinstance(error, KeyError) else str(error)
