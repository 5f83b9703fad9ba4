"""A fast path for the commonest call: one table, whose columns each compare one fact with constants.

Reading a fact and looking it up in a column's index are two steps that depend on nothing else. So for strings,
booleans and numbers both are done ahead of time, for each range of values between the column's bounds. A call then
goes from what the caller sent straight to the matching rule, and converts only the facts that its result reads.
Whatever is unusual, and every fault in the facts, is left to the general path, which starts over.
"""

import math
from array import array
from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from decimal import Decimal
from typing import Any

import msgspec

from dmn.compiler.site import LocatedError
from dmn.compiler.types import constraints, decimals_allowed, enumeration
from dmn.facts.faults import InvalidValue
from dmn.facts.readers import Field, Readers, unconstrained_structure
from dmn.facts.scalars import Reader
from dmn.feel import ANY, NUMBER, STRING, Scope, Value
from dmn.feel.temporal import Temporal
from dmn.outcome import Outcome
from dmn.step_limit import count_steps
from dmn.tables.index import Block, ColumnIndex, Incomparable
from dmn.tables.table import CompiledTable

type Runner = Callable[[Mapping[str, Any], datetime | None], Outcome]
type Clock = Callable[[datetime | None], datetime | None]

# Up to this size, every whole number is a float that prints as that number.
_LARGEST = 2.0**53
# With more cuts, a search waits mostly for memory, so they are packed. With fewer, a list is faster.
_PACK_ABOVE = 4096
_UNTESTED = ColumnIndex(-1, lambda value: -1, [], [-1])


class _Lookup(msgspec.Struct):
    """From a fact as it was sent to the mask of the rules that it satisfies. For None, `read` it and `find` that."""

    name: str
    read: Reader
    find: Callable[[Value], int]
    known: dict[str | bool, int]
    other_texts: int | None  # for ASCII only, since other text may have to be normalized
    number_classes: tuple[type, ...]
    cuts: Sequence[float]
    masks: list[int | None]  # below the first cut, from there to the next, and so on


def with_fast_path(general: Runner, table: CompiledTable, id: str, fields: Sequence[Field], clock: Clock) -> Runner:
    """`general` runs the decision `id`, which is only this table, on these facts."""
    count_steps(len(table.fired_rules))  # the first call pays for what follows
    if not _qualifies(table, fields):
        return general
    takes_first, rules, constants = table.table.hit_policy == "FIRST", table.fired_rules, table.constants
    names = {field.key: field.name for field in fields if field.key != field.name}
    blocks = [(block.end, block.all_rules, _lookups(block, table, fields)) for block in table.blocks]
    used = [(one.name, _reader(one)) for one in fields if any(one.name in column.uses for column in table.outputs)]

    def evaluate(facts: Mapping[str, Any], now: datetime | None) -> Outcome:
        row, matches = 0, 0
        try:
            sent = _by_name(facts, names) if names else facts
            for end, mask, lookups in blocks:
                for lookup in lookups:
                    value: Any = sent.get(lookup.name)
                    kind = type(value)
                    if kind is str:
                        found = lookup.known.get(value, lookup.other_texts if value.isascii() else None)
                    elif kind in lookup.number_classes:
                        found = lookup.masks[bisect_right(lookup.cuts, value)]
                    else:
                        found = lookup.known.get(value) if kind is bool else None
                    mask &= lookup.find(lookup.read(value)) if found is None else found
                if mask:
                    row = end - mask.bit_length()
                    if takes_first:
                        matches = 1
                        break
                    matches += mask.bit_count()
            if matches == 1 and (result := constants[row]) is not None:
                return Outcome(result, [rules[row]], [], True, {id: result})
            if matches <= 1:
                scope = Scope({name: read(sent.get(name)) for name, read in used}, clock(now))
                result = table.row_result(row, scope) if matches else table.unmatched(scope)
                return Outcome(result, [rules[row]] * matches, [], matches == 1 or table.has_default, {id: result})
        except LocatedError as failure:  # the result may have been slow, so it is not run again
            return Outcome(None, [], [failure.problem], True, {})
        except (InvalidValue, Incomparable, RecursionError):
            pass
        return general(facts, now)

    return evaluate


