"""Hold a report's inputs against the hashes that it records."""

from collections.abc import Sequence
from pathlib import PurePath

from reportgen.results.audit import Results
from reportgen.results.data import Source
from reportgen.settings.model import Settings
from reportgen.sources.locations import Role, file_source, is_url, matching_files
from reportgen.verify.outcome import Verification

DATA = "The data"
_ROLES: dict[Role, str] = {"data": DATA, "train": "The training table"}


def check_table_files(stored: Results, settings: Settings) -> list[Verification]:
    outcomes = []
    for role, subject in _ROLES.items():
        location = getattr(settings, role)
        if location is None or not is_url(location):
            files = () if location is None else matching_files(location)
            found = [file_source(file, role, settings.root) for file in files]
            if found or _sources(stored, role):
                outcomes.append(_compare(subject, _sources(stored, role), found))
    # A model's file is recorded with the model, so one listed here was never an input.
    if strays := _sources(stored, "model"):
        outcomes.append(_compare("The list of inputs", strays, []))
    return outcomes


def check_model_files(stored: Results, settings: Settings) -> list[Verification]:
    infos = {model.info.name: model.info for model in stored.models}
    return [
        _compare(
            f'The model "{name}"',
            [source] if name in infos and (source := infos[name].file) else [],
            [file_source(model.file, "model", settings.root)],
        )
        for name, model in settings.models.items()
        if model.file is not None
    ]


def check_queries(stored: Results, fresh: Results, settings: Settings) -> list[Verification]:
    """A query's rows are hashed as they are read, so this has to follow the recomputing."""
    return [
        _compare(subject, _sources(stored, role), _sources(fresh, role))
        for role, subject in _ROLES.items()
        if is_url(getattr(settings, role) or "")
    ]


def _sources(results: Results, role: str) -> list[Source]:
    return [source for source in results.data.sources if source.role == role]


def _compare(subject: str, recorded: Sequence[Source], found: Sequence[Source]) -> Verification:
    if [source.sha256 for source in recorded] == [source.sha256 for source in found]:
        # Folders depend on where the root is, so only the files' own names are compared.
        misnamed = tuple(
            f"The report calls it {then.name}, but it was made from {now.name}."
            for then, now in zip(recorded, found, strict=True)
            if then.kind == "file" and PurePath(then.name).name != PurePath(now.name).name
        )
        if misnamed:
            return Verification("differs", subject, misnamed)
        names = found[0].name if len(found) == 1 else f"{len(found):,} files"
        return Verification("matches", f"{subject} ({names}), by SHA-256")
    if len(recorded) == len(found) == 1:
        return Verification("differs", subject, (_changed(recorded[0], found[0]),))
    then, now = ({source.name: source for source in side} for side in (recorded, found))
    details = [f"{name} is in the report, but was not found." for name in then if name not in now]
    details += [f"{name} was found, but is not in the report." for name in now if name not in then]
    details += [
        _changed(source, now[name])
        for name, source in then.items()
        if name in now and source.sha256 != now[name].sha256
    ]
    return Verification("differs", subject, tuple(details))


def _changed(recorded: Source, found: Source) -> str:
    what = f"The query's result from {found.name}" if found.kind == "database" else found.name
    return (
        f"{what} has changed: its SHA-256 begins {found.sha256[:12]}, "
        f"and the report's {recorded.sha256[:12]}."
    )
