"""`reportgen render`."""

from pathlib import Path
from typing import Annotated

import typer

from reportgen.cli.options import Debug, Formats, Paper, Quiet, Template, output

EXAMPLES = """Example:

reportgen render report/results.json --format pdf --paper Letter --out letter"""


def render(
    results: Annotated[
        Path, typer.Argument(metavar="RESULTS", help="A results.json, or the folder that holds it.")
    ],
    out: Annotated[Path | None, output("--out", "FOLDER", "Default: beside RESULTS.")] = None,
    formats: Formats = None,
    title: Annotated[str | None, output("--title", "TEXT", "Another title.")] = None,
    paper: Paper = None,
    template: Template = None,
    quiet: Quiet = False,
    debug: Debug = False,
) -> None:
    """Make the documents again from results.json alone."""
    from reportgen.cli.actions import render_again

    flags = {"out": out, "formats": formats, "title": title, "paper": paper, "template": template}
    render_again(results, {key: value for key, value in flags.items() if value}, quiet)
