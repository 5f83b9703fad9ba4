"""What keeps a model from being published, on any server and before any proof.

These are no faults of the model itself, so a version that has one of them goes on answering.
"""

import re
from collections.abc import Iterator
from itertools import islice

from msgspec.structs import replace

from dmn import document as doc
from dmn.cases import CaseRun, run_cases
from dmn.compiler.checks import tables_in
from dmn.compiler.graph import dependency_order
from dmn.compiler.parts import CompiledPart
from dmn.compiler.site import Site
from dmn.errors import Error, Place, Problem
from dmn.feel.messages import shortened
from dmn.limits import MAX_PROBLEMS
from dmn.measures import unit_of
from dmn.model import Model
from dmn.tables.policies import aggregates

_UNFINISHED = ("no_result", "empty_table")
_TEST_AS_TEXT = re.compile(r'"(?:[<>≤≥]=? ?[$€£]?-?[0-9]|[a-z ]+\(\?,)')
_RANGE_AS_TEXT = re.compile(r'"[0-9.]+ ?(?:-|\N{EN DASH}|to) ?[0-9.]+ ?([^0-9."]+)"')


def problems(model: Model, cases: CaseRun | None = None) -> list[Problem]:
    """The model's own, its failing test cases, and what is unfinished or unused. Any error blocks it."""
    found = model.problems + (cases or run_cases(model)).problems
    if model.entry is None:
        names = [f"`{one.name}`" for one in model.definitions.decisions if one.id in model.entry_choices]
        choice = f"Choose the decision that answers a call: {' or '.join(names)}."
        message = choice if names else "No decision can answer a call."
        found.append(Problem(code="no_entry", message=message, place=Place(field="entry")))
    parts = [part for part in model.parts if part.module.definitions is model.definitions]
    tables = [(table, part.site()) for part in parts for table in tables_in(part.logic)]
    for check in (_missing_results, _partial_results, _tests_as_text, _self_comparisons):
        found += islice((problem for table, site in tables for problem in check(table, site)), MAX_PROBLEMS)
    return [*found, *_unused_decisions(model, parts)]


def unfinished_as_warnings(found: list[Problem]) -> list[Problem]:
    """For a version or a submission, which nobody can finish: an empty result must not stop a rollback."""
    return [replace(one, severity="warning") if one.code in _UNFINISHED else one for one in found]


def _missing_results(table: doc.Table, site: Site) -> Iterator[Problem]:
    if not table.rules and not table.inputs and not any(output.default for output in table.outputs):
        hint = "Paste a table from Excel with its headings, or add a condition and type the rules."
        yield site.problem(Error("empty_table", "The table is empty.", hint=hint))
    # To a sum, null is an error.
    hint = f"Type one. If it is meant to give nothing, type {'a dash' if aggregates(table) else 'null'}."
    for row, rule in enumerate(table.rules if table.outputs else (), 1):
        if rule.then and not any(map(str.strip, rule.then)):
            cell = site.at(f"rule {row}", rule=rule.id, column=table.outputs[0].id)
            yield cell.problem(Error("no_result", "This rule has no result.", hint=hint))


def _partial_results(table: doc.Table, site: Site) -> Iterator[Problem]:
    """A column that most rules leave empty is one for exceptions, such as a remark."""
    rules = [(row, rule) for row, rule in enumerate(table.rules, 1) if any(map(str.strip, rule.then))]
    for position, output in enumerate(table.outputs if table.outputs[1:] else ()):
        empty = [(row, rule) for row, rule in rules if not "".join(rule.then[position : position + 1]).strip()]
        title = shortened(output.label or output.name)
        for row, rule in empty if 2 * len(empty) <= len(rules) else ():
            cell = site.at(f"rule {row}, column {title}", rule=rule.id, column=output.id)
            hint = "Type a value or, if that is meant, null."
            yield cell.problem(Error("empty_result", f"Callers get nothing for `{title}`.", hint=hint), "warning")


def _tests_as_text(table: doc.Table, site: Site) -> Iterator[Problem]:
    """The first such cell of each column that lists no allowed values."""
    for position, column in enumerate(table.inputs):
        if column.allowed or any(fact.allowed for fact in site.model.facts if fact.name == column.expression):
            continue
        for row, rule in enumerate(table.rules, 1):
            if position < len(rule.when) and _is_test(text := rule.when[position]):
                title = shortened(column.label or column.expression)
                cell = site.at(f"rule {row}, column {title}", rule=rule.id, column=column.id)
                hint = "To compare numbers, make it a column of numbers. A formula starts with =."
                message = f"{shortened(text)} is text, and matches only those very words."
                yield cell.problem(Error("test_as_text", message, hint=hint), "warning")
                break


def _is_test(text: str) -> bool:
    """`18-25` may well be the name of a group, but hardly `0-5kg`."""
    found = _RANGE_AS_TEXT.match(text)
    return bool(unit_of(found[1]) if found else _TEST_AS_TEXT.match(text))


def _self_comparisons(table: doc.Table, site: Site) -> Iterator[Problem]:
    for row, rule in enumerate(table.rules, 1):
        for column, text in zip(table.inputs, rule.when, strict=False):
            if text == column.expression and text[:1].isalpha() and text not in ("true", "false", "null"):
                title = shortened(column.label or text)
                cell = site.at(f"rule {row}, column {title}", rule=rule.id, column=column.id)
                message = f"This compares `{shortened(text)}` with itself, so it always matches."
                yield cell.problem(Error("always_true", message, hint="For the word, type it without =."), "warning")


def _unused_decisions(model: Model, parts: list[CompiledPart]) -> Iterator[Problem]:
    """Only the top ones are named: what they use is unused because they are."""
    entry = next((part for part in parts if part.id == model.entry), None)
    if entry is None:
        return
    services = [part for part in parts if isinstance(part.source, doc.Service)]
    used = set(dependency_order([entry, *services], into_services=True))
    for part in parts:
        if part.id in model.entry_choices and part not in used:
            message = f"Callers get the result of `{entry.source.name}`, which does not use `{part.source.name}`."
            hint = "Choose it under Diagram as the decision that answers, use it there, or remove it."
            yield part.site().problem(Error("unused_decision", message, hint=hint), "warning")
