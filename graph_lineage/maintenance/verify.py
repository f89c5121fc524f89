"""Compares the graph with a clean replay of its journals, node by node and relationship by relationship."""

import dataclasses
from collections.abc import Callable, Container, Iterator
from contextlib import closing
from typing import NamedTuple

from graph_lineage.graph import maintenance
from graph_lineage.graph.embedded import require_installed
from graph_lineage.graph.engine import Engine, Execute
from graph_lineage.graph.retractions import settled_retractions
from graph_lineage.graph.writer import Writer
from graph_lineage.ingest.waiting_sql import read_waiting_sql
from graph_lineage.journal.store import Entry, Journal
from graph_lineage.maintenance.deployment import Deployment
from graph_lineage.openlineage.retractions import retraction_in
from graph_lineage.server.opening import open_engine

_GRAPH, _REPLAY = 1, -1
_EXAMPLES = 20
_DIFFERENCES = """
CREATE TABLE differences AS
SELECT kind, start, end, max(surplus) > 0 AS in_graph, min(surplus) < 0 AS in_replay
FROM (SELECT kind, start, end, sum(side) AS surplus FROM items GROUP BY start, end, kind, digest HAVING surplus != 0)
GROUP BY start, end, kind
"""


class Difference(NamedTuple):
    problem: str
    """`missing` from the graph, `extra` in it, or `different`."""
    kind: str
    where: str


class Verdict(NamedTuple):
    events: int
    pending: int
    set_aside: int
    items: int
    differences: int
    examples: list[Difference]
    damage: list[str]
    """The events that cannot be replayed, which the graph may still hold."""


def verify(deployment: Deployment, progress: Callable[[int], object] = lambda _: None) -> Verdict:
    require_installed("`verify` replays into it, so run that on another machine")
    deployment.notes.execute("CREATE TABLE items (side, kind, start, end, digest, name)")
    with maintenance.write_locked(deployment.engine) as execute:
        held = list(zip(deployment.journals, deployment.positions(execute), strict=True))
        skipped = [{each.position for each in journal.list_set_aside()} for journal in deployment.journals]
        in_graph = settled_retractions(execute)
        items = _note(deployment, _GRAPH, execute)
    # By the journals, and not by the graph's copy. The graph may know of one before its checkpoint has reached it.
    retracted = {
        event
        for journal, position in held
        for entry in journal.entries()
        if (found := retraction_in(entry.body)) and (entry.position <= position or found.id in in_graph.by_id)
        for event in found.events
    }
    with closing(
        open_engine(dataclasses.replace(deployment.settings, data_dir=deployment.scratch, neo4j=None))
    ) as clean:
        events = sum(
            _replay(deployment, clean, *each, skip, retracted, progress)
            for each, skip in zip(held, skipped, strict=True)
        )
        with maintenance.write_locked(clean) as execute:
            _note(deployment, _REPLAY, execute)
    deployment.notes.execute(_DIFFERENCES)
    [(differences,)] = deployment.notes.execute("SELECT count(*) FROM differences")
    pending = sum(journal.count_after(position) for journal, position in held)
    damage = [
        f"in {each.name}, {entry.damage}"
        for each in deployment.journals
        for entry in each.entries()
        if entry.damage and entry.digest.hex() not in retracted
    ]
    return Verdict(events, pending, sum(map(len, skipped)), items, differences, _examples(deployment), damage)


def _note(deployment: Deployment, side: int, execute: Execute) -> int:
    rows = ((side, *item) for item in maintenance.contents(execute, with_arrivals=True))
    return deployment.notes.executemany("INSERT INTO items VALUES (?, ?, ?, ?, ?, ?)", rows).rowcount


def _replay(
    deployment: Deployment,
    clean: Engine,
    journal: Journal,
    until: int,
    skipped: set[int],
    retracted: Container[str],
    progress: Callable[[int], object],
) -> int:
    writer = Writer(clean, journal.id)
    clean.create_schema()
    start = writer.checkpoint()
    count = 0
    for batch in _batches(journal, until):
        kept = (entry for entry in batch if entry.position not in skipped and entry.digest.hex() not in retracted)
        events = [facts for entry in kept if (facts := deployment.facts(entry))]
        writer.write(events, start, start)
        read_waiting_sql(writer, deployment.translator.analyse, start)
        count += len(events)
        progress(len(batch))
    return count


def _batches(journal: Journal, until: int) -> Iterator[list[Entry]]:
    position = 0
    while batch := [entry for entry in journal.read(position, 5000, 32_000_000) if entry.position <= until]:
        yield batch
        position = batch[-1].position


def _examples(deployment: Deployment) -> list[Difference]:
    def name(node: str) -> str:
        [(found,)] = deployment.notes.execute("SELECT max(name) FROM items WHERE start = ? AND end = ''", (node,))
        return str(found or node)

    rows = deployment.notes.execute("SELECT * FROM differences ORDER BY end != '', kind, start LIMIT ?", (_EXAMPLES,))
    return [
        Difference(
            "different" if in_graph and in_replay else "extra" if in_graph else "missing",
            kind,
            " -> ".join(map(name, filter(None, (start, end)))),
        )
        for kind, start, end, in_graph, in_replay in rows.fetchall()
    ]
