"""The two tools that rule sets share when a list has no room for a tool each."""

from collections.abc import Collection
from typing import Annotated, Any

from msgspec import Meta, Struct
from starlette.requests import Request

from access.api.authentication import Authenticator
from access.api.endpoints import in_thread, route
from access.api.openapi import Schema, json_content, schema_of
from access.api.replies import Reply, reply
from access.api.requests import ApiRequest
from access.authorization import Permission
from access.refusals import NotFound
from decisions.api import operations
from decisions.api.schemas import Decided, Held
from dmn import jsontext
from toolbox.tools.builtin import Choice, among, describe_tool, read_arguments
from toolbox.tools.forwarding import forward

NAMES = ("describe_ruleset", "decide")


class Case(Choice):
    facts: Annotated[dict[str, Any], Meta(description="The facts, as describe_ruleset asks for them.")] = {}


class Described(Struct):
    ruleset: str
    description: str
    facts: Annotated[dict[str, Any], Meta(description="The JSON Schema of its facts.")]


def _describe(call: ApiRequest) -> Reply:
    caller = Authenticator().admit(call.authorization, Permission.CALL)
    slug = call.read(Choice).ruleset
    for methods in operations.describe_routes(caller, as_tools=True, slug=slug).values():
        body = methods["post"]["requestBody"]["content"]["application/json"]
        return reply(Described(slug, methods["post"]["description"], body["schema"]))
    raise NotFound("no_ruleset", f"There is no published rule set `{slug}`.")


async def describe(request: Request, call: ApiRequest) -> Reply:
    return await in_thread(_describe, call)


async def decide(request: Request, call: ApiRequest) -> Reply:
    asked = await read_arguments(call, Case)
    return await forward(request, f"/decisions/{asked.ruleset}", jsontext.write(asked.facts), key=call.idempotency_key)


routes = [route("POST", "/tools/describe_ruleset", describe), route("POST", "/tools/decide", decide)]


def describe_routes(decision_paths: Collection[str]) -> Schema:
    return describe_tool(
        "describe_ruleset",
        "Learn what a rule set decides, and from which facts",
        "For the rule sets that have no tool of their own. Use it before `decide`.",
        among(Choice, decision_paths),
        {"200": json_content("The rule set.", schema_of(Described))},
    ) | describe_tool(
        "decide",
        "Decide by a rule set that has no tool of its own",
        f"Learn its facts from describe_ruleset first. {operations.HOLD_NOTICE}",
        among(Case, decision_paths),
        {
            "200": json_content("The answer.", schema_of(Decided)),
            "202": json_content("The outcome is held for people.", schema_of(Held)),
        },
    )
