"""The order that sorting would give a table. The reply's shape is `Sorting` in frontend/grid/sorting.tsx."""

import msgspec
from django.http import HttpRequest

from decisions.editor.calls import body, call
from decisions.models import RuleSet
from dmn.analysis.sorting import sort_rules
from dmn.document import Table


class Request(msgspec.Struct):
    table: Table
    column: str | None
    descending: bool


@call("POST")
def order(request: HttpRequest, ruleset: RuleSet) -> object:
    asked = body(request, Request)
    return sort_rules(asked.table, asked.column, descending=asked.descending)._asdict()
