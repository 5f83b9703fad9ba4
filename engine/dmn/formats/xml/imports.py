"""Reads a DMN file with all that it imports."""

from collections.abc import Mapping
from functools import cache
from pathlib import PurePosixPath
from urllib.parse import unquote

from dmn import document as doc
from dmn.errors import Error
from dmn.feel.messages import shortened
from dmn.formats.xml.read import ParsedFile
from dmn.formats.xml.source import namespace_of
from dmn.limits import MAX_FILE_BYTES, MAX_IMPORTS


def read_dmn(data: bytes, beside: Mapping[str, bytes]) -> doc.Definitions:
    """An import that is not to be found is left out, and the model's problems then name it."""
    files_read = [ParsedFile(data)]
    root, room = files_read[0], MAX_FILE_BYTES - len(data)
    embedded, namespace_in = root.embedded, cache(lambda name: namespace_of(beside[name]))
    seen = {root.definitions.namespace}

    def find(entry: doc.Import) -> bytes | None:
        """An import names a namespace. Its location is only a hint among the files at hand, and is never opened."""
        hinted = PurePosixPath(unquote(entry.location).replace("\\", "/")).name
        for name in sorted(beside, key=lambda name: (name != hinted, name)):
            if namespace_in(name) == entry.namespace:
                return beside[name]
        return embedded.get(entry.namespace)

    for file in files_read:
        for entry in file.definitions.imports:
            if entry.namespace not in seen and (content := find(entry)):
                seen.add(entry.namespace)
                room -= len(content)
                if room < 0 or len(files_read) > MAX_IMPORTS:
                    message = f"The imports exceed {MAX_IMPORTS} models or {MAX_FILE_BYTES // 2**20} MB in all."
                    raise Error("limit", message)
                files_read.append(_imported(content, entry))
                embedded = files_read[-1].embedded | embedded
    imported = [file.definitions for file in files_read[1:]]
    for file in files_read:
        file.definitions.imported = imported
        file.complete()
        file.definitions.imported = []
    root.definitions.imported = imported
    return root.definitions


def _imported(content: bytes, entry: doc.Import) -> ParsedFile:
    try:
        return ParsedFile(content)
    except Error as error:
        name = shortened(entry.name or entry.namespace)
        raise Error(error.code, f"In the imported model `{name}`: {error.message}", hint=error.hint) from None
