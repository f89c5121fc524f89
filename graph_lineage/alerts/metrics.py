"""What a server counts of alerts, for Prometheus."""

import time
from collections.abc import Sequence

from graph_lineage.ingest.metrics import Metrics
from graph_lineage.journal.alert_tables import StoredRule


class AlertMetrics:
    """Its gauges are 0 on a server that leaves alerts to another."""

    def __init__(self, metrics: Metrics) -> None:
        self.delivered = metrics.counter("alerts_delivered", "Alerts that their receivers accepted.")
        self.failed = metrics.counter("alert_attempts_failed", "Attempts to deliver an alert that failed.")
        self.dropped = metrics.counter("alerts_dropped", "Alerts that were given up after a week.")
        self._rules: Sequence[StoredRule] = ()
        self.searched_at = time.monotonic()
        watch = metrics.watch
        watch("alert_rules", "Alert rules that this server evaluates.", lambda: len(self._rules))
        watch("alerts_waiting", "Alerts not yet delivered.", lambda: sum(it.waiting for it in self._rules))
        watch("alert_receivers_failing", "Rules whose last attempt failed.", self._failing)
        watch("alert_search_age_seconds", "Time since changes were last searched for alerts.", self._search_age)

    def observe(self, rules: Sequence[StoredRule]) -> None:
        if not self._rules:
            self.searched_at = time.monotonic()
        self._rules = rules

    def _failing(self) -> int:
        return sum(bool(it.failures and it.waiting) for it in self._rules)

    def _search_age(self) -> float:
        return time.monotonic() - self.searched_at if self._rules else 0
