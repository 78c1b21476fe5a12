"""A GitHub Actions workflow, with its paths relative to the repository."""

import logging
import shlex
import sys
from pathlib import Path

from reportgen.errors import InputError
from reportgen.gates.syntax import parse_gate
from reportgen.schedule.entry import fill
from reportgen.schedule.install import requirements
from reportgen.schedule.job import Job, check_printable, short_hash, warn_of_missing_tables
from reportgen.settings.model import ReviewSettings
from reportgen.sources.database import PASSWORD_VARIABLE
from reportgen.sources.locations import input_files

_log = logging.getLogger("reportgen")


def github_entry(job: Job, install: str | None = None) -> str:
    repository = _repository(job.audit)
    packages = requirements(job.settings, install, repository)
    audit = f"./{job.audit.relative_to(repository).as_posix()}"
    formats = dict.fromkeys([*job.settings.formats, "md"])
    command = ["reportgen", "run", audit, *job.flags, "--format", ",".join(formats)]
    _check_for_runner(job, repository)
    return fill(
        "github.yml",
        job=job,
        # Audit files of the same name in two folders must not share a history.
        key=f"{job.name}-{short_hash(audit)}",
        needs_history=_needs_history(job.settings),
        python=f"{sys.version_info.major}.{sys.version_info.minor}",
        packages=_for_workflow(packages),
        command=_for_workflow(command),
        password=PASSWORD_VARIABLE,
    )


def _repository(audit: Path) -> Path:
    for folder in audit.parents:
        if (folder / ".git").exists():
            return folder
    _log.warning(
        "%s is in no git repository, so the workflow expects it at the top of one.", audit.name
    )
    return audit.parent


def _needs_history(settings: ReviewSettings) -> bool:
    """Whether a gate would pass unchecked if the history were lost."""
    return settings.baseline is None and any(parse_gate(gate).change for gate in settings.gates)


def _for_workflow(words: list[str]) -> str:
    line = shlex.join(map(check_printable, words))
    # GitHub would evaluate an expression even inside the shell's quotes.
    return line.replace("${{", "$''{{")


def _check_for_runner(job: Job, repository: Path) -> None:
    if job.holds_password:
        raise InputError(
            f"{job.audit.name} holds a database password, and a workflow needs that file in the "
            f"repository. Take it out of the URL, and store it as the secret {PASSWORD_VARIABLE}."
        )
    warn_of_missing_tables(job)
    for file in input_files(job.settings):
        if not file.resolve().is_relative_to(repository.resolve()):
            _log.warning(
                "%s is outside the repository. Add a step that fetches it before the audit.", file
            )
