"""`reportgen verify`."""

from pathlib import Path
from typing import Annotated

import typer

from reportgen.cli.messages import harmless, print_crash
from reportgen.cli.options import NO_VALUE, Debug
from reportgen.errors import InputError

EXAMPLES = """Examples:

reportgen verify report

reportgen verify report.pdf --root exports/march

reportgen verify report.pdf --audit audit.toml"""

STATUSES = {"verified": 0, "incomplete": 2, "differs": 3}


def verify(
    report: Annotated[
        Path, typer.Argument(metavar="REPORT", help="A report's folder, PDF or results file.")
    ],
    root: Annotated[
        Path | None,
        typer.Option(
            metavar="FOLDER",
            help="Where the inputs are. Default: the audit file's folder, or the working one.",
        ),
    ] = None,
    audit: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="Your audit file: the gates to expect, and what a report withholds, as a query.",
        ),
    ] = None,
    template: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", help="The templates, if the report was made with any."),
    ] = None,
    trust: Annotated[
        bool,
        typer.Option(
            "--trust", metavar=NO_VALUE, help="Let the report run code, such as a pickled model."
        ),
    ] = False,
    debug: Debug = False,
) -> None:
    """Recompute a report from its inputs, and name what differs.

    Exits with 0 if it is verified, 3 if something differs, and 2 if it could not be checked.
    """
    from reportgen.cli.terminal import muted, progress_bar
    from reportgen.verify.outcome import account, conclusion
    from reportgen.verify.verify import verify_report

    try:
        # Warnings concern the making of a report, and may quote this one.
        with progress_bar(quiet=False) as progress, muted():
            outcomes = verify_report(report, root, audit, template, trust, progress)
    except InputError as error:
        # A line break in the report's text must not start a line of ours.
        raise InputError(harmless([str(error)])) from None
    for outcome in outcomes:
        if debug and outcome.crash is not None:
            print_crash(outcome.crash, debug)
    print(harmless(account(outcomes)))
    raise typer.Exit(STATUSES[conclusion(outcomes)])
