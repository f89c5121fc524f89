"""Empties a graph of an older format, for the journals to fill again. `ingest.upgrade` decides whether that is safe.

On Neo4j the stage is the token of `LineageMeta`, and each step holds the write lock. So any server can take over from
one that was killed, and several can work at once.
"""

from collections.abc import Iterator, Mapping

from graph_lineage.graph import meta, recovery
from graph_lineage.graph.engine import Engine, Execute
from graph_lineage.graph.meta import Checkpoint, Stamp


def checkpoints(engine: Engine) -> dict[str, Checkpoint]:
    return {journal: Checkpoint(*rest) for journal, *rest in engine.read("admin/checkpoints", {})}


def change_checkpoints(
    engine: Engine, seen: Mapping[str, Checkpoint], changes: Mapping[str, Checkpoint | None]
) -> None:
    """In a graph of any format. None deletes one. Does nothing if a writer has come in between."""
    with engine.transaction() as execute:
        busy = lock(execute).token in meta.EMPTYING
        now = {journal: Checkpoint(*rest) for journal, *rest in execute("admin/checkpoints")}
        if busy or any(now.get(journal) != seen.get(journal) for journal in {*seen, *changes}):
            return
        for journal, checkpoint in changes.items():
            if checkpoint:
                execute("write/checkpoint", journal=journal, token=meta.new_token(), **checkpoint._asdict())
            else:
                execute("admin/delete_checkpoint", journal=journal)
        execute("admin/set_token", token=meta.new_token())


def foreign_relationships(engine: Engine) -> list[str]:
    """Some types of the relationships that join other people's nodes to ours."""
    return [row[0] for row in engine.read("upgrade/foreign_relationships", {})] if engine.name == "neo4j" else []


def empty(engine: Engine, checked: Stamp) -> Iterator[int]:
    """Yields the count of nodes deleted so far. Does nothing if an older server has written since `checked`."""
    if engine.name != "neo4j":
        replace_embedded(engine)
        return
    with engine.transaction() as execute:
        found = lock(execute)
        if found.format < meta.FORMAT_VERSION and found.token == checked.token:
            execute("upgrade/create_replays")
            execute("upgrade/stamp", format=meta.FORMAT_VERSION, token=meta.UPGRADE_DELETING)
            if execute("read/recovery"):
                with recovery.changing(execute) as notes:  # They are about what is deleted now.
                    notes.attempts, notes.lost, notes.skipped = {}, {}, {}
                    notes.due, notes.call, notes.replies = set(), "", {}
    deleted = 0
    while count := _delete_some(engine):
        deleted += count
        yield deleted
    _drop_schema(engine)
    _create_schema(engine)


def replace_embedded(engine: Engine) -> None:
    """With an empty one of the current format."""
    from graph_lineage.graph.ladybug_engine import LadybugEngine

    assert isinstance(engine, LadybugEngine)
    engine.replace_file()
    meta.prepare(engine)


def wipe(engine: Engine, agreement: str | None = None) -> None:
    """`meta.wipe` for a graph of any format up to ours, whatever that loses. It ends the wait for other journals."""
    while found := meta.outdated(engine):
        for _ in empty(engine, found):
            pass
    meta.wipe(engine, agreement)
    if engine.name == "neo4j":
        with engine.transaction() as execute:
            execute("upgrade/delete_replays")


def lock(execute: Execute) -> Stamp:
    return Stamp(*execute("write/lock")[0])


def _delete_some(engine: Engine) -> int:
    with engine.transaction() as execute:
        if lock(execute).token != meta.UPGRADE_DELETING:
            return 0
        return int(execute("upgrade/delete_some", first=meta.DELETED_AT_ONCE)[0][0])


def _drop_schema(engine: Engine) -> None:
    # Neo4j takes no change of schema in a transaction that writes, so a second one runs under the lock of the first.
    # The first must name no label whose index is dropped, or each would wait for the other.
    with engine.transaction() as execute:
        if lock(execute).token == meta.UPGRADE_DELETING:
            constraints, indexes = engine.read("upgrade/constraints", {}), engine.read("upgrade/indexes", {})
            with engine.transaction() as alter:
                for (name,) in constraints:
                    alter("upgrade/drop_constraint", name=name)
                for (name,) in indexes:
                    alter("upgrade/drop_index", name=name)
            execute("upgrade/stamp", format=meta.FORMAT_VERSION, token=meta.UPGRADE_INDEXING)


def _create_schema(engine: Engine) -> None:
    if (found := meta.outdated(engine)) and found.token == meta.UPGRADE_INDEXING:
        engine.create_schema()
        with engine.transaction() as execute:
            if lock(execute).token == meta.UPGRADE_INDEXING:
                execute("upgrade/stamp", format=meta.FORMAT_VERSION, token=meta.new_token())


def awaited_replays(engine: Engine) -> list[str]:
    """The journals of which the graph holds less than it did before the upgrade."""
    replays = engine.read("upgrade/replays", {}) if engine.name == "neo4j" else []
    awaited = sorted(journal for journal, done in replays if not done)
    if replays and not awaited:
        with engine.transaction() as execute:
            execute("upgrade/delete_replays")
    return awaited
