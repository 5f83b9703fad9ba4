"""One typed OpenAPI operation for each published rule set."""

import threading

from cachetools import LRUCache, cached

from access.api.openapi import IDEMPOTENCY_KEY, PROBLEM, REFERENCE, Schema, json_content, schema_of
from access.api.samples import sample
from access.models import Account
from decisions.api.keys import ToolKeys
from decisions.api.schemas import Decided, Held
from decisions.compiled import SIGNATURE_FORMAT, signature_of, version_model
from decisions.models import RuleSet, Version

HOLD_NOTICE = "The outcome may be held for a person: the reply then has the status `held`, and says how to collect it."


def describe_routes(caller: Account, *, as_tools: bool = False, **lookup: str) -> Schema:
    decided, held = schema_of(Decided), schema_of(Held)
    published = (
        RuleSet.objects.filter(caller.scopes.rows("ruleset", "slug"), **lookup).exclude(live=None).order_by("slug")
    )
    rows = published.values_list("slug", "tool", "name", "live", "live__digest", "live__signature")
    return {
        f"/decisions/{slug}": {"post": _operation(tool, name, _current(live, digest, stored), decided, held, as_tools)}
        for slug, tool, name, live, digest, stored in rows
    }


def _current(id: int, digest: str, stored: Schema) -> Schema:
    return stored if stored.get("format") == SIGNATURE_FORMAT else _signed_anew(id, digest)


@cached(LRUCache(10_000), key=lambda id, digest: digest, condition=threading.Condition())
def _signed_anew(id: int, digest: str) -> Schema:
    """A version never changes, so a signature in an earlier format cannot be replaced where it is stored."""
    return signature_of(version_model(Version.objects.get(pk=id)))


def _operation(tool: str, name: str, signature: Schema, decided: Schema, held: Schema, as_tool: bool) -> Schema:
    summary = f"Decide: {signature['name'] or name}"
    description = signature["description"] or f"{summary}."
    result = {"anyOf": [signature["result"], {"type": "null"}]}
    typed = decided | {"title": f"{tool}_reply", "properties": decided["properties"] | {"result": result}}
    facts = ToolKeys(signature["facts"]).schema() if as_tool else signature["facts"]
    if as_tool and signature["may_hold"]:
        reference = REFERENCE["schema"] | {"description": REFERENCE["description"]}
        facts = facts | {"properties": facts["properties"] | {signature["reference_key"]: reference}}
    body = {"schema": facts} if as_tool else {"schema": facts, "example": sample(facts, whole=True)}
    return {
        "operationId": tool,
        "summary": summary,
        "description": f"{description} {HOLD_NOTICE}" if signature["may_hold"] else description,
        "tags": ["Decisions"],
        "parameters": [] if as_tool else [REFERENCE, IDEMPOTENCY_KEY],
        "requestBody": {"required": True, "description": "The facts.", "content": {"application/json": body}},
        "responses": {
            "200": json_content("The answer.", typed),
            "202": json_content("The outcome is held for people.", held),
            "default": PROBLEM,
        },
    }
