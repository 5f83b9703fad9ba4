"""The zipped XML of an .xlsx or .ods file, read in bounded memory."""

from collections.abc import Iterator
from io import BytesIO
from zipfile import ZipFile

from lxml import etree

from dmn.errors import Error
from dmn.limits import MAX_FILE_BYTES, MAX_PACKING

type Element = etree._Element

_SMALL = 4 * 1024 * 1024
_CHUNK = 64 * 1024
# Tags that are held at once. The largest part that is read whole is a workbook's 65,000 styles.
_MAX_TAGS = 1_000_000


class Archive:
    def __init__(self, data: bytes) -> None:
        self.zip = ZipFile(BytesIO(data))
        self.parts = {part.filename.lower(): part for part in self.zip.infolist()}
        # zipfile never unpacks more than a part declares.
        size = sum(part.file_size for part in self.parts.values())
        if size > MAX_FILE_BYTES:
            raise Error("limit", f"The workbook is larger than {MAX_FILE_BYTES // 2**20} MB when it is unpacked.")
        if size > max(_SMALL, MAX_PACKING * len(data)):
            raise Error("limit", f"The workbook unpacks to more than {MAX_PACKING} times its size.")

    def __contains__(self, path: str) -> bool:
        return path.lower() in self.parts

    def elements(self, path: str, *names: str) -> Iterator[Element]:
        """A part's elements of these names, in any namespace. Each is freed when the next one has been used."""
        parser = etree.XMLPullParser(
            tag=[f"{{*}}{name}" for name in names], resolve_entities=False, no_network=True, remove_comments=True
        )
        tags = 0
        with self.zip.open(self.parts[path.lower()]) as stream:
            while chunk := stream.read(_CHUNK):
                tags += chunk.count(b"<")
                if tags > _MAX_TAGS:
                    raise Error("limit", f"A row or a list of styles may have at most {_MAX_TAGS:,} XML tags.")
                parser.feed(chunk)
                for _, element in parser.read_events():
                    yield element
                    _free_before(element)
                    tags = 0
        if parser.close().getroottree().docinfo.internalDTD is not None:
            raise ValueError("A workbook declares no entities.")

    def whole(self, path: str, name: str) -> Element:
        (root,) = self.elements(path, name)
        return root


def _free_before(element: Element) -> None:
    while (parent := element.getparent()) is not None:
        while element.getprevious() is not None:
            del parent[0]
        element = parent


def name_of(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]
