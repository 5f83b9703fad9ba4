"""Tables that run in turn and overwrite variables, as decisions that each have one value.

Each run of a table is a decision. An alias leads each variable that it reads to the decision that set it last.
"""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from msgspec.structs import replace

from dmn import document as doc
from dmn import feel
from dmn.errors import Error
from dmn.feel.messages import shortened
from dmn.formats.inference.infer import infer
from dmn.formats.sheets.foreign.plan import TablePlan
from dmn.formats.sheets.foreign.pydmnrules.book import Book, say_unused
from dmn.formats.sheets.foreign.pydmnrules.cases import add_cases
from dmn.formats.sheets.foreign.pydmnrules.steps import Step, Steps
from dmn.formats.sheets.grid import check_cells
from dmn.limits import MAX_EXPRESSION_LENGTH, MAX_SHEETS
from dmn.naming import UniqueNames, name_from
from dmn.tables.policies import aggregates, gives_list

# A table that executes itself is written out as often as pyDMNrules would run it. A call that needs more has no match.
_MAX_REPEATS, _MAX_DEPTH = 100, 200
_FIRED, _MATCHED = "Fired rule", "Has a match"

# A decision that is true where a table is to run. One that always runs has none.
type _Guard = doc.Decision | None
# A table that runs, after those that execute it.
type _Stack = tuple[Step, ...]


class _Source(NamedTuple):
    """Where a variable has its value: a decision, and the id of that or of its result column."""

    decision: doc.Decision
    id: str


def model_of(plans: list[TablePlan], book: Book, notes: list[str], *, partial: bool) -> doc.Definitions:
    """With `partial`, the user chose the tables, so some that the workbook lists may be missing."""
    steps = Steps(plans, book)
    listed = [(row, title) for row, title in book.listed() if title in steps.plans or not partial]
    for row, title in listed:
        if title not in steps.plans:
            hint = "A table has its name in the cell above its top left corner."
            raise book.order.sheet.error("no_table", row, None, f"There is no table “{shortened(title)}”.", hint)
    runs = [(steps.step(title), _conditions(steps, book, row)) for row, title in listed]
    runs = runs or [(step, None) for step in steps.by_need()]
    reached = steps.reached([step.title for step, _ in runs])
    used = {step.plan for step in reached}
    notes += [say_unused(plan.region) for plan in plans if plan not in used]
    tables = [*(step.table for step in reached), *(table for _, table in runs if table)]
    several = len(tables) > 1 or len(runs) > 1 or any(one.calls or _is_split(one) for one in reached)
    sequence = _Sequence(steps, {name for table in tables for name in steps.reads(table)}, several=several)
    for step, conditions in runs:
        sequence.run(step, sequence.add_table(f"Run {step.title}", conditions)[0] if conditions else None, ())
    model = sequence.finish()
    if book.tests:
        add_cases(book.tests, steps, model, notes)
    return model


def _conditions(steps: Steps, book: Book, row: int) -> doc.Table | None:
    """Whether to run a listed table, if its row has conditions."""
    table, rule = doc.Table(id=""), doc.Rule(id="Run", then=["true"])
    for at, heading in book.conditions().items():
        if (cell := book.order.sheet.checked_cell(row, at)).text not in ("", "-"):
            table.inputs.append(doc.Input(id="", expression=steps.names[heading]))
            rule.when += steps.tests([cell], steps.names[heading])
    table.outputs, table.rules = [doc.Output(id="", name="runs", type="boolean", default="false")], [rule]
    return table if table.inputs else None


