"""Setting and reading toolsets."""

from datetime import datetime
from typing import Annotated, Any, Literal
from uuid import UUID

from django.conf import settings
from drf_spectacular.utils import extend_schema, extend_schema_serializer
from msgspec import Meta, Struct
from rest_framework import serializers
from rest_framework.request import Request

from access.api.openapi import AFTER, schema_of
from access.api.replies import Reply, reply
from access.api.views import ApiView, Strict
from access.authorization import Permission
from access.db.pagination import page
from access.refusals import Invalid
from toolbox.models import PendingChange, Risk, Tool, Toolset
from toolbox.toolsets import importing
from toolbox.toolsets.actions import editing, naming, toolsets
from toolbox.toolsets.changes import checks
from toolbox.toolsets.importing.merging import Changed


class ToolState(Struct):
    name: str
    description: str
    examples: list[str]
    parameters: dict[str, Any]
    risk: Annotated[str, Meta(extra_json_schema={"enum": Risk.values})]
    ruleset: str
    absent_facts: list[str]


class ChangeState(Struct):
    """It loosens a tool whose rule set requires two people, and counts once a second publisher approves it."""

    id: UUID
    url: str
    asked_by: str
    asked_at: datetime
    reasons: list[str]
    before: Annotated[list[ToolState], Meta(description="The tools that it touches, as they are.")]
    after: list[ToolState]

    @staticmethod
    def of(change: PendingChange) -> "ChangeState":
        url, asker = settings.SITE_URL + change.get_absolute_url(), change.asked_by.username
        before, after = ([ToolState(**each) for each in side.values()] for side in (change.before, change.after))
        return ChangeState(change.id, url, asker, change.asked_at, change.reasons, before, after)


class Waiting(Struct):
    """No tool has changed yet."""

    status: Literal["pending"]
    message: str
    change: ChangeState

    @staticmethod
    def of(change: PendingChange) -> "Waiting":
        message = f"No tool has changed yet: a second publisher must approve this. {change.reasons[0]}"
        return Waiting("pending", message, ChangeState.of(change))


class ToolsetSummary(Struct):
    slug: str
    revision: int
    edited_at: datetime


class ToolsetState(ToolsetSummary):
    """`ask_human` is part of every toolset, and is not listed."""

    tools: list[ToolState]
    pending: Annotated[list[ChangeState], Meta(description="The changes that wait for a second publisher.")]

    @staticmethod
    def of(toolset: Toolset) -> "ToolsetState":
        tools = [ToolState(**tool.definition) for tool in toolset.tools.all()]
        pending = [ChangeState.of(each) for each in toolset.pending.select_related("asked_by")]
        return ToolsetState(toolset.slug, toolset.revision, toolset.edited_at, tools, pending)


class ToolsetList(Struct):
    items: list[ToolsetSummary]
    next: str | None


class Imported(Struct):
    toolset: ToolsetState
    skipped: Annotated[list[str], Meta(description="What could not become a tool, each with its cause.")]
    changes: list[Changed]


class ToolSerializer(Strict):
    """One of an agent's own tools."""

    # Nothing is trimmed, so that what `GET` gave can be sent back unchanged. Generators of types would take a field
    # with a default for a required one.
    name = serializers.CharField(trim_whitespace=False)
    description = serializers.CharField(required=False, allow_blank=True, trim_whitespace=False)
    examples = serializers.ListField(
        child=serializers.CharField(allow_blank=True, trim_whitespace=False),
        required=False,
        help_text="Requests that it fits.",
    )
    parameters = serializers.DictField(required=False, help_text="A JSON Schema. With none, it takes no arguments.")
    risk = serializers.ChoiceField(Risk.values, required=False, help_text="`high`, unless a rule set is named.")
    ruleset = serializers.CharField(required=False, allow_blank=True, help_text="One that answers allow, deny or hold.")
    absent_facts = serializers.ListField(
        child=serializers.CharField(),
        required=False,
        help_text="The optional facts of that rule set which no argument of this tool feeds.",
    )

    def to_internal_value(self, data: Any) -> Any:
        for name, most in (("examples", checks.MAX_EXAMPLES), ("absent_facts", checks.MAX_ABSENT_FACTS)):
            if isinstance(data, dict) and isinstance(data.get(name), list):
                # One item too many is enough to be refused, and each is slow to read.
                data = data | {name: data[name][: most + 1]}
        return super().to_internal_value(data)


@extend_schema_serializer(exclude_fields=["slug", "revision", "edited_at", "pending"])
class ToolsetSerializer(Strict):
    """The other members of what `GET` gives are ignored, so that it can be sent back."""

    tools = serializers.ListField(child=ToolSerializer())

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, dict):
            ignored = set(ToolsetState.__struct_fields__) - {"tools"}
            data = {name: value for name, value in data.items() if name not in ignored}
        return super().to_internal_value(data)


class RenameSerializer(Strict):
    slug = serializers.CharField(help_text="The new name.")


def _tool(fields: dict[str, Any]) -> Tool:
    return Tool(**{"risk": (Risk.RULES if fields.get("ruleset") else Risk.HIGH).value} | fields)


def _readable(entry: Any) -> Tool:
    """As much of a tool as has the right types."""
    fields = entry if isinstance(entry, dict) else {}
    if not (form := ToolSerializer(data=fields)).is_valid():
        sound = {name: value for name, value in fields.items() if name not in form.errors}
        (form := ToolSerializer(data=sound, partial=True)).is_valid()
    return _tool(form.validated_data)


