"""The report as one HTML file."""

from collections.abc import Mapping
from typing import Any

from jinja2 import PackageLoader, StrictUndefined
from jinja2.sandbox import SandboxedEnvironment

from reportgen.results.audit import Results


def to_html(results: Results, figures: Mapping[str, Any]) -> str:
    """The whole report."""
    environment = SandboxedEnvironment(
        loader=PackageLoader("reportgen.templates", ""), autoescape=True, undefined=StrictUndefined
    )
    return environment.get_template("report.html").render(results=results, figures=figures)
