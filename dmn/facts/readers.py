"""Readers of a call's facts, and of the lists and structures in them. Each says all that is wrong at once."""

import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal
from typing import Any, NamedTuple

from dmn import feel
from dmn.engine.types import OpenContext, constraints
from dmn.errors import Error
from dmn.facts.faults import Flaw, Misfit
from dmn.facts.scalars import (
    EXACT_BITS,
    LISTED_VALUES,
    Reader,
    anything,
    constrained,
    expectation,
    scalar_reader,
    wrong,
)
from dmn.feel import ContextType, ListType, Scope, Type, Value
from dmn.limits import MAX_FAULTS, MAX_ITEMS, MAX_NESTING

type RecordReader = Callable[[Mapping[Any, Any]], dict[str, Value]]


def key_of(name: str) -> str:
    """The name itself if it is an identifier, and else its snake_case form."""
    if name.isidentifier():
        return name
    words = re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", re.sub("['\u2019]", "", name)).lower())
    key = "_".join(words)
    return key if key.isidentifier() else f"_{key}"


def field_keys(structure: ContextType) -> dict[str, str]:
    """Each field's key. Where two would collide, the later field keeps its name."""
    keys: dict[str, str] = {}
    taken = set(structure.fields)
    for name in structure.fields:
        keys[name] = name if (key := key_of(name)) in taken else key
        taken.add(key)
    return keys


class Field(NamedTuple):
    """A fact, or a field of a structure. If it is not `required`, null or absence gives the `default`."""

    name: str
    key: str
    type: Type
    required: bool = False
    default: Value = None


class Readers:
    """`strict` readers serve callers over the network.

    They refuse unknown names, null for a required fact, and numbers that would have to be rounded.
    """

    def __init__(self, *, strict: bool) -> None:
        self.strict = strict
        self._made: dict[Type, Reader] = {}

    def of(self, kind: Type) -> Reader:
        if kind not in self._made:
            self._made[kind] = lambda value: self._made[kind](value)  # for a type that contains itself
            self._made[kind] = self._make(kind)
        return self._made[kind]

    def _make(self, kind: Type) -> Reader:
        structure = kind.structure
        if isinstance(structure, ListType):
            return constrained(_list(kind, self.of(structure.item)), kind)
        if isinstance(structure, ContextType) and structure.fields:
            fields = [Field(name, key, structure.fields[name]) for name, key in field_keys(structure).items()]
            readers = [self.of(field.type) for field in fields]
            read = self._record(fields, readers, "field", open=isinstance(structure, OpenContext))
            return constrained(_object(kind, read), kind)
        return scalar_reader(kind, strict=self.strict)

    def facts(self, fields: Sequence[Field]) -> RecordReader:
        """Reads a call. One that is in order takes a short path, and any other is read again with care."""
        readers = [_bounded(self.of(field.type), field.type) for field in fields]
        carefully, strict = self._record(fields, readers, "fact"), self.strict
        plan = [(f.name, f.key, self._ready_class(f.type), reader) for f, reader in zip(fields, readers, strict=True)]
        defaults = {field.name: field.default for field in fields if not field.required}
        keys = {field.key for field in fields}
        other_names = {field.name for field in fields} - keys

        def read(raw: Mapping[str, Any]) -> dict[str, Value]:
            if (strict and not keys.issuperset(raw)) or (other_names and not other_names.isdisjoint(raw)):
                return carefully(raw)
            values = {}
            try:
                for name, key, ready, reader in plan:
                    value: Any = raw.get(key)
                    if type(value) is not ready:
                        value = defaults[name] if value is None else reader(value)
                    elif ready is int:
                        value = Decimal(value) if value.bit_length() < EXACT_BITS else reader(value)
                    values[name] = value
            except (KeyError, Misfit):
                return carefully(raw)
            return values

        return read

    def _ready_class(self, kind: Type) -> Any:
        """The Python class whose every value passes."""
        classes = {feel.BOOLEAN: bool, feel.NUMBER: int, feel.STRING: None if self.strict else str}
        return None if constraints(kind) else classes.get(kind.structure)

    def _record(self, fields: Sequence[Field], readers: list[Reader], noun: str, *, open: bool = False) -> RecordReader:
        """Each field may come under its key or its name."""
        known = {spelling for field in fields for spelling in (field.name, field.key)}
        strict, looks_further = self.strict, self.strict or noun == "field"

        def read(raw: Mapping[Any, Any]) -> dict[str, Value]:
            values: dict[str, Value] = {}
            flaws: list[Flaw] = []
            for (name, key, kind, required, default), reader in zip(fields, readers, strict=True):
                if name != key and name in raw:
                    if key in raw:
                        flaws.append(((name,), f"is given twice: `{key}` is the same {noun}. Send only `{key}`."))
                    else:
                        key = name
                if (value := raw.get(key)) is not None:
                    try:
                        values[name] = reader(value)
                    except Misfit as misfit:
                        flaws += misfit.under(key)
                elif required and (strict or key not in raw):
                    state = "null" if key in raw else "missing"
                    flaws.append(((key,), f"is required, but {state}. Send {expectation(kind)}."))
                else:
                    values[name] = default
            if looks_further and not known.issuperset(raw):
                others = {key: value for key, value in raw.items() if key not in known}
                flaws += _unknown(others, raw, fields, noun, open=open) if strict else []
                values |= {} if flaws else anything(others)
            if flaws:
                raise Misfit(*flaws)
            return values

        return read


def _unknown(
    others: Mapping[Any, Any], raw: Mapping[Any, Any], fields: Sequence[Field], noun: str, *, open: bool
) -> list[Flaw]:
    """An open structure takes any field that does not look like a misspelling of one that is absent."""
    keys = [field.key for field in fields]
    absent = [field.key for field in fields if field.key not in raw and field.name not in raw]
    listing = f"The {noun}s are: {', '.join(keys[:LISTED_VALUES])}." if keys else "Leave it out."
    faults: list[Flaw] = []
    for key in map(str, list(others)[:MAX_FAULTS]):
        hint = feel.near_name_hint(key, absent) or ("" if open else feel.near_name_hint(key, keys) or listing)
        faults += [((key,), f"is not a known {noun}. {hint}")] if hint else []
    return faults


def _list(kind: Type, read_item: Reader) -> Reader:
    def read(value: Any) -> Value:
        if not isinstance(value, list | tuple):
            raise wrong(value, kind)
        if len(value) > MAX_ITEMS:
            raise Misfit.of(f"is too long: the limit is {MAX_ITEMS:,} items.")
        items, faults = [], []
        for position, item in enumerate(value):
            try:
                items.append(None if item is None else read_item(item))
            except Misfit as misfit:
                faults += misfit.under(position)
                if len(faults) >= MAX_FAULTS:
                    break
        if faults:
            raise Misfit(*faults)
        return items

    return read


def _object(kind: Type, read_record: Reader) -> Reader:
    def read(value: Any) -> Value:
        if not isinstance(value, Mapping):
            raise wrong(value, kind)
        return read_record(value)

    return read


def _bounded(read: Reader, kind: Type) -> Reader:
    """For a whole fact: a type that contains itself sets no limit to a value's depth, so this does."""
    if not isinstance(kind.structure, ListType | ContextType):
        return read

    def checked(value: Any) -> Value:
        try:
            return Scope({}).checked(read(value))
        except RecursionError:
            raise Misfit.of(f"is nested more than {MAX_NESTING} levels deep.") from None
        except Error as error:
            raise Misfit.of(f"cannot be used. {error}") from None

    return checked
