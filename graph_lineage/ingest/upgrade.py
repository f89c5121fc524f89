"""Upgrades a graph of an older format: check that the journals can replay it, then empty it for the projector."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing

from graph_lineage.graph import format_1, format_2, inventories, meta, migrations, recovery
from graph_lineage.graph.engine import Engine
from graph_lineage.graph.meta import Checkpoint, Stamp
from graph_lineage.ingest.journal_scan import scan_journal
from graph_lineage.ingest.unreadable import NO_LIMITS, event_in
from graph_lineage.journal.maintenance import DamagedJournal, intact_entries
from graph_lineage.journal.store import Journal
from graph_lineage.model.errors import Unavailable
from graph_lineage.model.facts import EventFacts
from graph_lineage.model.names import identity
from graph_lineage.model.secrets import HIDDEN, redact_text
from graph_lineage.model.time import format_instant, instant_of
from graph_lineage.openlineage.decoding import whole_text
from graph_lineage.openlineage.repeats import Repeats
from graph_lineage.openlineage.translation import Translator

_ITEMS = {1: format_1.items, 2: format_2.items, 3: format_2.items}
_UPGRADING = f"the graph is being upgraded to format {meta.FORMAT_VERSION}"
_OR_REBUILD = "or give that up for good with `rebuild`, which names any journal that needs --force"
_RESTORE = f"serve the data folder that wrote it, {_OR_REBUILD}"


class WouldLoseData(Unavailable):
    def __init__(self, cause: str) -> None:
        super().__init__(f"the graph cannot be upgraded, and nothing was deleted: {cause}")


class Upgrade:
    """For one thread."""

    def __init__(
        self, journal: Journal, engine: Engine, open_translator: Callable[[], AbstractContextManager[Translator]]
    ) -> None:
        self._journal, self._engine, self._open_translator = journal, engine, open_translator
        self._refusal: WouldLoseData | None = None
        self._replaying = True

    def steps(self) -> Iterator[str]:
        """Yields its progress, and can be left at any step. It has none if the graph is of the current format."""
        self._replaying = True
        while found := meta.outdated(self._engine):
            # A graph that was being emptied has been checked, or given up, already.
            if found.format < meta.FORMAT_VERSION and found.token not in meta.EMPTYING:
                yield from self._check_once(found)
            yield f"{_UPGRADING}: emptying it"
            for deleted in migrations.empty(self._engine, found):
                yield f"{_UPGRADING}: emptying it ({deleted:,} nodes)"
        self._refusal = None

    def awaited_replays(self) -> str | None:
        """Why answers are incomplete whatever this server has replayed, if they are."""
        awaited = migrations.awaited_replays(self._engine) if self._replaying else []
        self._replaying = bool(awaited)
        if others := ", ".join(each for each in awaited if each != self._journal.id):
            return f"{_UPGRADING}: waiting for the replay of journal {others}; keep its server running, {_OR_REBUILD}"
        return None

    def _check_once(self, found: Stamp) -> Iterator[str]:
        """A check reads everything, so its refusal stands until a restart or a `rebuild`."""
        if self._refusal:
            raise self._refusal.with_traceback(None)
        try:
            # An unnamed database is a temporary file, for more keys than would fit in memory.
            with closing(sqlite3.connect("")) as replayable:
                replayable.execute("CREATE TABLE keys (key TEXT PRIMARY KEY) WITHOUT ROWID")
                yield from self._check(replayable, found.format)
        except WouldLoseData as refusal:
            # Otherwise another server has begun to empty the graph, and what was read of it means nothing.
            if (now := meta.outdated(self._engine)) and now.format == found.format:
                self._refusal = refusal
                raise

    def _check(self, replayable: sqlite3.Connection, version: int) -> Iterator[str]:
        engine, journal = self._engine, self._journal
        held = migrations.checkpoints(engine)
        own = held.get(journal.id, Checkpoint())
        if own.position and (journal.digest_at(own.position) or b"").hex() != own.digest:
            raise WouldLoseData(f"it holds events up to number {own.position}, which this journal lacks; {_RESTORE}")
        notes = recovery.read(engine) if version > 1 else recovery.Recovery()
        if journal.id in notes.lost and (loss := scan_journal(journal, own, notes).loss):
            raise WouldLoseData(f"{loss}, {_OR_REBUILD}")
        others = held.keys() - {journal.id}
        if not others:
            yield from self._read_journal(replayable)
        elif engine.name != "neo4j":
            raise WouldLoseData(f"it holds the events of journal {', '.join(sorted(others))}; {_RESTORE}")
        else:
            yield from self._read_inventories(replayable, held)
        for count, item in enumerate(_ITEMS[version](engine)):
            what = f"{item.kind} {' '.join(item.name)}"
            # Releases hide secrets differently, so a name that has one is checked only by its times.
            has_secret = any(HIDDEN in redact_text(part) for part in item.name)
            needed = {} if has_secret else {identity(item.kind, *item.name): what}
            needed.update((str(time), f"an event of {format_instant(time)} about {what}") for time in item.times)
            for key, lost in needed.items():
                if not replayable.execute("SELECT 1 FROM keys WHERE key = ?", (key,)).fetchone():
                    raise WouldLoseData(
                        f"it holds {lost}, which no journal gives with these settings; serve the data folder and "
                        f"the --namespace-map that wrote it, {_OR_REBUILD}"
                    )
            if count % 1000 == 0:
                yield f"{_UPGRADING}: comparing it with the journal ({count:,} runs, jobs and datasets)"
        if kinds := ", ".join(migrations.foreign_relationships(engine)):
            raise WouldLoseData(
                f"it has relationships ({kinds}) to nodes that this product did not write, which a replay cannot "
                f"draw again; save and delete them and restart, {_OR_REBUILD}"
            )

    def _read_inventories(self, replayable: sqlite3.Connection, held: dict[str, Checkpoint]) -> Iterator[str]:
        own = self._journal.id
        if own in inventories.missing(self._engine, held):
            yield from self._read_journal(replayable)
            keys = (key for (key,) in replayable.execute("SELECT key FROM keys"))
            inventories.publish(self._engine, own, held[own], keys)
        if awaited := ", ".join(inventories.missing(self._engine, held)):
            raise Unavailable(
                f"the upgrade of the graph waits for journal {awaited}, and nothing was deleted: start this release "
                "on the data folder of every server, or give up its lineage for good with `rebuild --force JOURNAL`"
            )
        _add(replayable, inventories.keys(self._engine))

    def _read_journal(self, replayable: sqlite3.Connection) -> Iterator[str]:
        total = self._journal.count_after(0)
        with self._open_translator() as translator, closing(Repeats(translator)) as repeats:
            naming = translator.naming
            naming.on_name = lambda namespace, name: _add(replayable, _old_keys(naming.namespace(namespace), name))
            try:
                for count, entry in enumerate(intact_entries(self._journal)):
                    if count == total:  # The graph holds none of those that have arrived since.
                        break
                    yield f"{_UPGRADING}: checking the journal ({count:,} of {total:,} events)"
                    try:
                        facts = repeats.translate(event_in(entry.body, NO_LIMITS))
                        if not (facts.answer or facts.recall):
                            facts.answer = translator.answer(facts)
                    except Unavailable:
                        raise
                    except Exception:  # The replay sets it aside.
                        continue
                    _add(replayable, _keys(facts))
            except DamagedJournal as error:
                raise WouldLoseData(str(error)) from error


def _add(replayable: sqlite3.Connection, keys: Iterator[str]) -> None:
    replayable.executemany("INSERT OR IGNORE INTO keys VALUES (?)", zip(keys))


def _old_keys(namespace: str, name: str) -> Iterator[str]:
    """Format 1 kept partitions and abbreviations as datasets, and duckdb-acl's names in lower case."""
    for spelling in {name, name.lower()}:
        yield identity("dataset", namespace, whole_text(spelling))


def _keys(facts: EventFacts) -> Iterator[str]:
    """An event's time, and every run, job and dataset that it puts in the graph."""
    yield str(instant_of(facts.stamp))
    if facts.run:
        yield identity("run", facts.run.id)
    if facts.job:
        yield from (identity("job", *name) for name in (facts.job.name, *facts.job.related))
    names = {name for name, _ in facts.notes}
    names.update((facts.decision.one, facts.decision.other) if facts.decision else ())
    for dataset in (*facts.inputs, *facts.outputs):
        names.update([dataset.name, dataset.renamed_from or dataset.name], (alias.name for alias in dataset.aliases))
        names.update(dataset.lineage.sources if dataset.lineage else (), *dataset.resolved)
    names.update(facts.answer.inference.tables if facts.answer else ())  # SQL may read tables that are not listed.
    yield from (key for name in names for key in _old_keys(*name))
