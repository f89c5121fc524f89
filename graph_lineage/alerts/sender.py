"""Works off one rule's queue. Each rule has a thread of its own, so a dead receiver holds up no other."""

import logging
import threading
from collections.abc import Sequence

from graph_lineage.alerts.metrics import AlertMetrics
from graph_lineage.alerts.posting import TIMEOUT_SECONDS, post
from graph_lineage.alerts.rules import Rule
from graph_lineage.journal.alert_tables import AlertTables
from graph_lineage.model.errors import LineageError
from graph_lineage.util.clock import SECOND, now

_log = logging.getLogger(__name__)

LONGEST_PAUSE_SECONDS = 300
_LONGEST_RETRY_AFTER_SECONDS = 3600
_LEASE = 2 * TIMEOUT_SECONDS * SECOND
_AFTER_A_FAULT_SECONDS = 5


def pause_after(failures: int, retry_after: int = 0) -> int:
    """Seconds, after this many failed attempts in a row."""
    doubled = min(1 << min(failures - 1, 16), LONGEST_PAUSE_SECONDS)
    return max(doubled, min(retry_after, _LONGEST_RETRY_AFTER_SECONDS))


class Sender:
    def __init__(
        self, rule: Rule, tables: AlertTables, hosts: Sequence[str], metrics: AlertMetrics, *, shared: bool
    ) -> None:
        """Where the journal is `shared`, another server may be working off the same queue."""
        self.rule, self._tables, self._hosts, self._metrics = rule, tables, hosts, metrics
        self._lease = _LEASE if shared else 0
        self._problem = ""
        self._woken, self._stopping = threading.Event(), threading.Event()
        self.thread = threading.Thread(target=self._run, name=f"alerts {rule.id}", daemon=True)
        self.thread.start()

    def wake(self) -> None:
        self._woken.set()

    def stop(self) -> None:
        self._stopping.set()
        self._woken.set()

    def _run(self) -> None:
        while True:
            self._woken.clear()
            if self._stopping.is_set():
                return
            try:
                self._woken.wait(self._attempt())
            except Exception as error:
                if isinstance(error, LineageError):
                    self._report(str(error))
                elif not self._stopping.is_set():
                    _log.exception("alerts cannot be sent", extra={"rule": self.rule.id})
                self._stopping.wait(_AFTER_A_FAULT_SECONDS)

    def _attempt(self) -> float | None:
        """Says how many seconds to wait, or None if the queue is empty."""
        rule = self.rule
        alert, due, failures = self._tables.take_turn(rule.id, now(), self._lease)
        if not (alert and alert.body):
            return max(0, due - now()) / SECOND if due else None
        if failure := post(rule, alert.id, alert.body, self._hosts):
            due = now() + pause_after(failures + 1, failure.retry_after) * SECOND
            self._tables.postpone(rule.id, due, failure.problem, alert.id if failure.refused else None)
            self._metrics.failed.inc()
            self._report(failure.problem)
        else:
            # A crash before this line sends the alert again, under the same id.
            self._tables.settle(rule.id, alert.id)
            self._metrics.delivered.inc()
            self._report("")
        return 0

    def _report(self, problem: str) -> None:
        if problem and problem != self._problem:
            _log.warning("alerts wait: %s", problem, extra={"rule": self.rule.id})
        elif self._problem and not problem:
            _log.info("alerts are delivered again", extra={"rule": self.rule.id})
        self._problem = problem
