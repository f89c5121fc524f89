"""Finds an event that kills the writer, as by using up its memory. The count is in the graph, which outlasts it.

A writer that starts with a backlog notes its first batch. If it dies there, the next takes that batch in small parts,
and the one after that takes the fatal part event by event. Any progress clears the suspicion. Kills from outside
can also strike one event several times, so it gets a last try once a writer has lived for a while.
"""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from graph_lineage.graph import recovery
from graph_lineage.graph.recovery import Attempt
from graph_lineage.graph.writer import Writer
from graph_lineage.journal.store import Entry, Journal
from graph_lineage.model.errors import LineageError

MOST_DEATHS = 3
"""On one event alone, with no progress in between."""
_PART = 32
_PAUSE_SECONDS = 1.0
_STABLE_SECONDS = 30.0
_TRY_AHEAD = "; it will be tried once more"


class FatalEvent(LineageError):
    def __init__(self, event: str) -> None:
        cause = f"the writer died {MOST_DEATHS} times on event {event} alone, perhaps for want of memory"
        super().__init__(cause + _TRY_AHEAD)


class LastTries:
    """The reason under which an event is set aside says whether it has had its last try."""

    def __init__(self, journal: Journal, retry: Callable[[Entry], None]) -> None:
        self._journal, self._retry = journal, retry
        self.schedule()

    def schedule(self) -> None:
        self._due = time.monotonic() + _STABLE_SECONDS

    def make_if_due(self) -> None:
        if time.monotonic() < self._due:
            return
        for position, _, reason in self._journal.list_set_aside():
            if reason.endswith(_TRY_AHEAD) and (entry := self._journal.entry(position)):
                self._journal.set_aside(position, reason.removesuffix(_TRY_AHEAD))
                try:
                    self._retry(entry)
                except Exception:  # That was no death.
                    self._journal.set_aside(position, reason)
                    raise
        self._due = math.inf


@contextmanager
def storing_sql(writer: Writer, question: str) -> Iterator[bool]:
    """Around the write of one answer, which follows its event's commit. Gives whether writers keep dying of it."""
    with recovery.editing(writer.engine) as notes:
        deaths = notes.sql_attempts.get(question, 0)
        notes.sql_attempts[question] = deaths + 1
    try:
        yield deaths >= MOST_DEATHS
    finally:
        with suppress(Exception), recovery.editing(writer.engine) as notes:
            notes.sql_attempts.pop(question, None)


class Attempts:
    def __init__(self, writer: Writer, position: int, last: Attempt | None, batch: int) -> None:
        """For a writer that has just started, with `last` as the graph has it. `batch` is 0 without a backlog."""
        self._writer, self._start = writer, position
        self.size, self.left, self.deaths = batch, min(batch, 1), 0
        """How many events to take at once, for how many more events, and the deaths on the next one."""
        if last and last.after == position and batch:
            self.size, self.left = _PART if last.events > _PART else 1, last.events
            self.deaths = last.deaths + 1 if last.events == 1 else 0

    def is_fatal(self, after: int) -> bool:
        """Whether the event after this position is to be set aside."""
        return after == self._start and self.deaths >= MOST_DEATHS

    @contextmanager
    def noted(self, after: int, events: int) -> Iterator[None]:
        if after != self._start:  # The graph was emptied meanwhile.
            self.deaths = 0
        # Something that kills every writer soon after its start does so in this pause, where it does not count.
        time.sleep(self.deaths * _PAUSE_SECONDS if self.deaths < MOST_DEATHS else 0)
        with recovery.editing(self._writer.engine) as notes:
            notes.attempts[self._writer.journal_id] = Attempt(after, events, self.deaths)
        try:
            yield
        except Exception:  # That was no death.
            self.deaths = 0
            with suppress(Exception), recovery.editing(self._writer.engine) as notes:
                notes.attempts.pop(self._writer.journal_id, None)
            raise
        self.left, self.deaths = self.left - events, 0
