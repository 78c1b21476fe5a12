"""A user's folder of templates."""

import io
import re
import subprocess
import sys
from pathlib import Path

import pytest
from pypdf import PdfReader

from reportgen.documents.formats import make_documents
from reportgen.documents.index import to_index
from reportgen.documents.templating import check_template, template_names
from reportgen.errors import InputError
from reportgen.results.audit import to_json
from tests.documents.conftest import HOUSE_STYLE, words


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "style" / "sections").mkdir(parents=True)
    (tmp_path / "private.svg").write_text("<svg/>")
    return tmp_path / "style"


@pytest.fixture
def render(documents, folder):
    def with_files(files, kind="html"):
        for name, text in files.items():
            (folder / name).write_text(text, encoding="utf-8")
        made = make_documents(documents.results("labels"), [kind], template=folder)
        return next(iter(made.files.values())).decode()

    return with_files


def test_one_partial_is_replaced_and_the_rest_stay(render):
    text = words(render({"sections/data.html": "<p>Ours: {{ data.rows_used }} rows.</p>"}))
    assert "Ours: 600 rows." in text
    assert "rows read were used" not in text
    assert "Confusion matrix" in text


def headings(page):
    return re.findall(r'<h2><span class="mark">(\d+) </span>([^<]+)', page)


def test_a_partial_that_declares_itself_is_a_numbered_section(render):
    ours = '{% set section = dict(place=45, heading="Policy") %}<p>{{ data.rows_used }} loans</p>'
    page = render({"sections/_policy.html": ours, "sections/_piece.html": "<p>No section</p>"})
    numbers, titles = zip(*headings(page), strict=True)
    assert titles[titles.index("Data") + 1 :][:2] == ("Policy", "Confusion matrix")
    assert list(map(int, numbers)) == list(range(1, len(titles) + 1))
    assert "600 loans" in words(page)
    assert "No section" not in page


def test_a_section_that_does_not_apply_is_not_run_and_the_methods_say_why(render):
    declared = 'dict(place=1, heading="Folds", when=model.cv, otherwise="there are none")'
    page = render(
        {"sections/_folds.html": f"{{% set section = {declared} %}}{{{{ model.cv.mean }}}}"}
    )
    assert "Folds: there are none." in words(page)


def test_a_declaration_may_be_spaced_in_any_way(render):
    page = render({"sections/_ours.html": '{%-set  section={"place": 1, "heading": "Ours"}-%}'})
    assert headings(page)[0] == ("1", "Ours")


def test_an_override_may_move_and_rename_its_section(render):
    page = render({"sections/glossary.html": '{% set section = dict(place=1, heading="Words") %}'})
    assert headings(page)[0] == ("1", "Words")
    assert "Glossary" not in words(page)


def test_a_declaration_with_an_unknown_key_names_its_file(render, folder):
    with pytest.raises(InputError, match=r"_ours.html: .*'haeding'"):
        render({"sections/_ours.html": '{% set section = dict(place=1, haeding="Ours") %}'})


def test_a_folder_with_no_template_changes_nothing(render, documents):
    assert render({"README.md": "", ".hidden": ""}) == documents.html("labels")


def test_the_stylesheet_can_extend_the_built_in_one_and_embed_a_font(render):
    css = '{% include "builtin/report.css" %} @font-face { src: url({{ "a.woff2" | embed }}) }'
    page = render({"report.css": css, "a.woff2": "font"})
    assert ".headline" in page
    assert "url(data:font/woff2;base64,Zm9udA==)" in page


def test_values_are_escaped_in_a_users_markdown_too(render):
    assert render({"summary.md": "# {{ data.target ~ '|*b*' }}"}, "md") == "# y\\|\\*b\\*\n"


