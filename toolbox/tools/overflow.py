"""The two tools that rule sets share when a list has no room for a tool each."""

from functools import partial
from typing import Annotated, Any

from msgspec import Meta, Struct

from access.api.replies import Reply, reply
from access.api.threads import in_thread
from access.endpoints import EndpointRequest
from access.refusals import NotFound
from decisions.api import endpoints as decisions
from decisions.api.variants import HOLD_NOTICE, for_each_ruleset
from toolbox.tools.builtin import Choice, builtin_tool, delegate_facts, if_any_ruleset


class Case(Choice):
    facts: Annotated[dict[str, Any], Meta(description="The facts, as describe_ruleset asks for them.")] = {}


class Described(Struct):
    ruleset: str
    description: str
    facts: Annotated[dict[str, Any], Meta(description="The JSON Schema of its facts.")]


async def _describe_ruleset(request: EndpointRequest[Choice]) -> Reply:
    slug = request.data.ruleset
    for tool in await in_thread(for_each_ruleset, decisions.DECIDE, request.caller, True, slug=slug):
        return reply(Described(slug, tool.description, tool.input_schema))
    raise NotFound("no_ruleset", f"There is no published rule set `{slug}`.")


DESCRIBE_RULESET = builtin_tool(
    "describe_ruleset",
    Choice,
    handler=_describe_ruleset,
    read_only=True,
    replies={200: ("The rule set.", Described)},
    summary="Learn what a rule set decides, and from which facts",
    description="For the rule sets that have no tool of their own. Use it before `decide`.",
    expand=if_any_ruleset,
)


DECIDE = builtin_tool(
    "decide",
    Case,
    handler=partial(delegate_facts, decisions.DECIDE),
    mode="delegated",
    replies=decisions.DECIDE.replies,
    summary="Decide by a rule set that has no tool of its own",
    description=f"Learn its facts from describe_ruleset first. {HOLD_NOTICE}",
    expand=if_any_ruleset,
)

ENDPOINTS = [DESCRIBE_RULESET, DECIDE]
NAMES = [each.name for each in ENDPOINTS]
