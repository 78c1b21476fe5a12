"""The pages in a real browser: they fit the screen, and ask for nothing."""

import html
import os
import re
import shutil
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from reportgen.documents.html import to_html
from reportgen.documents.images import draw
from reportgen.documents.index import to_index
from tests.documents.conftest import HOUSE_STYLE

pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not on the PATH")

POLICY = re.compile(r'<meta http-equiv="Content-Security-Policy"[^>]*>')


@pytest.fixture(scope="module")
def pages(documents):
    cases = ("trained", "scores", "8 long classes", "30 classes", "20 long models", "awkward names")
    night = documents.results("third night")
    return {
        **{
            case: documents.html(case)
            for case in (*cases, "other scripts", "20 failed gates", "crowded")
        },
        "third night": documents.html("third night"),
        "house style": to_html(night, draw(night), HOUSE_STYLE),
        "index": to_index(night.history.trend, [], night.title),
    }


@pytest.fixture
def site():
    """A local server of the pages that a test puts in it, which notes every request."""
    served, asked = {}, []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_response(200 if self.path in served else 404)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.end_headers()
            self.wfile.write(served.get(self.path, "").encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", served, asked
        server.shutdown()


def browse(address, folder):
    command = [
        "chromium",
        "--headless",
        "--disable-gpu",
        "--disable-background-networking",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        f"--user-data-dir={folder / 'profile'}",
        *(["--no-sandbox"] if os.geteuid() == 0 else []),
        "--dump-dom",
        address,
    ]
    return subprocess.run(command, capture_output=True, text=True, timeout=180, check=True).stdout


def test_no_page_overflows_sideways(pages, tmp_path):
    # Headless Chromium will not make its window as narrow as a phone, but a frame can be.
    frames = [
        f'<iframe title="{case} at {width}" width="{width}" srcdoc="{html.escape(page)}"></iframe>'
        for case, page in pages.items()
        for width in (360, 700, 1280)
    ]
    measure = """<script>onload = () => {
        const all = [...document.querySelectorAll("iframe")];
        const page = frame => frame.contentDocument.documentElement;
        const wide = all.filter(frame => page(frame).scrollWidth > page(frame).clientWidth);
        document.body.textContent = `${all.length} measured; wide: [${wide.map(f => f.title)}]`;
    }</script>"""
    (tmp_path / "frames.html").write_text(f"<body>{''.join(frames)}{measure}", encoding="utf-8")
    shown = browse((tmp_path / "frames.html").as_uri(), tmp_path)
    assert f"{len(frames)} measured; wide: []" in shown


def test_all_text_has_the_contrast_that_wcag_aa_asks_for(pages, tmp_path):
    frames = "".join(f'<iframe srcdoc="{html.escape(page)}"></iframe>' for page in pages.values())
    measure = """<script>onload = () => {
        const linear = c => c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4;
        const light = colour => {
            const [r, g, b] = colour.match(/[0-9.]+/g).map(c => linear(c / 255));
            return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
        };
        const ground = element => {
            const colour = getComputedStyle(element).backgroundColor;
            return colour == "rgba(0, 0, 0, 0)" ? ground(element.parentElement) : colour;
        };
        const faint = [...document.querySelectorAll("iframe")]
            .flatMap(frame => [...frame.contentDocument.body.querySelectorAll("*")])
            .filter(element => [...element.childNodes].some(node => node.data?.trim()))
            .map(element => [getComputedStyle(element).color, ground(element)])
            .filter(([ink, paper]) => Math.abs(Math.log(light(ink) / light(paper))) < Math.log(4.5))
            .map(pair => pair.join(" on "));
        document.body.textContent = `faint: [${[...new Set(faint)]}]`;
    }</script>"""
    (tmp_path / "frames.html").write_text(f"<body>{frames}{measure}", encoding="utf-8")
    assert "faint: []" in browse((tmp_path / "frames.html").as_uri(), tmp_path)


def test_no_page_makes_a_request(pages, site, tmp_path):
    address, served, asked = site
    # Without their policy, which would hide a request by blocking it. The last page is a control.
    bodies = [*(POLICY.sub("", page) for page in pages.values()), '<img src="/control.png">']
    served |= {f"/{place}": body for place, body in enumerate(bodies)}
    # The browser lists every request that a frame starts, to whichever host, even one that fails.
    report = """<script>onload = () => {
        const requests = frame => frame.contentWindow.performance.getEntriesByType("resource");
        const all = [...document.querySelectorAll("iframe")].flatMap(requests);
        document.body.textContent = `requested: [${all.map(request => request.name)}]`;
    }</script>"""
    frames = "".join(f'<iframe src="{path}"></iframe>' for path in served)
    served["/"] = f'<link rel="icon" href="data:,"><body>{frames}{report}'
    assert f"requested: [{address}/control.png]" in browse(f"{address}/", tmp_path)
    assert set(asked) - set(served) == {"/control.png"}


def test_the_pages_policy_blocks_a_request_that_is_edited_in(pages, site, tmp_path):
    address, served, asked = site
    served["/"] = pages["scores"].replace("<main>", '<main><img src="/added.png">')
    browse(f"{address}/", tmp_path)
    assert "/" in asked
    assert "/added.png" not in asked
