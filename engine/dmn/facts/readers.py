"""Readers of a call's facts, and of the lists and structures in them. Each says all that is wrong at once."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from dmn import feel
from dmn.compiler.types import (
    FullList,
    Inferred,
    OpenContext,
    Undeclared,
    Unless,
    constraints,
    layers,
    requirements,
    undeclared,
)
from dmn.errors import Error
from dmn.facts.faults import Flaw, InvalidValue
from dmn.facts.scalars import LISTED_VALUES, Reader, constrained, expectation, read_any, scalar_reader, wrong_value
from dmn.feel import ContextType, ListType, Scope, Type, Value
from dmn.limits import MAX_FAULTS, MAX_ITEMS, MAX_NESTING
from dmn.naming import key_of, normal_name
from dmn.step_limit import count_steps

type RecordReader = Callable[[Mapping[Any, Any]], dict[str, Value]]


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
    unless: Unless | None = None


class Readers:
    """`strict` readers serve callers over the network.

    They refuse unknown names, null for what is required, and numbers that are out of range or would have to be
    rounded. To `partial` readers, a required field that is absent is null.
    """

    def __init__(self, *, strict: bool, partial: bool = False) -> None:
        self.strict, self.partial = strict, partial
        self._made: dict[Type, Reader] = {}
        self._looks: dict[Undeclared, Reader] = {}

    def of(self, kind: Type) -> Reader:
        if kind not in self._made:
            self._made[kind] = lambda value: self._made[kind](value)  # for a type that contains itself
            self._made[kind] = self._make(kind)
        return self._made[kind]

    def _make(self, kind: Type) -> Reader:
        structure = kind.structure
        if isinstance(structure, ListType):
            full = self.strict and isinstance(structure, FullList)
            return constrained(_list(kind, self.of(structure.item), structure.item if full else None), kind)
        if isinstance(structure, ContextType) and structure.fields:
            required = {} if self.partial else requirements(kind)
            keys = field_keys(structure)
            fields = [
                Field(name, key, structure.fields[name], name in required, None, required.get(name))
                for name, key in keys.items()
            ]
            readers = [self.of(field.type) for field in fields]
            read = self._record(fields, readers, "field", open=isinstance(structure, OpenContext))
            return constrained(_object(kind, read), kind)
        read_value = scalar_reader(kind, strict=self.strict)
        if not self.strict and any(isinstance(layer, Inferred) for layer in layers(kind)):
            # Nobody has declared this type, so the logic may have what it would have had without it.
            read_text = self.of(structure)
            return constrained(lambda value: _fitted(value, read_text) if type(value) is str else read_any(value), kind)
        if needs := undeclared(kind):
            check = self._undeclared(needs)
            return lambda value: check(read_value(value))
        return read_value

    def _undeclared(self, needs: Undeclared) -> Reader:
        """Looks into a value that has been read already. Names are taken as they are, and any others are welcome."""
        if needs in self._looks:
            return self._looks[needs]
        self._looks[needs] = lambda value: read(value)  # for a field that is like the whole
        readers = {name: self._within(kind) for name, kind in needs.fields.items()}
        read_text = self.of(needs.leaf) if needs.leaf else None

        def read(value: Value) -> Value:
            if type(value) is list:
                return read_items(value)
            if type(value) is not dict:
                return read_text(value) if read_text and type(value) is str else value
            values = dict(value)
            flaws: list[Flaw] = []
            for name, reader in readers.items():
                if value.get(name) is not None:
                    try:
                        values[name] = reader(value[name])
                    except InvalidValue as invalid:
                        flaws += invalid.under(name)
                elif name in needs.required:
                    if self.partial:
                        values[name] = None
                    elif (self.strict or name not in value) and not _waived(needs.required[name], value):
                        flaws.append(_absent(name, value, needs.fields[name]))
            if flaws:
                raise InvalidValue(*flaws)
            return values

        read_items = _list(needs, read, needs if self.strict and needs.full else None)
        return read

    def _within(self, kind: Type) -> Reader:
        if isinstance(kind, Undeclared):
            return self._undeclared(kind)
        return (lambda value: value) if kind is feel.ANY else self.of(kind)

    def fact(self, field: Field) -> Reader:
        """A type that contains itself sets no limit to a value's depth, so this does."""
        read = self.of(field.type)

        def bounded(value: Any) -> Value:
            try:
                return Scope({}).checked(read(value))
            except RecursionError:
                raise InvalidValue.of(f"is nested more than {MAX_NESTING} levels deep.") from None
            except Error as error:
                raise InvalidValue.of(f"cannot be used. {error}") from None

        return bounded if isinstance(field.type.structure, ListType | ContextType) else read

    def facts(self, fields: Sequence[Field]) -> RecordReader:
        return self._record(fields, [self.fact(field) for field in fields], "fact")

    def _record(self, fields: Sequence[Field], readers: list[Reader], noun: str, *, open: bool = False) -> RecordReader:
        """Each field may come under its key or its name."""
        known = {spelling for field in fields for spelling in (field.name, field.key)}
        strict, keeps_others = self.strict, self.strict or noun == "field"
        may_come_twice = keeps_others or not all(map(str.isascii, known))
        classes = {feel.BOOLEAN: bool, feel.STRING: None if keeps_others else str}  # whose values need no reading
        plan: list[tuple[str, str, Any, Reader, Field]] = [
            (field.name, field.key, classes.get(unconstrained_structure(field.type)), reader, field)
            for field, reader in zip(fields, readers, strict=True)
        ]

        def read(raw: Mapping[Any, Any]) -> dict[str, Value]:
            values: dict[str, Value] = {}
            flaws: list[Flaw] = []
            if has_others := not known.issuperset(raw):
                raw = _with_normal_keys(raw, flaws if may_come_twice else [])
            for name, key, ready, reader, field in plan:
                if name != key and name in raw:
                    if key in raw:
                        flaws.append(((name,), f"is given twice: `{key}` is the same {noun}. Send only `{key}`."))
                    else:
                        key = name
                value: Any = raw.get(key)
                if type(value) is ready and (ready is bool or value.isascii()):
                    values[name] = value
                elif value is not None:
                    try:
                        values[name] = reader(value)
                    except InvalidValue as invalid:
                        flaws += invalid.under(key)
                elif field.required and (strict or key not in raw) and not _waived(field.unless, raw):
                    flaws.append(_absent(key, raw, field.type))
                else:
                    values[name] = field.default
            if has_others and keeps_others:
                others = {key: value for key, value in raw.items() if key not in known}
                flaws += _unknown(others, raw, fields, noun, open=open) if strict else []
                values |= {} if flaws else read_any(others, strict=strict)
            if flaws:
                raise InvalidValue(*flaws)
            return values

        return read


