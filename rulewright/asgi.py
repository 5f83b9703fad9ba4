"""The one front: a few async routes, and Django behind a WSGI bridge for everything else."""

import os
from typing import cast

from a2wsgi import WSGIMiddleware
from django.core.wsgi import get_wsgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "rulewright.settings")
_django = get_wsgi_application()

from starlette.routing import Router  # noqa: E402
from starlette.types import ASGIApp  # noqa: E402

import approvals.api.endpoints  # noqa: E402
import decisions.api.endpoints  # noqa: E402
import optimizer.api.endpoints  # noqa: E402
import toolbox.mcp.endpoint  # noqa: E402
import toolbox.tools.builtin  # noqa: E402
import toolbox.tools.calling  # noqa: E402
from access.api.endpoints import with_length  # noqa: E402
from rulewright.operating import probes  # noqa: E402
from rulewright.operating.observing import observed  # noqa: E402

router = Router(
    [
        *decisions.api.endpoints.routes,
        *probes.routes,
        *approvals.api.endpoints.routes,
        *optimizer.api.endpoints.routes,
        *toolbox.tools.builtin.routes,
        *toolbox.tools.calling.routes,
        *toolbox.mcp.endpoint.routes,
    ],
    redirect_slashes=False,
    default=with_length(cast(ASGIApp, WSGIMiddleware(_django))),  # type: ignore[arg-type]
)
application = observed(router)
