"""The report's sections, in order. Each is a partial that opens by declaring itself."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import PurePosixPath

from jinja2.runtime import Context

from reportgen.errors import InputError
from reportgen.render.overrides import BUILT_IN

_HEAD = re.compile(r".*?\{% set section = .*?%\}", re.DOTALL)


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


def outline(partials: Iterable[str], context: Context) -> list[Section]:
    """Those of the partials that declare a section, whether or not it applies."""
    declared = (_declared(name, context) for name in partials)
    return sorted(filter(None, declared), key=lambda section: (section.place, section.id))


def _declared(name: str, context: Context) -> Section | None:
    """Only the head is run, since the rest may take for granted that the section applies.

    An override that declares nothing keeps the declaration of the partial that it replaces.
    """
    environment = context.environment
    assert environment.loader is not None
    for candidate in (name, f"{BUILT_IN}/{name}"):
        source, filename, _ = environment.loader.get_source(environment, candidate)
        if head := _HEAD.match(source):
            code = environment.compile(head[0], candidate, filename)
            template = environment.template_class.from_code(environment, code, environment.globals)
            fields = vars(template.make_module(context.get_all()))["section"]
            try:
                return Section(PurePosixPath(name).stem, **fields)
            except TypeError as error:
                line = head[0].count("\n") + 1
                raise InputError(
                    f"{filename}, line {line}: a section needs a place and a heading, and may "
                    f"have when and otherwise ({error})."
                ) from None
        if PurePosixPath(name).name.startswith("_"):
            break
    return None
