"""A fact's declared type, with what its use adds to it."""

from collections.abc import Callable, Iterable, Set
from copy import copy
from functools import reduce

from dmn import feel
from dmn.compiler.types import FullList, Inferred, Local, Structure, Undeclared, Unless
from dmn.facts.usage.kinds import CLOCKED, TEMPORAL, TEMPORAL_IN_ORDER, Kinds, having
from dmn.facts.usage.places import HOLDS, Consumer, FactPlace, either
from dmn.feel import ANY, ContextType, ListType, NamedType, Type

# All that is known of one part of a value: its own place, and those that it is `like`.
type Places = frozenset[FactPlace]


def is_open_to_use(kind: Type) -> bool:
    """Whether the logic could add anything to the type."""
    return kind.structure in (ANY, *CLOCKED) or isinstance(kind.structure, ContextType | ListType)


class Refiner:
    """`guarantee_text` is the text of the guarantees."""

    def __init__(self, consumers: Set[Consumer], guarantee_text: str) -> None:
        self.consumers, self.guarantee_text = consumers, guarantee_text
        # The holds may be why a call was accepted without a field, so their tests count for every decision.
        self._testers = {*consumers, HOLDS}
        self._made: dict[tuple[Type, Places], Type] = {}

    def of(self, kind: Type, places: Places) -> Type:
        if not places or not is_open_to_use(kind):
            return kind
        if (kind, places) not in self._made:
            # A type may contain itself, so it is known before its parts are.
            structure, fill = self._structure(kind.structure, places)
            if structure.structure in CLOCKED and any(place.local for place in places):
                structure = Local(structure.name, structure)
            self._made[kind, places] = _rebased(kind, structure)
            fill()
        return self._made[kind, places]

    def _structure(self, declared: Type, places: Places) -> tuple[Type, Callable[[], None]]:
        names = list(dict.fromkeys(name for place in sorted(places, key=_depth) for name in place.fields))
        required = {
            name: self._unless(places, name) for name in names if self._is_required(_below(places, name, alike=False))
        }
        needed = bool(required) or any(place.visited for place in places)
        full = needed and not any(place.item_testers & self._testers for place in places)
        made: Type
        if declared in CLOCKED:
            return declared, lambda: None
        if isinstance(declared, ListType):
            made = listing = (FullList if full else ListType)(declared.item)
            return made, lambda: setattr(listing, "item", self.of(declared.item, places))
        if isinstance(declared, Structure):
            fields = dict(declared.fields)
            made = type(declared)(fields, required)
        else:
            kinds = _temporal_kinds(places, names) if declared is ANY else frozenset()
            leaf = _inferred(kinds) if kinds else None
            plain = all(place.kinds <= TEMPORAL and (place.is_list or not place.listed) for place in places)
            if plain and leaf and leaf.name in feel.TYPES:
                return leaf, lambda: None
            if not (names or kinds or full):
                return declared, lambda: None
            fields = dict.fromkeys(names, ANY)
            made = Undeclared(declared, fields, required, full=full, leaf=leaf)
        return made, lambda: fields.update({name: self.of(kind, _below(places, name)) for name, kind in fields.items()})

    def _is_required(self, places: Places) -> bool:
        marks = [place.optional for place in places if place.optional is not None]
        if marks:
            return not any(marks)
        return any(map(self._is_needed, places)) and not any(map(self._may_be_null, places))

    def _unless(self, places: Places, name: str) -> Unless | None:
        """A parking fine needs no speed, if rules name that kind of fine and none of them reads the speed.

        Proofs take a required field for present. That changes no outcome, but a guarantee could speak of the field.
        """
        parent, *others = places
        if others or not parent.is_single or (place := parent.fields[name]).optional is not None:
            return None
        if any(word in self.guarantee_text for word in name.split()[:1]):
            return None
        conditions = [condition for consumer, condition in place.consumers.items() if consumer in self.consumers]
        assumed = dict(reduce(either, conditions))
        for other, sibling in parent.fields.items():
            values = tuple(value for value in sibling.named if sibling in assumed and value not in assumed[sibling])
            if values and sibling.is_single:
                return Unless(other, values)
        return None

    def _is_needed(self, place: FactPlace) -> bool:
        """A structure is needed for its fields only. A chain, such as a manager's manager, must end somewhere."""
        if self.consumers.isdisjoint(place.consumers) or (place.like and not (place.is_list or place.listed)):
            return False
        if place.is_list or place.listed or not place.fields:
            return True
        return any(self._is_required(frozenset([field])) for field in place.fields.values())

    def _may_be_null(self, place: FactPlace) -> bool:
        testers = place.testers if place.is_list or place.fields else place.testers | place.item_testers
        return bool(testers & self._testers)


def _depth(place: FactPlace) -> int:
    return 1 + _depth(place.parent) if place.parent else 0


def _below(places: Iterable[FactPlace], name: str, *, alike: bool = True) -> Places:
    found = [place.fields[name] for place in places if name in place.fields]
    for place in found if alike else ():
        found += [other for other in place.like if other not in found]
    return frozenset(found)


def _temporal_kinds(places: Places, fields: list[str]) -> Kinds:
    """What a text there can only be read as. `born.year` needs a date, if `born` is no structure."""
    kinds = frozenset.intersection(*(place.kinds for place in places))
    return kinds & having(fields) if fields or kinds <= TEMPORAL else frozenset()


def _inferred(kinds: Kinds) -> Type:
    ordered = [kind for kind in TEMPORAL_IN_ORDER if kind in kinds]
    classes = tuple(kind.classes[0] for kind in ordered)
    known = (kind for kind in feel.TYPES.values() if kind.classes == classes)
    base = next(known, None) or Type(" or ".join(kind.name for kind in ordered), *classes)
    return Inferred(base.name, base)


def _rebased(kind: Type, structure: Type) -> Type:
    """The same names, descriptions and allowed values, over another structure."""
    if structure is kind.structure:
        return kind
    if not isinstance(kind, NamedType):
        return structure
    layer = copy(kind)
    layer.base = _rebased(kind.base, structure)
    return layer
