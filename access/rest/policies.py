"""Who is calling, whether they may, and how often. The agents' endpoints call the same functions."""

from typing import Any

from rest_framework import authentication, permissions, throttling
from rest_framework.request import Request

from access.api.authentication import authenticate
from access.api.rate_limit import count_call
from access.authorization import Resource, authorize
from access.models import Account, Token


class BearerAuthentication(authentication.BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[Account, Token]:
        token = authenticate(request.headers.get("Authorization", ""))
        return token.account, token


class SessionAuthentication(authentication.SessionAuthentication):
    def enforce_csrf(self, request: Any) -> None:
        # Given DRF's own request, the check would parse the whole body to look for a form's token.
        super().enforce_csrf(request._request)


class HasPermission(permissions.BasePermission):
    """Asks `authorize` for the view's permission on the view's resource. It raises a refusal that says what lacks."""

    def has_permission(self, request: Request, view: Any) -> bool:
        if not isinstance(request.user, Account):
            return False
        authorize(request.user, view.required_permissions[request.method], view.get_resource())
        return True

    def has_object_permission(self, request: Any, view: Any, obj: Resource) -> bool:
        authorize(request.user, view.required_permissions[request.method], obj)
        return True


class TokenRateThrottle(throttling.BaseThrottle):
    def allow_request(self, request: Request, view: Any) -> bool:
        if isinstance(request.auth, Token):
            count_call(request.auth)
        return True
