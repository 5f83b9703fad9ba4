"""Asking which facts still matter."""

from functools import partial
from typing import Annotated

from drf_spectacular.utils import extend_schema
from msgspec import Meta, Struct
from rest_framework.request import Request

from access.api.openapi import schema_of
from access.api.replies import Reply, reply
from access.api.views import ApiView
from access.authorization import Permission
from decisions.actions import deciding
from decisions.api.keys import tool_keys, with_api_keys
from decisions.api.schemas import RecordId
from decisions.proving import inquiries


class Missing(Struct):
    id: RecordId
    missing: Annotated[list[str], Meta(description="The facts that can still change the outcome, most telling first.")]
    required: Annotated[
        list[str],
        Meta(description="The absent or incomplete facts that a call must carry, whether or not they matter."),
    ]
    ruleset: str
    version: int


@extend_schema(tags=["Decisions"])
class MissingView(ApiView):
    permissions = {"POST": Permission.CALL}
    slow = True

    @extend_schema(
        "ask_missing",
        request={"application/json": {"type": "object", "description": "The facts that are known so far."}},
        responses={200: schema_of(Missing)},
        summary="Ask which facts still matter",
        description="Send null for an optional fact that is known to be absent.",
    )
    def post(self, request: Request, slug: str) -> Reply:
        rules = deciding.live(slug)
        known, by_tool = self.call.json() if self.call.body.strip() else {}, self.call.by_tool
        ask = partial(inquiries.ask_missing, rules, actor=self.caller)
        record = with_api_keys(rules.model, known, ask, by_tool=by_tool)
        required = inquiries.still_required(rules.model, record)
        missing = record.result["missing"]
        if by_tool:
            missing, required = ([tool_keys(rules.model).of(key) for key in keys] for keys in (missing, required))
        return reply(Missing(record.id, missing, required, slug, rules.number))
