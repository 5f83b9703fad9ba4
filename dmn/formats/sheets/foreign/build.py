"""Planned tables, as decisions."""

import re
from collections.abc import Callable
from functools import cache

from dmn import document as doc
from dmn.errors import Error
from dmn.feel import Names
from dmn.feel.wording import shortened
from dmn.formats.infer import infer
from dmn.formats.sheets.cells import Notation, Reader, guess_type
from dmn.formats.sheets.foreign.plan import Column, Plan
from dmn.formats.sheets.grid import Cell, letter
from dmn.formats.sheets.layout import POLICIES, TYPES, policy_parts
from dmn.formats.sheets.naming import Unique, is_expression

_MAX_ERRORS = 20
_ID = re.compile(r"[^\W\d][\w.-]*")
_ABOUT_DATES = re.compile(r"(?<![a-z])dates?(?![a-z])", re.I)
# A spreadsheet's count of days, from 1982 to 2064.
_DAY_NUMBER = re.compile(r"\b[345][0-9]{4}\b")
_COMPARED = re.compile(r"(?:[<>≤≥]=?|over|under|above|below|up to|(?:more|less) than) ?[$€£]?[0-9]", re.I)
_PERCENT = re.compile("[0-9] ?%")


class Builder:
    def __init__(self, plans: list[Plan], glossary: list[str], notes: list[str]) -> None:
        self.plans, self.notes = plans, notes
        self.errors: list[Error] = []
        self.ids = Unique(["definitions"])
        inputs = (column.name for plan in plans for column in plan.having("input"))
        self.inputs = [name for name in dict.fromkeys(inputs) if not is_expression(name)]
        self.glossary = [name for name in glossary if name]

    def model(self) -> doc.Definitions:
        makers = self._makers()
        facts = [name for name in self.inputs if name not in makers]
        model = doc.Definitions(facts=[doc.Fact(id=self.ids.numbered("fact"), name=name) for name in facts])
        taken = Unique([*self.inputs, *self.glossary])
        for plan in self.plans:
            name = plan.name or (plan.sheet.name if len(self.plans) > 1 else "") or "Decision"
            results = [column.name for column in plan.having("output")]
            # A decision may bear the name of its one result, but of no other value.
            if results == [name] and name not in facts and not any(one.name == name for one in model.decisions):
                taken.taken.discard(name)
            plan.name = taken.like(f"{name} decision" if name in self.inputs and name in taken.taken else name, " ")
            model.decisions.append(
                doc.Decision(id=self.ids.numbered("decision"), name=plan.name, logic=self._table(plan))
            )
        self._link(model, makers)
        if not self.errors:
            declared = len(model.facts)
            infer(model)
            self.notes += [f"`{fact.name}` is taken as a further fact." for fact in model.facts[declared:]]
            self.notes[:] = dict.fromkeys(self.notes)
        return model

    def _makers(self) -> dict[str, Plan]:
        """The conditions that are the result of exactly one other table, where that makes no circle."""
        makers: dict[str, Plan] = {}
        results: dict[str, list[Plan]] = {}
        for plan in self.plans:
            for column in plan.having("output"):
                results.setdefault(column.name, []).append(plan)
        for name in self.inputs:
            if len(results.get(name, [])) == 1 and not _needs(results[name][0], name, makers):
                makers[name] = results[name][0]
        return makers

    def _link(self, model: doc.Definitions, makers: dict[str, Plan]) -> None:
        decisions = dict(zip(self.plans, model.decisions, strict=True))
        for plan, decision in decisions.items():
            for name in dict.fromkeys(column.name for column in plan.having("input") if column.name in makers):
                maker = decisions[makers[name]]
                decision.requires += [] if maker.id in decision.requires else [maker.id]
                self.notes.append(f"`{name}` is taken from the result of `{maker.name}`, and is no fact.")

    def _table(self, plan: Plan) -> doc.Table:
        inputs, outputs = plan.having("input"), plan.having("output")
        sides = ([cell for column in side for cell in column.cells] for side in (inputs, outputs))
        notation = Notation.of(next(sides), next(sides), plan.sheet.separator)
        if notation.mark == ",":
            plan.note("The comma is taken as the decimal mark.")
        names = Names([*self.inputs, *self.glossary])
        table = doc.Table(id=self.ids.numbered("table"))
        texts = []
        for column in (*inputs, *outputs):
            self._type(plan, column, names, notation)
            read_list = Reader(True, column.type, names, "", notation)
            allowed = self._read(plan, plan.allowed_row, column, column.allowed, read_list)
            allowed = "" if allowed == "-" else allowed
            read = cache(Reader(column.role == "input", column.type, names, allowed, notation))
            placed = zip(plan.rows, column.cells, strict=True)
            texts.append([self._read(plan, row, column, cell, read) for row, cell in placed])
            label = "" if column.heading == column.name else column.heading
            shared = {"label": label, "type": "" if column.type == "Any" else column.type, "allowed": allowed}
            if column.role == "input":
                table.inputs.append(doc.Input(id=self.ids.numbered("input"), expression=column.name, **shared))
            else:
                table.outputs.append(doc.Output(id=self.ids.numbered("output"), name=column.name, **shared))
        for position, cells in enumerate(zip(*texts, strict=True)):
            when, then = list(cells[: len(inputs)]), list(cells[len(inputs) :])
            reason = "\n".join(text for column in plan.having("reason") if (text := column.cells[position].text))
            if any(then) or set(when) - {"-"}:
                table.rules.append(doc.Rule(id=self._rule_id(plan, position), when=when, then=then, reason=reason))
            if not any(then):
                plan.note(f"Row {plan.rows[position]} has no result.")
        self._policy(plan, table)
        return table

    def _type(self, plan: Plan, column: Column, names: Names, notation: Notation) -> None:
        if not column.type:
            cells = [*column.cells, column.allowed] if column.role == "input" else column.cells
            column.type, odd = guess_type(cells, test=column.role == "input", names=names, notation=notation)
            if odd:
                place = f"{letter(column.at)}{plan.rows[cells.index(odd)]}" if odd in column.cells else "its header"
                plan.note(f"Column {column.title} is taken as {TYPES[column.type].lower()}, because of {place}.")
        compared = next((cell.text for cell in column.cells if _COMPARED.match(cell.text)), "")
        if column.type == "string" and column.role == "input" and compared:
            plan.note(
                f"Column {column.title} is text, so “{shortened(compared)}” matches only those very words. "
                "To compare numbers, leave units and other words out of its cells."
            )
        if column.type == "number" and _ABOUT_DATES.search(column.heading) and _has_day_numbers(column):
            plan.note(f"Column {column.title} is taken as numbers. If they are dates, format them so in the sheet.")
        if column.type == "number" and any(_PERCENT.search(cell.text) for cell in column.cells):
            plan.note(f"In column {column.title}, a percentage is a fraction: 15% is 0.15.")

    def _read(self, plan: Plan, row: int, column: Column, cell: Cell, read: Callable[[Cell], str]) -> str:
        try:
            if cell.fault:
                raise Error("bad_cell", cell.fault)
            return read(cell)
        except Error as error:
            if len(self.errors) < _MAX_ERRORS:
                self.errors.append(plan.sheet.error(error.code, row, column.at, error.message, error.hint))
            return "null"

    def _rule_id(self, plan: Plan, position: int) -> str:
        text = next((column.cells[position].text for column in plan.having("id")), "")
        text = f"R{text}" if text.isdecimal() else "_".join(text.split())
        return self.ids.like(text) if _ID.fullmatch(text) else self.ids.numbered("R")

    def _policy(self, plan: Plan, table: doc.Table) -> None:
        catches_all = len(table.rules) > 1 and set(table.rules[-1].when) <= {"-"}
        if not plan.policy:
            plan.policy = "FIRST" if catches_all or plan.has_otherwise else "UNIQUE"
            why = "a rule is for all other values" if plan.has_otherwise else "the sheet states none"
            why = "the last rule matches everything" if catches_all else why
            plan.note(f"The hit policy is taken as {plan.policy} ({POLICIES[plan.policy][1].lower()}): {why}.")
        elif plan.policy == "UNIQUE" and catches_all:
            plan.note("The hit policy is UNIQUE, but the last rule matches everything. FIRST is probably meant.")
        table.hit_policy, table.aggregation = policy_parts(plan.policy)


def _has_day_numbers(column: Column) -> bool:
    return any(_DAY_NUMBER.search(cell.text) for cell in column.cells)


def _needs(plan: Plan, name: str, makers: dict[str, Plan]) -> bool:
    """Whether a table tests a value, itself or through the tables that it draws on."""
    reached = [plan]
    for current in reached:
        tested = [column.name for column in current.having("input")]
        if name in tested:
            return True
        reached += {makers[one] for one in tested if one in makers and makers[one] not in reached}
    return False
