"""Redeeming as a tool, which can have no path parameter."""

from dataclasses import replace
from typing import Annotated
from uuid import UUID

import msgspec
from starlette.requests import Request

from access.api.calls import MAX_WAIT, Call
from access.api.front import in_thread, route
from access.api.gate import Gate
from access.api.replies import Reply
from access.api.schemas import Schema, json_content, schema_of
from access.refusals import Invalid
from access.roles import CALLERS
from approvals.api import front as approvals

PATH = "/tools/collect_approval"
DEFAULT_WAIT = 20


class Collect(msgspec.Struct, forbid_unknown_fields=True):
    """Which approval to collect."""

    approval_id: Annotated[UUID, msgspec.Meta(description="The `approval.id` of a held reply.")]
    wait: Annotated[int, msgspec.Meta(ge=0, le=MAX_WAIT, description="Seconds to wait for the verdict.")] = DEFAULT_WAIT


async def collect(request: Request, call: Call) -> Reply:
    await in_thread(Gate().admit, call.authorization, CALLERS)
    call.accept_only()
    try:
        asked = msgspec.convert(call.json(), Collect)
    except msgspec.ValidationError as error:
        raise Invalid.at("", "bad_values", f"{error}.") from None
    return await approvals.collect(request, replace(call, query={"wait": str(asked.wait)}), asked.approval_id)


routes = [route("POST", PATH, collect)]


def describe_routes() -> Schema:
    redeem = approvals.describe_routes()["/approvals/{id}/redeem"]["post"]
    operation = {
        "operationId": "collect_approval",
        "summary": "Wait for a person's verdict on a held outcome, and collect it",
        "description": "Use it after a reply with the status `held`. It gives the outcome once, if it was approved. "
        "While the status is `pending`, call it again.",
        "tags": ["Approvals"],
        "requestBody": {"required": True, **json_content("The approval.", schema_of(Collect))},
        "responses": redeem["responses"],
    }
    return {PATH: {"post": operation}}
