"""The PDF: its pages, its margins, and what happens when it cannot be made."""

import builtins
import io
import platform
import re
import shutil
import subprocess
import sys

import pytest
from pypdf import PdfReader

from reportgen.errors import InputError
from reportgen.render.pdf import to_pdf

COLUMN = 6.7 * 72


def read(pdf):
    return PdfReader(io.BytesIO(pdf))


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="pdftotext is not on the PATH")
def test_no_text_lies_outside_the_margins(documents, any_case):
    command = ["pdftotext", "-bbox", "-", "-"]
    done = subprocess.run(command, input=documents.pdf(any_case), capture_output=True, check=True)
    boxes = done.stdout.decode()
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
    assert all(len(page.extract_text()) > 500 for page in pdf.pages[:-1])


def test_markup_in_the_title_is_printed_on_every_page(documents):
    pages = read(documents.pdf("awkward names")).pages
    assert all('<script>alert("{{ 7 * 7 }}")' in page.extract_text() for page in pages)


def test_a_file_is_never_fetched(documents, tmp_path):
    logo = tmp_path / "logo.svg"
    logo.write_text('<svg xmlns="http://www.w3.org/2000/svg"/>')
    with pytest.raises(InputError, match="data: URL"):
        to_pdf(f'<img src="{logo.as_uri()}">', documents.results("labels"))


def test_a_figure_that_cannot_be_drawn_is_a_failure(documents):
    with pytest.raises(RuntimeError, match="could not be typeset"):
        to_pdf('<img src="data:image/svg+xml,broken">', documents.results("labels"))


def test_characters_that_no_font_has_get_one_warning(documents, caplog):
    to_pdf("<p>\U0010fff0 \U0010fff1 \U0010fff0</p>", documents.results("labels"))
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
