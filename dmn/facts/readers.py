"""For each type, a closure that turns what a caller sent into a FEEL value, or says all that is wrong with it."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal
from typing import Any, NamedTuple

from dmn import feel
from dmn.engine.types import Allowed, OpenContext, base_name, constraints, enumeration
from dmn.errors import Error
from dmn.facts.faults import Misfit
from dmn.feel import ANY, ContextType, ListType, Scope, Type, Value
from dmn.feel.numbers import CONTEXT, is_whole
from dmn.feel.wording import shortened
from dmn.limits import MAX_FAULTS, MAX_ITEMS, MAX_NESTING, MAX_STRING_LENGTH, NUMBER_DIGITS

type Reader = Callable[[Any], Value]

TEMPORAL: dict[str, tuple[Callable[[str], Value], str]] = {
    "date": (feel.read_date, '"2024-12-31"'),
    "time": (feel.read_time, '"09:30:00"'),
    "date and time": (feel.read_date_time, '"2024-12-31T09:30:00"'),
    "days and time duration": (feel.read_duration, '"P2DT3H"'),
    "years and months duration": (feel.read_duration, '"P1Y6M"'),
    "duration": (feel.read_duration, '"P2DT3H"'),
}
_NOUNS = {
    "Any": "any value",
    "integer": "a whole number",
    "boolean": "true or false",
    "list": "an array",
    "context": "an object",
}
_LISTED_VALUES = 30
_EXACT = 10**NUMBER_DIGITS


def key_of(name: str) -> str:
    """The name itself if it is an identifier, and else its snake_case form."""
    if name.isidentifier():
        return name
    words = re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", re.sub("['\u2019]", "", name)).lower())
    key = "_".join(words)
    return key if key.isidentifier() else f"_{key}"


def expectation(kind: Type) -> str:
    """What a caller must send, such as `a number` or `one of "low", "high"`."""
    name = base_name(kind)
    if listed := enumeration(kind):
        shown = [_shown(feel.to_json(value)) for value in listed[:_LISTED_VALUES]]
        return "one of " + ", ".join(shown) + (", …" if len(listed) > _LISTED_VALUES else "")
    noun = _NOUNS.get(name) or f"a {name}"
    if name in TEMPORAL:
        noun += f" as ISO 8601 text, like {TEMPORAL[name][1]}"
    return noun + "".join(f" that satisfies `{shortened(allowed.text)}`" for allowed in constraints(kind))


def _shown(value: Any) -> str:
    if isinstance(value, Mapping | list | tuple):
        return "an object" if isinstance(value, Mapping) else "an array"
    if isinstance(value, str):
        return feel.to_text(shortened(value))
    try:
        return shortened(feel.to_text(value))
    except Error:
        return "such a value"


def _wrong(value: Any, kind: Type) -> Misfit:
    quoted = isinstance(value, str) and base_name(kind) in ("number", "integer", "boolean")
    hint = " Send it without quotes." if quoted and re.fullmatch(r"true|false|-?[\d.]+", value) else ""
    return Misfit.of(f"must be {expectation(kind)}, not {'the string ' * quoted}{_shown(value)}.{hint}")


class Field(NamedTuple):
    """A fact, or a field of a structure. If it is not `required`, null or absence gives the `default`."""

    name: str
    key: str
    type: Type
    required: bool = False
    default: Value = None


class Readers:
    """Makes readers, which are never given null.

    A `strict` one serves callers over the network. It refuses unknown names, null for a required fact, and numbers
    that would have to be rounded.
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
        structure, name = kind.structure, base_name(kind)
        if structure is feel.STRING:
            return _string(kind)
        if structure is feel.NUMBER:
            read = _number(kind, whole=name == "integer", exact=self.strict)
        elif structure is feel.BOOLEAN:
            read = _boolean(kind)
        elif isinstance(structure, ListType):
            read = _list(kind, self.of(structure.item))
        elif isinstance(structure, ContextType) and structure.fields:
            fields = [Field(field, key, structure.fields[field]) for field, key in field_keys(structure).items()]
            read = _object(kind, self.record(fields, "field", open=isinstance(structure, OpenContext)))
        else:
            read = _other(kind, TEMPORAL[name][0] if name in TEMPORAL else None)
        return _constrained(read, kind, constraints(kind))

    def record(self, fields: Sequence[Field], noun: str, *, open: bool = False) -> Callable[[Mapping[Any, Any]], Value]:
        """A reader of a mapping with these fields, each under its key or its name."""
        readers = [bounded(self.of(f.type), f.type) if noun == "fact" else self.of(f.type) for f in fields]
        # A key that equals the name is that very object, which the loop tests by identity.
        keys = [field.name if field.key == field.name else field.key for field in fields]
        plan = list(zip([field.name for field in fields], keys, readers, fields, strict=True))
        known = {spelling for field in fields for spelling in (field.name, field.key)}
        strict, looks_further = self.strict, self.strict or noun == "field"

        def read(raw: Mapping[Any, Any]) -> dict[str, Value]:
            values: dict[str, Value] = {}
            faults: list[tuple[tuple[str | int, ...], str]] = []
            for name, key, reader, field in plan:
                value = raw.get(key)
                if name is not key and name in raw:
                    if key in raw:
                        faults.append(((name,), f"is given twice: `{key}` is the same {noun}. Send only `{key}`."))
                    key, value = name, raw[name]
                if value is not None:
                    try:
                        values[name] = reader(value)
                    except Misfit as misfit:
                        faults += misfit.under(key)
                elif field.required and (strict or key not in raw):
                    state = "null" if key in raw else "missing"
                    faults.append(((key,), f"is required, but {state}. Send {expectation(field.type)}."))
                else:
                    values[name] = field.default
            if looks_further and not known.issuperset(raw):
                others = {key: value for key, value in raw.items() if key not in known}
                faults += _unknown(others, raw, fields, noun, open=open) if strict else []
                values |= {} if faults else _anything(others)
            if faults:
                raise Misfit(*faults)
            return values

        return read


