"""Results that lie outside their column's allowed values."""

from collections.abc import Iterator
from functools import partial

from dmn.analysis.findings.collector import Collector
from dmn.analysis.findings.local import LocalTable
from dmn.analysis.findings.unreachable import matched_by
from dmn.analysis.proofs.claims import AllOf, BadOutput, Claim, Matches
from dmn.analysis.results import Example
from dmn.analysis.symbolic.axes import Box, bits
from dmn.analysis.symbolic.terms import FAILED, Term
from dmn.analysis.wording import say_rules
from dmn.compiler.types import base_name, constraints, decimals_allowed, keeps_decimals
from dmn.errors import Error
from dmn.measures import say_limit


def find_bad_outputs(local: LocalTable, collector: Collector) -> None:
    for at, column in enumerate(local.compiled.outputs):
        limits = [f"`{one.text}`" for one in constraints(column.type)]
        if (most := decimals_allowed(column.type)) is not None:
            limits.append("whole numbers" if base_name(column.type) == "integer" else say_limit(most))
        for position, row in enumerate(local.rules.rows if limits else ()):
            cell, box = column.cells[row], local.boxes[position]
            if cell.run is None:
                continue
            local.deadline.check()
            text = local.table.rules[row].then[at].strip()
            subject = f"In {say_rules([row])}, `{text}`"
            outside = f"outside the allowed values of {column.title}: {', '.join(limits)}."
            report = partial(collector.add, "output", rows=[row], column=column.id)
            if cell.refusal:
                example = matched_by(local, row, box).example if box is not None else None
                report(f"{subject} is {outside}", example=example, severity="error")
            elif box is not None:
                # Only under FIRST is the result of a rule that loses never computed.
                rivals = local.grid.touching(box) & ((1 << position) - 1) if local.table.hit_policy == "FIRST" else 0
                check, claim = partial(_fails, local, row, at), partial(_claim, local, row, at, rivals)
                found = local.search.find(_suspects(local, box, rivals, text, at), check, claim)
                if found.why_unknown:
                    unproved = f"{column.title} stays within its allowed values in {{rules}}"
                    collector.add_unproved(unproved, found.why_unknown, [row])
                elif found.example is not None:
                    report(f"{subject} can be {outside}", example=found.example)


def _suspects(local: LocalTable, box: Box, rivals: int, text: str, at: int) -> Iterator[Box]:
    evaluator, kind = local.evaluator, local.compiled.outputs[at].type
    plain = all(one.values for one in constraints(kind))
    for piece, value in evaluator.pieces(evaluator.formula(text, local.part.names), local.variables, box):
        for part, typed in evaluator.conformed(value, kind, piece):
            fraction = type(typed) is Term and not keeps_decimals(typed.kind, kind)
            if typed is FAILED or fraction or (type(typed) is Term and not plain):
                for own in local.grid.uncovered(part, rivals, local.deadline):
                    yield from local.traced(own)


def _fails(local: LocalTable, row: int, at: int, example: Example) -> bool:
    matching, scope = local.matching(example), local.scope(example)
    run = local.compiled.outputs[at].cells[row].run
    if row not in (matching[:1] if local.table.hit_policy == "FIRST" else matching) or not run or not scope:
        return False
    try:
        run(scope)
    except Error as error:
        return error.code == "type_mismatch"
    return False


def _claim(local: LocalTable, row: int, at: int, rivals: int) -> Claim:
    id, rules = local.part.id, local.table.rules
    ahead = (~Matches(id, rules[local.rules.rows[one]].id) for one in bits(rivals))
    return AllOf([BadOutput(id, rules[row].id, local.compiled.outputs[at].id), *ahead])
