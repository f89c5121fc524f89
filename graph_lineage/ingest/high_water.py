"""The furthest that the journal was ever projected, for a server that starts while its graph is away."""

import time

from graph_lineage.journal.store import Journal

_SAVE_SECONDS = 1.0


class HighWater:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._saved_at = 0.0
        self.position = self._saved = journal.projected()

    def reach(self, position: int) -> None:
        # A shared journal can be restored to an earlier moment under a running server.
        self.position = max(min(self.position, self._journal.last_position), position)
        if time.monotonic() - self._saved_at >= _SAVE_SECONDS:
            self.save()

    def save(self) -> None:
        if self.position != self._saved:
            self._saved, self._saved_at = self.position, time.monotonic()
            self._journal.note_projected(self.position)
