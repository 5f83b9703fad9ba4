"""Changes that would break callers, found by comparing what two versions tell them."""

from collections.abc import Iterator
from typing import Any

from dmn import jsontext, key_of
from dmn.measures import CallMeasures, say_limit
from dmn.types import UNLESS, Schema

_KINDS = {
    "string": "text",
    "number": "a number",
    "integer": "a whole number",
    "boolean": "yes or no",
    "array": "a list",
    "object": "a group of named values",
}
_MOST_NAMED = 8


def breaking_changes(old: Schema, new: Schema) -> list[str]:
    """Both are as `signature_of` gives them. Each change is a sentence."""
    old, new = jsontext.restore(jsontext.write([old, new]))
    found = [*_sent(old["facts"], new["facts"], ""), *_received(old["result"], new["result"], "")]
    found += _measured(CallMeasures.stored_in(old), CallMeasures.stored_in(new), old["facts"])
    if new["may_hold"] and not old["may_hold"]:
        found.append("Outcomes can now be held, so callers must expect a reply that has no result yet.")
    return found


def _measured(old: CallMeasures, new: CallMeasures, facts: Schema) -> Iterator[str]:
    """A unit where none was stated breaks nothing: it says what the numbers meant all along."""
    for path, was, now in old.facts.other_units(new.facts):
        yield f"The fact `{path}` is now in {now}. It was in {was}, and nothing converts it."
    for path, before, after in old.facts.beside(new.facts):
        fewer = after.decimals is not None and (before.decimals is None or after.decimals < before.decimals)
        if fewer and _type(_at(facts, path)) == "number":
            yield f"The fact `{path}` must now have {say_limit(after.decimals or 0)}. Calls with more will fail."
    for path, was, now in old.result.other_units(new.result):
        yield f"The result{f"'s `{path}`" if path else ''} is now in {now}. It was in {was}."


def _at(schema: Schema, path: str) -> Schema:
    """That of a fact or a field, or of its items. Empty where there is none."""
    for name in path.split("."):
        fields = schema.get("properties", {})
        schema = fields.get(name) or fields.get(key_of(name), {})
        while "items" in schema:
            schema = schema["items"]
    return schema


def _type(schema: Schema) -> str:
    """Empty where any value will do."""
    stated = schema.get("type", "")
    return str(stated[0] if isinstance(stated, list) else stated)


def _kind(schema: Schema) -> str:
    return f"a {schema['format']}" if "format" in schema else _KINDS.get(_type(schema), "any value")


def _fits(narrow: Schema, wide: Schema) -> bool:
    same = _type(narrow) == _type(wide) and wide.get("format") in (None, narrow.get("format"))
    return same or not _type(wide) or (_type(narrow), _type(wide)) == ("integer", "number")


def _beyond(these: Schema, those: Schema) -> str:
    """The listed values of the first that the second does not list."""
    listed = {jsontext.canonical(value) for value in those["enum"]}
    texts = [jsontext.write(value).decode() for value in these["enum"] if jsontext.canonical(value) not in listed]
    return ", ".join(texts[:_MOST_NAMED]) + (" and more" if texts[_MOST_NAMED:] else "")


def _bound(schema: Schema, word: str, sign: int) -> tuple[Any, bool] | None:
    """The greater it is, the less it lets through."""
    for key, strict in ((f"exclusive{word.capitalize()}", True), (word, False)):
        if key in schema:
            return schema[key] * sign, strict
    return None


def _allowed_in_feel(schema: Schema) -> str:
    return str(schema.get("description", "").partition(f" {UNLESS}")[0].partition("Allowed values, in FEEL:")[2])


def _narrower(old: Schema, new: Schema) -> bool:
    bounds = [(_bound(old, *side), _bound(new, *side)) for side in (("minimum", 1), ("maximum", -1))]
    in_feel = [_allowed_in_feel(schema) for schema in (old, new)]
    return (
        ("enum" in new and "enum" not in old)
        or any(now and (not was or now > was) for was, now in bounds)
        or in_feel[1] not in ("", in_feel[0])
    )


def _excuses(schema: Schema) -> set[tuple[str, str]]:
    """The values of another field with which a required field may be left out."""
    field, _, values = schema.get("description", "").partition(UNLESS)[2].removesuffix(".").partition("` is ")
    return {(field, value) for value in values.split(" or ") if value}


def _sent(old: Schema, new: Schema, path: str) -> Iterator[str]:
    """What callers could send, and no longer can."""
    if not _fits(old, new):
        yield f"The fact `{path}` must now be {_kind(new)}. It was {_kind(old)}."
        return
    if "enum" in old and "enum" in new and (lost := _beyond(old, new)):
        yield f"The fact `{path}` no longer takes {lost}."
    elif _narrower(old, new):
        yield f"The fact `{path}` may refuse values that it took before."
    before, after = old.get("properties", {}), new.get("properties", {})
    for key in {**before, **after}:
        name = f"{path}.{key}" if path else key
        if key in new.get("required", ()) and key not in old.get("required", ()):
            yield f"The fact `{name}` is {'now' if key in before else 'new and'} required. Calls without it will fail."
        elif _excuses(before.get(key, {})) - (excuses := _excuses(after.get(key, {}))) and excuses:
            yield f"The fact `{name}` is required in more calls than before. Those without it will fail."
        elif excuses and not _excuses(before.get(key, {})) and key not in old.get("required", ()):
            yield f"The fact `{name}` is now required in some calls. Those without it will fail."
        if key not in after and new.get("additionalProperties") is False:
            yield f"The fact `{name}` is removed or renamed. Calls that send it will fail."
        if key in before and key in after:
            if before[key].get("title") not in (None, after[key].get("title")):
                yield f"The fact `{name}` can no longer be sent as `{before[key]['title']}`."
            yield from _sent(before[key], after[key], name)
    if "items" in new:
        yield from _sent(old.get("items", {}), new["items"], f"{path}[]")


def _received(old: Schema, new: Schema, path: str) -> Iterator[str]:
    """What callers could count on in the result, and no longer can."""
    subject = f"The result's `{path}`" if path else "The result"
    if not _fits(new, old) or (not _type(old) and _type(new) in ("array", "object")):
        yield f"{subject} is now {_kind(new)}. It was {_kind(old)}."
        return
    if "enum" in old and "enum" in new and (added := _beyond(new, old)):
        yield f"{subject} can now be {added}, which callers have not met."
    before, after = old.get("properties", {}), new.get("properties", {})
    fresh = [key for key in after if key not in before]
    gone = [key for key in before if key not in after]
    for key in before:
        name = f"{path}.{key}" if path else key
        if key in after:
            yield from _received(before[key], after[key], name)
        elif len(fresh) == len(gone) == 1:
            yield f"The result's `{name}` is gone, and `{fresh[0]}` takes its place. Callers must read the new name."
        else:
            yield f"The result's `{name}` is removed or renamed. Callers that read it will find nothing."
    if "items" in old and "items" in new:
        yield from _received(old["items"], new["items"], f"{path}[]")
