"""Elects the one projector of a shared journal, by an advisory lock.

The lock lasts as long as its session. PostgreSQL ends the session of a leader that is silent for a few seconds, so a
frozen one is replaced too. A deposed leader can do no harm: the graph refuses a write whose checkpoint has moved.
"""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress

from graph_lineage.journal.postgres.connections import Connection
from graph_lineage.journal.postgres.schema import PROJECTOR_LOCK
from graph_lineage.journal.records import storable
from graph_lineage.journal.shared import Election, Report
from graph_lineage.model.errors import LineageError

_log = logging.getLogger(__name__)

_SILENT_SECONDS = 4
_BEAT_SECONDS = 0.5
_STAND_BACK_SECONDS = 1.5
# What it writes is only news, so it need not wait for the disk or a standby.
_SESSION = """
SET idle_session_timeout = '{}s'; SET synchronous_commit = off;
SET application_name = 'graph-lineage election'
"""
_TRY = f"SELECT CASE WHEN ? THEN pg_try_advisory_lock({PROJECTOR_LOCK}) END"
_RIVALS = """
SELECT 1 FROM pg_stat_activity
WHERE datname = current_database() AND application_name = 'graph-lineage election' AND pid != pg_backend_pid()
"""
_REPORT = """
UPDATE projector SET position = coalesce(?::bigint, position), problem = ?::text, seen = now()
RETURNING (SELECT id FROM about)
"""


class AdvisoryLockElection(Election):
    def __init__(
        self, connect: Callable[[], Connection], report: Callable[[], Report], is_able: Callable[[], bool]
    ) -> None:
        self._connect, self._report, self._is_able = connect, report, is_able
        self._terms, self._term, self._until = 0, 0, 0.0
        self._news, self._stopping = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._run, name="election", daemon=True)
        self._thread.start()

    @property
    def term(self) -> int:
        return self._term if time.monotonic() < self._until else 0

    def announce(self) -> None:
        self._news.set()

    def close(self) -> None:
        self._stopping.set()
        self._news.set()
        self._thread.join(1)

    def _run(self) -> None:
        while not self._stopping.is_set():
            # The monitor reports a PostgreSQL that is away.
            with suppress(LineageError), closing(self._connect()) as connection:
                connection.execute(_SESSION.format(_SILENT_SECONDS))
                while not self._stopping.is_set():
                    if connection.execute(_TRY, (self._is_able(),))[0][0]:
                        self._lead(connection)
                        break
                    self._stopping.wait(_BEAT_SECONDS)
                connection.close()
                self._stopping.wait(_STAND_BACK_SECONDS)
            self._stopping.wait(_BEAT_SECONDS)

    def _lead(self, connection: Connection) -> None:
        _log.info("this server is now the projector")
        self._terms += 1
        first_id, elected = None, time.monotonic()
        try:
            while True:
                self._news.clear()
                stopping, began, report = self._stopping.is_set(), time.monotonic(), self._report()
                [(journal_id,)] = connection.execute(
                    _REPORT, (report.position, report.problem and storable(report.problem))
                )
                # `restore` gives an empty journal another id, and so another checkpoint.
                first_id = first_id or journal_id
                gives_way = report.failing and began - elected > _SILENT_SECONDS and connection.execute(_RIVALS)
                if stopping or gives_way or journal_id != first_id:
                    return
                self._term, self._until = self._terms, began + _SILENT_SECONDS
                self._news.wait(_BEAT_SECONDS)
        finally:
            self._term = 0
            _log.info("this server is no longer the projector")
