"""Notices a Neo4j that has stopped answering. The driver waits two minutes for one that is frozen or cut off."""

import threading
import time
from collections.abc import Callable

import neo4j

from graph_lineage.graph import statements

_INTERVAL_SECONDS = 0.5
_REFUSAL_SECONDS = 2.0
"""A failure that comes sooner is an answer too, if only from the host. A later one is the driver giving up."""


class Heartbeat:
    def __init__(self, open_session: Callable[[], neo4j.Session], closed: threading.Event) -> None:
        self._open_session, self._closed = open_session, closed
        self._unanswered_since: float | None = None
        self._heard_at = 0.0
        threading.Thread(target=self._run, name="heartbeat", daemon=True).start()

    def heard(self) -> None:
        """Any answer counts, since the heartbeat's own connection may be the only one that is lost."""
        self._heard_at = time.monotonic()

    def silence(self) -> float:
        since = self._unanswered_since
        return 0.0 if since is None else time.monotonic() - max(since, self._heard_at)

    def _run(self) -> None:
        while not self._closed.wait(_INTERVAL_SECONDS):
            asked = time.monotonic()
            self._unanswered_since = self._unanswered_since or asked
            try:
                with self._open_session() as session:
                    session.run(statements.load("admin/ping")).consume()
            except Exception:
                if time.monotonic() - asked > _REFUSAL_SECONDS:
                    continue
            self._unanswered_since = None
