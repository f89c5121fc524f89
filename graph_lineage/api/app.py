"""The ASGI application."""

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from graph_lineage.api import routes
from graph_lineage.api.discovery import gather
from graph_lineage.api.dispatch import Dispatcher
from graph_lineage.api.event_batcher import EventBatcher
from graph_lineage.api.http import error_response, json_response
from graph_lineage.api.routes import graphql, webhook
from graph_lineage.model.errors import UNEXPECTED, LineageError
from graph_lineage.server.service import Service

_REFUSALS = (LineageError, HTTPException, ClientDisconnect)
_BUSIEST = {route.path: route.endpoint for route in (*webhook.routes, *graphql.routes)}


class _App(Starlette):
    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Calls the busiest endpoints itself: the router and its layers of middleware cost as much as they do."""
        endpoint = _BUSIEST.get(scope["path"]) if scope.get("method") == "POST" else None
        if endpoint is None:
            return await super().__call__(scope, receive, send)
        scope["app"] = self
        request = Request(scope, receive)
        try:
            response = await endpoint(request)
        except _REFUSALS as error:
            response = await _refuse(request, error)
        except Exception as error:
            await (await _admit_fault(request, error))(scope, receive, send)
            raise
        await response(scope, receive, send)


def create_app(service: Service) -> Starlette:
    """Without the door, which `serve` puts around it."""
    app = _App(
        routes=[route for table in gather(routes, "routes") for route in table],
        exception_handlers={**dict.fromkeys(_REFUSALS, _refuse), Exception: _admit_fault},
    )
    app.state.service = service
    app.state.batcher = EventBatcher(service)
    app.state.dispatcher = Dispatcher(service)
    return app


async def _refuse(request: Request, error: Exception) -> Response:
    if isinstance(error, LineageError):
        return error_response(error)
    if isinstance(error, HTTPException):
        return json_response({"error": error.detail}, error.status_code, dict(error.headers or {}))
    return json_response({"error": "the request was cut short"}, 400)


async def _admit_fault(request: Request, error: Exception) -> Response:
    """Sent from inside the door, so that a browser may read it. The error goes on up, to be logged."""
    return json_response({"error": UNEXPECTED}, 500)
