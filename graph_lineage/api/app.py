"""The ASGI application."""

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.gzip import GZipMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

from graph_lineage.api import routes
from graph_lineage.api.auth.event_guard import EventGuard
from graph_lineage.api.body_budget import BodyBudget, BodyBudgetMiddleware
from graph_lineage.api.discovery import gather
from graph_lineage.api.dispatch import Dispatcher
from graph_lineage.api.event_batcher import EventBatcher
from graph_lineage.api.http import error_response, json_response
from graph_lineage.api.query_queue import QueryQueue
from graph_lineage.api.roles import routes_for
from graph_lineage.api.routes import webhook
from graph_lineage.model.errors import UNEXPECTED, LineageError
from graph_lineage.server.service import Service

_COMPRESSED_FROM = 8 * 1024
_REFUSALS = (LineageError, HTTPException, ClientDisconnect)


def create_app(service: Service) -> Starlette:
    """Build the app. `serve` adds the authentication middleware."""
    # The router tries each route in turn, so the busiest come first.
    tables = sorted(gather(routes, "routes"), key=lambda table: table is not webhook.routes)
    app = Starlette(
        routes=routes_for(service.settings.role, [route for table in tables for route in table]),
        middleware=[
            Middleware(BodyBudgetMiddleware, BodyBudget(service.settings)),
            # The fastest level already takes nine tenths off a trace.
            Middleware(GZipMiddleware, minimum_size=_COMPRESSED_FROM, compresslevel=1),
        ],
        exception_handlers={**dict.fromkeys(_REFUSALS, _refuse), Exception: _report_fault},
    )
    app.state.service = service
    app.state.batcher = EventBatcher(service)
    app.state.event_guard = EventGuard(service.settings)
    app.state.large_bodies = service.thread_pool(1, "large-body")
    app.state.queue = QueryQueue(service)
    app.state.dispatcher = Dispatcher(service)
    return app


async def _refuse(request: Request, error: Exception) -> Response:
    if isinstance(error, LineageError):
        return error_response(error)
    if isinstance(error, HTTPException):
        return json_response({"error": error.detail}, error.status_code, dict(error.headers or {}))
    return json_response({"error": "the request was cut short"}, 400)


async def _report_fault(request: Request, error: Exception) -> Response:
    """The authentication middleware adds CORS headers, so a browser can read this. Starlette then logs the error."""
    return json_response({"error": UNEXPECTED}, 500)
