"""The base of every DRF view."""

from collections.abc import Callable, Mapping
from functools import cached_property, partial
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.views.decorators.csrf import csrf_exempt
from rest_framework.generics import GenericAPIView
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.viewsets import ViewSetMixin

from access.api.idempotency import Idempotency
from access.api.replies import Reply, error_reply
from access.api.requests import MAX_BODY, PREFIX, check_lists, check_size, read_query
from access.authorization import Permission, ResourceName, ResourceType
from access.models import Account
from access.refusals import NotFound, Refusal, WrongMethod
from access.rest.exceptions import http_response
from access.rest.serializers import PageQuery, QuerySerializer, validated
from dmn import jsontext


class AuthenticatedRequest(Request):
    """For annotations: no handler runs without an account."""

    user: Account


class ApiView(GenericAPIView[Any]):
    """DRF's view, with what all our routes share: limits on the body, a closed query, and Idempotency-Key."""

    # By method. A method with no permission is not allowed.
    required_permissions: Mapping[str, Permission]
    # What the path's `slug` names.
    resource_type: ResourceType
    # A VisibleQuerySet, in which `get_object` finds the row that this part of the path names.
    queryset: Any = None
    lookup_field = "id"
    # By action or, in a view that has none, by method. What is not listed takes no query.
    query_serializers: Mapping[str, type[QuerySerializer]] = {"list": PageQuery}
    # A unique column, for paging.
    ordering = "-id"
    max_bytes = MAX_BODY
    # The most items of the body's own lists, as `check_lists` takes them.
    max_items: Mapping[str, int] = {}
    code_for_too_many = "bad_values"
    # Whether POST works for long before it writes. It then runs outside the key's transaction; see `commit`.
    slow = False

    request: AuthenticatedRequest
    default_response_headers = {"Cache-Control": "no-store"}

    @property
    def allowed_methods(self) -> list[str]:
        return [method for method in self.required_permissions if hasattr(self, method.lower())]

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        if request.method not in self.allowed_methods:
            takes = " or ".join(self.allowed_methods)
            raise WrongMethod("wrong_method", f"This route takes {takes}, not {request.method}.")
        super().initial(request, *args, **kwargs)
        check_size(int(request.headers.get("Content-Length") or 0), self.max_bytes)
        given = [(name, value) for name, values in request.query_params.lists() for value in values]
        self._query = read_query(given, sorted(self.get_query_serializer(request.method).fields))
        if self.max_items:
            check_lists(request.body, self.max_items, self.code_for_too_many)
        if request.method == "POST" and self._idempotency.scope:
            self.post: Any = partial(self._post_once, self.post)

    def check_permissions(self, request: Request) -> None:
        try:
            super().check_permissions(request)
        except Refusal:
            # DRF throttles last, and a forbidden call must count too.
            self.check_throttles(request)
            raise

    @cached_property
    def _idempotency(self) -> Idempotency:
        request, key = self.request, self.request.headers.get("Idempotency-Key")
        return Idempotency(request.user, request.path, key, self._query, request.body if key else b"")

    def _post_once(self, post: Callable[..., HttpResponse], request: Request, **kwargs: Any) -> HttpResponse:
        return http_response(self._idempotency.run(lambda: _reply(post(request, **kwargs)), slow=self.slow))

    def commit(self, write: Callable[[], Response]) -> HttpResponse:
        """The last step of a `slow` handler whose retry must not act again: write, and keep the reply, as one."""
        return http_response(self._idempotency.commit(lambda: _reply(write())))

    def get_resource(self) -> ResourceName | None:
        """What the permission is used on, by its name: it may not exist yet."""
        return ResourceName(self.resource_type, self.kwargs["slug"]) if "slug" in self.kwargs else None

    def get_queryset(self) -> Any:
        return self.queryset.visible_to(self.request.user)

    def get_object(self) -> Any:
        row = self.queryset.find(self.request.user, self.kwargs[self.lookup_field])
        self.check_object_permissions(self.request, row)
        return row

    def get_query_serializer(self, method: str | None, **kwargs: Any) -> QuerySerializer:
        serializer_class = self.query_serializers.get(getattr(self, "action", method or ""), QuerySerializer)
        return serializer_class(context={"request": self.request}, **kwargs)

    @cached_property
    def validated_query(self) -> Any:
        return validated(self.get_query_serializer(self.request.method, data=self._query))

    @cached_property
    def validated_data(self) -> Any:
        """The body, as `serializer_class` reads it. An empty body is an empty object."""
        return validated(self.get_serializer(data=self.request.data))

    def paginate_queryset(self, queryset: Any) -> list[Any]:
        return super().paginate_queryset(queryset) or []


def _reply(response: HttpResponse) -> Reply:
    body = jsontext.write(response.data) if isinstance(response, Response) else response.content
    return Reply(response.status_code, body, tuple(each for each in response.items() if each[0] != "Content-Type"))


class ApiViewSet(ViewSetMixin, ApiView):
    """An `@action` may set any of the attributes above for its own route."""

    lookup_value_converter = "uuid"


@login_not_required
@csrf_exempt
def no_such_route(request: HttpRequest) -> HttpResponse:
    hint = "Routes have no trailing slash." if request.path.endswith("/") else f"{PREFIX}/openapi.json lists them all."
    return http_response(error_reply(NotFound("no_route", f"There is no such route. {hint}")))
