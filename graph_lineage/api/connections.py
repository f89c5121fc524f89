"""Keeps idle and half-sent connections from closing the port: a deadline for each, and a limit on them all.

Uvicorn has no deadline before a request is complete, and its own limit refuses the newcomer, not the idle. So
connections are accepted here and handed to its protocol. That also covers those that never finish a TLS handshake.
"""

import asyncio
import logging
import socket
import ssl
import sys
from collections.abc import Callable
from contextlib import suppress
from time import monotonic
from typing import Any

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

_log = logging.getLogger(__name__)

_LEAST_BYTES_A_SECOND = 1000
_LARGEST_HEAD = 128 * 1024
_OTHER_FILES = 256
"""For the journal, Neo4j's connections and the workers' pipes."""
_TICK_SECONDS = 0.25


def allowed_connections(wanted: int) -> int:
    """Raises the process's limit on open files if it must and may. Otherwise allows fewer."""
    if sys.platform == "win32":
        return wanted
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    needed = wanted + _OTHER_FILES
    if soft == resource.RLIM_INFINITY or soft >= needed:
        return wanted
    with suppress(ValueError, OSError):
        raised = needed if hard == resource.RLIM_INFINITY else min(needed, hard)
        resource.setrlimit(resource.RLIMIT_NOFILE, (raised, hard))
        soft = raised
    return min(wanted, max(soft - _OTHER_FILES, soft // 2))


class Connection(HttpToolsProtocol):
    """Uvicorn's protocol, which also notes since when it has waited for its client."""

    def __init__(self, **uvicorn: Any) -> None:
        super().__init__(**uvicorn)
        self.waiting_since = monotonic()
        self.lost = asyncio.Event()
        self._head_bytes: int | None = 0
        """None within a body."""

    def data_received(self, data: bytes) -> None:
        if self._head_bytes is None:
            # A body earns time by its size, so that a byte now and then does not keep it alive.
            self.waiting_since = min(monotonic(), self.waiting_since + len(data) / _LEAST_BYTES_A_SECOND)
        else:
            self._head_bytes += len(data)
        super().data_received(data)
        if (self._head_bytes or 0) > _LARGEST_HEAD and not self.transport.is_closing():
            self.send_400_response("The request's headers are too large.")

    def on_headers_complete(self) -> None:
        self._head_bytes, self.waiting_since = None, monotonic()
        super().on_headers_complete()

    def on_message_complete(self) -> None:
        self._head_bytes = 0
        super().on_message_complete()

    def on_response_complete(self) -> None:
        self.waiting_since = monotonic()
        super().on_response_complete()

    def resume_writing(self) -> None:
        self.waiting_since = monotonic()
        super().resume_writing()

    def connection_lost(self, exc: Exception | None) -> None:
        self.lost.set()
        super().connection_lost(exc)

    @property
    def awaits_download(self) -> bool:
        return self.transport is not None and not self.lost.is_set() and self.transport.get_write_buffer_size() > 0

    @property
    def awaits_request(self) -> bool:
        cycle = self.cycle
        if cycle is None or cycle.response_complete:
            return not self.awaits_download
        return cycle.more_body and not self.flow.read_paused and not self.pipeline


class Acceptor:
    def __init__(
        self, connect: Callable[[], Connection], tls: ssl.SSLContext | None, most: int, read_timeout: float
    ) -> None:
        self._connect, self._tls, self._most, self._read_timeout = connect, tls, most, read_timeout
        self._open: dict[Connection, socket.socket] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._closed_one = asyncio.Event()
        self._warn_at = 0.0

    async def accept(self, listener: socket.socket) -> None:
        loop = asyncio.get_running_loop()
        listener.setblocking(False)
        while True:
            try:
                try:
                    # A burst is taken at once. `sock_accept` would take one for each turn of a busy event loop.
                    accepted, _ = listener.accept()
                except BlockingIOError:
                    accepted, _ = await loop.sock_accept(listener)
            except OSError as error:
                self._warn(f"cannot accept a connection: {error.strerror}")
                await asyncio.sleep(_TICK_SECONDS)
                continue
            connection = self._connect()
            self._open[connection] = accepted
            self._tasks.add(task := loop.create_task(self._serve(connection, accepted)))
            task.add_done_callback(self._tasks.discard)
            while len(self._open) > self._most:
                await self._make_room()

    async def enforce_deadlines(self) -> None:
        while True:
            # Taken before the pause, so that what arrived while this process stood still has been read.
            overdue = monotonic() - self._read_timeout
            await asyncio.sleep(_TICK_SECONDS)
            for connection in list(self._open):
                if connection.awaits_request:
                    if connection.waiting_since < overdue:
                        self._close(connection)
                elif not connection.awaits_download:
                    connection.waiting_since = monotonic()

    async def _serve(self, connection: Connection, accepted: socket.socket) -> None:
        try:
            accepted.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            await asyncio.get_running_loop().connect_accepted_socket(lambda: connection, accepted, ssl=self._tls)
            await connection.lost.wait()
        except OSError:  # The client left, or does not speak TLS.
            pass
        finally:
            del self._open[connection]
            self._closed_one.set()

    async def _make_room(self) -> None:
        """Closes the one that has kept the server waiting longest. If all are being answered, newcomers wait."""
        self._warn(f"{self._most:,} connections are open, which is the limit, so the idlest are being closed")
        self._closed_one.clear()
        by_idleness = sorted(self._open, key=lambda it: it.waiting_since)
        idlest = next((it for it in by_idleness if it.awaits_request or it.awaits_download), None)
        if idlest and monotonic() - idlest.waiting_since > _TICK_SECONDS:
            self._close(idlest)
        with suppress(TimeoutError):
            await asyncio.wait_for(self._closed_one.wait(), _TICK_SECONDS)

    def _close(self, connection: Connection) -> None:
        if connection.transport is None:  # Its handshake has not ended.
            with suppress(OSError):
                self._open[connection].shutdown(socket.SHUT_RDWR)
        elif not connection.lost.is_set():
            connection.transport.abort()

    def _warn(self, message: str) -> None:
        if monotonic() >= self._warn_at:
            _log.warning("%s", message)
            self._warn_at = monotonic() + 60
