"""The API's descriptions of itself."""

from collections.abc import Sequence

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request

from access.api.replies import Reply, reply
from access.api.views import ApiView
from access.models import Account
from access.roles import EVERYONE
from toolbox import openapi


@extend_schema(tags=["Descriptions"], responses={200: {"type": "object"}})
class DescriptionView(ApiView):
    roles = {"GET": EVERYONE}

    def admit(self, request: Request, roles: Sequence[str]) -> Account:
        """These only read, so a signed-in browser may open them too."""
        signed_in = request._request.user
        if isinstance(signed_in, Account) and "Authorization" not in request.headers:
            return signed_in
        return super().admit(request, roles)


class WholeView(DescriptionView):
    @extend_schema("get_openapi", summary="The whole API, as OpenAPI 3.1")
    def get(self, request: Request) -> Reply:
        return reply(openapi.whole(self.caller))


class ToolsView(DescriptionView):
    @extend_schema("get_tools_openapi", summary="What you can use as tools, as OpenAPI 3.1")
    def get(self, request: Request) -> Reply:
        return reply(openapi.tools(self.caller))
