from uuid import UUID

from django.urls import path
from drf_spectacular.utils import extend_schema
from msgspec import Struct
from rest_framework import serializers
from rest_framework.request import Request

from access.api.openapi import schema_of
from access.api.replies import Reply, reply
from access.api.views import ApiView, Strict
from access.authorization import Permission
from rights.erasure import actions
from rights.erasure.summary import Erasure, summary_of


class Erased(Struct):
    records: int


@extend_schema(tags=["Records"], request=None, responses={200: schema_of(Erased)})
class EraseView(ApiView):
    permissions = {"POST": Permission.ERASE}
    slow = True

    @extend_schema("erase_record", summary="Erase the facts and the outcome of a call, for good")
    def post(self, request: Request, id: UUID) -> Reply:
        return reply(Erased(actions.erase(id, actor=self.caller)))


def _text(help_text: str) -> serializers.CharField:
    return serializers.CharField(max_length=actions.MAX_TEXT, required=False, help_text=help_text)


class ErasureSerializer(Strict):
    value = _text("What identifies a person, such as an email address. Every call that has it is erased.")
    fact = _text("The name of the fact, argument or field that has the value. Left out, any will do.")
    call = _text("In place of a value: the id or the reference of one call.")
    dry_run = serializers.BooleanField(default=False, help_text="Only say what would be erased.")


@extend_schema(tags=["Records"], request=ErasureSerializer, responses={200: schema_of(Erasure)})
class ErasureView(ApiView):
    permissions = {"POST": Permission.ERASE}
    slow = True

    @extend_schema("erase", summary="Erase everything about one person, or one call, for good")
    def post(self, request: Request) -> Reply:
        wanted = self.valid(ErasureSerializer)
        dry_run = wanted.pop("dry_run")
        reach = actions.find(actor=self.caller, **wanted)
        summary = summary_of(reach, erased=not dry_run)
        if summary.erased:
            actions.erase_all(reach, actor=self.caller)
        return reply(summary)


urlpatterns = [
    path("erasures", ErasureView.as_view()),
    path("records/<uuid:id>/erase", EraseView.as_view()),
]
