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
from dmn.formats.sheets.grid import Cell, grouped
from dmn.formats.sheets.questions import Choice
from dmn.naming import UniqueNames, is_expression

# The names that each table reads, and the table whose result a name is.
type _Reads = dict[TablePlan, list[str]]
type _Sources = dict[str, TablePlan]


def build_model(plans: list[TablePlan], notes: list[str]) -> tuple[doc.Definitions | None, list[Error]]:
    """The model, or else the errors in its cells."""
    named = [one for plan in plans for one in plan.having("input", "output") if not is_expression(one.name)]
    formulas = Formulas({one.heading: one.name for one in named})
    reads = {plan: _spell_formulas(plan, formulas) for plan in plans}
    inputs = list(dict.fromkeys(name for names in reads.values() for name in names))
    sources, ids = _sources(inputs, reads), UniqueNames(["definitions"])
    facts = {name: doc.Fact(id=ids.numbered("fact"), name=name) for name in inputs if name not in sources}
    model, taken, names = doc.Definitions(facts=list(facts.values())), UniqueNames(inputs), Names(inputs)
    errors: list[Error] = []
    for plan in plans:
        name = plan.name or (plan.sheet.name if len(plans) > 1 else "") or "Decision"
        results = [column.name for column in plan.having("output")]
        # A decision may bear the name of its one result, but of no other value.
        if results == [name] and name not in facts and not any(one.name == name for one in model.decisions):
            taken.taken.discard(name)
        plan.name = taken.like(f"{name} decision" if name in inputs and name in taken.taken else name, " ")
        table = table_of(plan, Columns(plan, names, errors, facts).read, ids)
        model.decisions.append(doc.Decision(id=ids.numbered("decision"), name=plan.name, logic=table))
    decisions = dict(zip(plans, model.decisions, strict=True))
    for plan, decision in decisions.items():
        used = {name: decisions[sources[name]] for name in reads[plan] if name in sources}
        decision.requires = list(dict.fromkeys(one.id for one in used.values()))
        notes += [f"`{name}` is taken from the result of `{one.name}`, and is no fact." for name, one in used.items()]
    if errors:
        return None, errors
    infer(model)
    notes += [f"`{fact.name}` is taken as a further fact." for fact in model.facts[len(facts) :]]
    notes[:] = dict.fromkeys(notes)
    return model, []


def _sources(inputs: list[str], reads: _Reads) -> _Sources:
    """The names that are the result of exactly one other table, where that makes no circle."""
    sources: _Sources = {}
    results = grouped((column.name, plan) for plan in reads for column in plan.having("output"))
    for name in inputs:
        if len(results.get(name, [])) == 1 and not _needs(results[name][0], name, reads, sources):
            sources[name] = results[name][0]
    return sources


def _needs(plan: TablePlan, name: str, reads: _Reads, sources: _Sources) -> bool:
    """Whether a table reads a value, itself or through the tables that it draws on."""
    reached = [plan]
    for current in reached:
        if name in reads[current]:
            return True
        reached += {sources[one] for one in reads[current] if one in sources and sources[one] not in reached}
    return False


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
        if has_words and named - words and _ask_name_or_text(plan, column, named - words) == "text":
            words = named
        reads += [name for cell in cells if cell in computed and cell not in words for name in used[cell]]
        spelled = {cell: Cell(feel.to_text(cell.text) if cell in words else f"= {texts[cell]}") for cell in computed}
        column.cells = [spelled.get(cell, cell) for cell in column.cells]
    return list(dict.fromkeys(reads))


def _ask_name_or_text(plan: TablePlan, column: Column, named: set[Cell]) -> str:
    indexes = [index for index, cell in enumerate(column.cells) if cell in named]
    name = shortened(column.cells[indexes[0]].text)

    def rules(form: str) -> list[str]:
        return plan.in_words((index, {column.at: form.format(column.cells[index].text)}) for index in indexes)

    value = Choice("value", f"The value that {name} has", rules("the same as {}"))
    words = Choice("text", "These very words", rules("“{}”"))
    text = f"“{name}” is also a heading. What does it mean under “{column.heading}”?"
    return plan.ask("name-or-text", column, text, plan.positions(column, indexes), [value, words])
