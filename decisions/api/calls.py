"""Deciding many cases at once, and reading records."""

from functools import partial
from typing import Any
from uuid import UUID

from drf_spectacular.utils import OpenApiParameter, extend_schema
from msgspec import Struct
from rest_framework import serializers
from rest_framework.request import Request

from access.api.openapi import schema_of
from access.api.replies import Problem, Reply, problem, reply
from access.api.views import ApiView, Strict
from access.authorization import Permission
from access.db.pagination import PAGE_SIZE
from access.refusals import Invalid, Refusal
from decisions.actions import deciding
from decisions.actions.deciding import Evaluation
from decisions.api.keys import with_api_keys
from decisions.api.schemas import Decided, Held, RecordState, answer
from decisions.models import Record
from decisions.records.forms import SearchForm

MAX_BATCH = 1000


class BatchSerializer(Strict):
    items = serializers.ListField(max_length=MAX_BATCH, help_text="The facts of each case, as one object each.")


class BatchReply(Struct):
    """For each case in order, the reply or the problem that a single call would get."""

    items: list[Any]


def _batch_schema() -> dict[str, Any]:
    schema = schema_of(BatchReply)
    schema["properties"]["items"]["items"] = {"anyOf": [schema_of(shape) for shape in (Decided, Held, Problem)]}
    return schema


@extend_schema(tags=["Decisions"])
class BatchView(ApiView):
    permissions = {"POST": Permission.CALL}
    max_body = 8 * 1024 * 1024
    max_items = {"items": MAX_BATCH}

    @extend_schema(
        "decide_many", request=BatchSerializer, responses={200: _batch_schema()}, summary="Decide many cases"
    )
    def post(self, request: Request, slug: str) -> Reply:
        rules = deciding.live(slug)
        judge = partial(deciding.evaluate, rules, actor=self.caller, alone=True)
        judged: list[Evaluation | Refusal] = []
        for facts in self.valid(BatchSerializer)["items"]:
            try:
                judged.append(with_api_keys(rules.model, facts, judge))
            except Refusal as refusal:
                judged.append(refusal)
        deciding.commit([each for each in judged if isinstance(each, Evaluation)])
        answers = (answer(each) if isinstance(each, Evaluation) else each for each in judged)
        return reply(BatchReply([problem(each) if isinstance(each, Refusal) else each for each in answers]))


class RecordList(Struct):
    """A page may be short, or even empty, and still have a `next`: one request searches only so far."""

    items: list[RecordState]
    next: str | None


@extend_schema(tags=["Records"])
class SearchView(ApiView):
    permissions = {"GET": Permission.READ_OWN_CALLS}

    @extend_schema(
        "search_records",
        [OpenApiParameter(name, description=field.help_text) for name, field in SearchForm.base_fields.items()],
        responses={200: schema_of(RecordList)},
        summary="Search the records",
        description="Newest first. Agents and approvers find only their own.",
    )
    def get(self, request: Request) -> Reply:
        form = SearchForm(self.call.query, self.caller)
        if not form.is_valid():
            details = [f"`{name}`: {error}" for name, errors in form.errors.items() for error in errors]
            raise Invalid("bad_search", " ".join(details), errors=[{"pointer": "", "detail": each} for each in details])
        found = form.search().page(form.cleaned_data["after"], PAGE_SIZE)
        return reply(RecordList([RecordState.of(each.listed()) for each in found.items], found.next))


@extend_schema(tags=["Records"])
class RecordView(ApiView):
    """`toolbox` routes to it, after looking among the guard's verdicts."""

    permissions = {"GET": Permission.READ_OWN_CALLS}

    @extend_schema("get_record", responses={200: schema_of(RecordState)}, summary="Read the record of a call")
    def get(self, request: Request, id: UUID) -> Reply:
        record = Record.objects.find(self.caller, id)
        return reply(RecordState.shown_to(self.caller, record))
