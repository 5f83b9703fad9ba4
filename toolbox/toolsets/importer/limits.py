"""Edited limits follow their argument, wherever a newer file puts its schema."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

from access.api.openapi import Schema
from access.text import leaves
from toolbox.guard import json_schema, members
from toolbox.guard.json_schema import LIMITS, MAX_PARTS, BadSchema
from toolbox.toolsets.changes.differences import equal
from toolbox.toolsets.changes.subschema import is_as_strict


def carry_over(base: Schema, ours: Schema, merged: Schema) -> Schema:
    """`merged`, with each limit that it lacks, and that people gave `ours` since it was `base`."""
    roots = [json_schema.shape(each) for each in (base, ours, merged)]
    lacking = _Comparison().lacking(*(_Value(root, [root], [root]) for root in roots))
    if next(islice(leaves(lacking), MAX_PARTS, None), None):
        raise BadSchema("", "Its edited limits reach too many places.")
    return _with(merged, lacking) if lacking else merged


class _Value:
    """What one schema says of one value: of the arguments, a member, or a list's items."""

    def __init__(self, root: Schema, own: list[Any], certain: list[Any]) -> None:
        """Those that are `certain` hold whichever alternative a call takes."""
        self.root, self.key = root, (tuple(map(id, own)), tuple(map(id, certain)))
        self.parts = list(members.parts(root, own))
        self.certain = [part for each in certain for part in members.certain_parts(root, each)]
        self.is_described = bool(own)
        properties = [part.get("properties", {}) for part in self.certain]
        forbidden = {name for some in properties for name, each in some.items() if each is False}
        self.names = {name: None for part in self.parts for name in part.get("properties", ()) if name not in forbidden}

    def _inner(self, pick: Callable[[Schema], Any]) -> "_Value":
        own, certain = ([each for each in map(pick, some) if each is not None] for some in (self.parts, self.certain))
        return _Value(self.root, own, certain)

    def member(self, name: str) -> "_Value":
        return self._inner(lambda part: part.get("properties", {}).get(name))

    def items(self) -> "_Value":
        return self._inner(lambda part: part.get("items"))

    def required(self) -> list[str]:
        return [name for part in self.certain for name in part.get("required", ())]

    def settings(self, keyword: str, *, certain: bool = False) -> list[Any]:
        return [part[keyword] for part in (self.certain if certain else self.parts) if keyword in part]


class _Comparison:
    def __init__(self) -> None:
        self.found: dict[object, Schema] = {}

    def lacking(self, base: _Value, ours: _Value, new: _Value) -> Schema:
        """The edits that `new` lacks, as a schema to lay over it."""
        key = (base.key, ours.key, new.key)
        if key not in self.found:
            # A schema may contain itself.
            self.found[key] = {}
            if ours.parts and new.is_described:
                inner = {"items": self.lacking(base.items(), ours.items(), new.items())}
                inner |= self._of_members(base, ours, new)
                self.found[key] = dict(_limits(base, ours, new)) | {name: each for name, each in inner.items() if each}
        return self.found[key]

    def _of_members(self, base: _Value, ours: _Value, new: _Value) -> Schema:
        found = self._of_namesakes(base, ours, new, list(new.names))
        added = [name for name in new.names if name not in ours.names]
        gone = [name for name in ours.names if name not in new.names]
        # Members may have moved into a new object, such as `body`, or out of an old one.
        for name in added if gone else ():
            inner = new.member(name)
            if moved := self._of_namesakes(base, ours, inner, [each for each in inner.names if each not in new.names]):
                found = _with(found, {"properties": {name: moved}})
        for name in gone if added else ():
            found = _with(found, self._of_namesakes(base.member(name), ours.member(name), new, added))
        return found

    def _of_namesakes(self, base: _Value, ours: _Value, new: _Value, names: list[str]) -> Schema:
        properties: Schema = {}
        needed = set(new.required())
        for name in names:
            if name in ours.names:
                if lacking := self.lacking(base.member(name), ours.member(name), new.member(name)):
                    properties[name] = lacking
            elif name in base.names and name not in needed:
                properties[name] = False
        demanded = set(ours.required()) - set(base.required()) - needed
        found = {"properties": properties, "required": [name for name in names if name in demanded]}
        return {keyword: each for keyword, each in found.items() if each}


def _limits(base: _Value, ours: _Value, new: _Value) -> Iterator[tuple[str, Any]]:
    for part in ours.parts:
        certain = any(part is each for each in ours.certain)
        for keyword in sorted(part.keys() & LIMITS):
            setting, theirs = part[keyword], new.settings(keyword, certain=certain)
            edited = not any(equal(setting, each) for each in base.settings(keyword))
            if keyword == "type":
                # The file may change a type. Only an edit that narrows the file's, as to whole numbers, is a limit.
                narrows = any(is_as_strict(keyword, setting, each) for each in new.settings(keyword))
                edited &= base.is_described and narrows
            elif not certain and keyword in ("const", "enum"):
                # With no earlier file to compare, it is taken for the mark of its alternative.
                edited &= base.is_described
            if edited and not any(is_as_strict(keyword, each, setting) for each in theirs):
                yield keyword, setting


def _with(schema: Any, limits: Any) -> Any:
    if schema is False or limits is False:
        return False
    schema = dict(schema) if isinstance(schema, dict) else {}
    for keyword, setting in limits.items():
        own = schema.get(keyword)
        if keyword == "properties":
            own = own or {}
            schema[keyword] = own | {name: _with(own.get(name), each) for name, each in setting.items()}
        elif keyword == "required":
            schema[keyword] = [*(own or ()), *setting]
        elif keyword == "items" and not isinstance(own, list):
            schema[keyword] = _with(own, setting)
        elif own is None or (keyword in LIMITS and is_as_strict(keyword, setting, own)):
            schema[keyword] = setting
        else:
            schema["allOf"] = [*schema.get("allOf", ()), {keyword: setting}]
    return schema
