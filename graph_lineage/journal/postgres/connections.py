"""Connections whose every statement has a deadline. A frozen server still answers TCP, so no timeout of libpq helps."""

import os
import socket
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import psycopg

from graph_lineage.journal.postgres.address import Address
from graph_lineage.model.errors import LineageError, Unavailable

_OLDEST_SERVER = 14
_BYTES_A_SECOND = 2_000_000
_MOST_IDLE = 4
_WATCH_SECONDS = 0.2

# Tables are read by their indexes alone, so a plan that was made while they were small stays good.
_SESSION = """
SET search_path = graph_lineage; SET default_transaction_isolation = 'read committed';
SET statement_timeout = 0; SET idle_session_timeout = 0; SET idle_in_transaction_session_timeout = '30s';
SET lock_timeout = {lock_timeout}; SET enable_seqscan = off; SET jit = off;
SELECT set_config('synchronous_commit', replace(current_setting('synchronous_commit'), 'off', 'on'), false)
"""


class Connection:
    """For one thread at a time."""

    def __init__(self, address: Address, seconds: float) -> None:
        self._address, self._seconds = address, seconds
        self._deadline: float | None = None
        self._expired = False
        try:
            self._connection = psycopg.connect(**address.parameters, autocommit=True)
        except (psycopg.Error, UnicodeError) as error:
            raise self._failure(address.cause(error)) from None
        # Its own descriptor, since libpq may close the other while the watchdog is at work.
        self._socket = socket.socket(fileno=os.dup(self._connection.fileno()))
        if self._connection.info.server_version < _OLDEST_SERVER * 10_000:
            self.close()
            raise LineageError(f"the journal at {address.name} needs PostgreSQL {_OLDEST_SERVER} or later")

    def execute(self, statement: str, parameters: Sequence[Any] = (), *, more_seconds: float = 0) -> list[Any]:
        seconds = self._seconds + more_seconds + _size(parameters) / _BYTES_A_SECOND
        self._deadline = time.monotonic() + seconds
        try:
            cursor = self._connection.execute(
                statement.replace("?", "%b").encode(), parameters or None, binary=bool(parameters)
            )
            return cursor.fetchall() if cursor.description else []
        except psycopg.Error as error:
            cause = f"no answer in {seconds:.0f} s" if self._expired else self._address.cause(error)
            raise self._failure(cause) from None
        finally:
            self._deadline = None

    def cut_if_overdue(self) -> None:
        if (deadline := self._deadline) and time.monotonic() > deadline:
            self._expired = True
            self.cut()

    def cut(self) -> None:
        """From any thread."""
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)

    @property
    def closed(self) -> bool:
        return self._socket.fileno() < 0

    def close(self) -> None:
        self._connection.close()
        self._socket.close()

    def _failure(self, cause: str) -> Unavailable:
        return Unavailable(f"the journal at {self._address.name} cannot be used: {cause}")


class Connections:
    """Safe to share between threads. Nothing is connected before it is needed."""

    def __init__(self, address: Address, seconds: float) -> None:
        self._address, self._seconds = address, seconds
        self._lock = threading.Lock()
        self._open: list[Connection] = []
        self._idle: list[Connection] = []
        self._closed = threading.Event()
        threading.Thread(target=self._watch, name="postgres deadlines", daemon=True).start()

    def connect(self) -> Connection:
        """One that is the caller's to close."""
        if self._closed.is_set():
            raise Unavailable("the server is stopping")
        connection = Connection(self._address, self._seconds)
        with self._lock:
            self._open = [*(each for each in self._open if not each.closed), connection]
        try:
            # PostgreSQL does not notice that a client has left while it waits for a lock.
            connection.execute(_SESSION.format(lock_timeout=round(self._seconds * 1000)))
        except BaseException:
            connection.close()
            raise
        return connection

    @contextmanager
    def borrowed(self) -> Iterator[Connection]:
        """After any failure it is closed, which also rolls its transaction back."""
        with self._lock:
            idle = self._idle.pop() if self._idle else None
        connection = idle or self.connect()
        try:
            yield connection
        except BaseException:
            connection.close()
            self.drop_idle()
            raise
        with self._lock:
            if len(self._idle) < _MOST_IDLE and not self._closed.is_set():
                self._idle.append(connection)
            else:
                connection.close()

    def drop_idle(self) -> None:
        """What broke one connection has probably broken them all."""
        with self._lock:
            while self._idle:
                self._idle.pop().close()

    def close(self) -> None:
        self._closed.set()
        self.drop_idle()
        for connection in self._open:
            connection.cut()

    def _watch(self) -> None:
        while not self._closed.wait(_WATCH_SECONDS):
            for connection in self._open:
                connection.cut_if_overdue()


def _size(value: object) -> int:
    if isinstance(value, list | tuple):
        return sum(map(_size, value))
    return len(value) if isinstance(value, bytes) else 0
