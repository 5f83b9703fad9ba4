"""Say for which facts two versions of a file give another result or another hold."""

from argparse import ArgumentParser, Namespace

from dmn import jsontext
from dmn.analysis import diff
from dmn.commands import files


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("old")
    parser.add_argument("new")
    parser.add_argument("--json", action="store_true", help="print the changes as one JSON object")
    parser.add_argument("--seconds", type=float, default=60, help="the time to spend at most; by default 60")


def run(arguments: Namespace) -> int:
    old, new = files.models(arguments.layout, arguments.old, arguments.new)
    impact = diff(old, new, seconds=arguments.seconds)
    if arguments.json:
        print(jsontext.write(impact).decode())
    else:
        for change in impact.changes:
            print(f"{change.message}\n  example: {jsontext.write(change.example).decode()}")
        for note in impact.notes:
            print(note)
        if impact.complete and not impact.changes:
            print("Apart from that, no outcome changes." if impact.notes else "No outcome changes.")
    # Saying nothing must not pass for a proof that nothing changes.
    return int(not impact.complete and not impact.changes)