@pytest.mark.parametrize(
    ("mistake", "said"),
    [
        ("{% if %}", "Expected an expression"),
        ("{{ resluts.title }}", "'resluts' is undefined"),
        ("{{ results.titel }}", "titel"),
        ("{{ 1 | cuont }}", "cuont"),
        ("{{ 1 / 0 }}", "division by zero"),
        ("{{ m.label('nothing') }}", "nothing"),
        ("{{ results.__class__.__name__ }}", "unsafe"),
        ("{{ glossary.clear() }}", "unsafe"),
        ("{% include 'sections/check.html' %}", 'Did you mean "sections/checks.html"?'),
        ("{% include 'sections/data.html' %}", "builtin/NAME"),
        ("{% include '../private.svg' %}", "there is no template"),
        ("{{ '../private.svg' | embed }}", "holds no file"),
        ("{{ 'README.md' | embed }}", "cannot be embedded"),
        ("<img alt='x' src='logo.png'>", '"logo.png"'),
        ("<link rel='stylesheet' href='theme.css'>", '"theme.css"'),
        ("<style>@import 'theme.css';</style>", '"theme.css"'),
        ("<p style='background: url(paper.png)'>", '"paper.png"'),
        ("<script>1</script>", "no script"),
        ("<img src='data:,'>", "description"),
    ],
)
def test_a_mistake_is_given_its_file_and_line(render, folder, mistake, said):
    with pytest.raises(InputError) as caught:
        render({"sections/data.html": f"<p>\n\n{mistake}\n"})
    assert str(caught.value).startswith(f"{folder / 'sections' / 'data.html'}, line 3: ")
    assert said in str(caught.value)


def test_a_link_out_of_the_folder_is_not_followed(render, folder):
    (folder / "logo.svg").symlink_to(folder.parent / "private.svg")
    with pytest.raises(InputError, match="holds no file"):
        render({"sections/data.html": "{{ 'logo.svg' | embed }}"})
    (folder / "report.css").symlink_to(folder.parent / "private.svg")
    with pytest.raises(InputError, match="links to no file"):
        check_template(folder)


@pytest.mark.parametrize(
    ("name", "meant"),
    [
        ("sections/sumary.html", "sections/summary.html"),
        ("methods.html", "sections/methods.html"),
        ("style.css", "report.css"),
    ],
)
def test_a_file_that_matches_no_template_gets_a_suggestion(folder, name, meant):
    (folder / name).touch()
    with pytest.raises(InputError, match=f'matches no template. Did you mean "{meant}"'):
        check_template(folder)


def test_bad_syntax_and_encoding_are_found_without_results(folder):
    for content, said in ((b"\n{% for %}", "line 2: Expected"), (b"\n\xe9", "line 2: .* UTF-8")):
        (folder / "index.html").write_bytes(content)
        with pytest.raises(InputError, match=said):
            check_template(folder)


def test_the_house_style_dresses_the_page_the_pdf_and_the_index(documents):
    results = documents.results("third night")
    files = make_documents(results, ["html", "pdf"], template=HOUSE_STYLE).files
    first = PdfReader(io.BytesIO(files["report.pdf"])).pages[0].extract_text()
    assert "For internal use" in first
    assert re.search(r"Of the \d+ checks", first)
    index = to_index(results.history.trend, [], "Nightly", HOUSE_STYLE)
    assert all("Logo of model risk" in page for page in (files["report.html"].decode(), index))


def test_a_mistake_within_a_declaration_is_given_its_line(render):
    with pytest.raises(InputError, match=r"_ours.html, line 2: 'resluts' is undefined"):
        render({"sections/_ours.html": "\n{% set section = dict(place=resluts.x, heading='') %}"})


@pytest.mark.parametrize("has_folder", [True, False])
def test_compiled_templates_are_kept_if_they_can_be(documents, tmp_path, has_folder):
    """The three documents share verdict.html, and each escapes it in its own way."""
    results, formats = documents.results("20 failed gates"), ["html", "md", "junit"]
    (tmp_path / "given.json").write_bytes(to_json(results))
    folder = tmp_path / "temporary"
    if has_folder:
        folder.mkdir()
    script = (
        f"import reportgen, tempfile; tempfile.tempdir = {str(folder)!r}\n"
        f"reportgen.Results.load('given.json').save('out', {formats})"
    )
    for _ in range(1 + has_folder):
        subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    for name, content in make_documents(results, formats).files.items():
        assert (tmp_path / "out" / name).read_bytes() == content
    kinds = {re.search(r"\.([a-z]+)-", path.name)[1] for path in folder.rglob("*.cache")}
    assert kinds == ({"html", "md", "xml"} if has_folder else set())


def test_the_manual_names_every_template():
    manual = (Path(__file__).parents[2] / "docs" / "templates.md").read_text(encoding="utf-8")
    names = [name.removeprefix("sections/") for name in template_names()]
    assert [name for name in names if f"`{name}`" not in manual] == []
