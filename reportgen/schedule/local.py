"""Entries that run on this machine: a crontab line, or a systemd service and its timer."""

import os
import re
import shlex
import sys
import sysconfig
from pathlib import Path

from reportgen.errors import InputError
from reportgen.pipeline import check_output
from reportgen.schedule.entry import fill
from reportgen.schedule.job import Job, check_printable, warn_of_missing_tables
from reportgen.sources.database import PASSWORD_VARIABLE

CRON_BYTES = 998
"""The longest command that Debian's cron takes."""

_PLAIN_FOR_SYSTEMD = re.compile(r"[\w./=+-]+", re.ASCII)


def cron_entry(job: Job, history: Path | None = None) -> str:
    variables = [f"{name}={_for_cron(value)}" for name, value in _variables(job).items()]
    command = " ".join([*variables, *map(_for_cron, _command(job, history))])
    if (size := len(command.encode())) > CRON_BYTES:
        raise InputError(
            f"The command is {size:,} bytes long, and cron takes at most {CRON_BYTES}. "
            "Move the audit to a shorter path, or use --with systemd."
        )
    return fill("crontab", job=job, command=command, password=PASSWORD_VARIABLE)


def systemd_entry(job: Job, history: Path | None = None) -> str:
    words = _command(job, history)
    if not _PLAIN_FOR_SYSTEMD.fullmatch(words[0]):
        # systemd refuses some characters in a program's path, however they are quoted.
        words = ["/bin/sh", "-c", 'exec "$0" "$@"', *words]
    return fill(
        "systemd",
        job=job,
        # A dollar sign is special in a command, but not in the value of a variable.
        command=" ".join(_for_systemd(word.replace("$", "$$")) for word in words),
        variables=[_for_systemd(f"{name}={value}") for name, value in _variables(job).items()],
        password=PASSWORD_VARIABLE,
    )


def _command(job: Job, history: Path | None) -> list[str]:
    """Every path is absolute, since a scheduler has its own PATH and working folder."""
    warn_of_missing_tables(job)
    words = [*_program(), "run", str(job.audit), *job.flags]
    folder = history or job.settings.history or job.default_history
    # The audit file's own history is left to it, so that a later edit there takes effect.
    if history is not None or job.settings.history is None:
        words += ["--history", str(folder.absolute())]
    check_output(job.settings.model_copy(update={"history": folder}))
    return [check_printable(word) for word in words]


def _program() -> list[str]:
    script = Path(sysconfig.get_path("scripts")) / "reportgen"
    # Without -P, a folder named reportgen in the working folder would hide the package.
    return [str(script)] if script.is_file() else [sys.executable, "-P", "-m", "reportgen"]


def _variables(job: Job) -> dict[str, str]:
    """A trusted model's own code may be found only through PYTHONPATH."""
    folders = [folder for folder in os.environ.get("PYTHONPATH", "").split(os.pathsep) if folder]
    if not (job.settings.trust and folders):
        return {}
    absolute = os.pathsep.join(str(Path(folder).absolute()) for folder in folders)
    return {"PYTHONPATH": check_printable(absolute)}


def _for_cron(word: str) -> str:
    r"""Quoted for sh, in a form that means the same whether or not cron unescapes it first.

    Most crons end the command at a bare % and turn \% into %, and some turn \\ into \. So % is
    escaped outside the quotes, and a backslash is always followed by a quote.
    """
    pieces = filter(None, re.split(r"(%|\\)", word))
    return "".join(r"\%" if piece == "%" else shlex.quote(piece) for piece in pieces)


def _for_systemd(word: str) -> str:
    if _PLAIN_FOR_SYSTEMD.fullmatch(word):
        return word
    escaped = word.replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%")
    return f'"{escaped}"'
