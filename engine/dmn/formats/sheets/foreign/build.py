"""Planned tables, as decisions that draw on each other's results."""

from dmn import document as doc
from dmn import feel
from dmn.errors import Error
from dmn.feel import Names
from dmn.feel.messages import shortened
from dmn.formats.inference.infer import infer
from dmn.formats.sheets.foreign.columns import Columns
from dmn.formats.sheets.foreign.formulas import Formulas
from dmn.formats.sheets.foreign.plan import Column, TablePlan
from dmn.formats.sheets.foreign.tables import table_of
from dmn.formats.sheets.grid import Cell
from dmn.formats.sheets.questions import Choice
from dmn.naming import UniqueNames, is_expression


class ModelBuilder:
    def __init__(self, plans: list[TablePlan], notes: list[str]) -> None:
        self.plans, self.notes = plans, notes
        self.errors: list[Error] = []
        self.ids = UniqueNames(["definitions"])
        named = [one for plan in plans for one in plan.having("input", "output") if not is_expression(one.name)]
        formulas = Formulas({one.heading: one.name for one in named})
        # The names that each table reads.
        self.reads = {plan: _spell_formulas(plan, formulas) for plan in plans}
        self.inputs = list(dict.fromkeys(name for names in self.reads.values() for name in names))

    def model(self) -> doc.Definitions:
        makers = self._makers()
        facts = [name for name in self.inputs if name not in makers]
        model = doc.Definitions(facts=[doc.Fact(id=self.ids.numbered("fact"), name=name) for name in facts])
        by_name = {fact.name: fact for fact in model.facts}
        taken, names = UniqueNames(self.inputs), Names(self.inputs)
        for plan in self.plans:
            name = plan.name or (plan.sheet.name if len(self.plans) > 1 else "") or "Decision"
            results = [column.name for column in plan.having("output")]
            # A decision may bear the name of its one result, but of no other value.
            if results == [name] and name not in facts and not any(one.name == name for one in model.decisions):
                taken.taken.discard(name)
            plan.name = taken.like(f"{name} decision" if name in self.inputs and name in taken.taken else name, " ")
            table = table_of(plan, Columns(plan, names, self.errors, by_name).read, self.ids)
            model.decisions.append(doc.Decision(id=self.ids.numbered("decision"), name=plan.name, logic=table))
        self._link(model, makers)
        if not self.errors:
            declared = len(model.facts)
            infer(model)
            self.notes += [f"`{fact.name}` is taken as a further fact." for fact in model.facts[declared:]]
            self.notes[:] = dict.fromkeys(self.notes)
        return model

    def _makers(self) -> dict[str, TablePlan]:
        """The names that are the result of exactly one other table, where that makes no circle."""
        makers: dict[str, TablePlan] = {}
        results: dict[str, list[TablePlan]] = {}
        for plan in self.plans:
            for column in plan.having("output"):
                results.setdefault(column.name, []).append(plan)
        for name in self.inputs:
            if len(results.get(name, [])) == 1 and not self._needs(results[name][0], name, makers):
                makers[name] = results[name][0]
        return makers

    def _needs(self, plan: TablePlan, name: str, makers: dict[str, TablePlan]) -> bool:
        """Whether a table reads a value, itself or through the tables that it draws on."""
        reached = [plan]
        for current in reached:
            if name in self.reads[current]:
                return True
            reached += {makers[one] for one in self.reads[current] if one in makers and makers[one] not in reached}
        return False

    def _link(self, model: doc.Definitions, makers: dict[str, TablePlan]) -> None:
        decisions = dict(zip(self.plans, model.decisions, strict=True))
        for plan, decision in decisions.items():
            for name in filter(makers.__contains__, self.reads[plan]):
                maker = decisions[makers[name]]
                decision.requires += [] if maker.id in decision.requires else [maker.id]
                self.notes.append(f"`{name}` is taken from the result of `{maker.name}`, and is no fact.")


def _spell_formulas(plan: TablePlan, formulas: Formulas) -> list[str]:
    """In the standard's tables a formula needs no `=`, so it gets one here. Gives all names that the table reads."""
    reads = [column.name for column in plan.having("input") if not is_expression(column.name)]
    results = {column.name for column in plan.having("output")}
    for column in plan.having("input", "output") if plan.region.standard else ():
        is_test = column.role == "input"
        cells = [cell for cell in dict.fromkeys(column.cells) if cell.typed and not cell.text.startswith("=")]
        texts = {cell: formulas.test(cell, column.name) if is_test else formulas.value(cell) for cell in cells}
        used = {cell: [name.name for name in formulas.used(text)] for cell, text in texts.items()}
        computed = {cell for cell, text in texts.items() if used[cell] or "(?" in text or "?" in text.split()}
        named = {cell for cell in computed if [texts[cell]] == used[cell]}
        # Among words that have no quotes, one that is also a heading may be just another word.
        has_words = any(text.startswith('"') and '"' not in cell.text for cell, text in texts.items())
        # A table cannot read its own result.
        words = {cell for cell in named if texts[cell] in results and texts[cell] not in reads}
        if has_words and named - words and _ask(plan, column, named - words) == "text":
            words = named
        reads += [name for cell in cells if cell in computed and cell not in words for name in used[cell]]
        spelled = {cell: Cell(feel.to_text(cell.text) if cell in words else f"= {texts[cell]}") for cell in computed}
        column.cells = [spelled.get(cell, cell) for cell in column.cells]
    return list(dict.fromkeys(reads))


def _ask(plan: TablePlan, column: Column, named: set[Cell]) -> str:
    indexes = [index for index, cell in enumerate(column.cells) if cell in named]
    name = shortened(column.cells[indexes[0]].text)

    def rules(form: str) -> list[str]:
        return plan.in_words((index, {column.at: form.format(column.cells[index].text)}) for index in indexes)

    choices = [
        Choice(id="value", label=f"The value that {name} has", rules=rules("the same as {}")),
        Choice(id="text", label="These very words", rules=rules("“{}”")),
    ]
    text = f"“{name}” is also a heading. What does it mean under “{column.heading}”?"
    return plan.ask("name-or-text", column, text, (plan.position(column, index) for index in indexes), choices)
