"""`reportgen schedule`."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from reportgen.cli.options import NO_VALUE, Debug
from reportgen.errors import InputError

EXAMPLES = """Examples:

reportgen schedule audit.toml --at 02:00

reportgen schedule audit.toml --at 02:00 --with systemd

reportgen schedule audit.toml --at 02:00 --with github --install vendor/reportgen"""


class Scheduler(StrEnum):
    CRON = "cron"
    SYSTEMD = "systemd"
    GITHUB = "github"


def schedule(
    audit: Annotated[str, typer.Argument(metavar="AUDIT", help="An audit file (.toml).")],
    at: Annotated[
        str, typer.Option(metavar="HH:MM", help="The time of day: local, or UTC for github.")
    ] = "02:00",
    scheduler: Annotated[
        Scheduler, typer.Option("--with", case_sensitive=False, help="What runs the job.")
    ] = Scheduler.CRON,
    history: Annotated[
        Path | None,
        typer.Option(
            metavar="FOLDER", help="Keeps every run. Default: as AUDIT says, or beside it."
        ),
    ] = None,
    install: Annotated[
        str | None,
        typer.Option(
            metavar="SOURCE",
            help="For github: a git URL of reportgen, or its path in the repository. "
            "Default: where this copy came from.",
        ),
    ] = None,
    trust: Annotated[
        bool,
        typer.Option(
            "--trust", metavar=NO_VALUE, help="Let the job run code, such as a pickled model."
        ),
    ] = False,
    debug: Debug = False,
) -> None:
    """Print a cron, systemd or GitHub Actions entry that runs an audit daily.

    Nothing is installed.
    """
    if scheduler is Scheduler.GITHUB and history is not None:
        raise InputError("A workflow keeps its history in GitHub's cache. Leave --history out.")
    if scheduler is not Scheduler.GITHUB and install is not None:
        raise InputError(f"--install goes with --with github; {scheduler} runs this very copy.")
    from reportgen.schedule.github import github_entry
    from reportgen.schedule.job import plan_job
    from reportgen.schedule.local import cron_entry, systemd_entry

    job = plan_job(audit, at, trust)
    match scheduler:
        case Scheduler.CRON:
            entry = cron_entry(job, history)
        case Scheduler.SYSTEMD:
            entry = systemd_entry(job, history)
        case Scheduler.GITHUB:
            entry = github_entry(job, install)
    try:
        # The paths must reach the scheduler as they are, whatever the terminal's encoding.
        sys.stdout.buffer.write(f"{entry}\n".encode())
        sys.stdout.buffer.flush()
    except OSError as error:
        raise InputError(f"The entry cannot be written: {error.strerror}.") from None
