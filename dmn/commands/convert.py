"""Convert a model between .dmn, .xlsx and .csv. What was assumed about a spreadsheet goes to standard error."""

import os
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

import dmn
from dmn import formats
from dmn.formats import sheets

_MAX_SHOWN = 10


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("source", metavar="IN", type=Path)
    parser.add_argument("target", metavar="OUT", type=Path, help="its ending gives the format")
    parser.add_argument(
        "--layout",
        metavar="JSON",
        help='how to read a spreadsheet, such as \'{"tables": [{"sheet": "Fees", "hit_policy": "FIRST"}]}\'',
    )


def run(arguments: Namespace) -> int:
    source, target = arguments.source, arguments.target
    if target.exists() and source.exists() and target.samefile(source):
        raise dmn.Error("same_file", "IN and OUT are the same file.", hint="Give OUT another name.")
    definitions = _read(source, arguments.layout)
    target.write_bytes(dmn.write(definitions, target.suffix))
    for problem in dmn.Model(definitions).problems[:_MAX_SHOWN]:
        print(f"{problem.severity}: {problem}", file=sys.stderr)
    return 0


def _read(source: Path, layout: str | None) -> dmn.Definitions:
    if not sheets.is_sheet(source.name):
        if layout:
            raise dmn.Error("bad_layout", "--layout is only for reading a spreadsheet.")
        return formats.read_path(source)
    stated = sheets.decode_layout(os.fsencode(layout)) if layout else None
    reading = sheets.read(formats.file_content(source), source.name, stated)
    definitions = reading.model()
    for assumption in reading.assumptions:
        print(f"note: {assumption}", file=sys.stderr)
    return definitions
