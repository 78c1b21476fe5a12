"""Images and fonts as data: URLs, so that a page needs no other file."""

import base64
from importlib.resources import files

MEDIA_TYPES = {
    ".gif": "image/gif",
    ".jpeg": "image/jpeg",
    ".jpg": "image/jpeg",
    ".otf": "font/otf",
    ".png": "image/png",
    ".svg": "image/svg+xml",
    ".ttf": "font/ttf",
    ".webp": "image/webp",
    ".woff": "font/woff",
    ".woff2": "font/woff2",
}


def svg_uri(svg: str) -> str:
    """A plot as the source of an image, which keeps its ids and styles to itself."""
    return data_uri(".svg", svg.encode())


def font_uri(name: str) -> str:
    """One of the package's own fonts."""
    fonts = {font.name: font for font in (files("reportgen.templates") / "fonts").iterdir()}
    return data_uri(".woff2", fonts[name].read_bytes())


def data_uri(suffix: str, content: bytes) -> str:
    return f"data:{MEDIA_TYPES[suffix.lower()]};base64,{base64.b64encode(content).decode()}"
