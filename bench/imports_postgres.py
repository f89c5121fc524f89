"""Times `import-postgres` on a large database: `uv run python -m bench.imports_postgres --help`.

Tables of 10 columns fill 50 schemas, and every tenth has a view. The roles are 10 teams and 40 members. A team reads
its own tables whole, and eight columns of those of the next `--teams` - 1 teams. One view in ten shows a hidden column
to the next team, so the audit has a known answer, which is checked along with every role's count of tables.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import click
import psutil
import psycopg

from bench.exposures import settle
from bench.processes import Bolt, Server, cpu_seconds
from graph_lineage.cli.remote import Remote
from graph_lineage.local_neo4j import LocalNeo4j
from tests.support.postgres import LocalPostgres

COLUMNS, SCHEMAS, TEAMS, MEMBERS = 10, 50, 10, 4
TARGET_SECONDS = 120
GRANTS = """query($after: String) { page: datasets(first: 1000, after: $after) {
  next items { type grants { role } } } }"""
EXPOSURES = """query($after: String, $role: String) { page: exposures(first: 10000, after: $after, role: $role) {
  next items { exposed { dataset { name } } } } }"""


def statements(tables: int, teams: int) -> Iterator[str]:
    yield "CREATE ROLE importer LOGIN PASSWORD 'importer'"
    for team in range(TEAMS):
        yield f"CREATE ROLE team{team}"
        yield from (f"CREATE ROLE member{team}_{each} IN ROLE team{team}" for each in range(MEMBERS))
    yield from (f"CREATE SCHEMA s{each}; GRANT USAGE ON SCHEMA s{each} TO PUBLIC" for each in range(SCHEMAS))
    for number in range(tables):
        # Unique column names, so that no two tables share a stored schema or list of tags.
        table, columns = f"s{number % SCHEMAS}.t{number}", [f"t{number}_c{each}" for each in range(COLUMNS)]
        own, *others = (f"team{(number + step) % TEAMS}" for step in range(teams))
        yield f"CREATE TABLE {table} ({', '.join(f'{each} text' for each in columns)})"
        yield f"GRANT SELECT, INSERT ON {table} TO {own}"
        yield f"GRANT SELECT ({', '.join(columns[:-2])}) ON {table} TO {', '.join(others)}"
        if number % 10 == 0:
            last = f"{'lower' if number % 100 == 0 else 'md5'}({columns[-1]})"
            yield f"CREATE VIEW {table}_v AS SELECT {', '.join(columns[:4])}, {last} FROM {table}"
            yield f"GRANT SELECT ON {table}_v TO {others[0]}"


def check(remote: Remote, tables: int, teams: int) -> None:
    datasets = (item for page in remote.pages(GRANTS, {}) for item in page["items"] if item["type"] == "TABLE")
    held = Counter(grant["role"] for dataset in datasets for grant in dataset["grants"])
    counts = [count for role, count in held.items() if role.startswith(("team", "member"))]
    if counts != [tables * teams // TEAMS] * TEAMS * (MEMBERS + 1):
        raise click.ClickException(f"wrong answer: the roles hold {counts} grants")
    pages = remote.pages(EXPOSURES, {"role": "member1_0"})
    leaks = sorted(item["exposed"]["dataset"]["name"] for page in pages for item in page["items"])
    if leaks != sorted(f"postgres.s{number % SCHEMAS}.t{number}_v" for number in range(0, tables, 100)):
        raise click.ClickException(f"wrong answer: {len(leaks)} exposures")


def run_import(dsn: str, server: Server) -> tuple[float, float, str]:
    """The command's seconds, its CPU seconds, and what it printed."""
    clean = {name: value for name, value in os.environ.items() if not name.startswith("GRAPH_LINEAGE_")}
    command = [sys.executable, "-m", "graph_lineage", "import-postgres", dsn, "--url", server.url]
    started, used = time.perf_counter(), sum(os.times()[2:4])
    printed = subprocess.run(command, env=clean, stdout=subprocess.PIPE, text=True, check=True).stdout
    return time.perf_counter() - started, sum(os.times()[2:4]) - used, printed


def measure(engine: str, dsn: str, tables: int, teams: int) -> tuple[float, ...]:
    """In seconds, as the table's columns."""
    with ExitStack() as opened:
        folder = Path(opened.enter_context(tempfile.TemporaryDirectory()))
        neo4j = opened.enter_context(LocalNeo4j(folder / "neo4j")) if engine == "neo4j" else None
        server = opened.enter_context(Server(folder, neo4j and Bolt.of(neo4j), ("--query-timeout", "600")))
        remote = opened.enter_context(Remote(server.url))

        def server_cpu() -> float:
            return cpu_seconds([*server.pids(), *([neo4j.pid] if neo4j else [])])

        started, idle = time.perf_counter(), server_cpu()
        command, own_cpu, _ = run_import(dsn, server)
        settle(remote, psutil.Process(server.pid))
        whole, cpu = time.perf_counter() - started, own_cpu + server_cpu() - idle
        again, _, printed = run_import(dsn, server)
        if "nothing has changed" not in printed:
            raise click.ClickException(f"wrong answer: the second import said {printed}")
        check(remote, tables, teams)
        return command, whole, cpu, again


@click.command()
@click.option("--engine", "engines", type=click.Choice(["neo4j", "embedded"]), multiple=True, help="[default: both]")
@click.option("--hundreds", type=click.IntRange(1), default=50, show_default=True, help="Hundreds of tables.")
@click.option("--teams", type=click.IntRange(2, TEAMS), default=2, show_default=True, help="Teams that read a table.")
def main(engines: tuple[str, ...], hundreds: int, teams: int) -> None:
    """Fails if the graph is not complete within two minutes of the command's start."""
    tables, slowest = hundreds * 100, 0.0
    with LocalPostgres("fsync=off") as postgres:
        with psycopg.connect(postgres.uri, autocommit=True) as connection:
            for statement in statements(tables, teams):
                connection.execute(statement)
        dsn = f"postgresql://importer:importer@127.0.0.1:{postgres.port}/postgres"
        click.echo("| Engine | Tables | Roles on each | Command | Until all is in the graph | CPU | Unchanged |")
        click.echo("|---|---|---|---|---|---|---|")
        for engine in engines or ("neo4j", "embedded"):
            figures = measure(engine, dsn, tables, teams)
            seconds = " | ".join(f"{each:.0f} s" for each in figures)
            click.echo(f"| {engine} | {tables:,} | {teams * (MEMBERS + 1)} | {seconds} |")
            slowest = max(slowest, figures[1])
    click.echo(f"\nLoad average: {psutil.getloadavg()[1]:.1f}")
    sys.exit(slowest > TARGET_SECONDS)


if __name__ == "__main__":
    main()
