"""A fact, or a field of one at any depth, with what is known of its use."""

from __future__ import annotations

from dmn.compiler.parts import CompiledPart
from dmn.compiler.types import constraints, innermost
from dmn.facts.usage.kinds import Variable, is_local, kinds_of
from dmn.feel import ANY, ContextType, ListType, Type
from dmn.limits import MAX_NESTING
from dmn.naming import normal_name
from dmn.tables.sets import literals

# A decision, or the holds.
type Consumer = CompiledPart | str
HOLDS = "holds"
# What is known to be true where a piece of logic runs: each of these places has one of its values.
type PathCondition = frozenset[tuple[FactPlace, frozenset[str | bool]]]


def either(one: PathCondition, other: PathCondition) -> PathCondition:
    known = dict(other)
    return frozenset((place, values | known[place]) for place, values in one if place in known)


class FactPlace(Variable):
    """For a list, `kinds` and `fields` are those of its items."""

    def __init__(self, declared: Type, parent: FactPlace | None = None) -> None:
        self.parent = parent
        self.structure = innermost(declared).structure
        super().__init__(kinds_of(self.structure), fixed=self.structure is not ANY)
        bounds = [one.value for allowed in constraints(innermost(declared)) for one in literals(allowed.tests)]
        self.local = any(map(is_local, bounds))
        self.is_list = isinstance(declared.structure, ListType)
        self.declared_fields = self.structure.fields if isinstance(self.structure, ContextType) else {}
        self.fields: dict[str, FactPlace] = {}
        self.consumers: dict[Consumer, PathCondition] = {}
        self.named: dict[str | bool, None] = {}  # the values that it is compared with
        self.optional: bool | None = None  # as the author has marked it
        self.testers: set[Consumer] = set()  # those that test it for null
        self.item_testers: set[Consumer] = set()
        self.listed = False  # used as a list, or as what may be one
        self.visited = False  # so that a null item would spoil a calculation
        # A function that calls itself does to this place what it does to those, which lie above it.
        self.like: list[FactPlace] = []

    @property
    def takes_any_field(self) -> bool:
        return self.structure is ANY or (isinstance(self.structure, ContextType) and not self.structure.fields)

    def field(self, name: str) -> FactPlace | None:
        """None if its type has no such field."""
        if name not in self.fields:
            declared = self.declared_fields.get(name)
            if declared is None and not self.takes_any_field:
                return None
            self.fields[name] = FactPlace(declared or ANY, self)
        return self.fields[name]

    def at(self, path: str) -> FactPlace | None:
        """The field at a path such as `lines.price`. A field's own name may hold a dot."""
        place: FactPlace | None = self
        rest = normal_name(path)
        for _ in range(MAX_NESTING):
            if place is None or not rest:
                return place
            known = [name for name in (*place.declared_fields, *place.fields) if f"{rest}.".startswith(f"{name}.")]
            name = max(known, key=len, default=rest.partition(".")[0])
            place, rest = place.field(name), rest[len(name) + 1 :]
        return None

    def note_read(self, consumer: Consumer, assumed: PathCondition) -> None:
        self.consumers[consumer] = either(self.consumers.get(consumer, assumed), assumed)

    @property
    def is_single(self) -> bool:
        """Whether a call has at most one value here."""
        return not (self.is_list or self.listed or self.like) and (self.parent is None or self.parent.is_single)

    def lies_under(self, other: FactPlace) -> bool:
        return self.parent is not None and (self.parent is other or self.parent.lies_under(other))
