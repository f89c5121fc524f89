"""The graph's copy of the retractions, by which every server leaves their events out whichever journal has them."""

from collections.abc import Iterable

import msgspec

from graph_lineage.graph import meta, migrations, recovery
from graph_lineage.graph.engine import Engine, Execute
from graph_lineage.graph.recovery import Recovery
from graph_lineage.model.errors import Unavailable
from graph_lineage.model.retractions import Retraction


def reading(engine: Engine) -> Execute:
    return lambda statement, /, **parameters: engine.read(statement, parameters)


class Retractions:
    def __init__(self) -> None:
        self.by_id: dict[str, Retraction] = {}
        self.events: frozenset[str] = frozenset()

    @classmethod
    def of(cls, engine: Engine) -> "Retractions":
        found = cls()
        found.refresh(reading(engine))
        return found

    def refresh(self, execute: Execute) -> None:
        ids = {row[0] for row in execute("read/retraction_ids")}
        if ids != self.by_id.keys():
            rows = execute("read/retractions", ids=list(ids - self.by_id.keys()))
            new = (msgspec.json.decode(text, type=Retraction) for (text,) in rows)
            self.by_id = {each.id: each for each in (*self.by_id.values(), *new) if each.id in ids}
            self.events = frozenset().union(*(each.events for each in self.by_id.values()))

    def add(self, execute: Execute, stated: Iterable[Retraction]) -> None:
        """Under the write lock, once refreshed. Those that may name an event in the graph become due."""
        if not (new := {each.id: each for each in stated if each.id not in self.by_id}):
            return
        due = {each.id for each in new.values() if not each.events <= self.events}
        if due and execute("admin/checkpoints"):
            with recovery.changing(execute) as notes:
                notes.due |= due
                notes.ask_again()
        rows = [{"id": each.id, "json": msgspec.json.encode(each).decode()} for each in new.values()]
        execute("write/create_retractions", rows=rows)
        self.refresh(execute)


def settled_retractions(execute: Execute) -> Retractions:
    """For a command that holds the write lock, and needs a graph that is not about to be emptied."""
    if recovery.decoded(execute("read/recovery")).due:
        raise Unavailable("a retraction is being carried out: start its servers, and wait until they are ready")
    found = Retractions()
    found.refresh(execute)
    return found


def conclude(engine: Engine, call: str, *, empty: bool) -> None:
    """Ends the wait of the due retractions, unless there are more since `call`. `finish_emptying` has to follow."""
    if empty and engine.name != "neo4j":
        # One journal fills it, and brings its retractions back before any event.
        migrations.replace_embedded(engine)
        return
    with engine.transaction() as execute:
        meta.lock(execute)
        with recovery.changing(execute) as notes:
            held = {journal: position for journal, position, _ in execute("admin/checkpoints")}
            if notes.call != call or not notes.due or held.keys() - notes.replies.keys():
                return
            notes.due, notes.call, notes.replies = set(), "", {}
            if empty:
                _await(notes, held)
                execute("admin/set_token", token=meta.RETRACTING)


def _await(notes: Recovery, held: dict[str, int]) -> None:
    notes.attempts, notes.lost, notes.skipped = {}, {}, {}
    for journal, position in held.items():
        notes.awaited[journal] = max(position, notes.awaited.get(journal, 0))


def finish_emptying(engine: Engine) -> None:
    """Each step holds the write lock and checks the token, so any server can take over from one that was killed."""
    while (rows := engine.read("read/meta", {})) and meta.Stamp(*rows[0]).token == meta.RETRACTING:
        with engine.transaction() as execute:
            if migrations.lock(execute).token != meta.RETRACTING:
                return
            if not sum(row[0] for row in execute("admin/delete_some", first=meta.DELETED_AT_ONCE)):
                execute("admin/set_token", token=meta.new_token())