class _Sequence:
    def __init__(self, steps: Steps, read: set[str], *, several: bool) -> None:
        self.steps, self.read, self.several = steps, read, several
        # No decision may bear a name by which a variable is read, and the last of several reads them all.
        self.reserved = read | set(steps.names.values() if several else ())
        self.model = doc.Definitions()
        self.ids, self.taken = UniqueNames(["definitions"]), UniqueNames(self.reserved)
        self.sources: dict[str, _Source] = {}
        self.facts: dict[str, None] = {}
        # For each table that may match no rule: what is true if it did, and the decisions that this names.
        self.checks: dict[str, list[doc.Decision]] = {}
        self.runs = self.cells = 0

    def run(self, step: Step, guard: _Guard, callers: _Stack) -> None:
        plan, stack, self.runs = step.plan, (*callers, step), self.runs + 1
        if guard and (callers.count(step) == _MAX_REPEATS or len(callers) == _MAX_DEPTH):
            self.checks[f"not({guard.name})"] = [guard]
            return
        if self.runs > MAX_SHEETS:
            message = f"With “{step.title}”, tables would run more than {MAX_SHEETS:,} times in all."
            raise plan.sheet.error("limit", plan.header, None, message, "Write what is repeated as a formula.")
        if _is_split(step):
            # All read the variables as they were, so none is set until all are there.
            parts = [self._add_run(f"{plan.name} {one.outputs[0].name}", one, guard) for one in _columns(step)]
            for decision, table in parts:
                self._conclude(stack, decision, table, guard)
            return
        first: doc.Decision | None = None
        for part in _parts(step, self.steps):
            if first:
                part.inputs = [doc.Input(id="", expression=f"{first.name}.{_FIRED}")]
                decision, table = self.add_table(f"{step.title} continued", part, first)
            else:
                decision, table = self._add_run(plan.name or step.title, part, guard)
                first = decision
            self._conclude(stack, decision, table, guard)

    def _add_run(self, name: str, table: doc.Table, guard: _Guard) -> tuple[doc.Decision, doc.Table]:
        """Among several tables, one that has no rule for a call must be told from one whose result is null."""
        is_total = any(set(rule.when) <= {"-"} for rule in table.rules)
        must_match = self.several and not (gives_list(table) or aggregates(table) or is_total)
        results = {rule.then[0] for rule in table.rules}
        if must_match and len(table.outputs) == 1 and any(one == "null" or self.steps.used(one) for one in results):
            rules = [replace(one, then=[*one.then, "true"]) for one in table.rules]
            table = replace(table, outputs=[*table.outputs, doc.Output(id="", name=_MATCHED)], rules=rules)
        decision, table = self.add_table(name, _guarded(table, guard), guard)
        if must_match:
            text = f"{f'not({guard.name}) or ' if guard else ''}{decision.name} != null"
            self.checks[text] = [decision, *filter(None, [guard])]
        return decision, table

    def _conclude(self, stack: _Stack, decision: doc.Decision, table: doc.Table, guard: _Guard) -> None:
        """Sets the variables and executes the tables that the results name, from left to right."""
        for column in table.outputs:
            value = f"{decision.name}.{column.name}" if len(table.outputs) > 1 else decision.name
            if column.name in stack[-1].calls:
                self._execute(stack, decision, table, column, value)
            elif column.name not in (_FIRED, _MATCHED):
                source = _Source(decision, column.id if len(table.outputs) > 1 else decision.id)
                self._set(column.name, source, value, guard)

    def _execute(self, stack: _Stack, decision: doc.Decision, table: doc.Table, column: doc.Output, value: str) -> None:
        names = {title: feel.to_text(title) for title in stack[-1].calls[column.name]}
        for title, name in names.items():
            text = f"list contains({value}, {name})" if gives_list(table) else f"{value} = {name}"
            self.run(self.steps.step(title), self._add_formula(f"Run {title}", text, [decision]), stack)
        # A call for which a formula names no such table has no match.
        position, known = table.outputs.index(column), ", ".join([*names.values(), "null"])
        if any(self.steps.used(rule.then[position]) for rule in table.rules):
            test = f"every one in {value} satisfies one" if gives_list(table) else value
            self.checks[f"{test} in ({known})"] = [decision]

    def _set(self, variable: str, source: _Source, value: str, guard: _Guard) -> None:
        """Where the table does not run, a variable keeps its value: that of an earlier table, or the caller's."""
        if guard and (variable in self.sources or variable in self.read):
            text = f"if {guard.name} then {value} else {variable}"
            name = f"{variable} after {source.decision.name}"
            merged = self._add_formula(name, text, [guard, source.decision], [variable])
            source = _Source(merged, merged.id)
        self.sources[variable] = source

    def add_table(self, name: str, table: doc.Table, guard: _Guard = None) -> tuple[doc.Decision, doc.Table]:
        """A copy with ids of its own, since a table may run more than once."""
        self.cells += len(table.rules) * (len(table.inputs) + len(table.outputs))
        check_cells(self.cells)
        table = replace(
            table,
            id=self.ids.numbered("table"),
            inputs=[replace(one, id=self.ids.numbered("input")) for one in table.inputs],
            outputs=[replace(one, id=self.ids.numbered("output")) for one in table.outputs],
            rules=[replace(one, id=self.ids.like(one.id)) for one in table.rules],
        )
        return self._add(name, table, filter(None, [guard]), self.steps.reads(table)), table

    def _add_formula(self, name: str, text: str, others: list[doc.Decision], reads: Iterable[str] = ()) -> doc.Decision:
        return self._add(name, doc.LiteralExpression(id=self.ids.numbered("formula"), text=text), others, reads)

    def _add(self, name: str, logic: doc.Logic, others: Iterable[doc.Decision], reads: Iterable[str]) -> doc.Decision:
        name = name_from(name) or "Decision"
        name = self.taken.like(f"{name} decision" if name in self.reserved else name, " ")
        decision = doc.Decision(id=self.ids.numbered("decision"), name=name, logic=logic)
        needed = [one.id for one in others]
        for variable in reads:
            if source := self.sources.get(variable):
                needed.append(source.decision.id)
                decision.aliases[variable] = source.id
            else:
                self.facts[variable] = None
        decision.requires = list(dict.fromkeys(needed))
        self.model.decisions.append(decision)
        return decision

    def finish(self) -> doc.Definitions:
        """Several tables answer with all that they set, unless one of them has no rule for the call."""
        model = self.model
        if len(model.decisions) > 1:
            table = doc.Table(
                id=self.ids.numbered("table"),
                inputs=[doc.Input(id=self.ids.numbered("input"), expression=text) for text in self.checks],
                outputs=[doc.Output(id=self.ids.numbered("output"), name=name) for name in self.sources],
                rules=[doc.Rule(id=self.ids.like("All"), when=["true"] * len(self.checks), then=list(self.sources))],
            )
            needed = {one for decision in model.decisions for one in decision.requires}
            others = [one for found in self.checks.values() for one in found]
            last = [one for one in model.decisions if one.id not in needed]
            self._add("Results", table, [*others, *last], self.sources)
        model.facts = [doc.Fact(id=self.ids.numbered("fact"), name=name) for name in self.facts]
        infer(model, new_facts=False)
        for fact in model.facts:
            fact.optional = True
        return model


