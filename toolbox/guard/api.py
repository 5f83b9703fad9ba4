"""Guarding a call, and reading its record."""

from typing import Any
from uuid import UUID

from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request

from access.api.openapi import REFERENCE, schema_of
from access.api.replies import Reply, reply
from access.api.views import ApiView, Strict
from access.authorization import Permission
from decisions.api import calls
from decisions.api.schemas import RecordState
from toolbox.guard import actions
from toolbox.guard.evaluation import MAX_MESSAGE
from toolbox.guard.schemas import Allowed, Denied, HeldCall, VerdictState, answer
from toolbox.models import Toolset, Verdict

_OBJECT = {"type": "object", "additionalProperties": True}
_NAME = {"type": "string", "description": "The tool's name."}
_ARGUMENTS = {"anyOf": [_OBJECT, {"type": "string", "description": "The arguments as JSON text."}, {"type": "null"}]}
_EXAMPLE = {"tool": "refund", "args": {"order_id": "A1042", "amount": 240}}
_CALL = {
    "anyOf": [
        _OBJECT | {"title": "A call", "properties": {"tool": _NAME, "args": _ARGUMENTS}, "required": ["tool"]},
        _OBJECT
        | {
            "title": "A call in a provider's form",
            "properties": {"name": _NAME} | dict.fromkeys(("arguments", "input", "args", "parameters"), _ARGUMENTS),
            "required": ["name"],
        },
        _OBJECT | {"title": "A wrapper, a message or a whole reply with one call in it"},
        {"title": "A list with one call in it", "type": "array", "items": _OBJECT},
        {"title": "The model's raw text", "type": "string"},
    ],
    "examples": [_EXAMPLE],
}


@extend_schema_field(_CALL)
class ExactField(serializers.Field[Any, Any, Any, Any]):
    """Any JSON, untouched. DRF's own field cannot take decimals."""

    def to_internal_value(self, data: Any) -> Any:
        return data


class MessageField(serializers.CharField):
    def to_internal_value(self, data: Any) -> str:
        if not isinstance(data, str):
            raise serializers.ValidationError("Send text.")
        return data


class GuardSerializer(Strict):
    call = ExactField(help_text='`{"tool", "args"}`, a provider\'s own form of a call, or the model\'s raw text.')
    message = MessageField(
        max_length=MAX_MESSAGE, required=False, allow_blank=True, allow_null=True, help_text="The user's words."
    )
    defaults = serializers.DictField(
        required=False, help_text="What your function uses for an argument that is left out."
    )


@extend_schema(tags=["Toolsets"])
class GuardView(ApiView):
    permissions = {"POST": Permission.CALL}
    slow = True

    @extend_schema(
        "guard_call",
        [OpenApiParameter("reference", description=REFERENCE["description"])],
        GuardSerializer,
        {200: {"anyOf": [schema_of(Allowed), schema_of(Denied)]}, 202: schema_of(HeldCall)},
        summary="Allow, deny or hold the call that a model proposed",
    )
    def post(self, request: Request, slug: str) -> Reply:
        toolset, body = Toolset.named(slug), self.valid(GuardSerializer)
        guarded = actions.guard(
            toolset,
            body["call"],
            actor=self.caller,
            message=body.get("message") or "",
            reference=self.call.reference,
            defaults=body.get("defaults"),
        )
        return reply(answer(guarded), 202 if guarded.verdict.approval else 200)


class RecordView(calls.RecordView):
    """One route finds a decision's record and a verdict alike."""

    @extend_schema(
        "get_record",
        responses={200: {"anyOf": [schema_of(RecordState), schema_of(VerdictState)]}},
        summary="Read the record of a call",
        description="That of a decision, or of a tool call that went through the guard.",
        tags=["Records"],
    )
    def get(self, request: Request, id: UUID) -> Reply:
        if verdict := Verdict.objects.visible_to(self.caller).filter(pk=id).first():
            return reply(VerdictState.shown_to(self.caller, verdict))
        return super().get(request, id)
