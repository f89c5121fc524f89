"""Plants causes among decoys in the usual warehouse, and reports how well and how fast they are found."""

import asyncio
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path
from statistics import median, quantiles
from time import perf_counter

import click

from bench.causes.events import Days
from bench.causes.measuring import Score, load, score
from bench.causes.planting import KINDS, Plan
from bench.processes import Bolt, Server
from bench.systems import Ours
from bench.warehouse import Warehouse
from graph_lineage.client import Client
from graph_lineage.local_neo4j import LocalNeo4j

_LONG_QUERIES = ("--query-timeout", "300")
"""Counting false alarms reads every run of the warehouse in one query."""


def measure(engine: str, seed: int, datasets: int, count: int) -> Score:
    warehouse = Warehouse("usual", seed)
    warehouse.grow(datasets)
    plan = Plan(warehouse, count)
    days = Days(plan)
    with ExitStack() as opened:
        folder = Path(opened.enter_context(tempfile.TemporaryDirectory()))
        neo4j = opened.enter_context(LocalNeo4j(folder / "neo4j", heap="2g")) if engine == "neo4j" else None
        server = opened.enter_context(Server(folder, Bolt.of(neo4j) if neo4j else None, _LONG_QUERIES))
        started = perf_counter()
        load(server.url, days, count)
        asyncio.run(Ours(server).await_visible())
        click.echo(f"{len(warehouse.tables):,} datasets and {days.runs:,} runs in {perf_counter() - started:.0f} s\n")
        return score(opened.enter_context(Client(server.url)), plan, days, count)


def report(found: Score) -> bool:
    """Whether every target is met."""
    slowest = quantiles(found.seconds, n=20, method="inclusive")[-1]
    alarms = ", ".join(f"{count} {kind}" for kind, count in sorted(found.false_alarms.items())) or "none"
    times = f"{median(found.seconds):.2f} s, {slowest:.2f} s, {max(found.seconds):.2f} s"
    rows = [
        (f"In the top three, of {len(found.places)} incidents", f"{found.share_within(3):.1%}", "95%"),
        ("First", f"{found.share_within(1):.1%}", ""),
        ("Changes listed, median and most", f"{median(found.listed):.0f}, {max(found.listed)}", ""),
        ("Decoys listed whose column does not reach the field", str(found.unrelated), "0"),
        (f"False alarms, of {found.healthy:,} healthy runs", f"{found.false_share:.2%} ({alarms})", "under 1%"),
        ("An answer: median, 95th percentile, slowest", times, "under 1 s"),
    ]
    click.echo("| Measure | Result | Target |\n|---|---|---|")
    for row in rows:
        click.echo(f"| {' | '.join(row)} |")
    click.echo("\n| Planted kind | Incidents | In the top three | First |\n|---|---|---|---|")
    for kind in KINDS:
        if count := sum(each.kind == kind for each in found.places):
            click.echo(f"| {kind} | {count} | {found.share_within(3, kind):.0%} | {found.share_within(1, kind):.0%} |")
    return found.share_within(3) >= 0.95 and found.false_share < 0.01 and slowest < 1 and not found.unrelated


@click.command()
@click.option("--engine", type=click.Choice(["neo4j", "embedded"]), default="neo4j", show_default=True)
@click.option("--seed", type=int, default=1, show_default=True, help="Of the warehouse, its noise and its incidents.")
@click.option("--datasets", type=click.IntRange(1), default=5_000, show_default=True, help="Size of the warehouse.")
@click.option("--days", type=click.IntRange(21), default=28, show_default=True, help="Each job runs once a day.")
def main(engine: str, seed: int, datasets: int, days: int) -> None:
    """Exits with 1 if a target is missed. The time's target holds for the 95th percentile."""
    sys.exit(not report(measure(engine, seed, datasets, days)))


if __name__ == "__main__":
    main()
