"""Takes the write lock from a process that is frozen or cut off, and never from one that is only slow.

Each transaction is tagged with its owner. While one lasts, its owner keeps opening empty ones beside it, so an owner
whose newest transaction is old has stopped. Whoever waits then has Neo4j terminate its transactions, which frees the
lock and makes their commit fail. Only Neo4j's clock is used, and nothing is written.
"""

import logging
import secrets
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress

import neo4j

from graph_lineage.graph import statements

_log = logging.getLogger(__name__)

_RENEWAL_SECONDS = 0.5


class Lease:
    def __init__(self, open_session: Callable[[], neo4j.Session], seconds: float, closed: threading.Event) -> None:
        self._open_session, self._seconds, self._closed = open_session, seconds, closed
        self._tag = {"graphLineageOwner": secrets.token_hex(8)}
        self._began: dict[object, float] = {}
        self._failure = ""
        threading.Thread(target=self._run, name="lease", daemon=True).start()

    @contextmanager
    def transaction(self, session: neo4j.Session) -> Iterator[neo4j.Transaction]:
        self._began[session] = time.monotonic()
        try:
            with session.begin_transaction(metadata=self._tag) as transaction:
                yield transaction
        finally:
            del self._began[session]

    def _run(self) -> None:
        renewals: list[ExitStack] = []
        while not self._closed.wait(_RENEWAL_SECONDS):
            needed = any(time.monotonic() - began > _RENEWAL_SECONDS for began in self._began.copy().values())
            if needed:
                renewals.append(ExitStack())
                self._renew(renewals[-1])
            # Two overlap, since Neo4j's list of transactions is not a snapshot.
            while len(renewals) > (2 if needed else 0):
                with suppress(Exception):
                    renewals.pop(0).close()

    def _renew(self, opened: ExitStack) -> None:
        try:
            transaction = opened.enter_context(self._open_session()).begin_transaction(metadata=self._tag)
            owners = transaction.run(statements.load("admin/transaction_owners")).values()
            if expired := [each for _, ids, newest in owners if newest > self._seconds * 1000 for each in ids]:
                transaction.run(statements.load("admin/terminate_transactions"), ids=expired).consume()
                _log.warning("a writer has been silent for over %g s, so its transaction was ended", self._seconds)
        except Exception as error:
            if str(error) != self._failure and not self._closed.is_set():
                _log.warning("cannot check for a frozen writer: %s", error)
            self._failure = str(error)
