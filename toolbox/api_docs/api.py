"""The API's descriptions of itself."""

from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request

from access.api.replies import Reply, reply
from access.api.views import ApiView
from access.authorization import Permission
from access.models import Account
from access.refusals import Invalid
from toolbox.api_docs import openapi
from toolbox.tools import catalogue, overflow
from toolbox.tools.providers import PROVIDERS

MAX_TOOLS = OpenApiParameter(
    "max_tools",
    {"type": "integer", "minimum": catalogue.LEAST_LIMIT},
    description="The most tools to list. Past it, the newest rule sets share two. The default is the provider's limit.",
)
STRICT = OpenApiParameter("strict", bool, description="For Anthropic: mark as many tools strict as a request may have.")


@extend_schema(tags=["Descriptions"], responses={200: {"type": "object"}})
class DescriptionView(ApiView):
    permissions = {"GET": Permission.USE_API}

    def admit(self, request: Request, permission: Permission) -> Account:
        """These only read, so a signed-in browser may open them too."""
        signed_in = request._request.user
        if isinstance(signed_in, Account) and "Authorization" not in request.headers:
            return signed_in
        return super().admit(request, permission)


class WholeView(DescriptionView):
    @extend_schema("get_openapi", summary="The whole API, as OpenAPI 3.1")
    def get(self, request: Request) -> Reply:
        return reply(openapi.whole(self.caller))


class ToolsView(DescriptionView):
    @extend_schema("get_tools_openapi", [MAX_TOOLS], summary="What you can use as tools, as OpenAPI 3.1")
    def get(self, request: Request) -> Reply:
        return reply(openapi.tools(self.caller, catalogue.limit_in(self.call.query)))


class DefinitionsView(DescriptionView):
    @extend_schema(
        "get_tool_definitions",
        [OpenApiParameter("provider", required=True, enum=list(PROVIDERS)), MAX_TOOLS, STRICT],
        summary="What you can use as tools, in a model provider's own form",
        description="Put `tools` into your request to the model, and run its calls with `POST /tools/{name}/call`.",
    )
    def get(self, request: Request) -> Reply:
        query = self.call.query
        if (provider := PROVIDERS.get(query.get("provider", "").lower())) is None:
            raise Invalid.at("", "bad_provider", f"`provider` must be one of {', '.join(PROVIDERS)}.")
        define = provider.define
        if "strict" in query:
            if provider.define_strict is None or query["strict"] not in ("true", "false"):
                raise Invalid.at("", "bad_strict", "`strict` is true or false, and only for the provider anthropic.")
            define = provider.define_strict if query["strict"] == "true" else define
        tools = catalogue.tools(self.caller, catalogue.limit_in(query) or provider.max_tools)
        told: dict[str, object] = {"tools": define(tools)}
        if any(tool.name in overflow.NAMES for tool in tools):
            told["note"] = (
                f"To stay within {len(tools)} tools, the newest rule sets share `describe_ruleset` and `decide`. "
                "Set `max_tools`, or use a token that is limited to the rule sets that the agent needs."
            )
        return reply(told)
