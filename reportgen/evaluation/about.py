"""The model-card facts, with the logo embedded so that the results need no other file."""

import base64
from pathlib import Path

from reportgen.errors import InputError
from reportgen.results.about import LOGO_BYTES, About
from reportgen.settings.model import AboutSettings


def read_about(settings: AboutSettings | None) -> About | None:
    if settings is None:
        return None
    logo = None if settings.logo is None else _data_uri(settings.logo)
    return About(**settings.model_dump(exclude={"logo"}), logo=logo)


def _data_uri(path: Path) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(LOGO_BYTES + 1)
    except OSError as error:
        raise InputError(f"The logo {path} cannot be read: {error.strerror}.") from None
    if len(content) > LOGO_BYTES:
        raise InputError(
            f"The logo {path} is over {LOGO_BYTES // 1000} kB, and every report would carry it. "
            "Save a smaller copy."
        )
    return f"data:image/{_kind(content, path)};base64,{base64.b64encode(content).decode()}"


def _kind(content: bytes, path: Path) -> str:
    """By content, so that no other kind of file is ever copied into a report."""
    if content.startswith(b"\x89PNG\r\n\x1a\n"):
        return "png"
    if content.startswith(b"\xff\xd8\xff"):
        return "jpeg"
    from xml.etree import ElementTree

    try:
        if ElementTree.fromstring(content).tag == "{http://www.w3.org/2000/svg}svg":
            return "svg+xml"
    except (ElementTree.ParseError, LookupError, ValueError):
        pass
    raise InputError(f"The logo {path} is not a PNG, JPEG or SVG image. Save it as one of those.")
