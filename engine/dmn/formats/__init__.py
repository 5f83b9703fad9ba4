"""Files to documents, and back.

`sheets` is imported only when a spreadsheet comes, because its libraries are an extra, and slow to load.
"""

from collections.abc import Iterator, Mapping, Sequence
from os import PathLike
from pathlib import Path, PurePath

import msgspec

from dmn.document import Definitions
from dmn.errors import Error
from dmn.feel.messages import shortened
from dmn.formats.xml.imports import read_dmn
from dmn.formats.xml.write import write_dmn
from dmn.limits import MAX_FILE_BYTES

_DMN_FORMATS = ("dmn", "xml")
_SHEET_FORMATS = ("xlsx", "xls", "ods", "csv")
# As the endings of files' names.
READ_FORMATS = (*_DMN_FORMATS, *_SHEET_FORMATS)
WRITE_FORMATS = (*_DMN_FORMATS, "xlsx", "csv")

_DECODER = msgspec.json.Decoder(Definitions)


def is_sheet(name: str) -> bool:
    return PurePath(name).suffix.lower().removeprefix(".") in _SHEET_FORMATS


def read(data: bytes, name: str = "model.dmn", *, beside: Mapping[str, bytes] | None = None) -> Definitions:
    """The document in a file, whose format `name` tells. Imports are looked for in `beside`, and nowhere else."""
    format = _known_format(PurePath(name).suffix or "dmn", READ_FORMATS)
    _check_size(len(data))
    if format in _DMN_FORMATS:
        return read_dmn(data, {} if beside is None else beside)
    from dmn.formats import sheets

    return sheets.read(data, name).model()


def read_path(path: str | PathLike[str]) -> Definitions:
    file = Path(path)
    return read(file_content(file), file.name, beside=_Folder(file))


def write(definitions: Definitions, format: str = "dmn") -> bytes:
    if (format := _known_format(format, WRITE_FORMATS)) in _DMN_FORMATS:
        return write_dmn(definitions)
    from dmn.formats.sheets.native.write import write_csv
    from dmn.formats.sheets.native.write_xlsx import write_xlsx

    return write_csv(definitions) if format == "csv" else write_xlsx(definitions)


def encode(definitions: Definitions) -> bytes:
    """The JSON form, in which drafts and versions are stored."""
    try:
        return msgspec.json.encode(definitions)
    except UnicodeError:
        raise Error("bad_document", "The model holds text that is not valid Unicode.") from None


def decode(data: bytes | str) -> Definitions:
    _check_size(len(data))
    try:
        return _DECODER.decode(data)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise Error("bad_document", f"This is not a model in JSON form: {error}.") from None
    except RecursionError:
        raise Error("limit", "The model is nested too deeply.") from None


def _known_format(name: str, formats: Sequence[str]) -> str:
    ending = name.lower().removeprefix(".")
    if ending not in formats:
        hint = f"Use one of: {', '.join(f'.{known}' for known in formats)}."
        raise Error("unknown_format", f"`.{shortened(ending)}` is not a known kind of file.", hint=hint)
    return ending


def _check_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise Error("limit", f"The file is larger than {MAX_FILE_BYTES // 2**20} MB.")


def file_content(file: Path) -> bytes:
    try:
        with file.open("rb") as stream:
            _check_size(file.stat().st_size)
            return stream.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise Error("unreadable_file", f"Cannot read {file}: {error.strerror}.") from None


class _Folder(Mapping[str, bytes]):
    """The models beside a file, read only when an import asks for them. A link to elsewhere is not beside it."""

    def __init__(self, file: Path) -> None:
        self.file = file

    def __iter__(self) -> Iterator[str]:
        for other in self.file.parent.glob("*"):
            is_model = other.suffix.lower() in (".dmn", ".xml") and other.is_file() and not other.is_symlink()
            if is_model and other != self.file and other.stat().st_size <= MAX_FILE_BYTES:
                yield other.name

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __getitem__(self, name: str) -> bytes:
        return file_content(self.file.parent / name)
