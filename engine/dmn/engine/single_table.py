"""A fast path for the commonest call: one table of constants, whose columns each test one fact.

Reading a fact and looking it up in a column's index are two steps that depend on nothing else. So for strings,
booleans and numbers both are done ahead of time, for each range of values between the column's bounds. A call then
goes from what the caller sent straight to the matching rules. Whatever is unusual, and every fault, is left to the
general path, which starts over.
"""

import math
from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from decimal import Decimal
from typing import Any

import msgspec

from dmn.engine.types import decimals_allowed, enumeration
from dmn.facts.faults import Misfit
from dmn.facts.readers import Field, Readers, unconstrained_structure
from dmn.feel import NUMBER, STRING, Value
from dmn.feel.temporal import Temporal
from dmn.outcome import Outcome
from dmn.tables.index import Block, ColumnIndex, Incomparable
from dmn.tables.table import CompiledTable

type Runner = Callable[[Mapping[str, Any], datetime | None], Outcome]

# Up to this size, every whole number is a float that prints as that number.
_LARGEST = 2.0**53
_UNTESTED = ColumnIndex(-1, lambda value: -1, [], [-1])


class _Lookup(msgspec.Struct):
    """From a fact as it was sent to the mask of the rules that it satisfies. None means that `read` must be asked."""

    name: str
    read: Callable[[Any], int]
    known: dict[str | bool, int]
    other_texts: int | None  # for ASCII only, since other text may have to be normalized
    number_classes: tuple[type, ...]
    cuts: list[float]
    masks: list[int | None]  # below the first cut, from there to the next, and so on


def with_fast_path(general: Runner, table: CompiledTable, id: str, fields: Sequence[Field]) -> Runner:
    """`general` runs the decision `id`, which is only this table, on these facts."""
    if not _qualifies(table, fields):
        return general
    takes_first, rules = table.table.hit_policy == "FIRST", table.fired_rules
    names = {field.key: field.name for field in fields if field.key != field.name}
    blocks = [(block.end, block.all_rules, _lookups(block, table, fields)) for block in table.blocks]
    outputs = [(column.name, column.cells) for column in table.outputs]
    only = outputs[0][1] if len(outputs) == 1 else None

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
                    mask &= lookup.read(value) if found is None else found
                if mask:
                    row = end - mask.bit_length()
                    if takes_first:
                        matches = 1
                        break
                    matches += mask.bit_count()
        except (Misfit, Incomparable):
            matches = -1
        if matches == 1:
            result = only[row].value if only else {name: cells[row].value for name, cells in outputs}
            return Outcome(result, [rules[row]], [], True, {id: result})
        if matches == 0 and not table.has_default:
            return Outcome(None, [], [], False, {id: None})
        return general(facts, now)

    return evaluate


def _by_name(facts: Mapping[str, Any], names: Mapping[str, str]) -> Mapping[str, Any]:
    renamed = {names.get(key, key): value for key, value in facts.items()}
    if len(renamed) < len(facts):
        raise Misfit  # one came both by name and by key
    return renamed


def _qualifies(table: CompiledTable, fields: Sequence[Field]) -> bool:
    names = {field.name for field in fields}
    spellings = [spelling for field in fields for spelling in {field.name, field.key}]
    bounds = [index.bounds[0] for block in table.blocks for index in block.indexes if index.bounds]
    return (
        table.gives_one_row
        and bool(table.blocks)
        # No fact can be mistaken for another, or be spelled in a second way in Unicode.
        and len(set(spellings)) == len(spellings)
        and all(map(str.isascii, spellings))
        and all(column.plain_name in names for column in table.inputs)
        and not any(cell.test for column in table.inputs for cell in column.cells)
        and not any(cell.run for column in table.outputs for cell in column.cells)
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


def _lookup(field: Field, index: ColumnIndex) -> _Lookup:
    read_fact, find = Readers(strict=False).fact(field), index.find

    def read(value: Any) -> int:
        if value is None and field.required:
            raise Misfit
        return find(field.default if value is None else read_fact(value))

    known = {}
    for value in (True, False, *index.bounds, *(enumeration(field.type) or ())):
        if type(value) in (str, bool):
            with suppress(Misfit, Incomparable):
                known[value] = read(value)
    structure = unconstrained_structure(field.type)
    lookup = _Lookup(field.name, read, known, None, (), [], [])
    compared = type(index.bounds[0]) if index.bounds else None
    if structure is STRING and (compared is str or index is _UNTESTED) and len(set(index.masks[::2])) == 1:
        lookup.other_texts = index.masks[0]
    elif structure is NUMBER and (compared is Decimal or index is _UNTESTED):
        lookup.number_classes = (float, int) if decimals_allowed(field.type) is None else (int,)
        lookup.cuts, lookup.masks = _float_ranges(index.bounds, index.masks)
    return lookup


def _float_ranges(bounds: Sequence[Value], slots: Sequence[int]) -> tuple[list[float], list[int | None]]:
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
    return cuts, masks
