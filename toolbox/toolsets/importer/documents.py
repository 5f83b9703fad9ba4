"""A JSON or YAML file as plain JSON values."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from typing import Any

import yaml

from access.refusals import Invalid
from dmn import Error, jsontext

MAX_VALUES = 1_000_000

_WORDS = {"": None, "~": None, "null": None, "true": True, "false": False}
# As it is copied from a chat or a README.
_FENCED = re.compile(r"```\w*+(.*)```", re.DOTALL)
_NUMBER = re.compile(r"[-+]?(?:[0-9]{1,100}(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]{1,4})?")


def unreadable(detail: str) -> Invalid:
    return Invalid.at("", "unreadable", detail)


def read(data: bytes) -> Any:
    try:
        text = data.decode(json.detect_encoding(data))
        if fenced := _FENCED.fullmatch(text.strip()):
            text = fenced[1]
        if text.lstrip().startswith(("{", "[")):
            return jsontext.read(text.encode())
        # Through JSON, so that both formats meet the same checks.
        return jsontext.read(jsontext.write(_Yaml(text).document()))
    except UnicodeError:
        raise unreadable("The file is not UTF-8 or UTF-16 text. Save it as UTF-8.") from None
    except RecursionError:
        raise unreadable(f"The file is nested more than {jsontext.MAX_NESTING} levels deep.") from None
    except Error as error:
        raise unreadable(error.message) from None
    except yaml.YAMLError as error:
        cause = " ".join(str(error).replace('in "<unicode string>", ', "at ").split())
        raise unreadable(f"This is neither JSON nor valid YAML: {cause}.") from None


class _Yaml:
    """YAML 1.2, as OpenAPI asks. PyYAML's own loaders read 1.1, where `no` is false and `12:30` is 750, and they
    round decimals, let a repeated key win, and set no limit to what aliases expand to."""

    def __init__(self, text: str) -> None:
        self.events: Iterator[Any] = yaml.parse(text, yaml.CBaseLoader)
        self.anchors: dict[str, tuple[Any, int]] = {}
        self.size = 0

    def document(self) -> Any:
        found = [self.value(event, 0) for event in self.events if isinstance(event, yaml.NodeEvent)]
        found = [each for each in found if each is not None]
        if len(found) != 1:
            raise unreadable("The file holds several YAML documents." if found else "The file is empty.")
        return found[0]

    def value(self, event: Any, depth: int) -> Any:
        start, where = self.size, f"Line {event.start_mark.line + 1}"
        if depth > jsontext.MAX_NESTING:
            raise unreadable(f"{where} is nested more than {jsontext.MAX_NESTING} levels deep.")
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                raise unreadable(f"{where}: the alias `*{event.anchor}` names nothing that is complete above it.")
            value, size = self.anchors[event.anchor]
            self.size += size
        else:
            self.size += 1 + len(getattr(event, "value", "")) // 32
            if isinstance(event, yaml.ScalarEvent):
                value = _scalar(event.value) if event.implicit[0] else event.value
            elif isinstance(event, yaml.SequenceStartEvent):
                value = [self.value(item, depth + 1) for item in self.members()]
            else:
                value = self.mapping(depth + 1)
            if event.anchor:
                self.anchors[event.anchor] = value, self.size - start
        if self.size > MAX_VALUES:
            raise unreadable(f"{where}: with its aliases written out, the file has over {MAX_VALUES:,} values.")
        return value

    def members(self) -> Iterator[Any]:
        while not isinstance(event := next(self.events), yaml.CollectionEndEvent):
            yield event

    def mapping(self, depth: int) -> dict[str, Any]:
        own: dict[str, Any] = {}
        for key in self.members():
            if not isinstance(key, yaml.ScalarEvent) or key.value in own:
                raise unreadable(f"Line {key.start_mark.line + 1}: a key must be plain text, and be given once.")
            self.size += len(key.value) // 32
            own[key.value] = self.value(next(self.events), depth)
        merged = own.pop("<<", [])
        for other in merged if isinstance(merged, list) else [merged]:
            if not isinstance(other, dict):
                raise unreadable("`<<` can merge only mappings.")
            own = other | own
        return own


def _scalar(text: str) -> object:
    if text.lower() in _WORDS:
        return _WORDS[text.lower()]
    if _NUMBER.fullmatch(text):
        with suppress(ValueError):
            return int(text)
        return Decimal(text)
    return text
