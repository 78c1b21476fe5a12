"""The checks of a report, in order, and what they leave unchecked."""

from pathlib import Path

from reportgen.documents.templating import check_template
from reportgen.errors import InputError, listed
from reportgen.progress import Progress, silent
from reportgen.results.audit import Results
from reportgen.settings.gather import gather
from reportgen.settings.model import Settings
from reportgen.verify.documents import PDF_PAGES, check_documents, templates_of
from reportgen.verify.libraries import installed
from reportgen.verify.locate import Places, default_root
from reportgen.verify.outcome import Verification, conclusion
from reportgen.verify.recompute import check_results
from reportgen.verify.report import Report, open_report


def verify_report(
    path: Path,
    root: Path | None = None,
    audit: Path | None = None,
    template: Path | None = None,
    trust: bool = False,
    progress: Progress = silent,
) -> list[Verification]:
    report = open_report(path)
    results, settings = report.results, _audit_settings(audit)
    if root is not None and not root.is_dir():
        raise InputError(f"--root {root} is not a folder. Give the folder that holds the inputs.")
    if template is None and settings is not None and templates_of(results) is not None:
        template = settings.template
    check_template(template)
    folder = root or (settings.root if settings else default_root(path, results.data.sources))
    places = Places(folder.absolute(), settings, root_first=root is not None)

    outcomes = check_results(report, places, trust, progress)
    outcomes += check_documents(report, template, progress)
    if conclusion(outcomes) == "differs":
        outcomes += _possible_causes(results, outcomes)
    return outcomes + _beyond(report)


def _audit_settings(audit: Path | None) -> Settings | None:
    if audit is not None and audit.suffix.lower() != ".toml":
        raise InputError("--audit takes an audit file, ending in .toml. For a folder, use --root.")
    return None if audit is None else gather(audit, {})


def _possible_causes(results: Results, outcomes: list[Verification]) -> list[Verification]:
    causes = [
        f"The report was made with {name} {then}, and this machine has {now or 'none'}."
        for name, then in results.provenance.versions.items()
        if (now := installed(name)) != then
    ]
    differing = [outcome.subject for outcome in outcomes if outcome.status == "differs"]
    if differing == [PDF_PAGES]:
        causes.append("Other fonts, or another version of Pango, can lay a PDF out differently.")
    note = Verification("note", "Possible causes other than an edit", tuple(causes))
    return [note] if causes else []


def _beyond(report: Report) -> list[Verification]:
    results = report.results
    unchecked = {
        "Who made the report, and when": True,
        "What the report says under [about], which is its author's word": results.about,
        "The baseline's own figures, findings and settings; verify that report": results.baseline,
        "The earlier runs of the history, and which of them is the baseline": results.history,
        f"Other files of the report: {listed(report.others)}": report.others,
    }
    return [Verification("beyond", subject) for subject, applies in unchecked.items() if applies]
