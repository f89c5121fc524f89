"""Writes a batch of facts in one transaction. The graph comes out the same in any order and with any repeats."""

from collections.abc import Iterable, Sequence

from graph_lineage.graph import lease, meta
from graph_lineage.graph.describing import Describer
from graph_lineage.graph.engine import Engine
from graph_lineage.graph.meta import Checkpoint
from graph_lineage.graph.workspace import Workspace, WriterMemory
from graph_lineage.graph.write_catalog import CatalogChanges, load_catalog, write_documents
from graph_lineage.graph.write_definitions import add_definitions
from graph_lineage.graph.write_grants import write_grants
from graph_lineage.graph.write_mappings import MappingChanges
from graph_lineage.graph.write_runs import RunChanges, answer_questions, load_runs
from graph_lineage.model.errors import Unavailable
from graph_lineage.model.facts import EventFacts


class Writer:
    """For one thread. Writers on several servers take turns on the graph's lock."""

    def __init__(self, engine: Engine, role_prefix: str, journal_id: str) -> None:
        self._engine = engine
        self._role_prefix = role_prefix
        self._journal_id = journal_id
        self._memory = WriterMemory()
        self._joined = False
        self.overlaps = engine.remote
        """Whether a write leaves time for its `meanwhile`."""

    def checkpoint(self) -> Checkpoint:
        """How much of the journal the graph holds. Prepares a graph that is new or was emptied."""
        found = meta.checked(self._engine.read("read/meta", {}))
        if found is None:
            meta.prepare(self._engine)
            self._joined = False
        else:
            meta.require(found)
        return meta.checkpoint_in(self._engine.read("read/checkpoint", {"journal": self._journal_id}))

    def write(
        self, events: Sequence[EventFacts], expected: Checkpoint, reached: Checkpoint, meanwhile: Iterable[object] = ()
    ) -> None:
        """Store the events and move the checkpoint, both or neither."""
        if not self._joined:
            lease.join_writers(self._engine, self._journal_id)
        with self._engine.transaction(meanwhile) as run:
            locked = meta.lock(run)
            if locked.token != self._memory.token:
                self._memory = WriterMemory()
                self._joined = lease.has_joined(run, self._journal_id)
                stored = meta.checkpoint_in(run("read/checkpoint", journal=self._journal_id))
                if stored != expected or not self._joined:
                    raise Unavailable("the graph was emptied or restored, and is about to be filled from the journal")
            # Records in memory run ahead of the graph until the commit.
            self._memory.token = ""
            space = Workspace(run, self._memory, grouped=self._engine.name == "neo4j")
            self._write(space, events)
            run("write/checkpoint", journal=self._journal_id, position=reached.position, digest=reached.digest)
            token = meta.finish(run, locked, space.datasets.changed, space.jobs.changed, space.readers_changed)
        self._memory.token = token

    def _write(self, space: Workspace, events: Sequence[EventFacts]) -> None:
        # Reads come first where they can: each has to wait for the writes sent before it.
        batch_runs = load_runs(space, events)
        load_catalog(space, events)
        write_documents(space, events)
        if answers := answer_questions(space, batch_runs):
            write_documents(space, answers)
        catalog = CatalogChanges(space, events, answers)
        mappings = MappingChanges(space)
        add_definitions(space, events, mappings)
        runs = RunChanges(space, batch_runs, mappings)
        views = mappings.settle(catalog.access_changed)
        catalog.save()
        mappings.save(catalog.split)
        runs.save()
        describer = Describer(space.documents, space.run, self._role_prefix)
        restated = {views[each] for each in catalog.access_changed | mappings.drops_changed}
        mappings.save_definition_spans(restated | {views[each] for each in mappings.redefined}, describer)
        write_grants(space.run, restated, describer)
