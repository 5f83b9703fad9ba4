"""The API's descriptions of itself."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from access.authorization import Permission
from access.refusals import Invalid
from access.rest.policies import BearerAuthentication, SessionAuthentication
from access.rest.serializers import QueryParameter, QuerySerializer
from access.rest.views import ApiView, AuthenticatedRequest
from toolbox.api_docs import openapi
from toolbox.tools import catalogue, overflow
from toolbox.tools.providers import PROVIDERS


class ToolsQuery(QuerySerializer):
    max_tools = QueryParameter(
        "The most tools to list. Past it, the newest rule sets share two. The default is the provider's limit.",
        type={"type": "integer", "minimum": catalogue.LEAST_LIMIT},
    )

    def validate_max_tools(self, text: str) -> int | None:
        return catalogue.limit_in({"max_tools": text})


class ProviderQuery(ToolsQuery):
    provider = QueryParameter(required=True, enum=list(PROVIDERS))
    strict = QueryParameter("For Anthropic: mark as many tools strict as a request may have.", type=bool)

    def to_internal_value(self, data: dict[str, str]) -> Any:
        if (provider := PROVIDERS.get(data.get("provider", "").lower())) is None:
            raise Invalid.at("", "bad_provider", f"`provider` must be one of {', '.join(PROVIDERS)}.")
        if "strict" in data and (provider.define_strict is None or data["strict"] not in ("true", "false")):
            raise Invalid.at("", "bad_strict", "`strict` is true or false, and only for the provider anthropic.")
        return super().to_internal_value(data) | {"provider": provider, "strict": data.get("strict") == "true"}


class SessionWithoutToken(SessionAuthentication):
    def authenticate(self, request: Request) -> Any:
        return None if "Authorization" in request.headers else super().authenticate(request)


@extend_schema(tags=["Descriptions"], responses={200: {"type": "object"}})
class DescriptionView(ApiView):
    """These only read, so a signed-in browser may open them too."""

    authentication_classes = [SessionWithoutToken, BearerAuthentication]
    required_permissions = {"GET": Permission.USE_API}


class OpenApiView(DescriptionView):
    @extend_schema("get_openapi")
    def get(self, request: AuthenticatedRequest) -> Response:
        """The whole API, as OpenAPI 3.1."""
        return Response(openapi.full_document(request.user))


class ToolsOpenApiView(DescriptionView):
    query_serializers = {"GET": ToolsQuery}

    @extend_schema("get_tools_openapi")
    def get(self, request: AuthenticatedRequest) -> Response:
        """What you can use as tools, as OpenAPI 3.1."""
        return Response(openapi.tools_document(request.user, self.validated_query.get("max_tools")))


class ToolDefinitionsView(DescriptionView):
    query_serializers = {"GET": ProviderQuery}

    @extend_schema("get_tool_definitions")
    def get(self, request: AuthenticatedRequest) -> Response:
        """What you can use as tools, in a model provider's own form.

        Put `tools` into your request to the model, and run its calls with `POST /tools/{name}/call`.
        """
        query = self.validated_query
        define = query["provider"].define_strict if query["strict"] else query["provider"].define
        tools = catalogue.tools(request.user, query.get("max_tools") or query["provider"].max_tools)
        body: dict[str, object] = {"tools": define(tools)}
        if any(tool.name in overflow.NAMES for tool in tools):
            body["note"] = (
                f"To stay within {len(tools)} tools, the newest rule sets share `describe_ruleset` and `decide`. "
                "Set `max_tools`, or use a token that is limited to the rule sets that the agent needs."
            )
        return Response(body)
