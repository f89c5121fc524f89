"""The work that Marquez is also given: the same events and questions, in the same order, on an empty system.

The systems take each step in turn, so that a change in the machine's speed falls on all of them.
"""

from collections.abc import Collection
from itertools import cycle
from time import perf_counter

from bench.events import History, hour_of
from bench.parts import bare
from bench.plan import Sizes
from bench.systems import Marquez, Ours, System
from bench.timing import (
    BySystem,
    hub_walks,
    ingest,
    ingest_batches,
    ingest_in_parts,
    ingest_in_turn,
    latency,
    latency_in_turn,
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


async def measure(figures: BySystem, sizes: Sizes, parts: Collection[str]) -> None:
    history = sizes.compared()
    warehouse = history.warehouse
    ours = [system for system in figures if isinstance(system, Ours)]
    empty_bytes = {it: it.database_bytes() for it in figures if isinstance(it, Marquez) and it.postgres}
    for own in figures.values():
        own |= {"compared.jobs": len(warehouse.jobs), "compared.history": sizes.history}
    for system in (each for each in ours if each.server.bolt):
        await _warm_neo4j_up(system, sizes)

    await _load_and_trace(figures, history, sizes, parts)
    if "hub" in parts:
        asked = {system: hub_walks(system, warehouse) for system in figures}
        _note(figures, "hub", await latency_in_turn(asked, sizes.passes * 2, sizes.settle_seconds))
    for marquez, empty in empty_bytes.items():
        marquez.before_reading()
        figures[marquez]["disk.history"] = marquez.database_bytes() - empty
    if "ingest" in parts:
        clients = {system: int(own["repeated.clients"]) for system, own in figures.items()}
        await _repeat_runs(figures, {system: clients[system] for system in ours}, history, sizes)
        await _new_lineage(figures, clients, sizes)
        await _go_on(figures, {system: clients[system] for system in ours}, history, sizes)


def _note(figures: BySystem, prefix: str, found: BySystem) -> None:
    for system, each in found.items():
        figures[system].update(named(prefix, each))
        shown = f"{each['rate']:,.0f} events/s" if "rate" in each else f"{each['warm_median'] * 1000:.1f} ms warm"
        say(f"  {system.name}, {prefix}: {shown}")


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


async def _load_and_trace(figures: BySystem, history: History, sizes: Sizes, parts: Collection[str]) -> None:
    stored = 0
    for step, (runs, clients) in enumerate(_steps(sizes.history)):
        load, stored = list(history.rounds(history.warehouse.jobs, runs - stored)), runs
        for system, own in figures.items():
            let_settle(sizes.settle_seconds)
            # Ours takes a step in a second or two, which is too short to part, so `_repeat_runs` takes its timings.
            rates = await (ingest if isinstance(system, Ours) else ingest_in_parts)(system, load, clients)
            say(f"  {system.name}: {runs} runs a job stored; {rates['rate']:,.0f} events/s from {clients} clients")
            # The first two steps warm the system up. Of the others, each system is credited with its best.
            if step >= 2 and rates["rate"] > own.get("repeated.rate", 0):
                own |= named("repeated", rates)
        if "trace" in parts and (step <= 2 or runs == sizes.history):
            await _trace(figures, history.warehouse, runs, sizes)


async def _trace(figures: BySystem, warehouse: Warehouse, runs: int, sizes: Sizes) -> None:
    starts = warehouse.deepest_columns(_STARTS)
    asked = {system: traces(system, warehouse, starts, runs - 1) for system in figures}
    if runs == 1:  # Otherwise the shortest history would be timed on the coldest JVM, and growth would look flatter.
        for system, questions in asked.items():
            system.before_reading()
            await warm_up(system, questions, sizes.passes * 2)
    # The steps between serve the chart alone. A restart there would leave the next timed step a server that is cold.
    at_an_end = runs in (1, sizes.history)
    found = await latency_in_turn(asked, sizes.passes if at_an_end else 1, sizes.settle_seconds, cold=at_an_end)
    _note(figures, f"trace.{runs}", found)
    for ours in (each for each in figures if isinstance(each, Ours) and at_an_end):
        if bolt := ours.server.bolt:
            figures[ours].update(
                named(f"trace.{runs}", bare.measure(bolt, warehouse.namespace, asked[ours], sizes.passes))
            )
        window = {"start": hour_of(0), "end": hour_of(_WINDOW_RUNS)}
        questions = traces(ours, warehouse, starts, min(runs, _WINDOW_RUNS) - 1, window=window)
        windowed = await latency(ours, questions, sizes.passes, sizes.settle_seconds, cold=False)
        _note(figures, f"window.{runs}", {ours: windowed})


async def _repeat_runs(figures: BySystem, clients: dict[System, int], history: History, sizes: Sizes) -> None:
    runs = list(history.rounds(history.warehouse.jobs, sizes.history))
    _note(figures, "repeated", await ingest_in_turn(clients, runs, sizes.settle_seconds))


async def _new_lineage(figures: BySystem, clients: dict[System, int], sizes: Sizes) -> None:
    warehouse = Warehouse("unseen", sizes.seed)
    runs = list(History(warehouse).rounds(warehouse.grow(sizes.new_datasets)))
    warming = len(runs) // 3
    for system, count in clients.items():
        await ingest(system, runs[:warming], count)
    _note(figures, "new", await ingest_in_turn(clients, runs[warming:], sizes.settle_seconds))


async def _go_on(figures: BySystem, clients: dict[System, int], history: History, sizes: Sizes) -> None:
    """What would take Marquez too long, or has no route there."""
    runs = list(history.rounds(history.warehouse.jobs, sizes.history * _SUSTAINED))
    _note(figures, "sustained", await ingest_in_turn(clients, runs, 0))
    runs = list(history.rounds(history.warehouse.jobs, sizes.history))
    _note(figures, "batch", {it: await ingest_batches(it, runs) for it in clients if isinstance(it, Ours)})
