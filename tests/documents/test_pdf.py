"""The PDF: its pages, its margins, and what happens when it cannot be made."""

import builtins
import io
import os
import platform
import re
import shutil
import subprocess
import sys
import unicodedata
from functools import cache

import pytest
from PIL import Image
from pypdf import PdfReader

from reportgen.documents.embedding import data_uri, svg_uri
from reportgen.documents.formats import make_documents
from reportgen.documents.pdf import to_pdf
from reportgen.errors import InputError
from reportgen.results.about import About
from reportgen.results.audit import to_json
from tests.documents.conftest import LONG, scored, words

COLUMN = 6.7 * 72
MARGIN = 56


def read(pdf):
    return PdfReader(io.BytesIO(pdf))


@cache
def page_texts(pdf):
    # On a machine that lacks a glyph, pypdf reads that font's two-byte codes as two characters.
    return [page.extract_text().replace("\0", "") for page in read(pdf).pages]


@cache
def word_boxes(pdf):
    command = ["pdftotext", "-bbox", "-", "-"]
    return subprocess.run(command, input=pdf, capture_output=True, check=True).stdout.decode()


def claims_pdf_a(pdf):
    metadata = read(pdf).root_object["/Metadata"].get_data()
    return b'pdfaid:part="3" pdfaid:conformance="A"' in metadata


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="pdftotext is not on the PATH")
def test_no_text_lies_outside_the_margins(documents, any_case):
    boxes = word_boxes(documents.pdf(any_case))
    margin = (float(re.search(r'<page width="([\d.]+)"', boxes)[1]) - COLUMN) / 2
    placed = re.findall(r'xMin="([-\d.]+)".*?xMax="([-\d.]+)".*?>(.*?)</word>', boxes)
    assert len(placed) > 300
    outside = [
        word
        for left, right, word in placed
        if float(left) < margin - 1 or float(right) > margin + COLUMN + 1
    ]
    assert outside == []


@pytest.mark.parametrize(("case", "size"), [("trained", (595, 842)), ("by time", (612, 792))])
def test_the_paper_is_the_one_asked_for(documents, case, size):
    page = read(documents.pdf(case)).pages[0].mediabox
    assert (round(page.width), round(page.height)) == size


def test_the_contents_give_the_page_of_each_bookmark(documents):
    pdf = read(documents.pdf("trained"))
    front = "".join("".join(page.extract_text() for page in pdf.pages[:2]).split())
    sections = [
        mark for mark in pdf.outline[1] if isinstance(mark, dict) and mark.title[0].isdigit()
    ]
    assert len(sections) > 8
    for mark in sections:
        entry = f"{mark.title}{pdf.get_destination_page_number(mark) + 1}"
        assert entry.replace(" ", "") in front


def test_no_section_starts_on_page_one_and_no_page_is_left_nearly_empty(documents, any_case):
    pdf = read(documents.pdf(any_case))
    sections = [m for m in pdf.outline[1] if isinstance(m, dict) and m.title[0].isdigit()]
    assert pdf.get_destination_page_number(sections[0]) == 1
    assert all(len(text) > 500 for text in page_texts(documents.pdf(any_case))[:-1])


def test_page_one_holds_the_whole_summary(documents, any_case):
    first = " ".join(page_texts(documents.pdf(any_case))[0].split())
    assert re.search(r"Of the \d+ checks", first)
    assert not re.search(r"in\s+full\.|no\s+verdict\.", page_texts(documents.pdf(any_case))[1])


def test_page_one_gives_up_detail_for_larger_type(documents, tmp_path):
    style = '{% include "builtin/report.css" %} @media print { html { font-size: 12.5pt; } }'
    (tmp_path / "report.css").write_text(style)
    made = make_documents(documents.results("24 rows"), ["html", "pdf"], template=tmp_path)
    usual, larger = (
        " ".join(page_texts(pdf)[0].split())
        for pdf in (documents.pdf("24 rows"), made.files["report.pdf"])
    )
    meaning = "The harmonic mean"
    assert meaning in usual and meaning not in larger
    assert "so there is no verdict." in larger
    assert meaning in words(made.files["report.html"].decode()).partition("Contents")[0]


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="pdftotext is not on the PATH")
def test_no_page_but_the_first_and_last_ends_early(documents, any_case):
    for page in word_boxes(documents.pdf(any_case)).split("<page ")[2:-1]:
        foot = float(re.search(r'height="([\d.]+)"', page)[1]) - MARGIN
        lowest = max(y for y in map(float, re.findall(r'yMax="([\d.]+)"', page)) if y < foot + 4)
        assert (foot - lowest) / (foot - MARGIN) < 0.36


def test_no_page_ends_with_a_heading_and_its_opening_sentence(documents, any_case):
    opening = r'</span>([^<]+)</h2>\s*<p class="lead">(.*?)</p>(?!\s*</section>)'
    stranded = [
        "".join(words(f"<body>{heading}{lead}").split())
        for heading, lead in re.findall(opening, documents.paged(any_case), re.DOTALL)
    ]
    assert stranded
    for text in page_texts(documents.pdf(any_case)):
        page = "".join(text.split())
        for start in stranded:
            # Only the running head and the page number can follow the last line.
            after = page.partition(start)[2]
            assert not re.match(r"Page\d+of\d+|Modelaudit:", after)


def test_a_long_class_name_wraps_and_stays_out_of_the_matrix(documents):
    text = "".join(page_texts(documents.pdf("8 long classes")))
    matrix = text.partition("Predicted")[2].partition("Right answers")[0]
    assert LONG in "".join(matrix.split())
    assert LONG not in matrix


