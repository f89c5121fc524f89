"""Outside everything else: times each request, and turns new events away from a server that is stopping."""

import time

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from graph_lineage.api.http import error_response
from graph_lineage.api.routes import webhook
from graph_lineage.model.errors import Unavailable
from graph_lineage.server.service import STOPPING, Service

# A label for each path would let any caller add series without end.
_INGEST = {route.path: "batch" if "batch" in route.path else "webhook" for route in webhook.routes}
_ROUTES = {**_INGEST, "/graphql": "graphql"}


class MetricsMiddleware:
    def __init__(self, app: ASGIApp, service: Service) -> None:
        self._app, self._service = app, service
        self.in_flight = 0
        """Requests with events that were let in and are not answered yet."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        began, status, app = time.perf_counter(), 500, self._app
        brings_events = scope["path"] in _INGEST and scope["method"] == "POST"

        async def noting_status(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        if brings_events and self._service.draining:
            app = error_response(Unavailable(STOPPING))
        self.in_flight += brings_events
        try:
            await app(scope, receive, noting_status)
        finally:
            self.in_flight -= brings_events
            metrics = self._service.metrics
            metrics.answered(_ROUTES.get(scope["path"], "other"), status, time.perf_counter() - began)
            if brings_events and status >= 400:
                metrics.refused(status)
