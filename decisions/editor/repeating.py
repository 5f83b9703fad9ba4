"""The editor's call that makes a table run for each item of a list."""

import msgspec
from django.http import HttpRequest

import dmn
from decisions.editor.calls import body, call
from decisions.models import RuleSet
from dmn.document import Each
from dmn.repeat import repeat


class Repetition(msgspec.Struct):
    document: msgspec.Raw
    id: str
    each: Each | None
    facts: list[str] = []
    new_list: bool = False


@call("POST")
def repeat_table(request: HttpRequest, ruleset: RuleSet) -> object:
    """Changes the document that is sent, and saves nothing."""
    asked = body(request, Repetition)
    changed = repeat(
        dmn.decode(bytes(asked.document)), asked.id, asked.each, facts=asked.facts, new_list=asked.new_list
    )
    return {"document": msgspec.Raw(dmn.encode(changed))}
