"""The agents' endpoints. One `Endpoint` gives the async route, its checks, its OpenAPI operation and its tool."""

from access.api.declarations.endpoint import Body, Endpoint
from access.api.declarations.request import EndpointRequest

__all__ = ["Body", "Endpoint", "EndpointRequest"]
