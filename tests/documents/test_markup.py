"""Whatever a user can name stays literal text, wherever it is shown."""

import csv
import json
import re
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
from pypdf import PdfReader

MARKUP = "=1+1 <script>{{7*7}} $a$ | [bold][/x] 5% '\" $(x)"
CONTROLS = "\x1b[31m\nPassed"
PLACES = ("title", "owner", "limit", "reason", "class", "model", "column", "value")


def marked(place):
    return f"{MARKUP} {place}{CONTROLS}"


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


def write_audit(folder):
    random = np.random.default_rng(0)
    score = random.random(40)
    table = {
        marked("target"): np.where(random.random(40) < score, marked("label"), "no"),
        marked("model"): score,
        marked("column"): [marked("value"), "plain"] * 20,
    }
    name = f"{MARKUP.replace('/', '')}.csv"
    pd.DataFrame(table).to_csv(folder / name, index=False)
    keys = {
        "data": name,
        "target": marked("target"),
        "positive": marked("label"),
        "scores": marked("model"),
        "slices": marked("column"),
        "title": marked("title"),
        "gates": f"recall[{marked('column')}] > 0.99",
        "history": "runs",
        "about.owner": marked("owner"),
        "about.limitations": marked("limit"),
        "accept.small_sample": marked("reason"),
        f"class_names.{json.dumps(marked('label'))}": marked("class"),
    }
    lines = (f"{key} = {json.dumps(value)}\n" for key, value in keys.items())
    (folder / "audit.toml").write_text("".join(lines))
    return folder / "audit.toml"


def assert_inert(printed):
    assert MARKUP in printed
    assert "\x1b" not in printed
    assert "\nPassed" not in printed


def test_markup_stays_text_in_every_output(command):
    folder = Path("[bold] <b> $(x) 5%")
    folder.mkdir()
    done = command("run", write_audit(folder), "--format", "html,pdf,md,junit,svg,predictions")
    assert done.status == 3, done.err
    assert_inert(done.out)
    assert_inert(done.err)

    report = folder / "report"
    page, index = Page(report / "report.html"), Page(folder / "runs/index.html")
    assert "script" not in page.tags | index.tags
    assert [place for place in PLACES if f"{MARKUP} {place}" not in page.text] == []
    assert f"{MARKUP} title" in index.text
    assert MARKUP in PdfReader(report / "report.pdf").metadata.title
    assert "{{7*7}}" in PdfReader(report / "report.pdf").pages[0].extract_text()
    assert MARKUP in ElementTree.parse(report / "junit.xml").find(".//testcase").get("name")

    drawn = [ElementTree.parse(path).getroot() for path in report.glob("figures/*.svg")]
    assert any("<script>{{7*7}}" in "".join(figure.itertext()) for figure in drawn)
    assert not any(figure.findall(".//{*}script") for figure in drawn)

    summary = (report / "summary.md").read_text("utf-8")
    assert "script" in summary
    outside_code = re.sub(r"\\.|`[^`]*`", "", summary)
    signs = ("<script", "$", "[bold]", "| [", "\x1b", "\nPassed")
    assert [sign for sign in signs if sign in outside_code] == []

    for name in ("metrics.csv", "predictions.csv"):
        with (report / name).open(newline="", encoding="utf-8") as file:
            cells = {cell for row in csv.reader(file) for cell in row if MARKUP in cell}
        assert {cell[:2] for cell in cells} == {"'="}

    assert command("verify", report, "--audit", folder / "audit.toml").status == 0


def test_markup_stays_text_in_an_error_and_a_warning(command, tmp_path):
    done = command("run", write_audit(tmp_path), "--gate", "recall > 0", "--weight", marked("x"))
    assert done.status == 2
    for message in done.err.split("\nError: "):
        assert_inert(message)
