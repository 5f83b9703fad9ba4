"""Files going in and out, for the pages and the API alike."""

from collections.abc import Sequence
from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.http import HttpResponse
from django.utils.http import content_disposition_header

import dmn
from access.api.calls import check_size
from access.refusals import Invalid
from decisions.actions.drafts import read_file

MAX_UPLOAD = 128 * 1024 * 1024


def read_uploads(uploads: "Sequence[UploadedFile[Any]]") -> dmn.Definitions:
    """The first file is the model, and the others are there for it to import."""
    check_size(sum(upload.size or 0 for upload in uploads), MAX_UPLOAD)
    first, *others = uploads
    return read_file(first.read(), first.name or "", {other.name or "": other.read() for other in others})


def download(content: str, name: str) -> HttpResponse:
    try:
        data = dmn.write(dmn.decode(content))
    except dmn.Error as error:
        raise Invalid.at("", error.code, str(error)) from None
    response = HttpResponse(data, content_type="application/xml")
    response["Content-Disposition"] = content_disposition_header(True, f"{name}.dmn") or ""
    return response
