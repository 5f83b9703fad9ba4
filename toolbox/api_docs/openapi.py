"""The two OpenAPI documents. Both follow the published rule sets from one call to the next."""

from copy import deepcopy
from functools import cache
from importlib.metadata import version

from django.conf import settings

import approvals.api.endpoints
import decisions.api.operations
import optimizer.api.operations
import toolbox.tools.builtin
from access.api.openapi import IDEMPOTENCY_KEY, PROBLEM, Schema, schema_of
from access.api.replies import Problem
from access.api.requests import PREFIX
from access.api.views import described
from access.models import Account
from toolbox.api_docs.examples import with_examples
from toolbox.tools import calling, catalogue, overflow


@cache
def _views() -> Schema:
    """What drf-spectacular finds in the DRF views, with the conventions that they all share."""
    found = deepcopy(described())
    for methods in found["paths"].values():
        for method, operation in methods.items():
            operation.pop("security", None)
            operation["responses"]["default"] = PROBLEM
            if method == "post":
                operation.setdefault("parameters", []).append(IDEMPOTENCY_KEY)
    return found


def _prefixed(paths: Schema) -> Schema:
    return {PREFIX + path: methods for path, methods in paths.items()}


def _document(title: str, paths: Schema, schemas: Schema, server: str) -> Schema:
    return {
        "openapi": "3.1.0",
        "info": {"title": title, "version": version("rulewright")},
        "servers": [{"url": server}],
        "security": [{"token": []}],
        "paths": paths,
        "components": {
            "schemas": schemas | {"Problem": schema_of(Problem)},
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }


def whole(caller: Account) -> Schema:
    deciding = decisions.api.operations.describe_routes(caller)
    paths = (
        deciding
        | approvals.api.endpoints.describe_routes()
        | optimizer.api.operations.describe_routes(caller)
        | toolbox.tools.builtin.describe_missing(deciding)
        | (overflow.describe_routes(deciding) if deciding else {})
        | toolbox.tools.builtin.describe_routes()
        | calling.describe_routes()
    )
    document = _document("Rulewright", _prefixed(paths) | _views()["paths"], _views()["components"]["schemas"], "/")
    return with_examples(document, deciding)


def tools(caller: Account, most: int | None = None) -> Schema:
    """Only what this caller can use as tools, each a POST whose whole input is its body."""
    problem = {"default": PROBLEM | {"content": {"application/problem+json": {"schema": schema_of(Problem)}}}}
    paths = {
        tool.path: {"post": tool.operation | {"responses": tool.operation["responses"] | problem}}
        for tool in catalogue.tools(caller, most)
    }
    return _document("Rulewright tools", _prefixed(paths), {}, settings.SITE_URL)