def _guarded(table: doc.Table, guard: _Guard) -> doc.Table:
    """A table that does not run has no say in which values are allowed."""
    if not guard:
        return table
    inputs = [doc.Input(id="", expression=guard.name), *(replace(one, allowed="") for one in table.inputs)]
    return replace(table, inputs=inputs, rules=[replace(one, when=["true", *one.when]) for one in table.rules])


def _is_split(step: Step) -> bool:
    """The standard adds up or counts only a table's one result, and pyDMNrules each of them."""
    return aggregates(step.table) and bool(step.table.outputs[1:] or step.calls)


def _columns(step: Step) -> Iterator[doc.Table]:
    for position, column in enumerate(step.table.outputs):
        rules = [replace(one, then=[one.then[position]]) for one in step.table.rules]
        table = replace(step.table, outputs=[column], rules=rules)
        yield replace(table, aggregation=None) if column.name in step.calls else table


def _parts(step: Step, steps: Steps) -> Iterator[doc.Table]:
    """Results are set from left to right, so a formula sees those before it, and what an executed table has set.

    Such a formula after `Execute` starts a further table, which has a rule for each rule of the first.
    """
    table, starts, has_executed = step.table, [0], False
    for position, column in enumerate(table.outputs):
        if has_executed and any(steps.used(rule.then[position]) for rule in table.rules):
            starts, has_executed = [*starts, position], False
        has_executed |= column.name in step.calls
    if starts[1:] and gives_list(table):
        message = "A table that lists all matches cannot have a formula after “Execute”."
        raise step.plan.sheet.error("unread_layout", step.plan.header, None, message, "Move it to a table of its own.")
    for start, end in pairwise([*starts, len(table.outputs)]):
        outputs = table.outputs[start:end]
        rules = [replace(one, then=_inlined(one.then[start:end], outputs, steps)) for one in table.rules]
        if start:
            rules = [replace(one, when=[feel.to_text(one.id)], reason="") for one in rules]
            yield doc.Table(id="", outputs=outputs, rules=rules)
        elif starts[1:]:
            rules = [replace(one, then=[*one.then, feel.to_text(one.id)]) for one in rules]
            yield replace(table, outputs=[*outputs, doc.Output(id="", name=_FIRED)], rules=rules)
        else:
            yield replace(table, rules=rules)


def _inlined(texts: list[str], outputs: list[doc.Output], steps: Steps) -> list[str]:
    found: list[str] = []
    earlier: dict[str, str] = {}
    for text, column in zip(texts, outputs, strict=True):
        found.append(steps.formulas.replaced(text, earlier) if earlier.keys() & steps.used(text) else text)
        if len(found[-1]) > MAX_EXPRESSION_LENGTH:
            raise Error("limit", f"The formula for `{shortened(column.name)}` builds on too many others.")
        earlier[column.name] = f"({found[-1]})"
    return found
