"""Whatever a view raises, as an RFC 9457 problem."""

from typing import Any

from django.core.exceptions import SuspiciousOperation
from django.http import HttpResponse
from rest_framework import exceptions

from access.api.replies import Reply, error_reply
from access.refusals import Refusal
from access.rest.serializers import refusal_for


def exception_handler(error: Exception, context: dict[str, Any]) -> HttpResponse:
    if isinstance(error, exceptions.ValidationError):
        error = refusal_for(error.detail)
    elif isinstance(error, exceptions.ParseError | SuspiciousOperation):
        error = Refusal("bad_request", f"The request cannot be read. {error}")
    elif isinstance(error, exceptions.APIException):
        status, error = error.status_code, Refusal(error.default_code, str(error))
        error.status = status
    response = http_response(error_reply(error))
    if response.status_code == 405:
        response["Allow"] = ", ".join(context["view"].allowed_methods)
    return response


def http_response(reply: Reply) -> HttpResponse:
    response = HttpResponse(reply.body, status=reply.status, headers=reply.headers)
    # Django would log every 5xx as an error, even "ask again". A fault is logged where it arises, with its cause.
    response._has_been_logged = True  # type: ignore[attr-defined]
    return response
