"""The HTML report: what it says, and that it is one safe file."""

import html as entities
import os
import re
import shutil
import subprocess
import sys

import pytest

from reportgen.render.figures import draw
from reportgen.render.html import to_html
from reportgen.render.prose import curled
from reportgen.results.audit import Results
from reportgen.results.review import Finding


def words(page):
    """The text that a reader sees, with a space wherever a block ends."""
    body = re.sub(r"</?(bdi|b|a|span)\b[^>]*>", "", page.partition("<body>")[2])
    return " ".join(entities.unescape(re.sub(r"<[^>]+>", " ", body)).split())


def test_the_page_is_one_static_file(documents, any_case):
    page = documents.html(any_case)
    assert not re.search(r"<script|<link|@import|url\((?!data:)", page)
    assert all(
        target.startswith(("data:", "#")) for target in re.findall(r'(?:src|href)="(.*?)"', page)
    )
    assert len(page) < 1_000_000


def test_headings_descend_one_level_at_a_time_and_links_arrive(documents, any_case):
    page = documents.html(any_case)
    levels = [int(level) for level in re.findall(r"<h(\d)", page)]
    assert levels.count(1) == 1
    assert all(level <= levels[index] + 1 for index, level in enumerate(levels[1:]))
    assert set(re.findall(r'href="#(.*?)"', page)) <= set(re.findall(r' id="(.*?)"', page))


def test_every_figure_drawn_is_shown_with_alt_text_and_a_caption(documents, any_case):
    page, drawn = documents.html(any_case), draw(documents.results(any_case))
    assert len(re.findall(r'<img alt="[^"]{20,}"', page)) == len(drawn)
    assert len(re.findall(r"<figcaption>[^<]{20,}", page)) == len(drawn)


def test_sentences_are_whole(documents, any_case):
    text = words(documents.html(any_case))
    assert not re.findall(r".{0,30}(?:\bNone\b|\bnan\b|[a-z”]\.[A-Z“]| [,.;] |\.\. ).{0,30}", text)


def test_quotes_are_curled_around_a_name_but_not_within_it():
    assert curled("""The model's "Jo's 5' <b>" class""") == "The model’s “Jo's 5' <b>” class"


def test_results_read_back_from_json_give_the_same_bytes(documents):
    again = Results.model_validate_json(documents.results("trained").model_dump_json())
    assert to_html(again, draw(again)) == documents.html("trained")


def test_markup_in_names_stays_text(documents):
    page = documents.html("awkward names")
    assert page.count("</style>") == 1
    assert '<script>alert("{{ 7 * 7 }}")</script></style>' in words(page)


def test_page_one_gives_the_rates_as_natural_frequencies(documents):
    test = documents.results("scores").models[0].test
    tp, fn, fp, tn = (test[cell].value for cell in ("tp", "fn", "fp", "tn"))
    assert (
        f"Of 100 positive cases it finds {100 * tp / (tp + fn):.0f}; "
        f"of 100 negative cases it wrongly flags {100 * fp / (fp + tn):.0f}."
    ) in words(documents.html("scores"))


def test_an_undefined_figure_is_a_dash_with_its_reason(documents):
    reason = documents.results("one class").models[0].test["recall"].reason
    assert f"— {reason}" in words(documents.html("one class")).lower()


def test_the_methods_say_why_a_section_is_left_out(documents):
    page = documents.html("labels")
    assert 'id="ranking"' not in page
    assert "ROC and precision–recall: the model gives no scores." in words(page)


def test_low_scores_are_said_to_flag_a_case(documents):
    assert "score is at or below the threshold" in words(documents.html("lower scores"))


def test_a_long_table_says_where_the_rest_is(documents):
    assert "20 of 300 classes are shown; metrics.csv" in words(documents.html("300 classes"))


def test_an_accepted_finding_keeps_its_reason_and_leaves_page_one(documents):
    finding = Finding(
        id="drift",
        severity="critical",
        title="Ages moved",
        message="By a lot.",
        advice="Retrain.",
        accepted="A new <clinic> opened.",
    )
    results = documents.results("labels").model_copy(update={"findings": (finding,)})
    front, _, rest = words(to_html(results, {})).partition("Contents")
    assert "Ages moved" not in front
    assert "A new <clinic> opened." in rest


def test_rendering_loads_no_table_model_or_pdf_library():
    code = (
        "import sys, reportgen.render.html, reportgen.render.metrics, reportgen.render.pdf\n"
        "assert not {'pandas', 'sklearn', 'weasyprint', 'matplotlib'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not on the PATH")
def test_no_page_overflows_sideways_in_a_browser(documents, tmp_path):
    cases = ("trained", "scores", "8 long classes", "30 classes", "20 long models", "awkward names")
    # Headless Chromium will not make its window as narrow as a phone, but a frame can be.
    frames = [
        f'<iframe title="{case} at {width}" width="{width}" '
        f'srcdoc="{entities.escape(documents.html(case))}"></iframe>'
        for case in cases
        for width in (360, 700, 1280)
    ]
    measure = """<script>onload = () => {
        const all = [...document.querySelectorAll("iframe")];
        const page = frame => frame.contentDocument.documentElement;
        const wide = all.filter(frame => page(frame).scrollWidth > page(frame).clientWidth);
        document.body.textContent = `${all.length} measured; wide: [${wide.map(f => f.title)}]`;
    }</script>"""
    (tmp_path / "frames.html").write_text(f"<body>{''.join(frames)}{measure}", encoding="utf-8")
    command = [
        "chromium",
        "--headless",
        "--disable-gpu",
        "--disable-background-networking",
        f"--user-data-dir={tmp_path / 'profile'}",
        *(["--no-sandbox"] if os.geteuid() == 0 else []),
        "--dump-dom",
        (tmp_path / "frames.html").as_uri(),
    ]
    shown = subprocess.run(command, capture_output=True, text=True, timeout=180, check=True).stdout
    assert f"{len(frames)} measured; wide: []" in shown
