"""Health, readiness and metrics. They bypass Django, so they answer under any host name, however busy Django is."""

from django.db import DatabaseError, connection
from django.db.migrations.executor import MigrationExecutor
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route
from starlette.types import Receive, Scope

from access.api.authentication import authenticate
from access.api.rate_limit import count_call
from access.api.replies import Reply
from access.api.threads import in_thread
from access.authorization import Permission, authorize
from access.endpoints.routing import ReplyApp
from rulewright.operating.metrics import exposition

_migrated = False


async def health(request: Request) -> Response:
    """The process is alive. Restarting it would not bring a database back, so that is not asked."""
    return JSONResponse({"status": "ok"})


def _unready() -> str | None:
    global _migrated
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
        if not _migrated:
            executor = MigrationExecutor(connection)
            _migrated = not executor.migration_plan(executor.loader.graph.leaf_nodes())
    except DatabaseError:
        return "the database cannot be reached"
    return None if _migrated else "the database is not migrated"


async def readiness(request: Request) -> Response:
    if cause := await in_thread(_unready):
        return JSONResponse({"status": cause}, 503, {"Retry-After": "2"})
    return JSONResponse({"status": "ok"})


def _metrics(authorization: str) -> bytes:
    token = authenticate(authorization)
    count_call(token)
    authorize(token.account, Permission.READ_METRICS)
    return exposition()


async def metrics(scope: Scope, receive: Receive) -> Reply:
    text = await in_thread(_metrics, Request(scope).headers.get("authorization", ""))
    return Reply(200, text, (("Content-Type", CONTENT_TYPE_PLAIN_0_0_4),))


routes = [Route("/healthz", health), Route("/readyz", readiness), Route("/metrics", ReplyApp(metrics), methods=["GET"])]
