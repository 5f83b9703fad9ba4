"""How the commands read a file, and how they put a spreadsheet's questions."""

import os
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec

import dmn
from dmn import formats
from dmn.formats.origin import origin_in_xml


class File(NamedTuple):
    """`origin` is the mark of a server's export, and `assumptions` are what was assumed about a spreadsheet."""

    definitions: dmn.Definitions
    origin: str = ""
    assumptions: Sequence[str] = ()


def models(layout: str | None, *paths: str) -> list[dmn.Model]:
    return [dmn.Model(file.definitions) for file in read(layout, *paths)]


def read(layout: str | None, *paths: str | Path) -> list[File]:
    """The layout is for those that are spreadsheets."""
    files = [Path(path) for path in paths]
    if layout and not any(formats.is_sheet(file.name) for file in files):
        raise dmn.Error("bad_layout", "--layout is only for reading a spreadsheet.")
    return [_sheet(file, layout) if formats.is_sheet(file.name) else _dmn(file) for file in files]


def _dmn(file: Path) -> File:
    return File(formats.read_path(file), origin_in_xml(formats.file_content(file)))


def _sheet(file: Path, layout: str | None) -> File:
    from dmn.formats import sheets

    stated = sheets.decode_layout(os.fsencode(layout)) if layout else sheets.Layout()
    reading = sheets.read(formats.file_content(file), file.name, stated)
    if reading.questions and not reading.errors:
        if not sys.stdout.isatty():
            print(msgspec.json.encode({"questions": reading.questions}).decode())
        answers = stated.answers | {question.id: "CHOICE" for question in reading.questions}
        again = msgspec.json.encode(msgspec.structs.replace(stated, answers=answers)).decode()
        lines = [f"{file.name} can be read in more than one way."]
        for question in reading.questions:
            lines.append(f"{question.where}: {question.text}")
            for choice in question.choices:
                lines += [f"  {choice.id}: {choice.label}", *(f"      {rule}" for rule in choice.rules)]
        hint = f"\nRun it again with a choice for each question: --layout {shlex.quote(again)}"
        raise dmn.Error("question", "\n".join(lines) + hint)
    return File(reading.model(), reading.origin, reading.assumptions)
