"""Finds what would make a page depend on another file, or break its PDF."""

import re
from html.parser import HTMLParser
from pathlib import Path

from reportgen.documents.overrides import read_template
from reportgen.errors import InputError

_LOADING = {"src", "srcset", "poster", "data", "background", "href", "xlink:href"}
_FORBIDDEN = {
    "<script": "a report holds no script. Take it out.",
    "<img": 'an image needs a description, such as alt="Logo", for the tagged PDF.',
}
_DESCRIBED = re.compile(r"""alt=(?!""|'')""")
_COMMENT = re.compile(r"/\*.*?\*/", re.DOTALL)
_IN_CSS = re.compile(r"""(?:url\(|(?:@import|image-set\()\s*(?=["']))\s*["']?([^"')]*)""", re.I)


def refuse_outside(page: str, folder: Path, names: list[str]) -> None:
    """Raise, with the line of the folder's templates that is to blame, unless `page` is whole."""
    finder = _Finder()
    finder.feed(page)
    if not finder.found:
        return
    culprit = finder.found[0]
    places = (
        f"{folder / name}, line {number}"
        for name in names
        for number, line in enumerate(read_template(folder / name).splitlines(), 1)
        if culprit in line and not (culprit == "<img" and _DESCRIBED.search(line))
    )
    problem = _FORBIDDEN.get(culprit) or (
        f'the page would load "{culprit[:200]}", and a report must be one file. Put the '
        'image or font in the template folder, and write {{ "NAME" | embed }} as its address.'
    )
    raise InputError(f"{next(places, folder)}: {problem}")


class _Finder(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.found: list[str] = []
        self._in_style = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._in_style = tag == "style"
        if tag == "script":
            self.found.append("<script")
        # A link is the reader's to follow, but WeasyPrint fetches one that is an attachment.
        is_link = tag == "a" and ("rel", "attachment") not in attrs
        for name, value in attrs:
            if value and name == "style":
                self._note_style(value)
            elif value and name in _LOADING and not is_link:
                self._note(value)
        if tag == "img" and not dict(attrs).get("alt"):
            self.found.append("<img")

    def handle_endtag(self, tag: str) -> None:
        self._in_style = False

    def handle_data(self, data: str) -> None:
        if self._in_style:
            self._note_style(data)

    def _note_style(self, css: str) -> None:
        for address in _IN_CSS.findall(_COMMENT.sub("", css)):
            self._note(address)

    def _note(self, address: str) -> None:
        if not address.strip().lower().startswith(("data:", "#")):
            self.found.append(address)
