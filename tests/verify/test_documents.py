import shutil
from contextlib import chdir
from pathlib import Path

import pytest
from pypdf import PdfWriter
from pypdf.annotations import FreeText

import reportgen
from reportgen.documents import formats
from reportgen.documents.formats import make_documents
from reportgen.errors import InputError
from reportgen.results.audit import to_json
from tests.verify.scores import table


def edit(path, old, new):
    content = Path(path).read_bytes()
    assert old in content
    Path(path).write_bytes(content.replace(old, new, 1))


def saved_again(change=lambda writer: None):
    writer = PdfWriter(clone_from="report/report.pdf")
    change(writer)
    writer.write("sent.pdf")
    return "sent.pdf"


@pytest.fixture(scope="module")
def typeset(tmp_path_factory):
    """Typesetting is slow, so the tests share one report with a PDF."""
    folder = tmp_path_factory.mktemp("typeset")
    table().to_csv(folder / "scores.csv", index=False)
    with chdir(folder):
        reportgen.audit("scores.csv", target="label", scores="score", formats="pdf", out="report")
    return folder


@pytest.fixture
def with_pdf(desk, typeset):
    shutil.copytree(typeset, desk.folder, dirs_exist_ok=True)


@pytest.fixture
def made_once(monkeypatch):
    """For a test that checks many PDFs against the same results."""
    made = {}

    def remembered(results, formats, **options):
        key = to_json(results), frozenset(formats)
        if key not in made:
            made[key] = make_documents(results, formats, **options)
        return made[key]

    monkeypatch.setattr("reportgen.verify.documents.make_documents", remembered)


def test_each_edited_document_is_named(desk):
    desk.run("--gate", "roc_auc >= 0.99", formats="html,md,junit,svg,predictions")
    assert "Matches: predictions.csv" in desk.verify(status=0)
    for name in ("report.html", "summary.md", "junit.xml"):
        edit(f"report/{name}", b"AUC", b"ACU")
    edit("report/metrics.csv", b",0.", b",0.9")
    edited, removed, *_ = sorted(Path("report/figures").iterdir())
    edit(edited, b"<path", b"<path opacity='0'")
    removed.rename(removed.with_name("planted.svg"))
    printed = desk.verify(status=3)
    for name in ("report.html", "summary.md", "junit.xml", "metrics.csv", "figures/"):
        assert f"DIFFERS: {name}" in printed
    assert f"{edited.name}: It has" in printed
    assert f"{removed.name} is missing" in printed
    assert "planted.svg: These results give no such file" in printed
    assert "Matches: The figures" in printed


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda lines: lines[:-1], "It has 300 lines; recomputed, 301."),
        (lambda lines: [*lines[:5], lines[5].rpartition(",")[0] + ",2", *lines[6:]], "line 6."),
        (lambda lines: [lines[0], lines[1].replace("test", "cv"), *lines[2:]], "line 2."),
    ],
    ids=["a row lost", "a score", "a word"],
)
def test_edited_predictions_are_named(desk, change, words):
    desk.run(formats="predictions")
    path = Path("report/predictions.csv")
    path.write_text("\n".join(change(path.read_text().splitlines())))
    printed = desk.verify(status=3)
    assert "DIFFERS: predictions.csv" in printed
    assert words in printed


def test_the_last_digits_of_a_prediction_are_no_difference(desk):
    desk.run(formats="predictions")
    path = Path("report/predictions.csv")
    header, first, *rest = path.read_text().splitlines()
    path.write_text("\n".join([header, f"{first}00000001", *rest]))
    desk.verify(status=0)


def test_a_new_title_reaches_every_document_and_displaces_none(desk):
    desk.run(formats="md,junit,predictions")
    assert desk.call("render", "report", "--title", "Second look", "--format", "md")[0] == 0
    assert not Path("report/previous").exists()
    assert "Second look" in Path("report/junit.xml").read_text(encoding="utf-8")
    assert "Matches: predictions.csv" in desk.verify(status=0)


def test_other_line_endings_are_no_difference(desk):
    desk.run()
    summary = Path("report/summary.md")
    summary.write_bytes(summary.read_bytes().replace(b"\n", b"\r\n"))
    desk.verify(status=0)


def test_a_title_changed_by_render_is_noted(desk):
    desk.run()
    desk.call("render", "report", "--format", "md", "--title", "Approved", "--paper", "Letter")
    assert "The title was changed" in desk.verify(status=0)


def test_results_under_another_name_are_checked_alone(desk):
    desk.run()
    shutil.copy("report/results.json", "report/march.json")
    printed = desk.verify(report="report/march.json", status=0)
    assert "Matches: summary.md" not in printed
    assert '"summary.md"' in printed


def test_a_pdfs_pages_must_match_its_true_attachment(desk, with_pdf, made_once):
    def reworded(writer):
        writer.pages[0].replace_contents(writer.pages[1].get_contents().clone(writer, True))

    def covered(writer):
        writer.add_annotation(0, FreeText(text="PASS", rect=(50, 600, 300, 700)))

    shutil.copy("report/report.pdf", "March audit.pdf")
    assert "Matches: The PDF's pages" in desk.verify(report="March audit.pdf", status=0)
    assert "saved again" in desk.verify(report=saved_again(), status=0)
    for change, named in (
        (reworded, "Page 1 has"),
        (covered, "Page 1 has the same words"),
        (lambda writer: writer.remove_page(len(writer.pages) - 1), "pages, and not"),
        (lambda writer: writer.add_attachment("more.txt", b"PASS"), "Its pages match, but"),
        (lambda writer: writer.add_metadata({"/Title": "Approved"}), "Its pages match, but"),
    ):
        printed = desk.verify(report=saved_again(change), status=3)
        assert named in printed
        assert "Matches: The figures" in printed


def test_a_pdf_from_another_run_is_not_this_folders(desk, typeset):
    desk.run("--threshold", 0.3)
    shutil.copy(typeset / "report/report.pdf", "report")
    printed = desk.verify(status=3)
    assert "DIFFERS: The results attached to the PDF" in printed
    assert "DIFFERS: The PDF's pages" in printed


def test_a_pdf_that_cannot_be_typeset_here_is_not_verified(desk, with_pdf, monkeypatch):
    def without_pango(*given, **options):
        raise InputError("The PDF needs the Pango library.")

    monkeypatch.setattr(formats, "to_pdf", without_pango)
    assert "COULD NOT CHECK: The PDF's pages\n  - The PDF needs the Pango" in desk.verify(status=2)


def test_a_pdf_without_results_is_refused(desk):
    writer = PdfWriter()
    writer.add_blank_page(100, 100)
    writer.write("blank.pdf")
    assert "no results.json attached" in desk.verify(report="blank.pdf", status=2)


@pytest.fixture
def house(desk):
    Path("house").mkdir()
    Path("house/summary.md").write_text("Our verdict: {{ results.verdict }}")
    desk.run("--template", "house")


def test_a_report_with_its_own_templates_is_checked_with_them(desk, house):
    desk.verify("--template", "house", status=0)
    edit("report/summary.md", b"ungated", b"pass")
    desk.verify("--template", "house", status=3)


def test_without_its_templates_a_report_is_neither_verified_nor_blamed(desk, house):
    assert "--template" in desk.verify(status=2)
    Path("house/summary.md").write_text("Another style")
    assert "other templates" in desk.verify("--template", "house", status=2)
