"""Times `exposures` on a large governed warehouse: `uv run python bench/exposures.py --help`.

A pipeline is a raw table and four governed views, each made from the one before it. A fifth of the columns also draw
on the next of ten pipelines that share their roles. A role is kept from the same tenth of the columns everywhere, so
nothing leaks but what is planted: in each pipeline, the last view shows one role one column too many. The answer is
checked against that, and must have no blind spot.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import click
import psutil

from graph_lineage.cli.remote import Remote
from graph_lineage.local_neo4j import LocalNeo4j, free_port
from graph_lineage.model.errors import Unavailable

COLUMNS, LAYERS, ROLES, TEAM = 50, 5, 50, 10
NAMESPACE = "bench"
QUERY = """query($after: String, $dataset: DatasetRef) {
  exposures(first: 10000, after: $after, dataset: $dataset) {
    next blindSpots { message }
    items { role restricted { ...N } exposed { ...N } path { source { ...N } target { ...N } } } } }
fragment N on Field { name dataset { name } }"""


def roles_of(pipeline: int, granted: int) -> list[int]:
    return [(pipeline // TEAM + step * ROLES // granted) % ROLES for step in range(granted)]


def is_restricted(column: int, role: int) -> bool:
    return (column + role // 5) % 10 == 0


def planted(pipeline: int, granted: int) -> tuple[int, int]:
    """A role and a column that draws on no other pipeline."""
    pairs = ((role, column) for role in roles_of(pipeline, granted) for column in range(COLUMNS))
    return next((role, column) for role, column in pairs if is_restricted(column, role) and column % 5)


def column_name(pipeline: int, layer: int, column: int) -> str:
    """Unique, so that no two tables share a stored schema or list of tags."""
    return f"p{pipeline}_l{layer}_c{column}"


def definition(pipeline: int, layer: int, pipelines: int, granted: int) -> dict:
    first = pipeline - pipeline % TEAM
    neighbour = pipeline + 1 if pipeline + 1 < min(first + TEAM, pipelines) else first

    def source(of: int, column: int, subtype: str) -> dict:
        how, field = [{"type": "DIRECT", "subtype": subtype}], column_name(of, layer - 1, column)
        return {"namespace": NAMESPACE, "name": f"p{of}.l{layer - 1}", "field": field, "transformations": how}

    def sources(column: int) -> list[dict]:
        if column % 5:
            return [source(pipeline, column, "IDENTITY")]
        return [source(of, column, "TRANSFORMATION") for of in (pipeline, neighbour)]

    names = [column_name(pipeline, layer, column) for column in range(COLUMNS)]
    facets: dict = {"schema": {"fields": [{"name": name, "type": "text"} for name in names]}}
    if layer:
        facets["columnLineage"] = {"fields": {name: {"inputFields": sources(it)} for it, name in enumerate(names)}}
        facets["tags"] = {"tags": list(role_tags(pipeline, layer, granted))}
    dataset = {"namespace": NAMESPACE, "name": f"p{pipeline}.l{layer}", "facets": facets}
    return {"eventTime": "2026-01-01T00:00:00Z", "producer": "bench", "dataset": dataset}


def role_tags(pipeline: int, layer: int, granted: int) -> Iterator[dict]:
    leak = planted(pipeline, granted) if layer == LAYERS - 1 else None
    for role in roles_of(pipeline, granted):
        key = f"acl.role.r{role}"
        yield {"key": key, "value": "select"}
        for column in range(COLUMNS):
            masked = is_restricted(column, role) and (role, column) != leak
            yield {
                "key": key,
                "value": "masked" if masked else "visible",
                "field": column_name(pipeline, layer, column),
            }


def expected(pipelines: range, granted: int) -> set[tuple]:
    return {
        (
            f"r{role}",
            column_name(pipeline, layer, column),
            column_name(pipeline, LAYERS - 1, column),
            LAYERS - 1 - layer,
        )
        for pipeline in pipelines
        for role, column in [planted(pipeline, granted)]
        for layer in range(1, LAYERS - 1)
    }


def timed_audit(remote: Remote, answer: set[tuple], dataset: str | None = None) -> float:
    started, items, after = time.perf_counter(), [], ""
    while after is not None:
        variables = {"after": after, "dataset": dataset and {"namespace": NAMESPACE, "name": dataset}}
        page = remote.graphql(QUERY, variables)["exposures"]
        items, after = items + page["items"], page["next"]
        if spots := page["blindSpots"]:
            raise click.ClickException(f"wrong answer: it has a blind spot. {spots[0]['message']}")
    seconds = time.perf_counter() - started
    found = [(it["role"], it["restricted"]["name"], it["exposed"]["name"], len(it["path"])) for it in items]
    if sorted(found) != sorted(answer):
        raise click.ClickException(f"wrong answer: {len(found)} exposures, {len(answer & set(found))} of them right")
    return seconds


@contextmanager
def serving(folder: Path, environment: dict[str, str]) -> Iterator[tuple[Remote, psutil.Process]]:
    """Gives the server once its graph holds every event."""
    port = free_port()
    flags = ["--port", str(port), "--data-dir", str(folder), "--query-timeout", "600"]
    clean = {name: value for name, value in os.environ.items() if not name.startswith("GRAPH_LINEAGE_")}
    with (folder / "serve.log").open("ab") as log:
        command = [sys.executable, "-m", "graph_lineage", "serve", *flags]
        process = subprocess.Popen(command, env=clean | environment, stdout=log, stderr=log)
    try:
        with Remote(f"http://127.0.0.1:{port}") as remote:
            settle(remote, psutil.Process(process.pid))
            yield remote, psutil.Process(process.pid)
    finally:
        process.terminate()
        process.wait()


def settle(remote: Remote, server: psutil.Process) -> None:
    while server.status() != psutil.STATUS_ZOMBIE:
        with suppress(Unavailable):
            if not remote.graphql("{ status { pendingEvents } }")["status"]["pendingEvents"]:
                return
        time.sleep(0.2)
    raise click.ClickException("the server stopped")


class Figures(NamedTuple):
    cold: float
    cold_cpu: float
    again: float
    one_dataset: float
    megabytes: float


def measure(engine: str, pipelines: int, granted: int) -> Figures:
    with ExitStack() as opened:
        folder, environment = Path(opened.enter_context(tempfile.TemporaryDirectory())), {}
        if engine == "neo4j":
            neo4j = opened.enter_context(LocalNeo4j(folder / "neo4j"))
            environment = {"GRAPH_LINEAGE_NEO4J": neo4j.uri, "GRAPH_LINEAGE_NEO4J_PASSWORD": neo4j.password}
        with serving(folder, environment) as (remote, server):
            tables = ((pipeline, layer) for pipeline in range(pipelines) for layer in range(LAYERS))
            remote.send_events(definition(*table, pipelines, granted) for table in tables)
            settle(remote, server)
        with serving(folder, environment) as (remote, server):
            answer = expected(range(pipelines), granted)
            idle = sum(server.cpu_times()[:2])
            cold = timed_audit(remote, answer)
            work = sum(server.cpu_times()[:2]) - idle
            again = sorted(timed_audit(remote, answer) for _ in range(3))[1]
            one = timed_audit(remote, expected(range(1), granted), f"p0.l{LAYERS - 1}")
            return Figures(cold, work, again, one, server.memory_info().rss / 2**20)


@click.command()
@click.option("--engine", "engines", type=click.Choice(["neo4j", "embedded"]), multiple=True, help="[default: both]")
@click.option("--fields", type=click.IntRange(5000), default=100_000, show_default=True, help="Size of the larger run.")
@click.option("--granted", type=click.IntRange(2, ROLES), default=10, show_default=True, help="Roles on each view.")
def main(engines: tuple[str, ...], fields: int, granted: int) -> None:
    """Runs at a tenth of the size too. Fails if ten times the fields take more than twenty times as long."""
    click.echo(
        "| Engine | Fields | After a restart | Its server CPU | Again (median of 3) | One dataset | Server memory |"
    )
    click.echo("|---|---|---|---|---|---|---|")
    growths = {}
    for engine in engines or ("neo4j", "embedded"):
        colds = []
        for size in (fields // 10, fields):
            found = measure(engine, size // (COLUMNS * LAYERS), granted)
            times = " | ".join(f"{seconds:.2f} s" for seconds in found[:4])
            click.echo(f"| {engine} | {size:,} | {times} | {found.megabytes:,.0f} MB |")
            colds.append(found.cold)
        growths[engine] = colds[1] / colds[0]
    for engine, growth in growths.items():
        click.echo(f"\n{engine}: ten times the fields take {growth:.1f} times as long")
    sys.exit(max(growths.values()) > 20)


if __name__ == "__main__":
    main()
