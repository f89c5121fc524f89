"""One line for each request. Of what a client wrote, only the name of a GraphQL operation gets into it."""

import logging
import time
from collections.abc import Sequence
from http import HTTPMethod

import orjson
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import QueryParams
from starlette.routing import BaseRoute, Match, Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from graph_lineage.api.auth.caller import key_name
from graph_lineage.api.graphql.operation_label import operation_label

_log = logging.getLogger("graph_lineage.requests")


class RequestLog:
    def __init__(self, app: ASGIApp, routes: Sequence[BaseRoute]) -> None:
        self._app = app
        self._routes = [route for route in routes if isinstance(route, Route)]
        _log.setLevel(logging.INFO)  # It was asked for, whatever --log-level says.

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        began, status, route, body = time.perf_counter(), 500, self._route(scope), bytearray()

        if route == "/graphql" and scope["method"] == "GET":
            body.extend(orjson.dumps(dict(QueryParams(scope["query_string"]))))

        async def noting_body() -> Message:
            message = await receive()
            body.extend(message.get("body", b""))
            return message

        async def noting_status(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            await self._app(scope, noting_body if route == "/graphql" else receive, noting_status)
        finally:
            milliseconds = round(1000 * (time.perf_counter() - began), 1)
            line = {
                "key": key_name(scope),
                "method": scope["method"] if scope["method"] in HTTPMethod.__members__ else "other",
                "route": route,
                "operation": await run_in_threadpool(operation_label, bytes(body)) if body else "",
                "status": status,
                "ms": milliseconds,
            }
            _log.info("request", extra=line)

    def _route(self, scope: Scope) -> str:
        """The route's pattern, since a path may hold a namespace with its password."""
        return next((route.path for route in self._routes if route.matches(scope)[0] is not Match.NONE), "other")
