"""A model as plain data: what files are read into, what the editor changes, and what a version stores.

Every value is FEEL text, so the JSON form holds no decimal that a browser could round.
"""

from __future__ import annotations

import sys
from collections.abc import Iterator
from typing import Annotated, Any, Literal, cast

import msgspec

from dmn.limits import MAX_DECIMALS, MAX_UNIT_LENGTH

__all__ = [
    "Case",
    "Conditional",
    "Context",
    "Decimals",
    "Decision",
    "Definitions",
    "Each",
    "Entry",
    "Fact",
    "Function",
    "Guarantee",
    "Hold",
    "Import",
    "Input",
    "Invocation",
    "ItemDefinition",
    "KnowledgeModel",
    "List",
    "LiteralExpression",
    "Logic",
    "Loop",
    "Output",
    "Relation",
    "Rule",
    "Service",
    "Table",
    "UnitName",
    "Variable",
    "all_ids",
    "all_types",
    "decision_tables",
]

type HitPolicy = Literal["UNIQUE", "FIRST", "PRIORITY", "ANY", "COLLECT", "RULE ORDER", "OUTPUT ORDER"]
type Aggregation = Literal["SUM", "MIN", "MAX", "COUNT"]
# These say what a number measures: see `dmn.measures`.
type UnitName = Annotated[str, msgspec.Meta(max_length=MAX_UNIT_LENGTH)]
type Decimals = Annotated[int, msgspec.Meta(ge=0, le=MAX_DECIMALS)]


