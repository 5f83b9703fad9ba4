"""The base of the API's DRF views."""

import re
import threading
from collections.abc import Callable, Iterator, Mapping
from functools import wraps
from itertools import islice
from typing import Any, cast

from cachetools import cached
from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import SuspiciousOperation
from django.http import HttpRequest, HttpResponse
from django.http.multipartparser import MultiPartParserError
from django.urls import ResolverMatch
from django.views.decorators.csrf import csrf_exempt
from drf_spectacular.generators import SchemaGenerator
from rest_framework import exceptions, serializers
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.request import Request
from rest_framework.views import APIView

from access.api.authentication import Authenticator
from access.api.idempotency import Idempotency
from access.api.openapi import Schema
from access.api.query import read_query
from access.api.replies import Reply, failure
from access.api.requests import BY_TOOL, MAX_BODY, PREFIX, ApiRequest, check_size
from access.api.sizes import MAX_FAULTS, check_lists, too_long
from access.authorization import Permission
from access.authorization.scopes import ResourceType
from access.models import Account
from access.refusals import Invalid, NotFound, Refusal, WrongMethod
from dmn import jsontext

# What the name in a path stands for, by the path's first part.
_NAMED: dict[str, ResourceType] = {
    "rulesets": "ruleset",
    "decisions": "ruleset",
    "toolsets": "toolset",
    "optimize": "kind",
}


def http(reply: Reply) -> HttpResponse:
    response = HttpResponse(reply.body, status=reply.status, headers=reply.headers)
    # Django would log every 5xx as an error, even "ask again". A fault is logged where it arises, with its cause.
    response._has_been_logged = True  # type: ignore[attr-defined]
    return response


class AlwaysJson(DefaultContentNegotiation):
    def select_renderer(self, request: Request, renderers: Any, format_suffix: str | None = None) -> tuple[Any, str]:
        return renderers[0], renderers[0].media_type


class ApiView(APIView):
    """Handlers read `self.caller` and `self.call`, and return a Reply or raise a Refusal.

    A handler takes the query parameters that its `extend_schema` lists, and no others.
    """

    # For each method, what it takes.
    permissions: Mapping[str, Permission]
    max_body = MAX_BODY
    # The most items of the body's own lists, as `check_lists` takes them.
    max_items: Mapping[str, int] = {}
    code_for_too_many = "bad_values"
    # Whether POST works for long before it writes; see Attempt.run.
    slow = False

    content_negotiation_class = AlwaysJson
    caller: Account
    call: ApiRequest
    serializer_class = None

    def get_query_serializer(self, method: str) -> Any:
        return serializers.Serializer()

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        method = request.method or ""
        if method not in self.permissions:
            raise WrongMethod("wrong_method", f"This route takes {' or '.join(self.permissions)}, not {method}.")
        self.caller = self.admit(request, self.permissions[method])
        if sort := _NAMED.get(request.path.removeprefix(PREFIX).split("/")[1]):
            for name in kwargs.keys() & {"slug", "kind"}:
                self.caller.scopes.check(sort, kwargs[name])
        check_size(int(request.headers.get("Content-Length") or 0), self.max_body)
        self.call = ApiRequest(
            request.path,
            _query(request),
            "",
            request.headers.get("Idempotency-Key"),
            request._request.body,
            BY_TOOL in request.META.get("asgi.scope", ()),
        )
        if self.max_items:
            check_lists(self.call.body, self.max_items, self.code_for_too_many)
        if method == "POST":
            self.post = self._once(self.post)  # type: ignore[has-type]

    def admit(self, request: Request, permission: Permission) -> Account:
        return Authenticator().admit(request.headers.get("Authorization", ""), permission)

    def _once(self, handler: Callable[..., Reply]) -> Callable[..., Reply]:
        @wraps(handler)
        def run(*args: Any, **kwargs: Any) -> Reply:
            return Idempotency(self.call, self.caller).run(lambda: handler(*args, **kwargs), slow=self.slow)

        return run

    def valid(self, form: type[serializers.Serializer[Any]], *, many: bool = False) -> Any:
        """The body as this serializer reads it. An empty body is an empty object."""
        data = self.call.json() if self.call.body.strip() or many else {}
        serializer = form(data=data, many=many, context={"faults": []})
        if not serializer.is_valid():
            errors = [{"pointer": at, "detail": why} for at, why in islice(_faults(serializer.errors, ""), MAX_FAULTS)]
            raise Invalid(
                "bad_values", " ".join(f"{e['pointer']}: {e['detail']}".lstrip(": ") for e in errors), errors=errors
            )
        return serializer.validated_data

    def handle_exception(self, exc: Exception) -> Any:
        if isinstance(exc, exceptions.ParseError | MultiPartParserError | SuspiciousOperation):
            exc = Refusal("bad_request", f"The request cannot be read. {exc}")
        return failure(exc)

    def finalize_response(self, request: Request, response: Any, *args: Any, **kwargs: Any) -> Any:
        sent = http(response) if isinstance(response, Reply) else response
        if sent.status_code == 405:
            sent["Allow"] = ", ".join(self.permissions)
        return sent


