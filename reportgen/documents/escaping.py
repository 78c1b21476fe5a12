"""Keeps users' text literal in HTML, XML and Markdown."""

import re

from markupsafe import Markup, escape

from reportgen.wording.prose import curled

_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_WORD = re.compile(r"""([^\s|`<>"“”\\()\[\],;]+)""")
# GitHub turns these into mentions, links, emoji or mathematics even after a backslash.
_LIVE = re.compile(r"@|://|www\.|#\d|\bGH-\d|:[\w+-]+:|\$", re.IGNORECASE)
_SYNTAX = re.compile(r"[\\*\[\]|~#]|(?<![^\W_])_|_(?![^\W_])")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "`": "&#96;"})
_XML_SPACE = str.maketrans({"\n": "&#10;", "\r": "&#13;", "\t": "&#9;"})
_NAME_OR_RANGE = re.compile(r"(“[^“”]*”)|\d[\d.,]*–\d[\d.,]*(?<![.,])%?")


def typeset(sentence: str) -> Markup:
    """A sentence of the results as HTML, with curly quotes and no line break within a range.

    Names are isolated, or one that reads from the right would carry off the number after it.
    """

    def marked(part: re.Match[str]) -> str:
        form = '<bdi dir="ltr">{}</bdi>' if part[1] else '<span class="whole">{}</span>'
        return form.format(part[0])

    return Markup(_NAME_OR_RANGE.sub(marked, str(escape(curled(sentence)))))


def for_xml(value: object) -> Markup:
    """Good in an attribute too, where a parser would turn a line break into a space."""
    if isinstance(value, Markup):
        return value
    return Markup(str(escape(printable(str(value)))).translate(_XML_SPACE))


def for_markdown(value: object) -> Markup:
    """One line that is safe in a table's cell."""
    if isinstance(value, Markup):
        return value
    parts = _WORD.split(_one_line(str(value)))
    return Markup("".join(f"`{part}`" if _LIVE.search(part) else _inert(part) for part in parts))


def code(text: str) -> Markup:
    """A Markdown code span, or plain text if a span could not hold it in a table."""
    line = _one_line(text).strip()
    return for_markdown(line) if re.search(r"[`|]|<[^ =\d]|^$", line) else Markup(f"`{line}`")


def printable(text: str) -> str:
    """With a space for each character that XML cannot hold and no font can draw."""
    return _UNPRINTABLE.sub(" ", text)


def _one_line(text: str) -> str:
    return re.sub(r"[\r\n\t\u2028\u2029]+", " ", printable(text))


def _inert(text: str) -> str:
    return _SYNTAX.sub(r"\\\g<0>", text).translate(_ENTITIES)
