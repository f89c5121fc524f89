"""A graph and the journals that fill it, opened by a command."""

import sqlite3
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import orjson

from graph_lineage.graph import maintenance, meta
from graph_lineage.graph.engine import Engine, Execute
from graph_lineage.ingest.clock import check_clock
from graph_lineage.ingest.handover import hand_over
from graph_lineage.ingest.unreadable import NO_LIMITS, event_in
from graph_lineage.journal.opening import open_existing
from graph_lineage.journal.store import Entry, Journal
from graph_lineage.model.arrivals import arrival_of
from graph_lineage.model.errors import LineageError, Unavailable
from graph_lineage.model.facts import EventFacts
from graph_lineage.model.time import instant_of
from graph_lineage.openlineage.translation import Translator
from graph_lineage.server.opening import FolderInUse, lock_data_folder, open_engine, open_translator
from graph_lineage.settings import Settings


@dataclass(frozen=True)
class Deployment:
    settings: Settings
    engine: Engine
    journals: Sequence[Journal]
    translator: Translator
    scratch: Path
    notes: sqlite3.Connection
    """A temporary database, for what would not fit in memory."""

    def events(self) -> int:
        return sum(journal.count_after(0) for journal in self.journals)

    def facts(self, entry: Entry) -> EventFacts | None:
        """None for an event that the server could not have projected either."""
        try:
            facts = self.translator.translate(orjson.loads(event_in(entry.intact_body(), NO_LIMITS)))
            check_clock(instant_of(facts.stamp), entry.received, self.settings.max_clock_skew)
        except Unavailable:
            raise
        except Exception:
            return None
        facts.id = entry.digest.hex()
        facts.arrival = arrival_of(entry.digest, instant_of(facts.stamp), entry.received, entry.sender)
        return facts

    def positions(self, execute: Execute) -> list[int]:
        """How much of each journal the graph holds. Refuses a graph that other journals have written to."""
        held = maintenance.checkpoints(execute)
        if strangers := held.keys() - {journal.id for journal in self.journals}:
            raise LineageError(
                f"the graph also holds the events of journal {', '.join(sorted(strangers))}: name the data folder of "
                "every server with --other-data-dir. If one is lost, the graph is the only copy of its lineage"
            )
        if not held and self.events():
            graph = "this Neo4j" if self.settings.neo4j else "the embedded graph"
            raise LineageError(f"{graph} holds none of the journal's events: give the same --neo4j as the server has")
        positions = []
        for journal in self.journals:
            position, digest = held.get(journal.id, meta.Checkpoint())
            last = journal.entry(position)
            if position and not (last and (last.damage or last.digest.hex() == digest)):
                raise LineageError(
                    f"the graph holds events that {journal.name} does not: if the journal was restored, start its "
                    "server"
                )
            positions.append(position)
        return positions


@contextmanager
def open_deployment(settings: Settings, other_folders: Sequence[Path] = ()) -> Iterator[Deployment]:
    with ExitStack() as opened:
        journals = [opened.enter_context(closing(open_existing(settings.data_dir, settings.journal)))]
        journals += [opened.enter_context(closing(open_existing(each))) for each in other_folders]
        if len({journal.id for journal in journals}) < len(journals):
            raise LineageError("two of the data folders hold the same journal")
        if not settings.neo4j:
            try:
                opened.enter_context(lock_data_folder(settings))
            except FolderInUse as error:
                raise LineageError(f"{error}: stop it first, or give --neo4j if its graph is there") from None
        engine = opened.enter_context(closing(open_engine(settings)))
        meta.prepare(engine)
        hand_over(journals[0], engine)
        translator = opened.enter_context(open_translator(settings))
        scratch = Path(opened.enter_context(tempfile.TemporaryDirectory(prefix="graph-lineage-")))
        notes = opened.enter_context(closing(sqlite3.connect(scratch / "notes.sqlite")))
        notes.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -200000")
        try:
            yield Deployment(settings, engine, journals, translator, scratch, notes)
        except sqlite3.OperationalError as error:
            raise Unavailable(f"cannot work in {scratch.parent}: {error}; TMPDIR names another folder") from error
