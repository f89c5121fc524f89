"""The work that Marquez is also given: the same events and questions, in the same order, on an empty system."""

from collections.abc import Collection
from itertools import cycle
from time import perf_counter

from bench.events import History, hour_of
from bench.parts import bare
from bench.plan import Figures, Sizes
from bench.systems import Marquez, Ours, System
from bench.timing import (
    hub_walks,
    ingest,
    ingest_batches,
    ingest_in_parts,
    latency,
    let_settle,
    named,
    say,
    traces,
    warm_up,
)
from bench.warehouse import Warehouse

CLIENTS = (4, 16, 64)
_STARTS = 40
_WINDOW_RUNS = 24
_SUSTAINED = 10


async def measure(system: System, sizes: Sizes, parts: Collection[str], figures: Figures) -> None:
    history = sizes.compared()
    warehouse = history.warehouse
    weighed = isinstance(system, Marquez) and system.postgres is not None
    empty_bytes = system.database_bytes() if weighed else 0
    figures |= {"compared.jobs": len(warehouse.jobs), "compared.history": sizes.history}

    if isinstance(system, Ours) and system.server.bolt:
        await _warm_neo4j_up(system, sizes)
    stored = 0
    for step, (runs, clients) in enumerate(_steps(sizes.history)):
        let_settle(sizes.settle_seconds)
        # Ours takes a step in a second or two, which is too short to part, so its timings are taken further down.
        timed = ingest if isinstance(system, Ours) else ingest_in_parts
        rates = await timed(system, list(history.rounds(warehouse.jobs, runs - stored)), clients)
        stored = runs
        say(f"  {runs} runs a job stored; {rates['rate']:,.0f} events/s from {clients} clients")
        # The first two steps warm the system up. Of the others, each system is credited with its best.
        if step >= 2 and rates["rate"] > figures.get("repeated.rate", 0):
            figures |= named("repeated", rates)
        if "trace" in parts and (step <= 2 or runs == sizes.history):
            await _trace(system, warehouse, runs, sizes, figures)

    if "hub" in parts:
        figures |= named(
            "hub", await latency(system, hub_walks(system, warehouse), sizes.passes * 2, sizes.settle_seconds)
        )
        say(f"  hub: {figures['hub.warm_median'] * 1000:.1f} ms")
    if weighed:
        system.before_reading()
        figures["disk.history"] = system.database_bytes() - empty_bytes
    if "ingest" in parts:
        if isinstance(system, Ours):
            runs = list(history.rounds(warehouse.jobs, sizes.history))
            figures |= named("repeated", await ingest_in_parts(system, runs, int(figures["repeated.clients"])))
        await _new_lineage(system, sizes, figures)
        if isinstance(system, Ours):
            runs = list(history.rounds(warehouse.jobs, sizes.history * _SUSTAINED))
            figures |= named("sustained", await ingest_in_parts(system, runs, int(figures["repeated.clients"])))
            say(f"  sustained: {figures['sustained.rate']:,.0f} events/s")
            figures |= named("batch", await ingest_batches(system, list(history.rounds(warehouse.jobs, sizes.history))))
            say(f"  batches: {figures['batch.rate']:,.0f} events/s")


async def _warm_neo4j_up(ours: Ours, sizes: Sizes) -> None:
    """The history takes Marquez minutes and us seconds, too few for Neo4j's JVM to compile what it runs."""
    deadline = perf_counter() + sizes.warm_up_seconds
    history = History(Warehouse("warm-up", sizes.seed))
    for clients in cycle(CLIENTS):
        if perf_counter() > deadline:
            return
        jobs = history.warehouse.grow(len(history.warehouse.tables) + 1)
        await ingest(ours, list(history.rounds(jobs)), clients)
        await ingest(ours, list(history.rounds(jobs[:20], clients)), clients)


def _steps(history: int) -> list[tuple[int, int]]:
    """Runs of each job stored after each step of the load, and the number of clients that send it."""
    warmed = max(2, history // 10)
    timed = [(warmed + (history - warmed) * (place + 1) // len(CLIENTS), each) for place, each in enumerate(CLIENTS)]
    return [(1, 1), (warmed, CLIENTS[0]), *timed]


async def _trace(system: System, warehouse: Warehouse, runs: int, sizes: Sizes, figures: Figures) -> None:
    starts = warehouse.deepest_columns(_STARTS)
    questions = traces(system, warehouse, starts, runs - 1)
    if runs == 1:  # Otherwise the shortest history would be timed on the coldest JVM, and growth would look flatter.
        system.before_reading()
        await warm_up(system, questions, sizes.passes * 2)
    # The steps between serve the chart alone. A restart there would leave the next timed step a server that is cold.
    at_an_end = runs in (1, sizes.history)
    found = await latency(system, questions, sizes.passes if at_an_end else 1, sizes.settle_seconds, cold=at_an_end)
    figures |= named(f"trace.{runs}", found)
    say(f"  trace: {found['warm_median'] * 1000:.1f} ms warm")
    if isinstance(system, Ours) and system.server.bolt and at_an_end:
        figures |= named(
            f"trace.{runs}", bare.measure(system.server.bolt, warehouse.namespace, questions, sizes.passes)
        )
    if isinstance(system, Ours) and at_an_end:
        window = {"start": hour_of(0), "end": hour_of(_WINDOW_RUNS)}
        questions = traces(system, warehouse, starts, min(runs, _WINDOW_RUNS) - 1, window=window)
        figures |= named(
            f"window.{runs}", await latency(system, questions, sizes.passes, sizes.settle_seconds, cold=False)
        )
        say(f"  trace in a window: {figures[f'window.{runs}.warm_median'] * 1000:.1f} ms warm")


async def _new_lineage(system: System, sizes: Sizes, figures: Figures) -> None:
    warehouse = Warehouse("unseen", sizes.seed)
    runs = list(History(warehouse).rounds(warehouse.grow(sizes.new_datasets)))
    clients, third = int(figures["repeated.clients"]), len(runs) // 3
    await ingest(system, runs[:third], clients)
    let_settle(sizes.settle_seconds)
    figures |= named("new", await ingest_in_parts(system, runs[third:], clients))
    say(f"  new lineage: {figures['new.rate']:,.0f} events/s")
