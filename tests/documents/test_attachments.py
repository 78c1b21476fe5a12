"""summary.md, junit.xml and the figures as files."""

import html
import re
import xml.etree.ElementTree as ET

import pytest
from markdown_it import MarkdownIt

from reportgen.documents.formats import file_names, make_documents
from reportgen.results.estimate import Estimate
from reportgen.results.gates import Gate
from reportgen.results.review import Finding

AWKWARD = [
    "a | b",
    "<script>alert(1)</script>",
    "<!-- hidden",
    "{{ 7 * 7 }}",
    "$a$ and $b$",
    "=1+1",
    "[link](https://example.org) ![image](x.png)",
    "www.example.org",
    "@name and #12 :smile:",
    "**bold** _slanted_ ~~struck~~ `code` \\",
    "`@a|@b`",
    "&amp; ]]> \"quoted\" 'too'",
    "two\nlines",
]


def gate(text="recall >= 0.9", status="failed", **rest):
    judged = {"figure": Estimate(value=0.5, low=0.4, high=0.6), "compared": 0.5, "unit": "percent"}
    fields = {"description": "Recall is at least 90%", "operator": ">=", "limit": 0.9}
    return Gate(text=text, status=status, **fields | (judged if status != "not_run" else {}) | rest)


def document(documents, kind, **changes):
    results = documents.results("labels").model_copy(update=changes)
    return next(iter(make_documents(results, [kind]).files.values())).decode()


@pytest.mark.parametrize("text", AWKWARD)
def test_users_text_stays_literal_in_markdown(documents, text):
    finding = Finding(id="x", severity="warning", title="Title", message=f"In {text}.", advice="")
    changes = {"title": f"A {text} z", "gates": (gate(f"a {text} z"),), "findings": (finding,)}
    markdown = document(documents, "md", **changes)
    page = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(markdown)
    tags = {"h2", "p", "strong", "code", "ul", "li", "table", "thead", "tbody", "tr", "th", "td"}
    assert set(re.findall(r"<([!\w]+)", page)) <= tags
    shown, literal = html.unescape(re.sub(r"<[^>]+>", "", page)), text.replace("\n", " ")
    assert f"A {literal} z" in shown
    assert f"\na {literal} z\n50%\n" in shown
    # GitHub makes mentions, links, emoji and mathematics of these anywhere but in code.
    assert not re.search(r"@|://|www\.|#\d|:smile:|\$", re.sub(r"<code>.*?</code>", "", page))


def test_the_summary_is_short_whatever_the_audit(documents, any_case):
    assert len(make_documents(documents.results(any_case), ["md"]).files["summary.md"]) < 5000


def test_the_summary_puts_failed_gates_first_and_counts_the_rest(documents):
    gates = (*[gate(status="passed")] * 500, gate("last " * 999))
    markdown = document(documents, "md", gates=gates, verdict="fail")
    assert "**Failed.** Of 501 gates, 1 failed and 500 passed." in markdown
    assert markdown.index("`last") < markdown.index("| Passed")
    assert "Not shown: 489 more gates, of which none failed." in markdown
    assert len(markdown) < 3000


def test_junit_has_one_case_per_gate_in_order(documents):
    statuses = ("passed", "waived", "failed", "not_run")
    gates = tuple(gate(status, status, reason="a reason") for status in statuses)
    suite = ET.fromstring(document(documents, "junit", gates=gates)).find("testsuite")
    assert [(case.get("name"), case[0].tag) for case in suite] == [
        ("passed", "system-out"),
        ("waived", "skipped"),
        ("failed", "failure"),
        ("not_run", "skipped"),
    ]
    assert [suite.get(name) for name in ("tests", "failures", "skipped")] == ["4", "1", "2"]
    assert suite[2][0].get("message") == "The figure is 50% (95% interval 40–60%). A reason."


def test_junit_without_gates_is_an_empty_suite(documents):
    assert ET.fromstring(document(documents, "junit")).find("testsuite").get("tests") == "0"


@pytest.mark.parametrize("text", [*AWKWARD, "bell\x07, null\x00 and \uffff"])
def test_junit_is_valid_whatever_the_text(documents, text):
    gates = (gate(text, reason=text, description=text, where=text),)
    suite = ET.fromstring(document(documents, "junit", title=text, gates=gates)).find("testsuite")
    assert suite.get("name") == suite[0].get("name") == re.sub("[\x00\x07\uffff]", " ", text)


def test_each_figure_is_a_file_that_the_output_check_knows(documents):
    files = make_documents(documents.results("third night"), ["svg", "md", "junit"]).files
    assert {"figures/roc.svg", "figures/trend_0.svg"} <= set(files)
    assert set(files) <= set(file_names(["svg", "md", "junit"]))
    assert ET.fromstring(files["figures/roc.svg"]).tag == "{http://www.w3.org/2000/svg}svg"
