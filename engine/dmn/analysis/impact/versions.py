"""Two versions of a model side by side: the facts that both accept, the rules that differ, and one call in both."""

from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher

from msgspec.structs import replace

from dmn import document as doc
from dmn.analysis.deadline import Deadline, Inconclusive
from dmn.analysis.results import Change, Example, time_of
from dmn.analysis.search import Evaluation
from dmn.analysis.symbolic.axes import Box
from dmn.analysis.symbolic.executor import Ending, Leaf
from dmn.analysis.symbolic.grid import Grid
from dmn.analysis.symbolic.space import Space
from dmn.analysis.symbolic.terms import terms_in
from dmn.analysis.wording import say_clock
from dmn.compiler.parts import CompiledPart
from dmn.compiler.types import (
    Measured,
    ModelType,
    Structure,
    base_name,
    constraints,
    decimals_allowed,
    keeps_decimals,
    required_fields,
    requirements,
)
from dmn.facts.signature import FactSpec
from dmn.feel import ANY, ContextType, Type
from dmn.feel.values import identity
from dmn.measures import Measure
from dmn.model import Model
from dmn.tables.table import CompiledTable

_DEEPEST = 8
_LONGEST_FORMULA = 80


def common_facts(old: Model, new: Model) -> list[FactSpec]:
    """The facts of either version. One that both have takes the values that both accept."""
    facts = {fact.name: fact for fact in new.signature().facts}
    for before in old.signature().facts:
        after = facts.setdefault(before.name, before)
        # Where the defaults differ, leaving the fact out is a case of its own.
        default = after.default if identity(after.default) == identity(before.default) else None
        kind = _common_type(before.feel_type, after.feel_type, before.name, _DEEPEST)
        facts[before.name] = replace(after, feel_type=kind, required=before.required or after.required, default=default)
    return list(facts.values())


def _common_type(one: Type, other: Type, name: str, depth: int) -> Type:
    if isinstance(one.structure, ContextType) and isinstance(other.structure, ContextType) and depth:
        own, others = one.structure.fields, other.structure.fields
        fields = {key: _common_type(own[key], others[key], f"{name}.{key}", depth - 1) for key in own if key in others}
        always = [key for kind in (one, other) for key, unless in requirements(kind).items() if unless is None]
        required = dict.fromkeys([*always, *required_fields(one) & required_fields(other)])
        return Structure({**own, **others, **fields}, required)
    if base_name(one) == "integer" or other.structure is ANY:
        one, other = other, one
    if one.structure is not ANY and one.structure.classes != other.structure.classes:
        raise Inconclusive(f"no value of `{name}` suits both versions, since its type has changed")
    if not keeps_decimals(other, one):
        other = Measured(other, Measure(decimals=decimals_allowed(one)))
    for allowed in constraints(one):
        other = ModelType(other.name, other, allowed)
    return other


def changed_rules(old: Model, new: Model) -> list[tuple[CompiledPart, CompiledTable, int]] | None:
    """Those of either version that the other lacks, or has in another place. None if more than rules has changed."""
    if _frame(old.definitions) != _frame(new.definitions):
        return None
    found = []
    for before, after in zip(old.parts, new.parts, strict=True):
        if before.id in old.tables and after.id in new.tables:
            tables = old.tables[before.id], new.tables[after.id]
            changed = _changed(*(one.table for one in tables))
            for part, table, rows in zip((before, after), tables, changed, strict=True):
                found += [(part, table, row) for row in rows]
    return found


def suspect_regions(
    rules: list[tuple[CompiledPart, CompiledTable, int]] | None, space: Space, deadline: Deadline
) -> Iterator[Box]:
    """Boxes that lie apart and hold every change. If only rules have changed, they are where those rules match."""
    if rules is None:
        yield {}
        return
    grid = Grid([_box(*rule, space) for rule in rules], deadline)
    yield from (piece for piece, covering in grid.pieces({}, grid.everyone, "any", deadline) if covering)


def change_of(
    models: tuple[Model, Model], where: str, example: Example, leaves: tuple[Leaf, Leaf] | None = None, scope: str = ""
) -> Change:
    """`leaves` have the results as formulas, which hold for the whole region. They are shown if they read easily."""
    before, after = (Evaluation.of(model, example) for model in models)
    shown: tuple[Ending, Ending] = before, after
    if leaves and (terms := list(terms_in([leaf.result for leaf in leaves]))):
        if all(term.closed and len(term.text) <= _LONGEST_FORMULA and "if " not in term.text for term in terms):
            shown = leaves
        else:
            scope = ", for the example"
    was, now, moment = shown[0].say(models[0]), shown[1].say(models[1]), time_of(example)
    return Change(
        where=where,
        example=example,
        before=before.json_result,
        after=after.json_result,
        held_before=before.held,
        held_after=after.held,
        matched_before=before.matched,
        matched_after=after.matched,
        error_before=before.error,
        error_after=after.error,
        now=moment,
        message=f"{where}: was {was}, now {now}{scope}" + (f". {say_clock(moment)}" if moment else ""),
    )


def _frame(model: doc.Definitions) -> object:
    """All that decides outcomes, apart from the rules of the decisions' own tables."""

    def bare(decision: doc.Decision) -> doc.Decision:
        if isinstance(logic := decision.logic, doc.Table) and not logic.each:
            inputs = [replace(column, label="") for column in logic.inputs]
            logic = replace(logic, rules=[], inputs=inputs, outputs=[replace(one, label="") for one in logic.outputs])
        return replace(decision, description="", logic=logic)

    facts = [replace(fact, description="") for fact in model.facts]
    holds = [replace(hold, reason="") for hold in model.holds]
    rest = replace(model, id="", name="", description="", facts=facts, holds=holds, decisions=[])
    rest = replace(rest, guarantees=[], cases=[], kept={})
    # A service may run a table on other values than the facts of the call.
    return rest, model.decisions if model.services else list(map(bare, model.decisions))


def _changed(old: doc.Table, new: doc.Table) -> list[list[int]]:
    before, after = ([(*rule.when, *rule.then) for rule in table.rules] for table in (old, new))
    if old.hit_policy in ("UNIQUE", "ANY"):
        was, now = Counter(before), Counter(after)
        return [[row for row, rule in enumerate(rules) if was[rule] != now[rule]] for rules in (before, after)]
    blocks = SequenceMatcher(None, before, after).get_matching_blocks()
    kept = [{block[side] + step for block in blocks for step in range(block.size)} for side in (0, 1)]
    return [sorted(set(range(len(before))) - kept[0]), sorted(set(range(len(after))) - kept[1])]


def _box(part: CompiledPart, table: CompiledTable, row: int, space: Space) -> Box:
    """A box around a rule, from its constant cells on facts."""
    box: Box = {}
    for column in table.inputs:
        term = space.term_of(part, column.path)
        if term and (mask := (axis := space.axis(term)).mask(column.cells[row].values)) is not None:
            box[axis] = mask & box.get(axis, mask)
    return box