class Part(msgspec.Struct, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """A field at its default is left out of the JSON form."""


class NamedPart(Part, kw_only=True):
    """A part that others refer to by its `name`."""

    id: str
    name: str
    type: str = ""
    description: str = ""


class Input(Part, kw_only=True):
    """A condition column. `expression` gives the value that its cells test, most often a fact's name.

    The cells know that value as `?`, and as `variable` if there is one.
    """

    id: str
    expression: str = ""
    label: str = ""
    type: str = ""
    allowed: str = ""
    variable: str = ""


class Output(Part, kw_only=True):
    """A result column. The order of `allowed` is the order of priority. `decimals` never rounds a result."""

    id: str
    name: str = ""
    label: str = ""
    type: str = ""
    allowed: str = ""
    default: str = ""
    unit: UnitName = ""
    decimals: Decimals | None = None


class Rule(Part, kw_only=True, gc=False):
    """A row: one test in `when` for each input, and one expression in `then` for each output."""

    id: str
    when: list[str] = []
    then: list[str] = []
    reason: str = ""


class Box(Part, kw_only=True, tag_field="kind"):
    """Any piece of logic. Its value must be of `type`, if that is stated."""

    id: str
    type: str = ""


class Each(Part, kw_only=True):
    """Makes a table run for each of `items`, an expression that gives a list. Its cells know the item as `variable`.

    `combine` says what becomes of the items' results. Several result columns are each combined by themselves.
    """

    items: str
    variable: str
    combine: Literal["SUM", "ANY", "ALL", "LIST"]


class Table(Box, kw_only=True, tag="table"):
    hit_policy: HitPolicy = "UNIQUE"
    aggregation: Aggregation | None = None
    inputs: list[Input] = []
    outputs: list[Output] = []
    rules: list[Rule] = []
    each: Each | None = None

    def __post_init__(self) -> None:
        # msgspec knows a default by its identity, and equal models must give equal JSON.
        self.hit_policy = cast("HitPolicy", sys.intern(self.hit_policy))

    @property
    def columns(self) -> list[Input | Output]:
        return [*self.inputs, *self.outputs]

    @property
    def is_rectangular(self) -> bool:
        """Whether each rule has one cell for each column."""
        return all(len(rule.when) == len(self.inputs) and len(rule.then) == len(self.outputs) for rule in self.rules)


class LiteralExpression(Box, kw_only=True, tag="literal"):
    text: str = ""


class Variable(Part, kw_only=True):
    """A function's parameter, or a relation's column."""

    name: str
    type: str = ""


class Entry(Part, kw_only=True):
    """A named value of a context or an invocation. A context's last entry may lack a name: it is then the result."""

    name: str = ""
    type: str = ""
    logic: Logic | None = None


class Context(Box, kw_only=True, tag="context"):
    entries: list[Entry] = []


class List(Box, kw_only=True, tag="list"):
    items: list[Logic] = []


class Relation(Box, kw_only=True, tag="relation"):
    columns: list[Variable] = []
    rows: list[List] = []


class Function(Box, kw_only=True, tag="function"):
    """`external` is `Java` or `PMML` for a function that lies outside the model. Those are never run."""

    parameters: list[Variable] = []
    body: Logic | None = None
    external: str = ""


class Invocation(Box, kw_only=True, tag="invocation"):
    function: Logic | None = None
    arguments: list[Entry] = []


class Conditional(Box, kw_only=True, tag="conditional"):
    condition: Logic | None = None
    then: Logic | None = None
    otherwise: Logic | None = None


class Loop(Box, kw_only=True, tag="loop"):
    """Runs `body` for each of `items`, which it sees as `variable` or, in a filter, as `item`."""

    operator: Literal["for", "some", "every", "filter"]
    variable: str = ""
    items: Logic | None = None
    body: Logic | None = None


type Logic = Table | LiteralExpression | Context | List | Relation | Function | Invocation | Conditional | Loop


class ItemDefinition(NamedPart, kw_only=True):
    """One of the model's types, or a field of one: a narrowed `type`, a structure of `fields`, or a function.

    With `collection` it is a list of those. `allowed` tests each item, and `constraint` the whole value.
    An `open` structure was inferred from use, so callers may send more fields than it lists.
    """

    allowed: str = ""
    constraint: str = ""
    collection: bool = False
    fields: list[ItemDefinition] = []
    open: bool = False
    parameters: list[Variable] | None = None
    returns: str = ""
    unit: UnitName = ""
    decimals: Decimals | None = None


class Fact(NamedPart, kw_only=True):
    """An input of a call. `type` is a FEEL type's name, `integer`, or the name of one of the model's types.

    `optional_fields` and `required_fields` hold paths into its value, such as `lines.price`. A field that is in neither
    is required if the logic reads it and never tests it for null. A number with more than `decimals` is refused.
    """

    optional: bool = False
    default: str = ""
    allowed: str = ""
    # Lists and logs hide its values.
    sensitive: bool = False
    optional_fields: list[str] = []
    required_fields: list[str] = []
    unit: UnitName = ""
    decimals: Decimals | None = None


class Decision(NamedPart, kw_only=True):
    """`requires` holds the ids of declared links. A name that the logic uses is a link too, declared or not.

    `aliases` are further names by which the logic reads other parts, as Camunda's files do: each leads to the id of a
    decision, of a fact, or of an output column. A part of an imported model has the id `namespace#id`.
    """

    requires: list[str] = []
    aliases: dict[str, str] = {}
    logic: Logic | None = None
    unit: UnitName = ""
    decimals: Decimals | None = None


class KnowledgeModel(NamedPart, kw_only=True):
    """A function that decisions call by name."""

    requires: list[str] = []
    logic: Function | None = None


class Service(NamedPart, kw_only=True):
    """Some decisions as one function. Its parameters are `input_facts`, then `input_decisions`. All lists hold ids."""

    outputs: list[str] = []
    encapsulated: list[str] = []
    input_decisions: list[str] = []
    input_facts: list[str] = []


class Import(Part, kw_only=True):
    """Another model, whose parts are known here as `name.part`. Its content is in the outermost model's `imported`."""

    name: str = ""
    namespace: str
    location: str = ""


class Hold(Part, kw_only=True):
    """A condition on the facts and `result` under which an outcome waits for people."""

    when: str
    reason: str = ""
    approvals: int = 1
    expires_in: str = "P1D"
    queue: str = ""

    def __post_init__(self) -> None:
        self.expires_in = sys.intern(self.expires_in)


class Guarantee(Part, kw_only=True):
    """A statement about all valid facts. Both conditions see the facts, `result` and `held`."""

    name: str = ""
    when: str
    then: str


class Case(Part, kw_only=True):
    """A test case: facts by name, the result that they must give and, if stated, whether it is held."""

    name: str
    facts: dict[str, str] = {}
    result: str = "null"
    held: bool | None = None

    def __post_init__(self) -> None:
        self.result = sys.intern(self.result)


class Foreign(Part, kw_only=True):
    """A text in another language. It is never run, and the mark lapses once the author has rewritten the text."""

    language: str
    text: str


class Retyped(Part, kw_only=True):
    """A column whose cells contradict the type that its file declared."""

    declared: str
    used: str


class Definitions(Part, kw_only=True):
    """One whole model. `entry` is the id of the decision that answers a call, where the author chose one.

    `zone` is the IANA name of the time zone that `now()` and `today()` are in. Empty is UTC.
    """

    id: str = "definitions"
    name: str = ""
    namespace: str = ""
    description: str = ""
    facts: list[Fact] = []
    decisions: list[Decision] = []
    entry: str = ""
    zone: str = ""
    holds: list[Hold] = []
    guarantees: list[Guarantee] = []
    cases: list[Case] = []
    types: list[ItemDefinition] = []
    knowledge: list[KnowledgeModel] = []
    services: list[Service] = []
    imports: list[Import] = []
    # Every model that is imported, directly or not, once each: a stored version needs no other file.
    imported: list[Definitions] = []
    # Texts that their file declared to be in another language than FEEL, by id, and for a cell by `rule/column`.
    foreign: dict[str, Foreign] = {}
    retyped: dict[str, Retyped] = {}
    # What only a file needs (diagrams, cells' ids, other tools' extensions). Editors pass it through untouched.
    kept: dict[str, Any] = {}


def children(box: Logic) -> list[Logic | None]:
    match box:
        case Context():
            return [entry.logic for entry in box.entries]
        case List():
            return [*box.items]
        case Relation():
            return [*box.rows]
        case Function():
            return [box.body]
        case Invocation():
            return [box.function, *(entry.logic for entry in box.arguments)]
        case Conditional():
            return [box.condition, box.then, box.otherwise]
        case Loop():
            return [box.items, box.body]
    return []


def boxes(logic: Logic | None) -> Iterator[Logic]:
    """A piece of logic, and all that is nested in it."""
    waiting = [logic]
    while waiting:
        if box := waiting.pop():
            waiting += reversed(children(box))
            yield box


def names_defined_by(box: Logic) -> list[str]:
    """The names that one box gives to the logic in it."""
    match box:
        case Context():
            return [entry.name for entry in box.entries if entry.name]
        case Function():
            return [parameter.name for parameter in box.parameters]
        case Loop():
            return [box.variable or "item", "partial"]
        case Table(each=Each(variable=variable)):
            return [variable]
    return []


def all_boxes(model: Definitions) -> Iterator[Logic]:
    for logic in (*(decision.logic for decision in model.decisions), *(one.logic for one in model.knowledge)):
        yield from boxes(logic)


def all_types(model: Definitions) -> list[ItemDefinition]:
    """The model's types, and their fields at any depth."""
    items = list(model.types)
    for item in items:
        items += item.fields
    return items


def all_tables(model: Definitions) -> list[Table]:
    return [box for box in all_boxes(model) if isinstance(box, Table)]


def decision_tables(model: Definitions) -> list[tuple[Decision, Table]]:
    """The decisions whose logic is one table."""
    return [(one, one.logic) for one in model.decisions if isinstance(one.logic, Table)]


def all_parts(model: Definitions) -> list[Fact | Decision | KnowledgeModel | Service]:
    """All that the logic can name."""
    return [*model.facts, *model.decisions, *model.knowledge, *model.services]


def all_ids(model: Definitions) -> set[str]:
    in_tables = [parts for table in all_tables(model) for parts in (table.columns, table.rules)]
    groups = [all_parts(model), all_types(model), list(all_boxes(model)), *in_tables]
    return {model.id, *(part.id for parts in groups for part in parts)}
