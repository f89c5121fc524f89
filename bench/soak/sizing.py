"""Measures what a field and a run cost, for docs/sizing.md: `uv run python -m bench.soak.sizing`."""

import json
import tempfile
from pathlib import Path

import click
import psutil

from bench.soak.faults import eventually
from graph_lineage.local_neo4j import LocalNeo4j
from tests.support import events as ol
from tests.support.servers import WEBHOOK, ServerProcess

COLUMNS = [f"column_{number}" for number in range(20)]


def run_events(table, hour):
    """A START and a COMPLETE that write 20 columns from two tables, over 30 edges and a join key."""
    left, right = f"warehouse.table_{table // 2}", f"warehouse.table_{table // 3}"
    columns = {it: [(left, it), (right, it)][: 1 + number % 2] for number, it in enumerate(COLUMNS)}
    job, output = f"job_{table}", f"warehouse.table_{table + 1}"
    shared = {"run": ol.run_id(table, hour), "fields": COLUMNS, "inputs": [left, right]}
    yield ol.write(job, output, state="START", at=hour, **shared)
    yield ol.write(job, output, columns, keys=[(left, COLUMNS[0])], at=hour + 0.1, **shared)


def cpu_seconds(process):
    return sum(sum(it.cpu_times()[:2]) for it in (process, *process.children(recursive=True)))


def measure(server, neo4j, events):
    """CPU seconds for these events, and the bytes on disk once both processes have closed their files."""
    with neo4j, server:
        server.send(ol.define("warm", fields=COLUMNS))
        processes = {"server": psutil.Process(server.process.pid), "neo4j": psutil.Process(neo4j.pid)}
        before = {name: cpu_seconds(it) for name, it in processes.items()}
        for start in range(0, len(events), 500):
            server.post(f"{WEBHOOK}/batch", events[start : start + 500]).raise_for_status()
        eventually(lambda: not server.status()["pendingEvents"], "the projection")
        costs = {f"{name}_cpu_seconds": cpu_seconds(it) - before[name] for name, it in processes.items()}
        server.stop()
    store = (neo4j.data_dir / "data" / "databases" / "neo4j").rglob("*")
    sizes = {"journal_bytes": server.data_dir.glob("journal.sqlite*"), "neo4j_bytes": store}
    return costs, {name: sum(it.stat().st_size for it in files if it.is_file()) for name, files in sizes.items()}


@click.command()
@click.option("--tables", default=2000, show_default=True)
@click.option("--repeats", default=8, show_default=True, help="How many more times each table is written.")
def main(tables, repeats):
    steps = [("field", tables * len(COLUMNS), range(1)), ("run", tables * repeats, range(1, repeats + 1))]
    report, held = {}, {"journal_bytes": 0, "neo4j_bytes": 0}
    with tempfile.TemporaryDirectory(prefix="sizing-") as folder:
        neo4j = LocalNeo4j(Path(folder, "neo4j"))
        env = {"GRAPH_LINEAGE_NEO4J": neo4j.uri, "GRAPH_LINEAGE_NEO4J_PASSWORD": neo4j.password}
        for unit, count, hours in steps:
            events = [event for hour in hours for table in range(tables) for event in run_events(table, hour)]
            costs, sizes = measure(ServerProcess(Path(folder, "server"), env=env), neo4j, events)
            costs |= {name: size - held[name] for name, size in sizes.items()}
            report[f"each_{unit}"], held = {name: round(cost / count, 6) for name, cost in costs.items()}, sizes
    click.echo(json.dumps(report, indent=2))


if __name__ == "__main__":
    main()
