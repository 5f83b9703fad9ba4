"""The two OpenAPI documents. Both follow the published rule sets from one call to the next."""

import threading
from importlib.metadata import version

from cachetools import cached
from django.conf import settings
from drf_spectacular.generators import SchemaGenerator

from access.api.openapi import PROBLEM, Schema, schema_of
from access.api.replies import Problem
from access.endpoints import Endpoint
from access.models import Account
from decisions.api.endpoints import DECIDE
from toolbox.api_docs.examples import with_examples
from toolbox.endpoints import ENDPOINTS
from toolbox.tools import catalogue
from toolbox.tools.dispatch import CALL_TOOL


@cached({}, condition=threading.Condition())
def _views() -> Schema:
    """What drf-spectacular finds in the DRF views. One thread asks it, and all share the answer: do not change it."""
    document: Schema = SchemaGenerator().get_schema(public=True)  # type: ignore[no-untyped-call]
    return document


def _paths(endpoints: list[Endpoint]) -> Schema:
    return {each.url(each.params): {each.method.lower(): each.operation()} for each in endpoints}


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


def full_document(caller: Account) -> Schema:
    endpoints = [variant for each in (*ENDPOINTS, CALL_TOOL) for variant in each.variants(caller)]
    schemas = {each.body.component: each.body.schema for each in endpoints if each.body and each.body.component}
    schemas |= _views()["components"]["schemas"]
    document = _document("Rulewright", _paths(endpoints) | _views()["paths"], schemas, "/")
    return with_examples(document, next((each for each in endpoints if each.path == DECIDE.path), None))


def tools_document(caller: Account, limit: int | None = None) -> Schema:
    """Only what this caller can use as tools, each a POST whose whole input is its body, and with no `$ref`."""
    problem = PROBLEM | {"content": {"application/problem+json": {"schema": schema_of(Problem)}}}
    paths = _paths(catalogue.tools(caller, limit))
    for methods in paths.values():
        methods["post"]["responses"]["default"] = problem
    return _document("Rulewright tools", paths, {}, settings.SITE_URL)
