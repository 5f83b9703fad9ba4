"""JSON in both directions, with numbers as exact decimals."""

from collections.abc import Iterable
from typing import IO, Any

from rest_framework import negotiation, parsers, renderers
from rest_framework.request import Request

from access.api.requests import parse_json
from dmn import jsontext


class DecimalJSONParser(parsers.BaseParser):
    media_type = "application/json"

    def parse(self, stream: IO[Any], media_type: str | None = None, parser_context: Any = None) -> Any:
        return parse_json(body) if (body := stream.read()).strip() else {}


class DecimalJSONRenderer(renderers.JSONRenderer):
    """It takes msgspec's Structs too."""

    def render(self, data: Any, accepted_media_type: str | None = None, renderer_context: Any = None) -> bytes:
        return jsontext.write(data)


class IgnoreClientNegotiation(negotiation.BaseContentNegotiation):
    """A bare `curl -d` calls its JSON a form, so Content-Type and Accept choose nothing."""

    def select_parser(self, request: Request, parsers: Iterable[Any]) -> Any:
        return next(iter(parsers))

    def select_renderer(self, request: Request, renderers: Any, format_suffix: str | None = None) -> tuple[Any, str]:
        return renderers[0], renderers[0].media_type
