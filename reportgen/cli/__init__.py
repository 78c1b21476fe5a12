"""The command line: parse, call, print, exit. Nothing heavy is imported until a command runs."""

import logging
import sys
from typing import Annotated, Any

import typer

from reportgen import __version__
from reportgen.cli import demo, render, run, schedule, verify
from reportgen.cli.messages import WarningPrinter, discreet, print_crash, print_error
from reportgen.cli.options import NO_VALUE
from reportgen.cli.streams import lossy_streams
from reportgen.errors import InputError

# Typer exports no name for it, and takes it from Click or from its own copy, by version.
UsageError: Any = typer.BadParameter.__base__
_WARNINGS = WarningPrinter()

app = typer.Typer(
    help="Audit a classifier and write the report, as HTML and PDF.",
    epilog="Start with: reportgen demo",
    no_args_is_help=True,
    add_completion=False,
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
        typer.Option(
            "--version",
            metavar=NO_VALUE,
            callback=_print_version,
            is_eager=True,
            help="Show the version.",
        ),
    ] = False,
) -> None:
    pass


def main() -> None:
    logging.getLogger("reportgen").addHandler(_WARNINGS)
    with lossy_streams():
        sys.exit(_exit_status())


def _exit_status() -> int:
    asked = {"debug": False}
    try:
        # On Windows, Typer would expand a glob, or a % in a query, even within quotes.
        return app(standalone_mode=False, windows_expand_args=False, obj=asked) or 0
    except UsageError as error:
        error.message = discreet(error.message)
        error.show()
    except InputError as error:
        print_error(str(error))
    except Exception as error:
        # Even asking whether a path exists can fail, as in a folder that may not be entered.
        if not (isinstance(error, OSError) and error.filename):
            print_crash(error, asked["debug"])
            return 1
        print_error(f"{error.filename} cannot be used: {error.strerror}.")
    return 2
