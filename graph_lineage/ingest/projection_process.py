"""A projection that runs in a child process, so that it never takes the interpreter from the webhook or a query."""

from typing import Any

from graph_lineage.graph.engine import Engine
from graph_lineage.journal.store import Entry
from graph_lineage.workers.process import WorkerProcess


class ProjectionProcess:
    """Stands in for a `Projection`. Ending the child loses nothing: what it had not committed is in the journal."""

    def __init__(self, settings: object, engine: Engine) -> None:
        """`engine` is this process's own, whose reads must see the child's writes."""
        self._settings, self._engine = settings, engine
        self.worker = WorkerProcess("graph_lineage.server.projection_worker", "writes the graph")
        self.position = 0
        self.problem: str | None = None

    def find_position(self) -> None:
        if not self.worker.running:
            self.worker.start(self._settings)
        self.position, self.problem = self._call("find_position")

    def prepare(self) -> bool:
        return bool(self._call("prepare"))

    def advance(self) -> int:
        count, self.position, self.problem = self._call("advance")
        return int(count)

    def retry(self, entry: Entry) -> None:
        self._call("retry", entry)

    def _call(self, *request: object) -> Any:
        result, bookmarks = self.worker.call("with_bookmarks", *request)
        self._engine.adopt(bookmarks)
        return result

    def close(self) -> None:
        self.worker.stop()
