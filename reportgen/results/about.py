"""The facts of a model card, as the audit file states them."""

from typing import Annotated

from pydantic import Field

from reportgen.results.estimate import Frozen

LOGO_BYTES = 500_000

# The pattern keeps an edited results file from making a page fetch anything.
Logo = Annotated[
    str,
    Field(
        pattern=r"^data:image/(png|jpeg|svg\+xml);base64,[A-Za-z0-9+/]+=*$",
        max_length=LOGO_BYTES * 4 // 3 + 40,
    ),
]


class About(Frozen):
    owner: str | None = None
    version: str | None = None
    intended_use: str | None = None
    data_source: str | None = None
    limitations: tuple[str, ...] = ()
    reviewers: tuple[str, ...] = ()
    """Each gets a line in the sign-off block."""
    logo: Logo | None = None
    """A PNG, JPEG or SVG image as a data URI."""
