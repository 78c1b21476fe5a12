"""`reportgen demo`."""

from pathlib import Path
from typing import Annotated

import typer

from reportgen.cli.options import Debug, Formats, Paper, Quiet


def demo(
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="Files already there are kept.")
    ] = Path("demo"),
    formats: Formats = None,
    paper: Paper = None,
    quiet: Quiet = False,
    debug: Debug = False,
) -> None:
    """Write the diabetes example into DIR and audit it into DIR/report."""
    from reportgen.cli.actions import copy_example, run_audit

    flags = {"out": folder / "report", "formats": formats, "paper": paper, "quiet": quiet}
    run_audit(str(copy_example(folder)), {key: value for key, value in flags.items() if value})