def unconstrained_structure(kind: Type) -> Type:
    """The type behind this one, or ANY if it has allowed values."""
    return feel.ANY if constraints(kind) else kind.structure


def tolerant_reader(fields: Sequence[Field]) -> RecordReader:
    """Reads whatever it is given. A fact that does not fit its type stays as it is, and a missing one stays missing."""
    readers = Readers(strict=False, partial=True)
    plan = [(field, readers.of(field.type)) for field in fields]

    def read(raw: Mapping[str, Any]) -> dict[str, Value]:
        values = {}
        for (name, key, _, required, default, _), reader in plan:
            if name not in raw and key not in raw:
                raw = _with_normal_keys(raw, [])
            if (value := raw.get(name, raw.get(key))) is not None:
                values[name] = _fitted(value, reader)
            elif not required or name in raw or key in raw:
                values[name] = default
        return values

    return read


def _fitted(value: Any, reader: Reader) -> Value:
    for read in (reader, read_any):
        try:
            return read(value)
        except (InvalidValue, RecursionError):
            continue
    return None


def _waived(unless: Unless | None, raw: Mapping[Any, Any]) -> bool:
    if unless is None:
        return False
    value = raw.get(unless.field, raw.get(key_of(unless.field)))
    return isinstance(value, str | bool) and (normal_name(value) if isinstance(value, str) else value) in unless.values


def _absent(key: str, raw: Mapping[Any, Any], kind: Type) -> Flaw:
    return (key,), f"is required, but {'null' if key in raw else 'missing'}. Send {expectation(kind)}."


def _with_normal_keys(raw: Mapping[Any, Any], flaws: list[Flaw]) -> Mapping[Any, Any]:
    if all(type(key) is str and key.isascii() for key in raw):
        return raw
    values = {}
    for spelled, value in raw.items():
        if (key := normal_name(spelled) if isinstance(spelled, str) else spelled) in values:
            flaws.append(((spelled,), "is given twice, with its accents encoded in two ways. Send it once."))
        values[key] = value
    return values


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


def _list(kind: Type, read_item: Reader, wanted: Type | None) -> Reader:
    """With a type that is `wanted`, no item may be null."""

    def read(value: Any) -> Value:
        if not isinstance(value, list | tuple):
            raise wrong_value(value, kind)
        if len(value) > MAX_ITEMS:
            raise InvalidValue.of(f"is too long: the limit is {MAX_ITEMS:,} items.")
        count_steps(len(value))
        items, faults = [], []
        for position, item in enumerate(value):
            try:
                if item is None and wanted:
                    raise InvalidValue.of(f"cannot be null. Send {expectation(wanted)}, or leave the item out.")
                items.append(None if item is None else read_item(item))
            except InvalidValue as invalid:
                faults += invalid.under(position)
                if len(faults) >= MAX_FAULTS:
                    break
        if faults:
            raise InvalidValue(*faults)
        return items

    return read


def _object(kind: Type, read_record: Reader) -> Reader:
    def read(value: Any) -> Value:
        if not isinstance(value, Mapping):
            raise wrong_value(value, kind)
        return read_record(value)

    return read
