"""What one server counts, for Prometheus."""

from collections.abc import Callable
from typing import Any

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector, disable_created_metrics

from graph_lineage.workers.process import WorkerProcess

_SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30)
_REASONS = {400: "invalid", 401: "unauthorized", 403: "unauthorized", 413: "too_large", 503: "unavailable"}

disable_created_metrics()  # type: ignore[no-untyped-call]


class Metrics:
    def __init__(self) -> None:
        self.registry = CollectorRegistry()
        ProcessCollector(registry=self.registry)
        self._ours: dict[str, Any] = {"namespace": "graph_lineage", "registry": self.registry}
        self.accepted = Counter("events_accepted", "Events acknowledged, repeats included.", **self._ours)
        self._refused = Counter(
            "events_refused", "Events refused. A request refused whole counts as one.", ["reason"], **self._ours
        )
        for reason in _REASONS.values():
            self._refused.labels(reason)
        self._projected = Counter("events_projected", "Events taken from the journal to the graph.", **self._ours)
        self._batches = Histogram("projection_seconds", "Time to project one batch.", buckets=_SECONDS, **self._ours)
        self._requests = Histogram(
            "request_seconds", "Time to answer a request.", ["route", "status"], buckets=_SECONDS, **self._ours
        )
        self._by_labels: dict[tuple[str, int], Histogram] = {}

    def watch(self, name: str, description: str, read: Callable[[], float]) -> None:
        Gauge(name, description, **self._ours).set_function(read)

    def watch_worker(self, name: str, worker: WorkerProcess) -> None:
        """Its `process_*` figures, while it runs."""
        ProcessCollector(f"graph_lineage_{name}", lambda: worker.pid, registry=self.registry)

    def counter(self, name: str, description: str) -> Counter:
        return Counter(name, description, **self._ours)

    def refused(self, status: int, count: int = 1) -> None:
        self._refused.labels(_REASONS.get(status, "invalid" if status < 500 else "unavailable")).inc(count)

    def projected(self, count: int, seconds: float) -> None:
        self._projected.inc(count)
        self._batches.observe(seconds)

    def answered(self, route: str, status: int, seconds: float) -> None:
        if (histogram := self._by_labels.get((route, status))) is None:
            histogram = self._by_labels[route, status] = self._requests.labels(route, status)
        histogram.observe(seconds)
