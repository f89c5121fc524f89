"""A projection that runs in a child process, so that it never takes the interpreter from the webhook or a query."""

from graph_lineage.journal.store import Entry
from graph_lineage.workers.process import WorkerProcess


class ProjectionProcess:
    """Stands in for a `Projection`. Ending the child loses nothing: what it had not committed is in the journal."""

    def __init__(self, settings: object) -> None:
        self._settings = settings
        self.worker = WorkerProcess("graph_lineage.server.projection_worker", "writes the graph")
        self.position = 0

    def find_position(self) -> None:
        if not self.worker.running:
            self.worker.start(self._settings)
        self.position = self.worker.call("find_position")

    def advance(self) -> int:
        count, self.position = self.worker.call("advance")
        return int(count)

    def retry(self, entry: Entry) -> None:
        self.worker.call("retry", entry)

    def close(self) -> None:
        self.worker.stop()
