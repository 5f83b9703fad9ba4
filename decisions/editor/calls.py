"""What the editor's calls share: JSON both ways, and refusals as JSON."""

from collections.abc import Callable
from functools import wraps

import msgspec
from django.http import HttpRequest, HttpResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

import dmn
from access.authorization import Permission
from access.pages.common import View, requires
from access.refusals import Invalid, NotFound, Refusal
from decisions.actions import drafts
from decisions.models import RuleSet

type Call = Callable[[HttpRequest, RuleSet], object]


def call(*methods: str) -> Callable[[Call], View[...]]:
    """Makes a view of a function that returns its reply. Any reader may call it: the actions check who may write."""

    def decorate(function: Call) -> View[...]:
        @wraps(function)
        def view(request: HttpRequest, /, slug: str) -> HttpResponse:
            try:
                return _json(function(request, _opened(request, slug)))
            except Refusal as refusal:
                return _json({"detail": refusal.detail}, refusal.status)
            except dmn.Error as error:
                return _json({"detail": str(error)}, Invalid.status)

        return requires(Permission.READ_RULES)(never_cache(require_http_methods(methods)(view)))

    return decorate


def _opened(request: HttpRequest, slug: str) -> RuleSet:
    """The rule set that the page was opened on. If that has been deleted, another may have taken its address."""
    ruleset = drafts.find(slug)
    if request.headers.get("X-Ruleset-Id", str(ruleset.pk)) != str(ruleset.pk):
        raise NotFound("no_ruleset", "This rule set has been deleted, and another has its address.")
    return ruleset


def body[T](request: HttpRequest, shape: type[T]) -> T:
    try:
        return msgspec.json.decode(request.body, type=shape)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise Invalid("bad_request", f"The request cannot be read: {error}.") from None


def _json(reply: object, status: int = 200) -> HttpResponse:
    return HttpResponse(msgspec.json.encode(reply), status=status, content_type="application/json")