def _by_name(facts: Mapping[str, Any], names: Mapping[str, str]) -> Mapping[str, Any]:
    renamed = {names.get(key, key): value for key, value in facts.items()}
    if len(renamed) < len(facts):
        raise InvalidValue  # one came both by name and by key
    return renamed


def _qualifies(table: CompiledTable, fields: Sequence[Field]) -> bool:
    names = {field.name for field in fields}
    spellings = [spelling for field in fields for spelling in {field.name, field.key}]
    bounds = [index.bounds[0] for block in table.blocks for index in block.indexes if index.bounds]
    return (
        table.gives_one_row
        and bool(table.blocks)
        # No fact can be mistaken for another, and no name has accents, which Unicode spells in two ways.
        and len(set(spellings)) == len(spellings)
        and all(map(str.isascii, spellings))
        and all(column.plain_name in names for column in table.inputs)
        and not any(cell.test for column in table.inputs for cell in column.cells)
        # Allowed values that are formulas may be slow, and would be run for each bound.
        and all(allowed.values is not None for field in fields for allowed in constraints(field.type))
        # Dates are slow to read, and each block would read them again.
        and (len(table.blocks) == 1 or not any(isinstance(bound, Temporal) for bound in bounds))
    )


def _lookups(block: Block, table: CompiledTable, fields: Sequence[Field]) -> list[_Lookup]:
    indexes = [(table.inputs[index.position].plain_name, index) for index in block.indexes]
    if block is table.blocks[0]:  # every call passes this one, so it also checks the facts that it does not test
        tested = {name for name, _ in indexes}
        indexes += [(field.name, _UNTESTED) for field in fields if field.name not in tested]
    by_name = {field.name: field for field in fields}
    return [_lookup(by_name[name], index) for name, index in indexes]


def _reader(field: Field) -> Reader:
    read_value = Readers(strict=False).fact(field)
    # These three are the normal form of other characters, such as the kelvin sign, so the fact may only seem absent.
    needs_value = field.required or not set("K;`").isdisjoint(field.name + field.key)

    def read(value: Any) -> Value:
        if value is None and needs_value:
            raise InvalidValue
        return field.default if value is None else read_value(value)

    return read


def _lookup(field: Field, index: ColumnIndex) -> _Lookup:
    lookup = _Lookup(field.name, _reader(field), index.find, {}, None, (), [], [])
    for value in (True, False, *index.bounds, *(enumeration(field.type) or ())):
        if type(value) in (str, bool):
            with suppress(InvalidValue, Incomparable):
                lookup.known[value] = index.find(lookup.read(value))
    structure = unconstrained_structure(field.type)
    compared = type(index.bounds[0]) if index.bounds else None
    if structure is STRING and (compared is str or index is _UNTESTED) and len(set(index.masks[::2])) == 1:
        lookup.other_texts = index.masks[0]
    elif (structure is NUMBER or field.type is ANY) and (compared is Decimal or index is _UNTESTED):
        lookup.number_classes = (float, int) if decimals_allowed(field.type) is None else (int,)
        lookup.cuts, lookup.masks = _float_ranges(index.bounds, index.masks)
    return lookup


def _float_ranges(bounds: Sequence[Value], slots: Sequence[int]) -> tuple[Sequence[float], list[int | None]]:
    """The index by floats, with no loss: rounding keeps order, so only a bound's nearest float needs a closer look.

    Infinities and NaN fall outside the cuts.
    """
    starts: dict[float, int | None] = {-_LARGEST: slots[0]}
    for position, bound in enumerate(bounds):
        nearest = float(bound)
        if abs(nearest) >= _LARGEST:
            return [], [None]
        starts[nearest] = slots[2 * position + 1] if Decimal(repr(nearest)) == bound else None
        starts[math.nextafter(nearest, math.inf)] = slots[2 * position + 2]
    starts[_LARGEST] = None
    cuts: list[float] = []
    masks: list[int | None] = [None]
    for start, mask in starts.items():
        if mask is not masks[-1]:
            cuts.append(start)
            masks.append(mask)
    return array("d", cuts) if len(cuts) > _PACK_ABOVE else cuts, masks
