"""Stopping a server without cutting a producer off."""

import logging
import signal
import time
from collections.abc import Callable
from types import FrameType
from typing import Any

import uvicorn
from starlette.types import ASGIApp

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
        self.traffic = MetricsMiddleware(app, service)
        self._service, self._drain_seconds, self._on_drain = service, drain_seconds, on_drain
        self._close_at = 0.0
        quiet: dict[str, Any] = {"log_config": None, "access_log": False, "lifespan": "off", "proxy_headers": False}
        super().__init__(uvicorn.Config(self.traffic, timeout_graceful_shutdown=_QUERY_SECONDS, **quiet, **tls))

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
        if self._service.draining and overdue >= (_IN_FLIGHT_SECONDS if self.traffic.in_flight else 0):
            _log.info("stopping")
            return True
        return await super().on_tick(counter)
