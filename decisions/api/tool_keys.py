"""Tool keys: the keys of a rule set's facts and fields, as every model provider takes them.

A key that a provider would refuse is spelt in ASCII, and ends in a digest of itself. The digest is always there, so a
key does not depend on the other facts, and no later version can give it another meaning.
"""

import hashlib
import re
import unicodedata
from collections.abc import Callable, Iterator
from itertools import count, filterfalse
from typing import Any
from weakref import WeakKeyDictionary

from anyascii import anyascii

import dmn
from access.api.openapi import Schema
from access.refusals import Invalid
from dmn import jsontext

MAX_KEY = 64
_SAFE = re.compile(rf"[A-Za-z_][A-Za-z0-9_]{{0,{MAX_KEY - 1}}}")
_DIGEST = 6
# The key of a name that has no letter or digit, such as an emoji.
_WORDLESS = "_"
# The engine's messages cut a key to this length.
_QUOTED = 200


def _tool_key(key: str, digits: int) -> str:
    key = unicodedata.normalize("NFC", key)
    words = "_".join(re.findall("[a-z0-9]+", anyascii(key).lower()))
    stem = words if words[:1].isalpha() else f"fact_{words}"
    return f"{stem[: MAX_KEY - digits - 1].rstrip('_')}_{hashlib.sha256(key.encode()).hexdigest()[:digits]}"


def _spelling(key: str, schema: Schema) -> str:
    """The key, or the name where the key has lost its sense: an emoji, or the vowel signs of a script such as Hindi."""
    name: str = schema.get("title", key)
    lost = key == _WORDLESS or (not key.isascii() and any(unicodedata.category(each)[0] == "M" for each in name))
    return name if lost else key


def _spellings(schema: Schema) -> Iterator[str]:
    for key, part in schema.get("properties", {}).items():
        yield _spelling(key, part)
        yield from _spellings(part)
    if "items" in schema:
        yield from _spellings(schema["items"])


class ToolKeys:
    """A tool key means the same at every depth, so it works too where a schema that contains itself is cut off."""

    def __init__(self, facts: Schema) -> None:
        self._facts = facts
        keys = dict.fromkeys(_spellings(facts))
        self._tool_keys: dict[str, str] = {}
        self._api_keys: dict[str, str] = {}
        for key in filterfalse(_SAFE.fullmatch, keys):
            tries = (_tool_key(key, digits) for digits in count(_DIGEST))
            free = next(each for each in tries if each not in keys and each not in self._api_keys)
            self._tool_keys[key], self._api_keys[free] = free, key

    def __bool__(self) -> bool:
        """Whether any differs from the API's key."""
        return bool(self._tool_keys)

    def schema(self) -> Schema:
        return self._schema(self._facts) if self else self._facts

    def _schema(self, schema: Schema) -> Schema:
        written = dict(schema)
        if "properties" in schema:
            written["properties"] = dict(self._property(key, part) for key, part in schema["properties"].items())
        if "required" in schema:
            written["required"] = [self.of(key, schema) for key in schema["required"]]
        if "items" in schema:
            written["items"] = self._schema(schema["items"])
        return written

    def _property(self, key: str, schema: Schema) -> tuple[str, Schema]:
        written = self._schema(schema)
        if (tool_key := self._tool_keys.get(_spelling(key, schema))) is None:
            return key, written
        # Many clients drop a title.
        name = schema.get("title", key)
        description = f"{name}: {schema['description']}" if "description" in schema else name
        return tool_key, written | {"title": name, "description": description}

    def restored(self, value: Any, at: str = "") -> Any:
        """The same value under the API's keys."""
        if isinstance(value, list):
            return [
                self.restored(item, f"{at}/{index}") if isinstance(item, dict | list) else item
                for index, item in enumerate(value)
            ]
        if not isinstance(value, dict):
            return value
        for key in value.keys() & self._api_keys.keys():
            if (twin := self._api_keys[key]) in value:
                detail = f"`{twin}` is given twice: `{key}` is the same. Send only `{key}`."
                raise Invalid.at(at + jsontext.pointer(twin), "bad_facts", detail)
        return {
            self._api_keys.get(key, key): self.restored(item, at + jsontext.pointer(key)) for key, item in value.items()
        }

    def of(self, key: str, within: Schema | None = None) -> str:
        """The tool key of a fact, or of a field `within` a structure."""
        part = (within or self._facts).get("properties", {}).get(key, {})
        return self._tool_keys.get(_spelling(key, part), key)

    def reworded(self, refusal: Invalid) -> Invalid:
        """The same refusal of some facts, in tool keys."""
        errors = [self._reworded(each["pointer"], each["detail"]) for each in refusal.errors]
        return Invalid(refusal.code, " ".join(each["detail"] for each in errors[:10]), errors=errors)

    def _reworded(self, pointer: str, detail: str) -> dict[str, str]:
        steps, part = [], self._facts
        # For the keys of the structures on the way, which are those that the detail can name.
        known: dict[str, str] = {}
        for step in jsontext.steps(pointer):
            members = part.get("properties", {})
            known |= {key: self.of(key, part) for key in members}
            # Keys that are alike once they are cut cannot be told apart, and stay as they are.
            meant = [key for key in self._tool_keys if key[:_QUOTED] == step] if step not in members else []
            if len(meant) == 1:
                known[step] = self._tool_keys[meant[0]]
            steps.append(known.get(step, step))
            by_name = {each.get("title"): each for each in members.values()}
            part = members.get(step) or by_name.get(step) or part.get("items") or part
        if changed := sorted((key for key in known if known[key] != key), key=len, reverse=True):
            # A key stands in backticks, in a path or in a list. A quoted value does not.
            in_text = rf"(?:(?<=[`.])|(?<=[:,] ))({'|'.join(map(re.escape, changed))})(?=[`.,\[])"
            detail = re.sub(in_text, lambda found: known[found[1]], detail)
        return {"pointer": "".join(map(jsontext.pointer, steps)), "detail": detail}


_by_model: WeakKeyDictionary[dmn.Model, ToolKeys] = WeakKeyDictionary()


def tool_keys(model: dmn.Model) -> ToolKeys:
    if (keys := _by_model.get(model)) is None:
        keys = _by_model[model] = ToolKeys(model.signature().facts_schema())
    return keys


def with_api_keys[T](model: dmn.Model, raw: Any, use: Callable[[Any], T], *, by_tool: bool = False) -> T:
    """Gives `use` the facts under the API's keys. A tool, or a call that uses tool keys, is refused in those."""
    if not (keys := tool_keys(model)):
        return use(raw)
    facts = keys.restored(raw)
    try:
        return use(facts)
    except Invalid as refusal:
        if refusal.code == "bad_facts" and (by_tool or facts != raw):
            raise keys.reworded(refusal) from None
        raise
