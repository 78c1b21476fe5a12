"""A nightly job: an audit file that has been checked, and the time of day to run it."""

import hashlib
import logging
import os
import re
import unicodedata
from dataclasses import dataclass
from datetime import time
from pathlib import Path

from reportgen.checks.run import check_accepted
from reportgen.dataset.load import parse_row_filters
from reportgen.documents.templating import check_template
from reportgen.errors import InputError, without_passwords
from reportgen.evaluation.about import read_about
from reportgen.gates.planning import check_spelling
from reportgen.gates.syntax import parse_gate
from reportgen.models.loading.saved import open_saved
from reportgen.settings.gather import gather
from reportgen.settings.model import Settings
from reportgen.sources.locations import STDIN, is_url, matching_files, sqlite_file
from reportgen.store.results_file import read_results


@dataclass(frozen=True)
class Job:
    audit: Path
    """Absolute, with links kept, so that the job follows a link such as `current`."""
    at: time
    settings: Settings

    @property
    def name(self) -> str:
        """Safe as a unit's name, a file's name and a YAML scalar."""
        stem = self.audit.parent.name if self.audit.stem == "audit" else self.audit.stem
        words = re.findall(r"[a-z0-9]+", stem.lower()[:60])
        # Two names in another script would otherwise come to the same unit.
        return "-".join(["reportgen", *words, *([] if stem.isascii() else [short_hash(stem)])])

    @property
    def default_history(self) -> Path:
        """Audit files in one folder must not share a history, or they would share a baseline."""
        stem = self.audit.stem
        return self.audit.with_name("history" if stem == "audit" else f"{stem}-history")

    @property
    def clock(self) -> str:
        return self.at.strftime("%H:%M")

    @property
    def flags(self) -> list[str]:
        return ["--quiet", "--trust"] if self.settings.trust else ["--quiet"]

    @property
    def tables(self) -> list[str]:
        return [table for table in (self.settings.data, self.settings.train) if table is not None]

    @property
    def holds_password(self) -> bool:
        return any(without_passwords(url) != url for url in self._servers)

    @property
    def needs_password(self) -> bool:
        """Whether a password, if there is one, has to come from the environment."""
        return bool(self._servers) and not self.holds_password

    @property
    def _servers(self) -> list[str]:
        return [table for table in self.tables if is_url(table) and not sqlite_file(table)]


def plan_job(audit: str, at: str, trust: bool = False) -> Job:
    """Make every check that needs no data, so that a mistake shows now and not at night."""
    if is_url(audit) or not audit.lower().endswith(".toml"):
        # The argument is not repeated, as it may be a URL with a password.
        raise InputError(
            'AUDIT must be an audit file, ending in .toml. Put the table in one, as data = "...", '
            'with target = "..." and any other settings.'
        )
    path = Path(audit).absolute()
    if ".." in path.parts:
        path = path.parent.resolve() / path.name
    job = Job(path, _time_of_day(at), gather(path, {"trust": trust}))
    if STDIN in job.tables:
        raise InputError(
            f"{audit} reads standard input, and a scheduled job has none. "
            "Name a file, a glob or a database there."
        )
    _check(job.settings)
    return job


def warn_of_missing_tables(job: Job) -> None:
    """Only a warning, since tonight's export may not be there yet."""
    for table in job.tables:
        file = sqlite_file(table) if is_url(table) else table
        if file is not None and not matching_files(str(file)):
            logging.getLogger("reportgen").warning(
                "There is nothing at %s now. The job fails unless it is there by %s.",
                file,
                job.clock,
            )


def check_printable(word: str) -> str:
    """Entries are read line by line, and none has a way to quote a line break."""
    if any(unicodedata.category(sign) in ("Cc", "Cs", "Zl", "Zp") for sign in word):
        raise InputError(
            f"{word!r} holds a line break, a control character or bytes that are not text, "
            "which a schedule cannot hold. Rename it."
        )
    return word


def short_hash(name: str) -> str:
    return hashlib.sha256(os.fsencode(name)).hexdigest()[:8]


def _time_of_day(text: str) -> time:
    parts = re.fullmatch(r"([01]?[0-9]|2[0-3]):([0-5][0-9])", text.strip())
    if parts is None:
        raise InputError(f'--at cannot be "{text}". Give a time on the 24-hour clock, as in 02:00.')
    return time(int(parts[1]), int(parts[2]))


def _check(settings: Settings) -> None:
    check_accepted(settings.accept)
    for gate in settings.gates:
        check_spelling(parse_gate(gate))
    read_about(settings.about)
    check_template(settings.template)
    if settings.baseline is not None:
        read_results(settings.baseline)
    parse_row_filters(settings)
    open_saved(settings, settings.root)
