"""The agents' endpoints. One `Endpoint` gives the async route, its checks, its OpenAPI operation and its tool."""

from access.endpoints.declaration import Body, Endpoint
from access.endpoints.request import EndpointRequest

__all__ = ["Body", "Endpoint", "EndpointRequest"]
