"""Stopping a server without cutting a producer off."""

import asyncio
import logging
import signal
import socket
import time
from collections.abc import Callable
from functools import partial
from types import FrameType
from typing import Any

import uvicorn
from starlette.types import ASGIApp

from graph_lineage.api.connections import Acceptor, Connection, allowed_connections
from graph_lineage.api.metrics_middleware import MetricsMiddleware
from graph_lineage.server.service import Service

_log = logging.getLogger(__name__)

_IN_FLIGHT_SECONDS = 20
_QUERY_SECONDS = 5


class DrainingServer(uvicorn.Server):
    """After SIGTERM it goes on listening and answers new events with 503, until those in flight are done."""

    def __init__(
        self, app: ASGIApp, service: Service, drain_seconds: float, on_drain: Callable[[], None] | None, **tls: Any
    ) -> None:
        self.metrics_middleware = MetricsMiddleware(app, service)
        self._service, self._drain_seconds, self._on_drain = service, drain_seconds, on_drain
        self._close_at = 0.0
        quiet: dict[str, Any] = {"log_config": None, "access_log": False, "lifespan": "off", "proxy_headers": False}
        super().__init__(
            uvicorn.Config(self.metrics_middleware, ws="none", timeout_graceful_shutdown=_QUERY_SECONDS, **quiet, **tls)
        )

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup([])
        settings = self._service.settings
        if (most := allowed_connections(settings.max_connections)) < settings.max_connections:
            _log.warning("the limit on open files (ulimit -n) allows only %d connections", most)
        connect = partial(Connection, config=self.config, server_state=self.server_state, app_state={})
        acceptor = Acceptor(connect, self.config.ssl, most, settings.read_timeout)
        duties = [acceptor.enforce_deadlines(), *map(acceptor.accept, sockets or ())]
        self._accepting = [asyncio.create_task(duty) for duty in duties]

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        for task in self._accepting:
            task.cancel()
        await asyncio.wait(self._accepting)
        await super().shutdown(sockets)

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        # Uvicorn's own handler would raise the signal again afterwards, before the journal is closed.
        if self._service.draining:
            self.should_exit = self.force_exit = True
            return
        self._service.draining = True
        self._close_at = time.monotonic() + (self._drain_seconds if sig == signal.SIGTERM else 0)
        if self._on_drain:
            self._on_drain()

    async def on_tick(self, counter: int) -> bool:
        overdue = time.monotonic() - self._close_at
        if self._service.draining and overdue >= (_IN_FLIGHT_SECONDS if self.metrics_middleware.in_flight else 0):
            _log.info("stopping")
            return True
        return await super().on_tick(counter)
