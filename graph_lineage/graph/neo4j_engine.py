"""A Neo4j server or cluster, through the official driver."""

import logging
import math
import re
import threading
import time
from collections.abc import Collection, Iterable, Iterator, Mapping
from concurrent.futures import wait
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

import neo4j
from neo4j.exceptions import AuthError, ConfigurationError, DriverError, Neo4jError

from graph_lineage.graph import statements
from graph_lineage.graph.bookmarks import Bookmarks
from graph_lineage.graph.engine import SILENT_SECONDS, Execute, Rows, has_nothing_to_do, until_visible
from graph_lineage.graph.heartbeat import Heartbeat
from graph_lineage.graph.lease import Lease
from graph_lineage.graph.pipeline import Pipeline
from graph_lineage.model.errors import BadInput, TimedOut, TooLarge, Unavailable
from graph_lineage.model.secrets import redact_text
from graph_lineage.workers.threads import DaemonThreads

_CONNECT_SECONDS = 3.0
_SERVER_FAULTS = ("Neo.DatabaseError.Transaction", "Neo.ClientError.Security", "Neo.ClientError.Database")
_ENDED = ("Terminated", "LockClientStopped")
_READING_THREADS = 64
_SCHEMA_TRIES = 5
_CREATED_NAME = re.compile(r"(\w+) IF NOT EXISTS")
_LOOK_UP_SECONDS = 0.25

# The driver logs each failed attempt as an error; callers report the failure once.
logging.getLogger("neo4j").setLevel(logging.CRITICAL)


