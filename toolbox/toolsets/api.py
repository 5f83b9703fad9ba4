"""Setting and reading toolsets."""

from datetime import datetime
from typing import Annotated, Any, Literal
from uuid import UUID

from django.conf import settings
from drf_spectacular.utils import extend_schema, extend_schema_serializer
from msgspec import Meta, Struct
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.response import Response

from access.authorization import Permission
from access.refusals import Invalid
from access.rest.pagination import page_schema
from access.rest.serializers import StrictSerializer, validated
from access.rest.views import ApiViewSet, AuthenticatedRequest
from toolbox.models import PendingChange, Risk, Tool, Toolset
from toolbox.toolsets import importer
from toolbox.toolsets.actions import editing, lifecycle, toolsets
from toolbox.toolsets.changes import checks
from toolbox.toolsets.importer.merge import Changed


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

    @staticmethod
    def of(toolset: Toolset) -> "ToolsetSummary":
        return ToolsetSummary(toolset.slug, toolset.revision, toolset.edited_at)


class ToolsetState(ToolsetSummary):
    """`ask_human` is part of every toolset, and is not listed."""

    tools: list[ToolState]
    pending: Annotated[list[ChangeState], Meta(description="The changes that wait for a second publisher.")]

    @staticmethod
    def of(toolset: Toolset) -> "ToolsetState":
        tools = [ToolState(**tool.definition) for tool in toolset.tools.all()]
        pending = [ChangeState.of(each) for each in toolset.pending.select_related("asked_by")]
        return ToolsetState(toolset.slug, toolset.revision, toolset.edited_at, tools, pending)


class Imported(Struct):
    toolset: ToolsetState
    skipped: Annotated[list[str], Meta(description="What could not become a tool, each with its cause.")]
    changes: list[Changed]


class ToolSerializer(StrictSerializer):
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
class ToolsetSerializer(StrictSerializer):
    """The other members of what `GET` gives are ignored, so that it can be sent back."""

    tools = serializers.ListField(child=ToolSerializer())

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, dict):
            ignored = set(ToolsetState.__struct_fields__) - {"tools"}
            data = {name: value for name, value in data.items() if name not in ignored}
        return super().to_internal_value(data)


class RenameSerializer(StrictSerializer):
    slug = serializers.CharField(help_text="The new name.")


def _tool(fields: dict[str, Any]) -> Tool:
    return Tool(**{"risk": (Risk.RULES if fields.get("ruleset") else Risk.HIGH).value} | fields)


def _well_typed_part(entry: Any) -> Tool:
    """As much of a tool as has the right types."""
    fields = entry if isinstance(entry, dict) else {}
    if not (serializer := ToolSerializer(data=fields)).is_valid():
        sound = {name: value for name, value in fields.items() if name not in serializer.errors}
        (serializer := ToolSerializer(data=sound, partial=True)).is_valid()
    return _tool(serializer.validated_data)


def _tools(request: AuthenticatedRequest, slug: str) -> list[Tool]:
    """Where a value has the wrong type, the refusal names the other faults too."""
    body = request.data
    entries = body["tools"] if isinstance(body, dict) and isinstance(body.get("tools"), list) else []
    try:
        return [_tool(each) for each in validated(ToolsetSerializer(data=body))["tools"]]
    except Invalid as invalid:
        reported = {each["pointer"] for each in invalid.errors}
        found = toolsets.errors(slug, [_well_typed_part(each) for each in entries], actor=request.user)
        more = [each for each in found if reported.isdisjoint([each["pointer"], each["pointer"].rpartition("/")[0]])]
        detail = " ".join([invalid.detail, *(each["detail"] for each in more[:10])])
        raise Invalid(invalid.code, detail, errors=[*invalid.errors, *more]) from None


@extend_schema(tags=["Toolsets"])
class BaseToolsetViewSet(ApiViewSet):
    resource_type = "toolset"
    queryset = Toolset.objects.all()
    lookup_field = lookup_value_converter = "slug"


