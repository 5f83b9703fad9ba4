"""Run a file's rules on some facts, and print the result, the rules that fired and the holds that apply as JSON."""

import os
import sys
from argparse import ArgumentParser, Namespace
from datetime import UTC, datetime

import dmn
from dmn import jsontext
from dmn.commands import files

_OF_A_HOLD = ("when", "reason", "approvals", "queue", "undecided")


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("file")
    parser.add_argument("--facts", default="{}", metavar="JSON", help="the facts, as one JSON object")
    parser.add_argument("--decision", metavar="NAME", help="a decision's name or id; by default the entry decision")


def run(arguments: Namespace) -> int:
    [model] = files.models(arguments.layout, arguments.file)
    facts = jsontext.read(os.fsencode(arguments.facts))
    if not isinstance(facts, dict):
        raise dmn.Error("bad_facts", "--facts must be one JSON object, such as '{\"amount\": 240}'.")
    trace = dmn.Trace(model, model.signature(arguments.decision).read(facts), datetime.now(UTC), arguments.decision)
    outcome, holds = trace.outcome, trace.holds
    for error in outcome.errors:
        print(f"rulewright: {error}", file=sys.stderr)
    if outcome.errors:
        return 1
    rules = [{key: value for key, value in rule.to_json().items() if key != "decision"} for rule in outcome.rules]
    printed = {"result": dmn.to_json(outcome.result), "rules": rules}
    if holds:
        printed["holds"] = [{field: getattr(hold, field) for field in _OF_A_HOLD} for hold in holds]
    print(jsontext.write(printed).decode())
    return 0
