"""Files going in and out, for the pages and the API alike."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

from django.core.files.uploadedfile import UploadedFile
from msgspec.structs import replace

import dmn
from access.api.requests import check_size
from access.refusals import Invalid
from dmn.formats import sheets

MAX_UPLOAD = 128 * 1024 * 1024
MEDIA_TYPES = {
    "dmn": "application/xml",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "csv": "text/csv",
}
# What is read as well, but never written.
READ_TYPES = MEDIA_TYPES | {"xls": "application/vnd.ms-excel", "ods": "application/vnd.oasis.opendocument.spreadsheet"}


class File(NamedTuple):
    """`beside` are the models that it imports, by their files' names."""

    content: bytes
    name: str
    beside: Mapping[str, bytes] = {}


@contextmanager
def refusing(pointer: str = "") -> Iterator[None]:
    """What the engine cannot read or write is the request's fault."""
    try:
        yield
    except dmn.Error as error:
        raise Invalid.at(pointer, error.code, str(error)) from None


def file_of(uploads: "Sequence[UploadedFile[Any]]") -> File:
    """The first upload is the model, and the others are there for it to import."""
    check_size(sum(upload.size or 0 for upload in uploads), MAX_UPLOAD)
    first, *others = uploads
    if others and any(sheets.is_sheet(upload.name or "") for upload in uploads):
        raise Invalid.at("/file", "several_files", "Send a spreadsheet alone, with no other file.")
    return File(first.read(), first.name or "", {other.name or "": other.read() for other in others})


def with_zone(definitions: dmn.Definitions, zone: str) -> dmn.Definitions:
    """A new rule set takes the time zone of its author's browser, unless its file names one."""
    with suppress(dmn.Error):
        dmn.zone_named(zone)
        return replace(definitions, zone=definitions.zone or zone)
    return definitions
