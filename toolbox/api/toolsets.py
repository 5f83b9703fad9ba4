"""Setting and reading toolsets."""

from datetime import datetime
from typing import Annotated, Any

from drf_spectacular.utils import extend_schema
from msgspec import Meta, Struct
from rest_framework import serializers
from rest_framework.request import Request

from access.api.replies import Reply, reply
from access.api.schemas import AFTER, schema_of
from access.api.views import ApiView, Strict
from access.paging import page
from access.roles import RULE_READERS, Role
from toolbox import importing
from toolbox.actions import toolsets
from toolbox.models import Risk, Tool, Toolset


class ToolState(Struct):
    name: str
    description: str
    examples: list[str]
    parameters: dict[str, Any]
    risk: Annotated[str, Meta(extra_json_schema={"enum": Risk.values})]
    ruleset: str


class ToolsetSummary(Struct):
    slug: str
    revision: int
    edited_at: datetime


class ToolsetState(ToolsetSummary):
    """`ask_human` is part of every toolset, and is not listed."""

    tools: list[ToolState]

    @staticmethod
    def of(toolset: Toolset) -> "ToolsetState":
        tools = [ToolState(**tool.definition) for tool in toolset.tools.all()]
        return ToolsetState(toolset.slug, toolset.revision, toolset.edited_at, tools)


class ToolsetList(Struct):
    items: list[ToolsetSummary]
    next: str | None


class Imported(Struct):
    toolset: ToolsetState
    skipped: Annotated[list[str], Meta(description="What could not become a tool, each with its cause.")]


class ToolSerializer(Strict):
    name = serializers.CharField(trim_whitespace=False)
    description = serializers.CharField(default="", allow_blank=True)
    examples = serializers.ListField(child=serializers.CharField(), default=list, help_text="Requests that it fits.")
    parameters = serializers.DictField(default=dict, help_text="A JSON Schema. With none, it takes no arguments.")
    risk = serializers.ChoiceField(Risk.values, required=False, help_text="`high`, unless a rule set is named.")
    ruleset = serializers.CharField(default="", allow_blank=True, help_text="One that answers allow, deny or hold.")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        return {"risk": (Risk.RULES if attrs["ruleset"] else Risk.HIGH).value} | attrs


class ToolsetSerializer(Strict):
    tools = serializers.ListField(child=ToolSerializer())


@extend_schema(tags=["Toolsets"])
class ListView(ApiView):
    roles = {"GET": RULE_READERS}

    @extend_schema("list_toolsets", [AFTER], responses={200: schema_of(ToolsetList)}, summary="List the toolsets")
    def get(self, request: Request) -> Reply:
        rows = Toolset.objects.filter(self.caller.limits.rows("toolset", "slug"))
        found = page(rows, self.call.query.get("after"), order="slug")
        return reply(ToolsetList([ToolsetSummary(t.slug, t.revision, t.edited_at) for t in found.items], found.next))


@extend_schema(tags=["Toolsets"])
class ToolsetView(ApiView):
    roles = {"GET": RULE_READERS, "PUT": [Role.PUBLISHER]}
    max_body = toolsets.MAX_BYTES

    @extend_schema("get_toolset", responses={200: schema_of(ToolsetState)}, summary="Read a toolset")
    def get(self, request: Request, slug: str) -> Reply:
        return reply(ToolsetState.of(Toolset.named(slug)))

    @extend_schema(
        "put_toolset",
        request=ToolsetSerializer,
        responses=dict.fromkeys((200, 201), schema_of(ToolsetState)),
        summary="Create a toolset, or replace its tools",
    )
    def put(self, request: Request, slug: str) -> Reply:
        tools = [Tool(**each) for each in self.valid(ToolsetSerializer)["tools"]]
        for tool in tools:
            if tool.ruleset:
                self.caller.limits.check("ruleset", tool.ruleset)
        toolset, new = toolsets.put(slug, tools, actor=self.caller)
        return reply(ToolsetState.of(toolset), 201 if new else 200)


@extend_schema(tags=["Toolsets"])
class ImportView(ApiView):
    roles = {"POST": [Role.PUBLISHER]}
    max_body = toolsets.MAX_BYTES
    slow = True

    @extend_schema(
        "import_tools",
        request={"application/json": {"type": "object"}, "application/yaml": {"type": "string"}},
        responses={200: schema_of(Imported)},
        summary="Add tools from an OpenAPI document or an MCP tool list",
        description="New and changed tools are high risk, whatever the file claims.",
    )
    def post(self, request: Request, slug: str) -> Reply:
        toolset, found = Toolset.named(slug), importing.read(self.call.body)
        toolsets.merge(toolset, list(found.tools.values()), actor=self.caller)
        return reply(Imported(ToolsetState.of(Toolset.named(slug)), found.skipped))
