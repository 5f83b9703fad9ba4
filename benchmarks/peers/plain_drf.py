"""The usual way in Django REST framework: a token query, a serializer and one INSERT, on the same database settings."""

import os
from typing import Any

os.environ["DJANGO_SETTINGS_MODULE"] = "benchmarks.peers.plain_settings"

from django.core.wsgi import get_wsgi_application

application = get_wsgi_application()

from django.urls import path
from django.utils import timezone
from rest_framework import serializers
from rest_framework.exceptions import PermissionDenied
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

import dmn
from access.models import Token
from benchmarks.engine_models import one_table
from decisions.models import Record, RuleSet

model = dmn.Model(one_table(100).definitions)
ruleset = RuleSet.objects.get()


class Facts(serializers.Serializer[Any]):
    region = serializers.CharField()
    product = serializers.CharField()
    amount = serializers.IntegerField()
    score = serializers.IntegerField()
    member = serializers.BooleanField()


class Decide(APIView):
    def post(self, request: Request) -> Response:
        digest = Token.digest_of(request.headers["Authorization"].removeprefix("Bearer "))
        token = Token.objects.select_related("account").filter(digest=digest).first()
        if token is None:
            raise PermissionDenied
        facts = Facts(data=request.data)
        facts.is_valid(raise_exception=True)
        result = model.evaluate(facts.validated_data).result
        record = Record.objects.create(
            at=timezone.now(),
            caller=token.account,
            ruleset=ruleset,
            version=1,
            facts=facts.validated_data,
            result=result,
        )
        return Response({"id": record.id, "result": result})


urlpatterns = [path("decide", Decide.as_view())]
