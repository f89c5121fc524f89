"""Writes a batch of facts in one transaction. The graph comes out the same in any order and with any repeats."""

from collections.abc import Iterable, Sequence

from graph_lineage.graph import meta
from graph_lineage.graph.engine import Engine, Execute
from graph_lineage.graph.meta import Checkpoint
from graph_lineage.graph.retractions import Retractions, finish_emptying, reading
from graph_lineage.graph.write.batch import Batch, Waiting
from graph_lineage.graph.write.sql_backlog import BACKLOG_ID
from graph_lineage.graph.write.workspace import Workspace, WriterMemory
from graph_lineage.model.errors import Unavailable
from graph_lineage.model.facts import EventFacts
from graph_lineage.model.retractions import Retraction
from graph_lineage.model.scripts import Answer


class Writer:
    """For one thread. Writers on several servers take turns on the graph's lock."""

    def __init__(self, engine: Engine, journal_id: str) -> None:
        self.engine = engine
        self.journal_id = journal_id
        self._memory = WriterMemory()
        self._reached: Checkpoint | None = None
        self.retractions = Retractions()
        self.overlaps = engine.remote
        """Whether a write leaves time for its `meanwhile`."""
        self.waiting = Waiting(False, {})
        """The SQL that is still to be read, as of the last write or look at the checkpoint."""

    def checkpoint(self) -> Checkpoint:
        """How much of the journal the graph holds. Prepares a graph that is new or was emptied."""
        found = meta.checked(self.engine.read("read/meta", {}))
        if found and found.token == meta.RETRACTING:
            finish_emptying(self.engine)
        elif found is None:
            meta.prepare(self.engine)
        else:
            meta.require(found)
        self.retractions.refresh(reading(self.engine))
        self.waiting = Waiting(bool(self.engine.read("read/claims", {"ids": [BACKLOG_ID]})), {})
        return meta.checkpoint_in(self.engine.read("read/checkpoint", {"journal": self.journal_id}))

    def write(
        self,
        events: Sequence[EventFacts],
        expected: Checkpoint,
        reached: Checkpoint,
        meanwhile: Iterable[object] = (),
        answers: Sequence[Answer] | None = None,
    ) -> None:
        """Store the events and move the checkpoint, both or neither. With `answers`, some waiting SQL is taken up."""
        with self.engine.transaction(meanwhile) as execute:
            locked = meta.lock(execute)
            if locked.token != self._memory.token:
                self._memory = WriterMemory()
                self.retractions.refresh(execute)
                if meta.checkpoint_in(execute("read/checkpoint", journal=self.journal_id)) != expected:
                    raise Unavailable("the graph was emptied or restored, and is about to be filled from the journal")
            # The memory runs ahead of the graph until the commit.
            self._memory.token = ""
            kept = [each for each in events if each.id not in self.retractions.events]
            space = Workspace(execute, self._memory)
            waiting = Batch(space).add(kept, answers)
            space.stamp(locked.version)
            # A writer that does not go on where it left off may be refilling a graph that was restored.
            token = (locked.epoch if expected == self._reached else "") + meta.new_token()
            execute("write/checkpoint", journal=self.journal_id, token=token, **reached._asdict())
        self._memory.token, self._reached, self.waiting = token, reached, waiting

    def retract(self, stated: Sequence[Retraction]) -> None:
        """From now on, no writer stores their events. `ingest.retracting` removes those that the graph holds."""
        if stated:
            with self.engine.transaction() as execute:
                meta.lock(execute)
                self.retractions.refresh(execute)
                self.retractions.add(execute, stated)
                execute("admin/set_token", token=meta.new_token())


def remove_runs(execute: Execute, events: Sequence[EventFacts]) -> None:
    """Take whole runs out of the graph, as if their events had never come. The caller holds the write lock."""
    Batch(Workspace(execute, WriterMemory())).remove_runs(events)
