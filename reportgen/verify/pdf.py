"""Read a PDF's attached results, and find where two PDFs differ."""

import io
import logging
from collections.abc import Iterator
from contextlib import contextmanager

from pypdf import PageObject, PdfReader
from pypdf.generic import ArrayObject, DictionaryObject, IndirectObject, StreamObject

from reportgen.errors import InputError
from reportgen.logs import logging_from
from reportgen.results.audit import RESULTS_FILE
from reportgen.verify.compare import first_change

# How a stream is packed says nothing about what it holds.
_PACKING = {"/Length", "/Filter", "/DecodeParms"}
# Nor does which program saved the file, or when.
_SAVING = {"/Producer", "/ModDate"}


def attached_results(pdf: bytes, name: str) -> bytes:
    with _reading(name):
        attached = PdfReader(io.BytesIO(pdf)).attachments.get(RESULTS_FILE, [])
    if len(attached) != 1:
        raise InputError(
            f"{name} has {'more than one' if attached else 'no'} {RESULTS_FILE} attached. "
            "Give the PDF as reportgen wrote it, or the report's folder."
        )
    return attached[0]


def pdf_differences(found: bytes, expected: bytes, name: str) -> list[str]:
    """Empty if the two hold the same, even when one was saved again by another program."""
    with _reading(name):
        theirs, ours = PdfReader(io.BytesIO(found)), PdfReader(io.BytesIO(expected))
        differences = []
        if len(theirs.pages) != len(ours.pages):
            differences.append(f"It has {len(theirs.pages)} pages, and not {len(ours.pages)}.")
        for number, (page, own) in enumerate(zip(theirs.pages, ours.pages, strict=False), 1):
            if not _same(page, own):
                differences.append(f"Page {number} {_page_change(page, own)}")
        same_properties = _properties(theirs) == _properties(ours)
        if not differences and not (
            same_properties and _same(theirs.root_object, ours.root_object)
        ):
            differences.append(
                "Its pages match, but its bookmarks, tags, metadata, forms or attachments do not."
            )
    return differences


def _properties(pdf: PdfReader) -> dict[str, object]:
    """The title, the author and the like, which a viewer shows and no page leads to."""
    properties = pdf.metadata or DictionaryObject()
    return {key: properties[key] for key in properties.keys() - _SAVING}


def _page_change(page: PageObject, expected: PageObject) -> str:
    found, own = page.extract_text(), expected.extract_text()
    if found == own:
        return "has the same words, but other drawing, fonts or annotations."
    return first_change(found, own)


def _same(first: DictionaryObject, second: DictionaryObject) -> bool:
    """Whether all that the two lead to is alike, pages aside, however each file numbers it."""
    met = set()
    waiting: list[tuple[object, object]] = [(first, second)]
    while waiting:
        one, other = (x.get_object() if isinstance(x, IndirectObject) else x for x in waiting.pop())
        if not isinstance(one, DictionaryObject | ArrayObject):
            if isinstance(other, DictionaryObject | ArrayObject) or repr(one) != repr(other):
                return False
        elif (id(one), id(other)) not in met:
            met.add((id(one), id(other)))
            if one is not first and _is_page(one) and _is_page(other):
                continue
            parts = _paired_parts(one, other)
            if parts is None:
                return False
            waiting += parts
    return True


def _paired_parts(one: object, other: object) -> list[tuple[object, object]] | None:
    """None if the two differ before their parts are looked at."""
    if isinstance(one, ArrayObject) and isinstance(other, ArrayObject):
        return list(zip(one, other, strict=True)) if len(one) == len(other) else None
    if isinstance(one, DictionaryObject) and isinstance(other, DictionaryObject):
        keys = one.keys() - _PACKING
        if keys == other.keys() - _PACKING and _data(one) == _data(other):
            return [(one.raw_get(key), other.raw_get(key)) for key in keys]
    return None


def _data(item: DictionaryObject) -> bytes | None:
    return item.get_data() if isinstance(item, StreamObject) else None


def _is_page(item: object) -> bool:
    """Links and parents lead to pages. A stream that calls itself one could still be drawn."""
    if not isinstance(item, DictionaryObject) or isinstance(item, StreamObject):
        return False
    return item.get("/Type") in ("/Page", "/Pages")


@contextmanager
def _reading(name: str) -> Iterator[None]:
    # pypdf's complaints quote the file, and it raises almost anything on a damaged one.
    try:
        with logging_from("pypdf", logging.CRITICAL):
            yield
    except Exception:
        raise InputError(
            f"{name} cannot be read as a PDF: it is damaged or locked. Ask for the original."
        ) from None
