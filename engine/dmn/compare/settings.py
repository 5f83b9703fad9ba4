"""A part's settings as labelled texts. Every field counts unless it is named here, so a new one cannot go unseen."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache

from msgspec import Struct, structs

from dmn.compare.changes import Difference
from dmn.document import Decision, Each, ItemDefinition, Service, Table
from dmn.errors import Error
from dmn.measures import NO_MEASURE, Measure
from dmn.plain import say_duration, say_expression, say_test

_LABELS = {
    "allowed": "allowed values",
    "approvals": "people who must approve",
    "expression": "reads",
    "requires": "linked to",
    "text": "formula",
}
# These say nothing about what a model does.
_ELSEWHERE = {"id", "kept", "retyped"}
_POLICIES = {
    "UNIQUE": "only one rule may match",
    "FIRST": "first matching rule wins",
    "PRIORITY": "highest priority wins",
    "ANY": "all matching rules must agree",
    "COLLECT": "all matching rules count",
    "RULE ORDER": "all matching rules, in order",
    "OUTPUT ORDER": "all matching rules, by priority",
}
_COMBINATIONS = {
    "SUM": "adds up the results",
    "ANY": "gives yes if any result is yes",
    "ALL": "gives yes if all results are yes",
    "LIST": "lists the results",
}
_SPACES = re.compile(r'("(?:[^"\\]|\\.)*"?)|( +)')
_PUNCTUATION = set(",<>=!()[]")


@lru_cache(maxsize=20_000)
def normalize_cell(text: str) -> str:
    """A cell without what makes no difference to it."""
    text = text.strip()
    if text == "-":
        return ""
    if "//" in text or "/*" in text:
        return text

    def tidy(match: re.Match[str]) -> str:
        if match[1]:
            return match[1]
        # Between two signs a space can matter: `< =` is not `<=`.
        return "" if (text[match.start() - 1] in _PUNCTUATION) != (text[match.end()] in _PUNCTUATION) else " "

    return _SPACES.sub(tidy, text)


def say_cell(text: str, *, test: bool, measure: Measure = NO_MEASURE) -> str:
    """A condition, which is a `test`, or a result as an analyst would say it, or else as it is written."""
    if text.strip() in ("", "-"):
        return "any" if test else "nothing"
    try:
        if test:
            return say_test(text, "it", measure=measure).removeprefix("it is ")
        return say_expression(text, measure=measure)
    except Error:
        return text


def say_policy(table: Table) -> str:
    return f"{_POLICIES[table.hit_policy]} ({table.hit_policy}{f' {table.aggregation}' if table.aggregation else ''})"


def say_each(each: Each) -> str:
    return f"for each {each.variable} in {each.items}, and {_COMBINATIONS[each.combine]}"


def settings(part: Struct | None, names: Mapping[str, str]) -> dict[str, str]:
    """`names` holds the name of each id. The columns and rules of tables are left to `compare_tables`."""
    return dict(_flat(part, "", names)) if part else {}


def differences(old: Mapping[str, str], new: Mapping[str, str]) -> list[Difference]:
    return [
        Difference(label, old.get(label, ""), new.get(label, ""))
        for label in {**old, **new}
        if old.get(label, "") != new.get(label, "")
    ]


def _flat(value: object, label: str, names: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    def below(word: object) -> str:
        return f"{label} / {word}" if label else str(word)

    match value:
        case Table():
            yield below("hit policy"), say_policy(value)
            yield below("table's type"), value.type
            yield below("runs"), say_each(value.each) if value.each else ""
        case Struct():
            if kind := value.__struct_config__.tag:
                yield below("kind"), str(kind)
            for field, item in structs.asdict(value).items():
                if field in _ELSEWHERE or (item is False and field != "held"):
                    continue
                word = _LABELS.get(field, field.replace("_", " "))
                if field == "aliases":
                    item = {alias: names.get(id, id) for alias, id in item.items()}
                elif field == "requires" or (isinstance(value, Service) and isinstance(item, list)):
                    linked = [names.get(id, id) for id in item]
                    item = ", ".join(sorted(linked) if field == "requires" else linked)
                elif field in ("optional_fields", "required_fields"):
                    item = ", ".join(sorted(item))
                elif field == "expires_in":
                    item = say_duration(item)
                elif field == "type" and kind:
                    word = "value's type"
                is_own_logic = field == "logic" and isinstance(value, Decision)
                yield from _flat(item, label if is_own_logic else below(word), names)
        case dict():
            for key, item in value.items():
                yield from _flat(item, below(key), names)
        case list():
            # A structure's fields go by their names, unless it is so faulty as to repeat one.
            fields = {item.name: item for item in value if isinstance(item, ItemDefinition)}
            for key, item in fields.items() if len(fields) == len(value) else enumerate(value, 1):
                yield from _flat(item, below(key), names)
        case bool():
            yield label, "yes" if value else "no"
        case str() | int():
            yield label, str(value)
