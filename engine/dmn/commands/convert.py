"""Convert a model to .dmn, .xlsx or .csv. What was assumed about a spreadsheet goes to standard error."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

import dmn
from dmn.commands import files
from dmn.formats.origin import with_origin

_MAX_SHOWN = 10


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("source", metavar="IN", type=Path)
    parser.add_argument("target", metavar="OUT", type=Path, help="its ending gives the format")


def run(arguments: Namespace) -> int:
    source, target = arguments.source, arguments.target
    if target.exists() and source.exists() and target.samefile(source):
        raise dmn.Error("same_file", "IN and OUT are the same file.", hint="Give OUT another name.")
    [(definitions, origin, assumptions)] = files.read(arguments.layout, source)
    for assumption in assumptions:
        print(f"note: {assumption}", file=sys.stderr)
    target.write_bytes(dmn.write(with_origin(definitions, origin), target.suffix))
    for problem in dmn.Model(definitions).problems[:_MAX_SHOWN]:
        print(f"{problem.severity}: {problem}", file=sys.stderr)
    return 0
