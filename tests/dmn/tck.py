"""Runs the DMN TCK: `python -m tests.dmn.tck FOLDER [FILTER ...]`.

FOLDER is any folder with test cases beneath it, such as a full checkout. A filter is a part of a case's name, which
looks like `compliance-level-3/0057-feel-context/0057-feel-context-test-01#003`.
"""

import sys
from collections import Counter
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

from lxml import etree

import dmn
from dmn import feel

CASES = "{http://www.omg.org/spec/DMN/20160719/testcase}"
INSTANCE = "{http://www.w3.org/2001/XMLSchema-instance}"
TOLERANCE = Decimal("1e-8")
READERS = {
    "boolean": lambda text: text in ("true", "1"),
    "date": feel.read_date,
    "time": feel.read_time,
    "dateTime": feel.read_date_time,
    "duration": feel.read_duration,
    **dict.fromkeys(("decimal", "double", "float", "integer", "int", "long"), Decimal),
}


class Verdict(NamedTuple):
    name: str
    status: str  # passed, failed, or external for a failure that comes from calling Java or PMML
    detail: str = ""


def case_files(folder):
    files = sorted(Path(folder).rglob("*-test-*.xml"))
    return [file for file in files if "non-compliant" not in file.parts]


def value_of(node):
    if node is None:
        return None
    if (items := node.find(f"{CASES}list")) is not None:
        return None if is_nil(items) else [value_of(item) for item in items.findall(f"{CASES}item")]
    if components := node.findall(f"{CASES}component"):
        return {part.get("name"): value_of(part) for part in components if part.get("name") is not None}
    value = node.find(f"{CASES}value")
    if value is None or is_nil(value):
        return None
    read = READERS.get(value.get(f"{INSTANCE}type", "").rpartition(":")[2])
    return read(value.text.strip()) if read else value.text or ""


def is_nil(node):
    return node.get(f"{INSTANCE}nil") in ("true", "1")


def agrees(actual, expected):
    if type(actual) is not type(expected):
        return False
    if type(expected) is Decimal:
        return abs(actual - expected) <= TOLERANCE
    if type(expected) is list:
        return len(actual) == len(expected) and all(map(agrees, actual, expected))
    if type(expected) is dict:
        return actual.keys() == expected.keys() and all(agrees(actual[key], expected[key]) for key in expected)
    return actual == expected


def run_case(model, case, name):
    facts = {node.get("name"): value_of(node) for node in case.findall(f"{CASES}inputNode")}
    results = case.findall(f"{CASES}resultNode")
    for node in results:
        outcome = model.evaluate(facts, case.get("invocableName") or node.get("name"))
        actual, expected = outcome.result, value_of(node.find(f"{CASES}expected"))
        if case.get("invocableName") and type(actual) is dict and node.get("name") in actual:
            actual = actual[node.get("name")]
        codes = {error.code for error in outcome.errors}
        if not agrees(actual, expected) or "unknown_decision" in codes:
            said = "; ".join(map(str, outcome.errors)) or f"got {feel.to_text(actual)}"
            detail = f"{node.get('name')}: expected {feel.to_text(expected)}, {said}"
            return Verdict(name, "external" if "external_function" in codes else "failed", detail)
    return Verdict(name, "passed")


def run_file(file, filters=()):
    root = etree.parse(file).getroot()
    stem = "/".join((*file.parts[-3:-1], file.stem))
    cases = [(f"{stem}#{case.get('id', n)}", case) for n, case in enumerate(root.findall(f"{CASES}testCase"), 1)]
    cases = [(name, case) for name, case in cases if not filters or any(part in name for part in filters)]
    if not cases:
        return []
    try:
        model = dmn.load(file.parent / root.findtext(f"{CASES}modelName").strip())
    except dmn.Error as error:
        return [Verdict(name, "failed", str(error)) for name, _ in cases]
    return [run_case(model, case, name) for name, case in cases]


def main(folder, *filters):
    verdicts = [verdict for file in case_files(folder) for verdict in run_file(file, filters)]
    for verdict in verdicts:
        if verdict.status == "failed":
            print(f"{verdict.name}  {verdict.detail[:400]}")
    counts = Counter(verdict.status for verdict in verdicts)
    print(f"{len(verdicts)} cases: {counts['passed']} passed, {counts['failed']} failed, {counts['external']} external")
    return 1 if counts["failed"] or not verdicts else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if sys.argv[1:] else __doc__)