@cached({}, condition=threading.Condition())
def described() -> Schema:
    """All the views as an OpenAPI document. It is shared: do not change it."""
    document: Schema = SchemaGenerator().get_schema(public=True)  # type: ignore[no-untyped-call]
    for methods in document["paths"].values():
        if "post" in methods:
            methods["post"]["parameters"].pop()
    return document


def _query(request: Request) -> dict[str, str]:
    if not (given := [(name, value) for name, values in request.query_params.lists() for value in values]):
        return {}
    path = "/" + re.sub(r"<(?:\w+:)?(\w+)>", r"{\1}", cast(ResolverMatch, request.resolver_match).route)
    parameters = described()["paths"][path][str(request.method).lower()].get("parameters", [])
    return read_query(given, [each["name"] for each in parameters if each["in"] == "query"])


# Refuses a field that it does not know, which is usually a misspelling, and a value of another JSON type. Null for an
# optional field leaves it out, as it does for a fact. A docstring here would show in the OpenAPI document.
class Strict(serializers.Serializer[Any]):
    _TYPES = {
        serializers.BooleanField: (bool, "true or false"),
        serializers.CharField: (str, "text"),
        serializers.IntegerField: (int, "a whole number"),
    }

    def to_internal_value(self, data: Any) -> Any:
        found: list[tuple[str, str]] = self.context.get("faults", [])
        if len(found) >= MAX_FAULTS:
            # The body is refused already, and no more would be said of it.
            return {}
        try:
            return self._read(data)
        except serializers.ValidationError as error:
            found += islice(_faults(error.detail, ""), MAX_FAULTS)
            raise

    def _check_lengths(self, data: dict[str, Any]) -> None:
        """A list field would first read every item."""
        for name, field in self.fields.items():
            most = field.max_length if isinstance(field, serializers.ListField) else None
            if most and isinstance(data.get(name), list) and len(data[name]) > most:
                raise serializers.ValidationError({name: [too_long(name, most)]})

    def _read(self, data: Any) -> Any:
        errors: dict[str, Any] = {}
        if isinstance(data, dict):
            self._check_lengths(data)
            optional = {name for name, field in self.fields.items() if not field.required}
            data = {name: value for name, value in data.items() if value is not None or name not in optional}
        try:
            values = super().to_internal_value(data)
        except serializers.ValidationError as error:
            errors = serializers.as_serializer_error(error)
        for name, value in islice(data.items(), len(self.fields) + MAX_FAULTS) if isinstance(data, dict) else ():
            if name not in self.fields:
                errors[name] = [f"There is no such field. The fields are {', '.join(self.fields)}."]
            elif (expected := self._TYPES.get(type(field := self.fields[name]))) and type(value) is not expected[0]:
                errors[name] = [f"Send {expected[1]}."]
            elif name in errors and isinstance(field, serializers.ChoiceField):
                errors[name] = [f"Send one of {', '.join(map(str, field.choices))}."]
        if errors:
            raise serializers.ValidationError(errors)
        return values


def _faults(errors: Any, at: str) -> Iterator[tuple[str, str]]:
    if isinstance(errors, str):
        yield at, str(errors)
        return
    for key, inner in errors.items() if isinstance(errors, dict) else enumerate(errors):
        whole = isinstance(inner, str) or key == "non_field_errors"
        yield from _faults(inner, at if whole else at + jsontext.pointer(key))


@login_not_required
@csrf_exempt
def no_such_route(request: HttpRequest) -> HttpResponse:
    hint = "Routes have no trailing slash." if request.path.endswith("/") else f"{PREFIX}/openapi.json lists them all."
    return http(failure(NotFound("no_route", f"There is no such route. {hint}")))
