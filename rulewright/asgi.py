"""The ASGI application: the agents' async endpoints, and Django behind a WSGI bridge for everything else."""

import os
from typing import cast

from a2wsgi import WSGIMiddleware
from django.core.wsgi import get_wsgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "rulewright.settings")
_django = get_wsgi_application()

from starlette.routing import Router  # noqa: E402
from starlette.types import ASGIApp  # noqa: E402

import toolbox.mcp.route  # noqa: E402
from access.endpoints.routing import route, with_length  # noqa: E402
from rulewright.operating import probes  # noqa: E402
from rulewright.operating.instrumentation import instrumented  # noqa: E402
from toolbox.endpoints import ENDPOINTS  # noqa: E402
from toolbox.tools.dispatch import CALL_TOOL  # noqa: E402

router = Router(
    [*map(route, ENDPOINTS), route(CALL_TOOL), *probes.routes, *toolbox.mcp.route.routes],
    redirect_slashes=False,
    default=with_length(cast(ASGIApp, WSGIMiddleware(_django))),  # type: ignore[arg-type]
)
application = instrumented(router)
