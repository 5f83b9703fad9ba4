"""Planned tables, as decisions."""

import re

from dmn import document as doc
from dmn.errors import Error
from dmn.feel import Names
from dmn.formats.infer import infer
from dmn.formats.sheets.foreign.columns import Columns
from dmn.formats.sheets.foreign.plan import Plan
from dmn.formats.sheets.layout import POLICIES, policy_parts
from dmn.formats.sheets.naming import Unique, is_expression

_ID = re.compile(r"[^\W\d][\w.-]*")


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
        self.facts = {fact.name: fact for fact in model.facts}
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
        table = doc.Table(id=self.ids.numbered("table"))
        columns = Columns(plan, Names([*self.inputs, *self.glossary]), self.errors, self.facts)
        texts = []
        for column in (*inputs, *outputs):
            part: doc.Input | doc.Output
            if column.role == "input":
                table.inputs.append(part := doc.Input(id=self.ids.numbered("input"), expression=column.name))
            else:
                table.outputs.append(part := doc.Output(id=self.ids.numbered("output"), name=column.name))
            part.label = "" if column.heading == column.name else column.heading
            texts.append(columns.read(column, part))
        for position, cells in enumerate(zip(*texts, strict=True)):
            when, then = list(cells[: len(inputs)]), list(cells[len(inputs) :])
            reason = "\n".join(text for column in plan.having("reason") if (text := column.cells[position].text))
            if any(then) or set(when) - {"-"}:
                table.rules.append(doc.Rule(id=self._rule_id(plan, position), when=when, then=then, reason=reason))
            if not any(then):
                plan.note(f"{plan.row_title(plan.rows[position])} has no result.")
        self._policy(plan, table)
        return table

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


def _needs(plan: Plan, name: str, makers: dict[str, Plan]) -> bool:
    """Whether a table tests a value, itself or through the tables that it draws on."""
    reached = [plan]
    for current in reached:
        tested = [column.name for column in current.having("input")]
        if name in tested:
            return True
        reached += {makers[one] for one in tested if one in makers and makers[one] not in reached}
    return False
