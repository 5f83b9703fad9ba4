"""CSV downloads, in which no cell becomes a formula."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from itertools import batched, chain

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from dmn import jsontext

# Spreadsheets that expect another separator start a new cell or row inside our quotes, so those places count too.
_FORMULA = re.compile(r"(^|[;\t\r\n])(?=[ \"]*[=+\-@\uff1d\uff0b\uff0d\uff20])")


def csv_download(name: str, rows: Iterable[Sequence[object]]) -> StreamingHttpResponse:
    """The rows are read as they are sent. The byte order mark tells Excel that the text is UTF-8."""
    headers = {"Content-Disposition": content_disposition_header(True, name) or ""}
    lines = chain(["\ufeff"], map(_text, batched(rows, 500)))
    return StreamingHttpResponse(lines, content_type="text/csv; charset=utf-8", headers=headers)


def _text(rows: Iterable[Sequence[object]]) -> str:
    out = io.StringIO()
    csv.writer(out).writerows(map(_cell, row) for row in rows)
    return out.getvalue()


def _cell(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, int | Decimal):
        return jsontext.write(value).decode()
    return _FORMULA.sub(r"\1'", jsontext.write(value).decode() if isinstance(value, dict | list) else str(value))