def field_keys(structure: ContextType) -> dict[str, str]:
    """Each field's key. Where two would collide, the later field keeps its name."""
    keys: dict[str, str] = {}
    taken = set(structure.fields)
    for name in structure.fields:
        keys[name] = name if (key := key_of(name)) in taken else key
        taken.add(key)
    return keys


def _unknown(
    others: Mapping[Any, Any], raw: Mapping[Any, Any], fields: Sequence[Field], noun: str, *, open: bool
) -> list[tuple[tuple[str | int, ...], str]]:
    """An open structure takes any field that does not look like a misspelling of one that is absent."""
    keys = [field.key for field in fields]
    absent = [field.key for field in fields if field.key not in raw and field.name not in raw]
    listing = f"The {noun}s are: {', '.join(keys[:_LISTED_VALUES])}." if keys else "Leave it out."
    faults: list[tuple[tuple[str | int, ...], str]] = []
    for key in map(str, list(others)[:MAX_FAULTS]):
        hint = feel.near_name_hint(key, absent) or ("" if open else feel.near_name_hint(key, keys) or listing)
        faults += [((key,), f"is not a known {noun}. {hint}")] if hint else []
    return faults


def _string(kind: Type) -> Reader:
    checks = constraints(kind)
    listed = frozenset(value for value in enumeration(kind) or () if type(value) is str)

    def read(value: Any) -> Value:
        if type(value) is not str:
            if not isinstance(value, str):
                raise _wrong(value, kind)
            value = str.__str__(value)
        if value in listed:
            return value
        if len(value) > MAX_STRING_LENGTH:
            raise Misfit.of(f"is too long: the limit is {MAX_STRING_LENGTH:,} characters.")
        if checks and not all(check(value) for check in checks):
            raise _wrong(value, kind)
        return value

    return read


def _number(kind: Type, *, whole: bool, exact: bool) -> Reader:
    def read(value: Any) -> Value:
        if type(value) is int and -_EXACT < value < _EXACT:
            return Decimal(value)
        if type(value) is bool or not isinstance(value, Decimal | int | float):
            raise _wrong(value, kind)
        number = _anything(value)
        if exact and not isinstance(value, float) and CONTEXT.compare(number, value):
            raise Misfit.of(f"is too precise: a number has at most {NUMBER_DIGITS} significant digits.")
        if whole and not is_whole(number):
            raise _wrong(value, kind)
        return number

    return read


def _boolean(kind: Type) -> Reader:
    def read(value: Any) -> Value:
        if value is True or value is False:
            return value
        raise _wrong(value, kind)

    return read


def _list(kind: Type, read_item: Reader) -> Reader:
    def read(value: Any) -> Value:
        if not isinstance(value, list | tuple):
            raise _wrong(value, kind)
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
            raise _wrong(value, kind)
        return read_record(value)

    return read


def _other(kind: Type, read_text: Callable[[str], Value] | None) -> Reader:
    structure = kind.structure

    def read(value: Any) -> Value:
        if read_text and isinstance(value, str):
            try:
                result = read_text(value)
            except Error:
                raise _wrong(value, kind) from None
        else:
            result = value if type(value) in structure.classes and read_text else _anything(value)
        if structure is feel.DATE_TIME and type(result) is feel.Date:
            return result.at_midnight()
        if structure is not ANY and not structure.conforms(result):
            raise _wrong(value, kind)
        return result

    return read


def _anything(value: Any) -> Value:
    try:
        result = feel.to_feel(value)
        if type(result) is str and len(result) > MAX_STRING_LENGTH:
            raise Misfit.of(f"is too long: the limit is {MAX_STRING_LENGTH:,} characters.")
        return Scope({}).checked(result) if type(result) in (list, dict) else result
    except Error as error:
        raise Misfit.of(f"cannot be used. {error}") from None


def _constrained(read: Reader, kind: Type, checks: Sequence[Allowed]) -> Reader:
    def checked(value: Any) -> Value:
        result = read(value)
        for check in checks:
            if not check(result):
                raise _wrong(value, kind)
        return result

    return checked if checks else read


def bounded(read: Reader, kind: Type) -> Reader:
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
