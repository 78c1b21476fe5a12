"""The HTML report: what it says, and that it is one safe file."""

import re
import subprocess
import sys

import pytest

from reportgen.documents.html import to_html
from reportgen.documents.images import draw
from reportgen.results.audit import Results
from reportgen.results.review import Finding
from reportgen.wording.prose import curled, opening
from tests.documents.conftest import patients, scored, words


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
    assert len(re.findall(r"<figcaption>[^<]{15,}", page)) == len(drawn)


def test_sentences_are_whole(documents, any_case):
    text = words(documents.html(any_case))
    assert not re.findall(r".{0,30}(?:\bNone\b|\bnan\b|[a-z”]\.[A-Z“]| [,.;] |\.\. ).{0,30}", text)


def test_quotes_are_curled_around_a_name_but_not_within_it():
    assert curled("""The model's "Jo's 5' <b>" class""") == "The model’s “Jo's 5' <b>” class"


def test_a_message_is_cut_between_sentences_and_never_within_a_name():
    message = 'It misses "St. Ann". That is 3.5% of all. Look at it.'
    assert opening(message, 60) == message
    assert opening(message, 45) == 'It misses "St. Ann". That is 3.5% of all.'
    assert opening(message, 19) == 'It misses "St. Ann…'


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


def test_a_plot_of_many_slices_says_that_it_shows_the_largest():
    results = scored(
        patients().assign(ward=lambda t: "ward " + (t.clinic % 30).astype(str)), slices="ward"
    )
    assert "The 24 largest of the 30 slices of “ward”" in words(to_html(results, draw(results)))


def test_the_methods_state_the_clipping(documents):
    text = words(documents.html("scores"))
    assert "one millionth from 0 and 1 for the calibration slope and intercept" in text
    assert "machine precision for log loss" in text


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"importance_skipped": 40}, "Not measured: the 40 columns"),
        ({"importance": (), "importance_reason": "it refused"}, "not measured: it refused."),
    ],
)
def test_importance_that_was_not_measured_is_explained(documents, change, said):
    results = documents.results("trained")
    model = results.models[0]
    model = model.model_copy(update={"features": model.features.model_copy(update=change)})
    results = results.model_copy(update={"models": (model,)})
    assert said in words(to_html(results, draw(results)))


def test_the_page_does_not_grow_with_the_rows():
    small, large = (
        scored(patients(3000).sample(n, replace=True, random_state=0)) for n in (3000, 300_000)
    )
    assert len(to_html(large, draw(large))) < 1.1 * len(to_html(small, draw(small)))


def test_no_id_is_used_twice(documents, any_case):
    ids = re.findall(r' id="(.*?)"', documents.html(any_case))
    assert len(ids) == len(set(ids))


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
        "import sys, reportgen.documents.formats\n"
        "assert not {'pandas', 'sklearn', 'weasyprint', 'matplotlib'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
