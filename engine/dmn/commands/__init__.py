"""The commands that work on files alone. Each module has `configure(parser)` and `run(arguments)`."""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module

from dmn.errors import Error

__all__ = ["SUMMARIES", "main"]

SUMMARIES = {
    "analyze": "check a file's rules for gaps, overlaps and broken guarantees",
    "convert": "convert a model or a spreadsheet to .dmn, .xlsx or .csv",
    "diff": "say whose outcome differs between two files",
    "evaluate": "run a file's rules on some facts",
}
_LAYOUT = "how to read a spreadsheet, and the answers to its questions: '{\"answers\": {QUESTION: CHOICE}}'"


def main(name: str, words: Sequence[str]) -> int:
    command = import_module(f"{__name__}.{name}")
    parser = argparse.ArgumentParser(prog=f"rulewright {name}", description=command.__doc__)
    command.configure(parser)
    parser.add_argument("--layout", metavar="JSON", help=_LAYOUT)
    try:
        return int(command.run(parser.parse_args(words)))
    except (Error, OSError) as error:
        print(f"rulewright: {error}", file=sys.stderr)
        return 1
