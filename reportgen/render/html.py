"""The report as one HTML file, from the templates."""

import base64
import json
import re
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Protocol

from jinja2 import PackageLoader, StrictUndefined
from jinja2.sandbox import ImmutableSandboxedEnvironment

from reportgen.render import numbers, tables
from reportgen.results.audit import Results


class Picture(Protocol):
    """A drawn figure, with its size in inches."""

    @property
    def svg(self) -> str: ...
    @property
    def width(self) -> float: ...
    @property
    def height(self) -> float: ...


def to_html(results: Results, figures: Mapping[str, Picture]) -> str:
    """The whole report. Equal results and figures give the same text."""
    return (
        _environment()
        .get_template("report.html")
        .render(
            results=results,
            figures=figures,
            data=results.data,
            split=results.split,
            glossary=results.glossary,
            model=results.models[0],
        )
    )


@cache
def _environment() -> ImmutableSandboxedEnvironment:
    environment = ImmutableSandboxedEnvironment(
        loader=PackageLoader("reportgen.templates", ""),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        # Each template runs about once, so folding its constants costs more than it saves.
        optimized=False,
        auto_reload=False,
    )
    filters = (
        numbers.coefficient,
        numbers.count,
        numbers.counted,
        numbers.frequency,
        numbers.interval,
        numbers.moment,
        numbers.number,
        numbers.p_clause,
        numbers.percent,
        numbers.signed,
        numbers.significant,
        numbers.value,
        tables.beside,
        tables.column,
        tables.complement,
        tables.fold_names,
        tables.labels,
        tables.largest,
        tables.matrix,
        tables.mistakes,
        tables.needing,
        tables.picked,
        tables.present,
        tables.reasons,
        tables.weakest_first,
        curled,
        font_uri,
        setting,
        svg_uri,
        upper_first,
    )
    environment.filters.update({function.__name__: function for function in filters})
    return environment


def svg_uri(svg: str) -> str:
    """A figure as the source of an image, which keeps its ids and styles to itself."""
    return _data_uri("image/svg+xml", svg.encode())


def font_uri(name: str) -> str:
    """One of the package's own fonts."""
    fonts = {font.name: font for font in (files("reportgen.templates") / "fonts").iterdir()}
    return _data_uri("font/woff2", fonts[name].read_bytes())


def setting(value: object) -> str:
    """A setting's value as text."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def upper_first(clause: str) -> str:
    """A clause at the start of a sentence. Jinja's `capitalize` would turn AUC into Auc."""
    return clause[:1].upper() + clause[1:]


def curled(sentence: str) -> str:
    """A sentence of the results, with curly quotes. The names inside them stay as they are."""
    return re.sub(
        r"""(?<!\w)"([^"]*)"(?!\w)|(?<=\w)'(?=s\b)""",
        lambda mark: "’" if mark[1] is None else f"“{mark[1]}”",
        sentence,
    )


def _data_uri(media_type: str, content: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"
