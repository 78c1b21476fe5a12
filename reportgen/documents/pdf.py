"""The HTML report as a PDF. This is the only module that imports WeasyPrint."""

import contextlib
import io
import logging
import platform
import sys
import threading
from collections.abc import Iterator
from functools import partial
from types import ModuleType
from typing import Any

from reportgen.errors import InputError, listed
from reportgen.logs import logging_from
from reportgen.results.audit import RESULTS_FILE, Results, to_json

_TYPESETTING = threading.Lock()
_PANGO_COMMANDS = {
    "debian": "sudo apt-get install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0",
    "fedora": "sudo dnf install pango",
    "rhel": "sudo dnf install pango",
    "suse": "sudo zypper install libpango-1_0-0",
    "arch": "sudo pacman -S pango",
    "alpine": "apk add pango",
    "darwin": "brew install pango",
    "win32": "pacman -S mingw-w64-ucrt-x86_64-pango (in an MSYS2 shell)",
}


def to_pdf(html: str, results: Results, restyled: bool = False) -> bytes:
    """Typeset `html`, which may refer to nothing but data: URLs, as a tagged PDF/A-3.

    `restyled` says that a user's templates made the page, so that a fault in it may be theirs.
    """
    with _laid_out(html) as (document, records):
        created = results.provenance.created.isoformat(timespec="seconds")
        document.metadata.created = document.metadata.modified = created
        document.metadata.attachments = [_attached(_weasyprint(), results)]
        pdf: bytes = document.write_pdf(pdf_variant="pdf/a-3a", finisher=partial(_finish, records))
    # WeasyPrint only logs a plot that it cannot draw, and a report with a hole must not ship.
    errors = [record.getMessage()[:200] for record in records if record.levelno >= logging.ERROR]
    if any(_is_users_image(record, results, restyled) for record in records):
        raise InputError(
            "The PDF cannot draw the logo, or an image of the template. Check that the file "
            "is whole, is of the kind that its name says, and refers to no other file."
        )
    if errors:
        raise RuntimeError(f"The PDF could not be typeset: {errors[0]}")
    return pdf


def fits_page_one(html: str) -> bool:
    """Whether the element with the id "page-one" ends on the first page."""
    with _laid_out(html) as (document, _):
        return not any("page-one" in page.anchors for page in document.pages[1:])


@contextlib.contextmanager
def _laid_out(html: str) -> Iterator[tuple[Any, list[logging.LogRecord]]]:
    """WeasyPrint's document, and what it logs until the block ends."""
    weasyprint = _weasyprint()
    fetcher = weasyprint.URLFetcher(allowed_protocols={"data"}, fail_on_errors=True)
    with _collected_log() as records:
        try:
            yield weasyprint.HTML(string=html, url_fetcher=fetcher).render(), records
        except weasyprint.urls.FatalURLFetchingError as error:
            raise InputError(
                f"The PDF may hold only what the page itself embeds: {error}. "
                "Put that file in the page as a data: URL."
            ) from None


def _is_users_image(record: logging.LogRecord, results: Results, restyled: bool) -> bool:
    if record.levelno < logging.ERROR or "image" not in str(record.msg).lower():
        return False
    return restyled or bool(results.about and results.about.logo)


def _attached(weasyprint: ModuleType, results: Results) -> object:
    return weasyprint.Attachment(
        file_obj=io.BytesIO(to_json(results)),
        name=RESULTS_FILE,
        description="The results that this report was made from",
        created=results.provenance.created,
        modified=results.provenance.created,
        relationship="Source",
    )


def _weasyprint() -> ModuleType:
    try:
        # Without Pango, the import prints its own advice before it raises.
        with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
            import weasyprint
    except OSError:
        raise InputError(
            "The PDF needs the Pango library, which this machine lacks. "
            f"{_pango_advice()}\nOr leave the PDF out with --format html."
        ) from None
    module: ModuleType = weasyprint
    return module


def _pango_advice() -> str:
    systems = [sys.platform]
    with contextlib.suppress(OSError):
        release = platform.freedesktop_os_release()
        systems += [release["ID"], *release.get("ID_LIKE", "").split()]
    for system in systems:
        if system in _PANGO_COMMANDS:
            return f"Install it with: {_PANGO_COMMANDS[system]}"
    return 'Install this system\'s "pango" package.'


class _Collector(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.records: list[logging.LogRecord] = []

    def emit(self, record: logging.LogRecord) -> None:
        self.records.append(record)


@contextlib.contextmanager
def _collected_log() -> Iterator[list[logging.LogRecord]]:
    """WeasyPrint's warnings and errors, kept from the caller's own log.

    The log belongs to the whole process, so one thread typesets at a time.
    """
    with _TYPESETTING, logging_from("weasyprint", logging.WARNING) as logger:
        collector, propagate = _Collector(), logger.propagate
        logger.addHandler(collector)
        logger.propagate = False
        try:
            yield collector.records
        finally:
            logger.removeHandler(collector)
            logger.propagate = propagate


def _finish(records: list[logging.LogRecord], document: Any, pdf: Any) -> None:
    """A PDF that breaks a rule of PDF/A is still written, but does not claim the standard."""
    faults = [fault for fault in (_missing_glyphs(records), _print_colours(pdf)) if fault]
    for fault in faults:
        logging.getLogger("reportgen").warning(fault)
    if faults:
        document.metadata.include_in_pdf(pdf, "a", version=None, conformance=None, compress=True)


def _missing_glyphs(records: list[logging.LogRecord]) -> str | None:
    missing = dict.fromkeys(
        record.args[0]
        for record in records
        if str(record.msg).startswith(".notdef glyph") and isinstance(record.args, tuple)
    )
    if not missing:
        return None
    return (
        f"No font on this machine has {listed(missing, most=4)}, so the PDF shows boxes in their "
        "place and is not PDF/A. Install a font for that script, such as one of the Noto family, "
        "and render again."
    )


def _print_colours(pdf: Any) -> str | None:
    streams = (getattr(each, "extra", {}) for each in pdf.objects)
    if not any(stream.get("ColorSpace") == "/DeviceCMYK" for stream in streams):
        return None
    return "The logo or another image is in CMYK, so the PDF is not PDF/A. Save the image as RGB."
