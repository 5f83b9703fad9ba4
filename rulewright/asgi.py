"""The one front: a few async routes, and Django behind a WSGI bridge for everything else."""

import os
from typing import cast

from a2wsgi import WSGIMiddleware
from django.core.wsgi import get_wsgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "rulewright.settings")
_django = get_wsgi_application()

from starlette.routing import Router  # noqa: E402
from starlette.types import ASGIApp  # noqa: E402

import approvals.api.front  # noqa: E402
import decisions.api.front  # noqa: E402
import optimizer.api.front  # noqa: E402
import toolbox.calling  # noqa: E402
import toolbox.front  # noqa: E402
import toolbox.mcp.front  # noqa: E402
from access.api.front import with_length  # noqa: E402
from rulewright.operating import probes  # noqa: E402
from rulewright.operating.observing import observed  # noqa: E402

router = Router(
    [
        *decisions.api.front.routes,
        *probes.routes,
        *approvals.api.front.routes,
        *optimizer.api.front.routes,
        *toolbox.front.routes,
        *toolbox.calling.routes,
        *toolbox.mcp.front.routes,
    ],
    redirect_slashes=False,
    default=with_length(cast(ASGIApp, WSGIMiddleware(_django))),  # type: ignore[arg-type]
)
application = observed(router)