@extend_schema(tags=["Toolsets"])
class ListView(ApiView):
    permissions = {"GET": Permission.READ_TOOLSETS}

    @extend_schema("list_toolsets", [AFTER], responses={200: schema_of(ToolsetList)}, summary="List the toolsets")
    def get(self, request: Request) -> Reply:
        rows = Toolset.objects.current().filter(self.caller.scopes.rows("toolset", "slug"))
        found = page(rows, self.call.query.get("after"), order="slug")
        return reply(ToolsetList([ToolsetSummary(t.slug, t.revision, t.edited_at) for t in found.items], found.next))


@extend_schema(tags=["Toolsets"])
class ToolsetView(ApiView):
    permissions = {"GET": Permission.READ_TOOLSETS, "PUT": Permission.EDIT_TOOLSETS, "DELETE": Permission.EDIT_TOOLSETS}
    max_body = checks.MAX_BYTES
    max_items = {"tools": checks.MAX_TOOLS}
    code_for_too_many = "too_many_tools"

    @extend_schema("get_toolset", responses={200: schema_of(ToolsetState)}, summary="Read a toolset")
    def get(self, request: Request, slug: str) -> Reply:
        return reply(ToolsetState.of(Toolset.named(slug)))

    @extend_schema(
        "put_toolset",
        request=ToolsetSerializer,
        responses=dict.fromkeys((200, 201), schema_of(ToolsetState)) | {202: schema_of(Waiting)},
        summary="Create a toolset, or replace its tools",
    )
    def put(self, request: Request, slug: str) -> Reply:
        saved = toolsets.put(slug, self._tools(slug), actor=self.caller)
        if saved.pending:
            return reply(Waiting.of(saved.pending), 202)
        return reply(ToolsetState.of(saved.toolset), 201 if saved.new else 200)

    def _tools(self, slug: str) -> list[Tool]:
        """Where a value has the wrong type, the refusal names the other faults too."""
        body = self.call.json() if self.call.body.strip() else None
        entries = body["tools"] if isinstance(body, dict) and isinstance(body.get("tools"), list) else []
        try:
            return [_tool(each) for each in self.valid(ToolsetSerializer)["tools"]]
        except Invalid as invalid:
            told = {each["pointer"] for each in invalid.errors}
            found = toolsets.errors(slug, [_readable(each) for each in entries], actor=self.caller)
            more = [each for each in found if told.isdisjoint([each["pointer"], each["pointer"].rpartition("/")[0]])]
            detail = " ".join([invalid.detail, *(each["detail"] for each in more[:10])])
            raise Invalid(invalid.code, detail, errors=[*invalid.errors, *more]) from None

    @extend_schema(
        "delete_toolset",
        responses={200: schema_of(ToolsetSummary)},
        summary="Delete a toolset",
        description="Its open approvals are cancelled. Its verdicts stay on record.",
    )
    def delete(self, request: Request, slug: str) -> Reply:
        toolset = naming.delete(Toolset.named(slug), actor=self.caller)
        return reply(ToolsetSummary(toolset.slug, toolset.revision, toolset.edited_at))


@extend_schema(tags=["Toolsets"])
class ImportView(ApiView):
    permissions = {"POST": Permission.EDIT_TOOLSETS}
    max_body = checks.MAX_BYTES
    slow = True

    @extend_schema(
        "import_tools",
        request={"application/json": {"type": "object"}, "application/yaml": {"type": "string"}},
        responses={200: schema_of(Imported), 202: schema_of(Waiting)},
        summary="Add tools from an OpenAPI document or an MCP tool list",
        description="New and changed tools are high risk, whatever the file claims. Edits made here stay.",
    )
    def post(self, request: Request, slug: str) -> Reply:
        toolset, found = Toolset.named(slug), importing.read(self.call.body)
        saved, changes = toolsets.merge(toolset, list(found.tools.values()), actor=self.caller)
        if saved.pending:
            return reply(Waiting.of(saved.pending), 202)
        return reply(Imported(ToolsetState.of(saved.toolset), found.skipped, changes))


@extend_schema(tags=["Toolsets"])
class RenameView(ApiView):
    permissions = {"POST": Permission.EDIT_TOOLSETS}

    @extend_schema(
        "rename_toolset",
        request=RenameSerializer,
        responses={200: schema_of(ToolsetState)},
        summary="Give a toolset another name",
        description="The old address stops answering. Tokens that are limited to the toolset follow it.",
    )
    def post(self, request: Request, slug: str) -> Reply:
        toolset, body = Toolset.named(slug), self.valid(RenameSerializer)
        return reply(ToolsetState.of(naming.rename(toolset, body["slug"], actor=self.caller)))


@extend_schema(tags=["Toolsets"])
class ApproveView(ApiView):
    permissions = {"POST": Permission.EDIT_TOOLSETS}

    @extend_schema(
        "approve_toolset_change",
        request=None,
        responses={200: schema_of(ToolsetState)},
        summary="Approve another publisher's change, as the second person",
    )
    def post(self, request: Request, slug: str, id: UUID) -> Reply:
        return reply(ToolsetState.of(editing.approve(Toolset.named(slug), id, actor=self.caller)))


@extend_schema(tags=["Toolsets"])
class RejectView(ApiView):
    permissions = {"POST": Permission.EDIT_TOOLSETS}

    @extend_schema(
        "reject_toolset_change",
        request=None,
        responses={200: schema_of(ToolsetState)},
        summary="Reject a change that waits, or withdraw your own",
    )
    def post(self, request: Request, slug: str, id: UUID) -> Reply:
        return reply(ToolsetState.of(editing.reject(Toolset.named(slug), id, actor=self.caller)))