def test_the_results_are_attached_byte_for_byte(documents):
    attached = read(documents.pdf("third night")).attachments
    assert dict(attached) == {"results.json": [to_json(documents.results("third night"))]}


def test_it_is_tagged_and_names_its_title_author_language_and_standard(documents):
    pdf, results = read(documents.pdf("third night")), documents.results("third night")
    assert (pdf.metadata.title, pdf.metadata.author) == (results.title, "Screening team")
    assert pdf.metadata.creation_date == results.provenance.created.replace(microsecond=0)
    assert pdf.root_object["/Lang"] == "en-GB"
    assert pdf.root_object["/MarkInfo"]["/Marked"]
    assert claims_pdf_a(documents.pdf("third night"))


@pytest.mark.skipif(not shutil.which("verapdf"), reason="verapdf is not on the PATH")
def test_verapdf_accepts_it_as_pdf_a_3a(documents, tmp_path):
    for case in ("trained", "third night", "30 classes", "awkward names"):
        (tmp_path / f"{case}.pdf").write_bytes(documents.pdf(case))
    command = ["verapdf", "--flavour", "3a", "--format", "text", *tmp_path.iterdir()]
    assert subprocess.run(command, capture_output=True, text=True).stdout.count("PASS ") == 4


def test_a_process_with_a_bare_environment_makes_the_same_bytes(documents, tmp_path):
    (tmp_path / "results.json").write_bytes(to_json(documents.results("third night")))
    bare = {"PATH": os.defpath, "HOME": os.devnull, "LC_ALL": "C", "DISPLAY": ":99"}
    command = [sys.executable, "-m", "reportgen", "render", "results.json", "--quiet"]
    subprocess.run(command, cwd=tmp_path, env=bare, check=True)
    assert (tmp_path / "report.html").read_bytes() == documents.html("third night").encode()
    assert (tmp_path / "report.pdf").read_bytes() == documents.pdf("third night")


@pytest.mark.parametrize("name", ["陽性", "Болен", "مريض"])
def test_other_scripts_are_printed_or_warned_of_once(name, caplog):
    pdf = make_documents(scored(class_names={"1": name}), ["pdf"]).files["report.pdf"]
    if caplog.records:
        assert ["Install a font" in record.getMessage() for record in caplog.records] == [True]
    else:
        assert set(name) <= set(unicodedata.normalize("NFKC", read(pdf).pages[0].extract_text()))


def test_a_logo_cannot_make_the_pdf_read_a_file(documents, tmp_path):
    (tmp_path / "other.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg"/>')
    image = f'<image width="9" height="9" href="{(tmp_path / "other.svg").as_uri()}"/>'
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9">{image}</svg>'
    about = About(logo=svg_uri(svg))
    made = make_documents(documents.results("labels").model_copy(update={"about": about}), ["pdf"])
    assert "refers to no other file" in str(made.pdf_failure)


def test_a_cmyk_image_withdraws_the_claim_to_pdf_a(documents, caplog):
    picture = io.BytesIO()
    Image.new("CMYK", (4, 4)).save(picture, "JPEG")
    page = f'<html lang="en"><img alt="Logo" src="{data_uri(".jpg", picture.getvalue())}">'
    assert not claims_pdf_a(to_pdf(page, documents.results("labels")))
    assert "Save the image as RGB" in caplog.text


def test_a_logo_that_cannot_be_drawn_is_the_users_to_fix(documents):
    about = About(logo="data:image/png;base64,AAAA")
    made = make_documents(documents.results("labels").model_copy(update={"about": about}), ["pdf"])
    assert isinstance(made.pdf_failure, InputError)
    assert "logo" in str(made.pdf_failure)


def test_markup_in_the_title_is_printed_on_every_page(documents):
    texts = page_texts(documents.pdf("awkward names"))
    assert all('<script>alert("{{ 7 * 7 }}")' in text for text in texts)


def test_a_file_is_never_fetched(documents, tmp_path):
    logo = tmp_path / "logo.svg"
    logo.write_text('<svg xmlns="http://www.w3.org/2000/svg"/>')
    with pytest.raises(InputError, match="data: URL"):
        to_pdf(f'<img src="{logo.as_uri()}">', documents.results("labels"))


def test_a_figure_that_cannot_be_drawn_is_a_failure(documents):
    with pytest.raises(RuntimeError, match="could not be typeset"):
        to_pdf(
            '<html lang="en"><img alt="x" src="data:image/svg+xml,broken">',
            documents.results("labels"),
        )


def test_characters_that_no_font_has_get_one_warning(documents, caplog):
    page = "<html lang='en'><p>\U0010fff0 \U0010fff1 \U0010fff0</p>"
    assert not claims_pdf_a(to_pdf(page, documents.results("labels")))
    assert [record.name for record in caplog.records] == ["reportgen"]
    assert "Install a font" in caplog.text


def test_a_machine_without_pango_is_told_its_install_command(documents, monkeypatch):
    results, real_import = documents.results("labels"), builtins.__import__

    def without_pango(name, *rest, **named):
        if name == "weasyprint":
            raise OSError("cannot load library 'libpango-1.0-0'")
        return real_import(name, *rest, **named)

    monkeypatch.setattr(builtins, "__import__", without_pango)
    monkeypatch.setattr(sys, "platform", "linux")
    monkeypatch.setattr(
        platform, "freedesktop_os_release", lambda: {"ID": "ubuntu", "ID_LIKE": "debian"}
    )
    with pytest.raises(InputError, match="apt-get install libpango"):
        to_pdf("<p>Report</p>", results)
