"""The command line: parse, call, print, exit. Nothing heavy is imported until a command runs."""

import logging
import sys
from typing import Annotated

import typer

from reportgen import __version__
from reportgen.cli import demo, render, run, schedule, verify
from reportgen.errors import InputError

app = typer.Typer(
    help="Audit a classifier and write the report, as HTML and PDF.",
    epilog="Start with: reportgen demo",
    no_args_is_help=True,
    add_completion=False,
    # Rich's tracebacks can show local variables, and those hold users' data.
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["--help", "-h"]},
)
app.command(epilog=run.EXAMPLES, no_args_is_help=True)(run.run)
app.command()(demo.demo)
app.command(epilog=render.EXAMPLES, no_args_is_help=True)(render.render)
app.command(epilog=verify.EXAMPLES, no_args_is_help=True)(verify.verify)
app.command(epilog=schedule.EXAMPLES, no_args_is_help=True)(schedule.schedule)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"reportgen {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    pass


def main() -> None:
    warnings = logging.StreamHandler()
    warnings.setFormatter(logging.Formatter("Warning: %(message)s"))
    logging.getLogger("reportgen").addHandler(warnings)
    try:
        app()
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
