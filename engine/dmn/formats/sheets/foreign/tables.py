"""One planned table, as a decision table."""

import re
from collections.abc import Callable

from dmn import document as doc
from dmn.formats.sheets.foreign.formulas import split
from dmn.formats.sheets.foreign.plan import Column, TablePlan
from dmn.formats.sheets.layout import POLICIES, set_policy
from dmn.naming import UniqueNames

# Gives a column's cells as FEEL, and writes into the part what they show about the whole column.
type ReadColumn = Callable[[Column, doc.Input | doc.Output], list[str]]

_ID = re.compile(r"[^\W\d][\w.-]*")


def table_of(plan: TablePlan, read: ReadColumn, ids: UniqueNames) -> doc.Table:
    inputs, outputs, reasons = plan.having("input"), plan.having("output"), plan.having("reason")
    table, texts = doc.Table(id=ids.numbered("table")), []
    for column in (*inputs, *outputs):
        part: doc.Input | doc.Output
        if column.role == "input":
            table.inputs.append(part := doc.Input(id=ids.numbered("input"), expression=column.name))
        else:
            table.outputs.append(part := doc.Output(id=ids.numbered("output"), name=column.name))
        part.label = "" if column.heading == column.name else column.heading
        texts.append(read(column, part))
        if isinstance(part, doc.Output) and column.allowed.underlined and not plan.region.is_sequenced:
            part.default = _default(plan, column, part)
    names = next((column.cells for column in plan.having("id")), None)
    for position, cells in enumerate(zip(*texts, strict=True)):
        when, then = list(cells[: len(inputs)]), list(cells[len(inputs) :])
        reason = "\n".join(text for column in reasons if (text := column.cells[position].text))
        if any(then) or set(when) - {"-"}:
            id = _rule_id(names[position].text if names else "", ids)
            table.rules.append(doc.Rule(id=id, when=when, then=then, reason=reason))
        if not any(then):
            plan.note(f"{plan.row_title(plan.rows[position])} has no result.")
    _resolve_policy(plan, table)
    return table


def _default(plan: TablePlan, column: Column, part: doc.Output) -> str:
    """The standard underlines it among the allowed values."""
    shown = [text.strip('"“”') for text in split(column.allowed.text)]
    values, wanted = split(part.allowed), column.allowed.underlined.strip('"“”, ')
    if wanted not in shown or len(shown) != len(values):
        hint = "Underline one whole value, or none."
        raise plan.sheet.error("bad_cell", plan.allowed_row, column.at, "What is underlined is no default.", hint)
    plan.note(f"In column {column.title}, the underlined “{wanted}” is the result where no rule matches.")
    return values[shown.index(wanted)]


def _rule_id(text: str, ids: UniqueNames) -> str:
    text = f"R{text}" if text.isdecimal() else "_".join(text.split())
    return ids.like(text) if _ID.fullmatch(text) else ids.numbered("R")


def _resolve_policy(plan: TablePlan, table: doc.Table) -> None:
    catches_all = len(table.rules) > 1 and set(table.rules[-1].when) <= {"-"}
    if not plan.policy:
        plan.policy = "FIRST" if catches_all or plan.has_otherwise else "UNIQUE"
        why = "a rule is for all other values" if plan.has_otherwise else "the sheet states none"
        why = "the last rule matches everything" if catches_all else why
        plan.note(f"The hit policy is taken as {plan.policy} ({POLICIES[plan.policy][1].lower()}): {why}.")
    elif plan.policy == "UNIQUE" and catches_all and not plan.region.is_sequenced:
        plan.note("The hit policy is UNIQUE, but the last rule matches everything. FIRST is probably meant.")
    set_policy(table, plan.policy)
