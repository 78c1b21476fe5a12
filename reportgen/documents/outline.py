"""The report's sections, in order. Each is a partial that opens by declaring itself."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import PurePosixPath

from jinja2 import BaseLoader, Environment, TemplateNotFound
from jinja2.runtime import Context

from reportgen.documents.overrides import BUILT_IN
from reportgen.errors import InputError

_HEAD = "head"
"""Under this prefix, a partial ends with its declaration."""

_UP_TO_DECLARATION = re.compile(r".*?\{%[-+]?\s*set\s+section\s*=.*?%\}", re.DOTALL)


@dataclass(frozen=True)
class Section:
    id: str
    place: float
    """Sections are sorted by this."""
    heading: str
    when: object = True
    """Whether the section applies to these results."""
    otherwise: str | None = None
    """The reason that the methods give if it does not."""


class HeadLoader(BaseLoader):
    """The rest of a partial may take for granted that its section applies, so it is not run."""

    def get_source(
        self, environment: Environment, template: str
    ) -> tuple[str, str | None, Callable[[], bool] | None]:
        prefix, _, name = template.partition("/")
        if prefix != _HEAD or environment.loader is None:
            raise TemplateNotFound(template)
        source, filename, is_current = environment.loader.get_source(environment, name)
        if not (head := _UP_TO_DECLARATION.match(source)):
            raise TemplateNotFound(template)
        return head[0], filename, is_current


def outline(partials: Iterable[str], context: Context) -> list[Section]:
    """Those of the partials that declare a section, whether or not it applies."""
    declared = (_declared(name, context) for name in partials)
    return sorted(filter(None, declared), key=lambda section: (section.place, section.id))


def _declared(name: str, context: Context) -> Section | None:
    """An override that declares nothing keeps the declaration of the partial that it replaces."""
    try:
        head = context.environment.select_template(
            [f"{_HEAD}/{name}", f"{_HEAD}/{BUILT_IN}/{name}"]
        )
    except TemplateNotFound:
        return None
    fields = vars(head.make_module(context.get_all()))["section"]
    try:
        return Section(PurePosixPath(name).stem, **fields)
    except TypeError as error:
        raise InputError(
            f"{head.filename}: a section needs a place and a heading, and may have when and "
            f"otherwise ({error})."
        ) from None
