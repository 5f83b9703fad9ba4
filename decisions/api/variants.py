"""The decision endpoint as each published rule set shows it: with its own facts, result and name."""

import threading
from dataclasses import replace

from cachetools import LRUCache, cached
from django.db.models import QuerySet

from access.api.openapi import TOOL_REFERENCE, Schema, nullable, with_properties
from access.api.samples import sample
from access.endpoints import Body, Endpoint
from access.models import Account
from decisions.api.tool_keys import ToolKeys
from decisions.compiled import SIGNATURE_FORMAT, signature_of, version_model
from decisions.models import RuleSet, Version

HOLD_NOTICE = "The outcome may be held for a person: the reply then has the status `held`, and says how to collect it."


def published(caller: Account) -> QuerySet[RuleSet]:
    return RuleSet.objects.visible_to(caller).exclude(live=None).order_by("slug")


def for_each_ruleset(endpoint: Endpoint, caller: Account, as_tool: bool, **lookup: str) -> list[Endpoint]:
    fields = ("slug", "tool", "name", "live", "live__digest", "live__signature")
    variants = []
    for slug, tool, name, live, digest, stored in published(caller).filter(**lookup).values_list(*fields):
        signature = stored if stored.get("format") == SIGNATURE_FORMAT else _fresh_signature(live, digest)
        variants.append(_typed(replace(endpoint, params={"slug": slug}, name=tool, tool=as_tool), name, signature))
    return variants


@cached(LRUCache(10_000), key=lambda id, digest: digest, condition=threading.Condition())
def _fresh_signature(id: int, digest: str) -> Schema:
    """A version never changes, so a signature in an earlier format cannot be replaced where it is stored."""
    return signature_of(version_model(Version.objects.get(pk=id)))


def _typed(endpoint: Endpoint, name: str, signature: Schema) -> Endpoint:
    summary = f"Decide: {signature['name'] or name}"
    description = signature["description"] or f"{summary}."
    decided = with_properties(endpoint.reply_schemas[0], result=nullable(signature["result"]))
    if endpoint.tool:
        reference = {signature["reference_key"]: TOOL_REFERENCE} if signature["may_hold"] else {}
        body = Body(ToolKeys(signature["facts"]).schema(), "The facts.", properties=reference)
    else:
        body = Body(signature["facts"], "The facts.", sample(signature["facts"], whole=True))
    return replace(
        endpoint,
        summary=summary,
        description=f"{description} {HOLD_NOTICE}" if signature["may_hold"] else description,
        body=body,
        replies={**endpoint.replies, 200: ("The answer.", decided | {"title": f"{endpoint.name}_reply"})},
    )
