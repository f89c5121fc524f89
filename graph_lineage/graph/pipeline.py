"""Sends a transaction's statements from another thread, so that the writer and Neo4j work at the same time.

Without it, the benchmark's "Ingest of lineage never seen before" loses a tenth of its rate on two cores.
"""

from collections.abc import Callable, Iterable
from concurrent.futures import Future, wait
from typing import Any, Self

from graph_lineage.graph import statements
from graph_lineage.graph.engine import Rows, has_nothing_to_do
from graph_lineage.workers.threads import DaemonThreads

Send = Callable[[str, dict[str, Any]], Rows]


class Pipeline:
    """Statements run in order, and none after one has failed. That failure is raised by the next call that waits."""

    def __init__(self, send: Send) -> None:
        self._send = send
        self._sender = DaemonThreads(1, "neo4j")
        self._left = False
        self._last: Future[object] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._left = True
        self._sender.close()
        if self._last:
            wait([self._last])

    def run(self, statement: str, /, **parameters: Any) -> Rows:
        """Waits only for a statement that answers with rows, so leave the others' parameters unchanged."""
        if has_nothing_to_do(parameters):
            return []
        if not statements.only_writes(statement):
            if self._last:
                self._last.result()
            return self._send(statement, parameters)
        self._queue(lambda: self._send(statement, parameters))
        return []

    def finish(self, commit: Callable[[], object], meanwhile: Iterable[object]) -> None:
        committed = self._queue(commit)
        for _ in meanwhile:
            if committed.done():
                break
        committed.result()

    def _queue(self, step: Callable[[], object]) -> Future[object]:
        before = self._last

        def unless_failed() -> None:
            if before:
                before.result()
            if not self._left:
                step()

        self._last = self._sender.submit(unless_failed)
        return self._last
