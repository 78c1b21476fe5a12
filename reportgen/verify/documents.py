"""Check a report's documents against its own results, by making them again."""

from pathlib import Path

from reportgen.documents.formats import FIGURES_FOLDER, METRICS_FILE, Documents, make_documents
from reportgen.errors import InputError, listed
from reportgen.progress import Progress
from reportgen.results.audit import RESULTS_FILE, Results
from reportgen.results.release import other_release
from reportgen.store.publish import format_of
from reportgen.store.results_file import from_json
from reportgen.verify.compare import first_change
from reportgen.verify.libraries import other_libraries
from reportgen.verify.outcome import Verification, blocked, from_differences
from reportgen.verify.pdf import attached_results, pdf_differences
from reportgen.verify.releases import check_metrics_file, left_to
from reportgen.verify.report import PDF_FILE, Report

PDF_PAGES = "The PDF's pages"

_TEMPLATED = ("html", "pdf", "md", "junit")
_DRAWN_BY = {"svg": ("matplotlib",), "html": ("matplotlib",), "pdf": ("matplotlib", "weasyprint")}


def check_documents(
    report: Report, template: Path | None, progress: Progress
) -> list[Verification]:
    if not report.documents:
        return []
    results, names = report.results, list(report.documents)
    formats = {kind for name in names if (kind := format_of(name))}
    try:
        if release := other_release(results.provenance):
            return _of_other_release(report, release)
        made = make_documents(results, formats, progress=progress, template=template)
    except Exception as error:
        # Edited results can break a template in any way, and none is a pass.
        return [blocked("The documents", error)]
    outcomes = {name: _check(name, report, made) for name in names}

    doubted = [
        name
        for name, outcome in outcomes.items()
        if outcome.status == "differs" and format_of(name) in _TEMPLATED
    ]
    if doubted and (cause := _wrong_templates(results, made, template)):
        outcomes |= {
            name: Verification("blocked", outcomes[name].subject, (cause,)) for name in doubted
        }
    figures = [outcomes.pop(name) for name in names if format_of(name) == "svg"]
    return [*outcomes.values(), *_figures(figures, report, made), *_attachment(report)]


def _of_other_release(report: Report, release: str) -> list[Verification]:
    outcomes = _attachment(report)
    if METRICS_FILE in report.documents:
        outcomes.append(check_metrics_file(report.results, report.documents[METRICS_FILE]))
    names = {name.partition("/")[0] for name in report.documents} - {METRICS_FILE}
    if names:
        outcomes.append(left_to(release, f"The documents {listed(sorted(names))}"))
    return outcomes


def templates_of(results: Results) -> object:
    """The hash of the overriding templates that the documents were made with, if any."""
    return results.provenance.settings.get("template")


def _wrong_templates(results: Results, made: Documents, template: Path | None) -> str | None:
    recorded = templates_of(results)
    if recorded is not None and template is None:
        return "It was made with templates of its own. Give their folder with --template."
    if recorded == templates_of(from_json(made.files[RESULTS_FILE], RESULTS_FILE)):
        return None
    if recorded is None:
        return "It was made with the built-in templates. Leave --template out."
    return f"It was made with other templates than those now in {template}."


def _check(name: str, report: Report, made: Documents) -> Verification:
    found, expected = report.documents[name], made.files.get(name)
    subject = PDF_PAGES if name == PDF_FILE else name
    if name == PDF_FILE and made.pdf_failure is not None:
        return blocked(subject, made.pdf_failure)
    if expected is None:
        details = ["These results give no such file."]
    elif found == expected:
        details = []
    elif name == PDF_FILE:
        try:
            details = pdf_differences(found, expected, "It")
        except InputError as error:
            details = [str(error)]
        if not details:
            caveat = "It was saved again since, so it was compared by content and not by bytes."
            return Verification("matches", subject, (caveat,))
    else:
        details = _text_differences(found, expected)
    libraries = _DRAWN_BY.get(format_of(name) or "", ())
    if details and (other := other_libraries(report.results, libraries)):
        return left_to(other, subject, details)
    return from_differences(subject, details)


def _text_differences(found: bytes, expected: bytes) -> list[str]:
    # Git and mail programs change line endings, and nothing else with them.
    theirs, ours = (
        content.replace(b"\r\n", b"\n").decode(errors="surrogateescape")
        for content in (found, expected)
    )
    return [] if theirs == ours else [f"It {first_change(theirs, ours)}"]


def _figures(checked: list[Verification], report: Report, made: Documents) -> list[Verification]:
    if not checked:
        return []
    if unchecked := [one for one in checked if one.status == "blocked"]:
        return [Verification("blocked", f"{FIGURES_FOLDER}/", unchecked[0].details[:1])]
    details = [f"{one.subject}: {detail}" for one in checked for detail in one.details]
    details += [
        f"{name} is missing."
        for name in made.files
        if format_of(name) == "svg" and name not in report.documents
    ]
    return [from_differences(f"{FIGURES_FOLDER}/", details)]


def _attachment(report: Report) -> list[Verification]:
    """A PDF on its own is where the results came from, so there is nothing to compare."""
    if PDF_FILE not in report.documents or not report.is_folder:
        return []
    subject = "The results attached to the PDF"
    try:
        attached = from_json(attached_results(report.documents[PDF_FILE], "It"), "The attachment")
    except InputError as error:
        return [Verification("differs", subject, (str(error),))]
    if attached == report.results:
        return [Verification("matches", subject)]
    return [Verification("differs", subject, (f"They are not those of {RESULTS_FILE}.",))]
