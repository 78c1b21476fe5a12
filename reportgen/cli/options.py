"""The groups of `--help`, and the options that several commands share."""

from pathlib import Path
from typing import Annotated, Any

import typer

NO_VALUE = ""
"""The metavar of a switch. Typer would show <bool>, as if the switch took a value."""


def _group(panel: str) -> Any:
    def option(flag: str, metavar: str, text: str) -> Any:
        return typer.Option(flag, metavar=metavar, help=text, rich_help_panel=panel)

    return option


table = _group("Table")
columns = _group("Columns")
models = _group("Models and predictions")
splits = _group("Splits")
analysis = _group("Analysis")
review = _group("Gates and history")
output = _group("Output")
running = _group("Running")

Formats = Annotated[
    list[str] | None,
    output(
        "--format", "LIST", "Any of html, pdf, md, junit, svg and predictions. Default: html,pdf."
    ),
]
Paper = Annotated[str | None, output("--paper", "SIZE", "A4 (the default) or Letter.")]
Template = Annotated[
    Path | None, output("--template", "FOLDER", "Templates that override the built-in ones.")
]
Quiet = Annotated[bool, running("--quiet", NO_VALUE, "Print only failures.")]


def _note_debug(context: typer.Context, debug: bool) -> bool:
    """For the handler of crashes, which is outside every command."""
    context.ensure_object(dict)["debug"] = debug
    return debug


Debug = Annotated[
    bool,
    typer.Option(
        "--debug",
        metavar=NO_VALUE,
        callback=_note_debug,
        help="Show a crash's whole traceback, which may quote the data.",
        rich_help_panel="Running",
    ),
]