class Neo4jEngine:
    name = "neo4j"
    remote = True

    def __init__(
        self,
        uri: str,
        user: str,
        password: str | None,
        database: str | None,
        *,
        longest_silence: float = 30.0,
        lock_timeout: float = 30.0,
    ) -> None:
        """A read with no timeout fails once Neo4j has answered nothing at all for `longest_silence` seconds."""
        self._address = redact_text(uri)
        self._longest_silence = max(longest_silence, SILENT_SECONDS)
        try:
            self._driver = neo4j.GraphDatabase.driver(
                uri,
                auth=(user, password) if password else None,
                connection_timeout=_CONNECT_SECONDS,
                connection_acquisition_timeout=_CONNECT_SECONDS + 1,
                notifications_min_severity="OFF",
                telemetry_disabled=True,
            )
        except (ConfigurationError, ValueError) as error:
            hint = "write it like bolt://localhost:7687, and give the password in GRAPH_LINEAGE_NEO4J_PASSWORD"
            raise BadInput(f"{self._address} is not a Neo4j address: {hint}") from error
        self._open_session = partial(self._driver.session, database=database, fetch_size=-1)
        self._closed = threading.Event()
        self._readers = DaemonThreads(_READING_THREADS, "neo4j-read")
        self._heartbeat = Heartbeat(self._open_session, self._closed)
        self._lease = Lease(self._open_session, lock_timeout, self._closed)
        self._bookmarks = Bookmarks()
        # A direct connection never changes its server, and after a restore a bookmark would only cost it a wait.
        self._routed = uri.lower().startswith("neo4j")

    @contextmanager
    def _session(self) -> Iterator[neo4j.Session]:
        # Reads go to a cluster's leader too: a cache filled from a follower that lags would stay wrong.
        try:
            with self._open_session(bookmark_manager=self._bookmarks.manager if self._routed else None) as session:
                yield session
            self._heartbeat.heard()
        except AuthError as error:
            hint = "check GRAPH_LINEAGE_NEO4J_USER and GRAPH_LINEAGE_NEO4J_PASSWORD"
            raise Unavailable(f"Neo4j at {self._address} refused the login: {hint}") from error
        except Neo4jError as error:
            if "TransactionTimedOut" in error.code:
                raise TimedOut("the query ran past its time limit") from error
            if "MemoryPoolOutOfMemory" in error.code:
                # Called transient, but the same transaction would fail for ever. The projection halves it instead.
                raise TooLarge(f"Neo4j has too little memory for this: {error.message}") from error
            if "ReadOnly" in error.code:
                raise Unavailable(f"Neo4j at {self._address} is read-only") from error
            if "Bookmark" in error.code:
                self._bookmarks.forget()
                raise Unavailable(f"Neo4j at {self._address} lacks writes that it once held") from error
            if error.is_retryable() or error.code.startswith(_SERVER_FAULTS) or error.code.endswith(_ENDED):
                raise Unavailable(f"Neo4j at {self._address} is unavailable: {error.message}") from error
            raise
        except (DriverError, OSError) as error:
            raise Unavailable(f"Neo4j at {self._address} cannot be reached") from error

    def create_schema(self) -> None:
        with self._session() as session:
            present = set(session.run(statements.load("schema/list_indexes")).value())
            for statement in statements.split("schema/create"):
                if present.isdisjoint(_CREATED_NAME.findall(statement)):
                    _create(session, statement)

    def read(self, statement: str, parameters: Mapping[str, Any], timeout: float | None = None) -> Rows:
        if has_nothing_to_do(parameters):
            return []
        # Neo4j enforces the timeout only while it runs, and the driver cannot be interrupted. So another thread reads.
        deadline = math.inf if timeout is None else time.monotonic() + timeout
        reading = self._readers.submit(partial(self._read, statement, parameters, timeout))
        try:
            while not wait([reading], min(_LOOK_UP_SECONDS, deadline - time.monotonic())).done:
                if time.monotonic() >= deadline:
                    raise TimedOut("the query ran past its time limit")
                if self._closed.is_set():
                    raise Unavailable("the server is stopping")
                if timeout is None and self.silence() > self._longest_silence:
                    raise Unavailable(f"Neo4j at {self._address} has not answered for {self._longest_silence:g} s")
            return reading.result()
        finally:
            reading.cancel()

    def _read(self, statement: str, parameters: Mapping[str, Any], timeout: float | None) -> Rows:
        query, tries = neo4j.Query(statements.load(statement), timeout=timeout), until_visible()
        while True:
            next(tries)
            try:
                with self._session() as session:
                    return _rows(session.run(query, dict(parameters)))
            except Neo4jError as error:
                if not error.code.endswith("EntityNotFound"):  # A write deleted it while this statement ran.
                    raise

    @contextmanager
    def transaction(self, meanwhile: Iterable[object] = ()) -> Iterator[Execute]:
        with (
            self._session() as session,
            self._lease.transaction(session) as transaction,
            Pipeline(lambda name, parameters: transaction.run(statements.load(name), parameters).values()) as pipeline,
        ):
            yield pipeline.run
            pipeline.finish(transaction.commit, meanwhile)

    def silence(self) -> float:
        return self._heartbeat.silence()

    def bookmarks(self) -> Collection[str]:
        return self._bookmarks.held()

    def adopt(self, bookmarks: Collection[str]) -> None:
        self._bookmarks.adopt(bookmarks)

    def close(self) -> None:
        self._closed.set()
        self._readers.close()
        # The driver raises this if another thread is still sending. Waiting for it could hang on a frozen Neo4j.
        with suppress(BufferError):
            self._driver.close()


def _create(session: neo4j.Session, statement: str) -> None:
    """Another process may be making the same at this moment. It then comes first, or the two deadlock."""
    for tries_left in reversed(range(_SCHEMA_TRIES)):
        try:
            session.run(statement).consume()
            return
        except Neo4jError as error:
            if "AlreadyExists" in error.code:
                return
            if not tries_left or "DeadlockDetected" not in error.code:
                raise
        time.sleep(_LOOK_UP_SECONDS)


def _rows(result: neo4j.Result) -> Rows:
    """A statement may collect its rows in one column, `rows`: the driver takes longer over a record than Neo4j does."""
    values: list[list[Any]] = result.values()
    return values[0][0] if list(result.keys()) == ["rows"] else values
