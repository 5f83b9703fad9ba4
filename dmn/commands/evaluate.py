"""Run a file's rules on some facts, and print the result and the rules that fired as JSON."""

import os
import sys
from argparse import ArgumentParser, Namespace

import dmn
from dmn import jsontext


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("file")
    parser.add_argument("--facts", default="{}", metavar="JSON", help="the facts, as one JSON object")
    parser.add_argument("--decision", metavar="NAME", help="a decision's name or id; by default the entry decision")


def run(arguments: Namespace) -> int:
    model = dmn.load(arguments.file)
    facts = jsontext.read(os.fsencode(arguments.facts))
    if not isinstance(facts, dict):
        raise dmn.Error("bad_facts", "--facts must be one JSON object, such as '{\"amount\": 240}'.")
    outcome = model.evaluate(model.signature(arguments.decision).read(facts), arguments.decision)
    for error in outcome.errors:
        print(f"rulewright: {error}", file=sys.stderr)
    if outcome.errors:
        return 1
    rules = [{"id": rule.id, "reason": rule.reason} for rule in outcome.rules]
    print(jsontext.write({"result": dmn.to_json(outcome.result), "rules": rules}).decode())
    return 0
