"""Our bytes on disk: journal and graph, as growth over empty, each read after a clean stop.

Neo4j Community cannot be told to checkpoint, but it does so when it stops. So this part has a Neo4j of its own.
"""

from contextlib import nullcontext
from pathlib import Path
from typing import NamedTuple

import ladybug

from bench.client import BenchError
from bench.events import History, Run
from bench.plan import Figures, Sizes
from bench.processes import Server
from bench.systems import Ours
from bench.timing import ingest, say
from bench.warehouse import Warehouse
from graph_lineage.graph.embedded import FILE_NAME
from graph_lineage.local_neo4j import LocalNeo4j

_EVENT_BYTES = 20_000
_CLIENTS = 16
_COUNT_EDGES = "MATCH ()-[edge:FLOWS_TO|AFFECTS|FEEDS]->() RETURN count(edge)"


class Stored(NamedTuple):
    journal_and_graph: int
    edges: int


async def measure(server: Server, neo4j: LocalNeo4j | None, sizes: Sizes, figures: Figures) -> None:
    history = sizes.compared()
    first, *repeats = _identical_runs(sizes)
    empty = await _store(server, neo4j, [])
    # The first of the identical runs brings their lineage. It is counted against our history, though Marquez lacks it.
    loaded = await _store(server, neo4j, [*history.rounds(history.warehouse.jobs, sizes.history), first])
    repeated = await _store(server, neo4j, repeats)
    if not loaded.edges:
        raise BenchError("no lineage edge was found in the graph, so new ones cannot be counted")
    figures |= {
        "disk.history": loaded.journal_and_graph - empty.journal_and_graph,
        "disk.run": (repeated.journal_and_graph - loaded.journal_and_graph) / len(repeats),
        "disk.event_bytes": len(first.events[0]),
        "disk.new_edges": repeated.edges - loaded.edges,
    }
    say(f"  disk: {figures['disk.history']:,} bytes for the history, {figures['disk.run']:,.0f} for a repeated run")


def _identical_runs(sizes: Sizes) -> list[Run]:
    """Runs of one COMPLETE event each, of the job whose event is the smallest of at least 20 kB."""
    warehouse = Warehouse("repeated", sizes.seed)
    history = History(warehouse)
    lengths = {job: len(history.run(job, 0, 0).events[-1]) for job in warehouse.grow(1_000)}
    job = min((job for job, length in lengths.items() if length >= _EVENT_BYTES), key=lengths.__getitem__)
    runs = (history.run(job, number, version=0) for number in range(sizes.repeats + 1))
    return [Run(run.id, run.events[-1:]) for run in runs]


async def _store(server: Server, neo4j: LocalNeo4j | None, runs: list[Run]) -> Stored:
    with neo4j or nullcontext():
        with server:
            if runs:
                await ingest(Ours(server), runs, _CLIENTS)
        size = _bytes_under(server.data_dir)
        edges = server.bolt.run(_COUNT_EDGES)[0][0] if server.bolt else _embedded_edges(server.data_dir)
    if neo4j and "Stopped." not in neo4j.log_file.read_text(errors="replace"):
        raise BenchError("Neo4j did not stop cleanly, so its files may not hold everything")
    # Neo4j's transaction logs are in data/transactions, and are left out as PostgreSQL's are.
    return Stored(size + (_bytes_under(neo4j.data_dir / "data" / "databases" / "neo4j") if neo4j else 0), edges)


def _embedded_edges(data_dir: Path) -> int:
    with (
        ladybug.Database(data_dir / FILE_NAME, read_only=True) as database,
        ladybug.Connection(database) as graph,
    ):
        return int(graph.execute(_COUNT_EDGES).get_next()[0])


def _bytes_under(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