class ToolsetViewSet(BaseToolsetViewSet):
    required_permissions = {
        "GET": Permission.READ_TOOLSETS,
        "PUT": Permission.EDIT_TOOLSETS,
        "DELETE": Permission.EDIT_TOOLSETS,
    }
    serializer_class = ToolsetSerializer
    ordering = "slug"
    max_bytes = checks.MAX_BYTES
    max_items = {"tools": checks.MAX_TOOLS}
    code_for_too_many = "too_many_tools"

    @extend_schema("list_toolsets", responses={200: page_schema("ToolsetList", ToolsetSummary)})
    def list(self, request: AuthenticatedRequest) -> Response:
        """List the toolsets."""
        page = self.paginate_queryset(self.get_queryset())
        return self.get_paginated_response([ToolsetSummary.of(each) for each in page])

    @extend_schema("get_toolset", responses={200: ToolsetState})
    def retrieve(self, request: AuthenticatedRequest, slug: str) -> Response:
        """Read a toolset."""
        return Response(ToolsetState.of(self.get_object()))

    @extend_schema("put_toolset", responses={200: ToolsetState, 201: ToolsetState, 202: Waiting})
    def update(self, request: AuthenticatedRequest, slug: str) -> Response:
        """Create a toolset, or replace its tools."""
        saved = toolsets.put(slug, _tools(request, slug), actor=request.user)
        if saved.pending:
            return Response(Waiting.of(saved.pending), 202)
        return Response(ToolsetState.of(saved.toolset), 201 if saved.new else 200)

    @extend_schema("delete_toolset", responses={200: ToolsetSummary})
    def destroy(self, request: AuthenticatedRequest, slug: str) -> Response:
        """Delete a toolset.

        Its open approvals are cancelled. Its verdicts stay on record.
        """
        return Response(ToolsetSummary.of(lifecycle.delete(self.get_object(), actor=request.user)))


class ToolsetChangeViewSet(BaseToolsetViewSet):
    required_permissions = {"POST": Permission.EDIT_TOOLSETS}

    @extend_schema(
        "import_tools",
        request={"application/json": {"type": "object"}, "application/yaml": {"type": "string"}},
        responses={200: Imported, 202: Waiting},
    )
    @action(["post"], detail=True, url_path="import", max_bytes=checks.MAX_BYTES, slow=True)
    def import_tools(self, request: AuthenticatedRequest, slug: str) -> Response:
        """Add tools from an OpenAPI document or an MCP tool list.

        New and changed tools are high risk, whatever the file claims. Edits made here stay.
        """
        toolset, found = self.get_object(), importer.read(request.body)
        saved, changes = toolsets.import_tools(toolset, found.tools, actor=request.user)
        if saved.pending:
            return Response(Waiting.of(saved.pending), 202)
        return Response(Imported(ToolsetState.of(saved.toolset), found.skipped, changes))

    @extend_schema("rename_toolset", responses={200: ToolsetState})
    @action(["post"], detail=True, serializer_class=RenameSerializer)
    def rename(self, request: AuthenticatedRequest, slug: str) -> Response:
        """Give a toolset another name.

        The old address stops answering. Tokens that are limited to the toolset follow it.
        """
        toolset, body = self.get_object(), self.validated_data
        return Response(ToolsetState.of(lifecycle.rename(toolset, body["slug"], actor=request.user)))

    @extend_schema("approve_toolset_change", responses={200: ToolsetState})
    @action(["post"], detail=True, url_path="changes/<uuid:id>/approve")
    def approve(self, request: AuthenticatedRequest, slug: str, id: UUID) -> Response:
        """Approve another publisher's change, as the second person."""
        return Response(ToolsetState.of(editing.approve(self.get_object(), id, actor=request.user)))

    @extend_schema("reject_toolset_change", responses={200: ToolsetState})
    @action(["post"], detail=True, url_path="changes/<uuid:id>/reject")
    def reject(self, request: AuthenticatedRequest, slug: str, id: UUID) -> Response:
        """Reject a change that waits, or withdraw your own."""
        return Response(ToolsetState.of(editing.reject(self.get_object(), id, actor=request.user)))
