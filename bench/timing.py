"""Timing of ingest and of queries, the same way for every system."""

import sys
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import product
from math import ceil
from random import Random
from statistics import median
from time import perf_counter, strftime
from typing import Any, NamedTuple

import psutil

from bench.client import BenchError, Connection, Reply, send
from bench.events import Run
from bench.plan import Figures
from bench.systems import HUB_HOPS, Ours, System, single_events
from bench.warehouse import Column, Warehouse, around

BATCH_RUNS = 100
TIMINGS = 3
_WARM_UP_QUERIES = 3_000
_WARM_UP_SECONDS = 1.5
_SECONDS_A_TURN = 0.5
_IDLE_PERCENT = 20
_CHECKS_A_SECOND = 5

BySystem = Mapping[System, Figures]


def say(message: str) -> None:
    print(strftime("%H:%M:%S"), message, file=sys.stderr, flush=True)


def let_settle(most_seconds: int) -> None:
    """Waits for background work, such as a JVM's compiler, that would share the cores with what is timed next."""
    for _ in range(most_seconds * _CHECKS_A_SECOND):
        if psutil.cpu_percent(interval=1 / _CHECKS_A_SECOND) < _IDLE_PERCENT:
            return


def percentile(values: Sequence[float], share: float) -> float:
    """By nearest rank, so that it is a value that was measured."""
    return sorted(values)[ceil(share * len(values)) - 1]


def named(prefix: str, figures: Figures) -> Figures:
    return {f"{prefix}.{name}": value for name, value in figures.items()}


def with_spread(timings: Sequence[Figures]) -> Figures:
    """The median of each figure, with its lowest and its highest value."""
    values = {name: sorted(each[name] for each in timings) for name in timings[0]}
    ends = {f"{name}.{end}": each[at] for name, each in values.items() for end, at in (("low", 0), ("high", -1))}
    return {name: median(each) for name, each in values.items()} | ends


async def ingest_in_parts(system: System, runs: Sequence[Run], clients: int) -> Figures:
    """Each third is a timing."""
    return (await ingest_in_turn({system: clients}, runs, 0))[system]


async def ingest_in_turn(clients: Mapping[System, int], runs: Sequence[Run], settle_seconds: int) -> BySystem:
    """Each third is a timing, and every system takes it before any takes the next."""
    timings: dict[System, list[Figures]] = {system: [] for system in clients}
    for third in range(TIMINGS):
        if part := runs[len(runs) * third // TIMINGS : len(runs) * (third + 1) // TIMINGS]:
            for system, count in clients.items():
                let_settle(settle_seconds)
                timings[system].append(await ingest(system, part, count))
    return {system: with_spread(each) for system, each in timings.items()}


async def ingest(system: System, runs: Sequence[Run], clients: int) -> Figures:
    """One event to a request."""
    return await _ingest(system, single_events(system, runs), runs, clients)


async def ingest_batches(ours: Ours, runs: Sequence[Run]) -> Figures:
    batches = [[ours.batch(runs[first : first + BATCH_RUNS])] for first in range(0, len(runs), BATCH_RUNS)]
    return await _ingest(ours, batches, runs, clients=2)


async def _ingest(system: System, requests: list[list[bytes]], runs: Sequence[Run], clients: int) -> Figures:
    events = sum(len(run.events) for run in runs)
    started = perf_counter()
    sent = await send(system.address, requests, clients)
    acknowledged = perf_counter()
    await system.await_visible(runs[-1])
    return {
        "rate": events / (perf_counter() - started),
        "acknowledged_rate": events / (acknowledged - started),
        "acknowledgement_median": median(sent.acknowledgements),
        "acknowledgement_p99": percentile(sent.acknowledgements, 0.99),
        "events": events,
        "event_bytes": sum(len(event) for run in runs for event in run.events) / events,
        "clients": clients,
        "retries": sent.retries,
    }


class Question(NamedTuple):
    about: object
    request: bytes
    read: Callable[[Reply], set[Any]]
    expected: set[Any]

    def check(self, reply: Reply) -> None:
        if (found := self.read(reply)) != self.expected:
            missing, extra = len(self.expected - found), len(found - self.expected)
            raise BenchError(f"wrong answer for {self.about}: {missing} missing and {extra} extra")


Asked = Mapping[System, list[Question]]


def traces(system: System, warehouse: Warehouse, starts: list[Column], run_number: int, **when: Any) -> list[Question]:
    return [
        Question(
            start,
            system.backward(warehouse.namespace, start, **when),
            system.field_edges,
            warehouse.upstream(start, run_number),
        )
        for start in starts
    ]


def hub_walks(system: System, warehouse: Warehouse) -> list[Question]:
    """From the busiest hub and from the two tables above it."""
    chain = next(iter(warehouse.hub_chains.values()))
    return [
        Question(
            table.name,
            system.around(warehouse.namespace, table.name, has_writer=table is not chain[0]),
            partial(system.table_edges, start=table.name),
            around(warehouse.table_edges(), table.name, HUB_HOPS),
        )
        for table in chain
    ]


async def latency(
    system: System, questions: list[Question], passes: int, settle_seconds: int, *, cold: bool = True
) -> Figures:
    return (await latency_in_turn({system: questions}, passes, settle_seconds, cold=cold))[system]


async def latency_in_turn(asked: Asked, passes: int, settle_seconds: int, *, cold: bool = True) -> BySystem:
    """Checks every answer, then times cold passes and warm ones."""
    timings: dict[System, list[Figures]] = {system: [{} for _ in range(TIMINGS)] for system in asked}
    for system, questions in asked.items():
        system.before_reading()
        await _pass(system, questions)
        await warm_up(system, questions, passes / 2)
    if cold:
        for timing, (system, questions) in product(range(TIMINGS), asked.items()):
            system.empty_caches()
            let_settle(settle_seconds)
            timings[system][timing] |= _percentiles("cold", await _pass(system, questions))
        for system, questions in asked.items():
            await warm_up(system, questions, 1)
    for timing in range(TIMINGS):
        let_settle(settle_seconds)
        for system, seconds in (await _warm_turns(asked, passes)).items():
            timings[system][timing] |= _percentiles("warm", seconds)
    return {system: _sizes(questions) | with_spread(timings[system]) for system, questions in asked.items()}


def _sizes(questions: list[Question]) -> Figures:
    return {"starts": len(questions), "answer_edges": median(len(each.expected) for each in questions)}


async def _warm_turns(asked: Asked, turns: int) -> dict[System, list[float]]:
    """A shared machine changes speed from second to second, so the systems take short turns, of whole passes."""
    random = Random(0)
    seconds: dict[System, list[float]] = {system: [] for system in asked}
    for _, (system, questions) in product(range(turns), asked.items()):
        until = perf_counter() + _SECONDS_A_TURN
        while perf_counter() < until:
            seconds[system] += await _pass(system, random.sample(questions, len(questions)))
    return seconds


def _percentiles(state: str, seconds: list[float]) -> Figures:
    return {f"{state}_median": median(seconds), f"{state}_p95": percentile(seconds, 0.95)}


async def _pass(system: System, questions: list[Question]) -> list[float]:
    async with Connection(system.address) as connection:
        replies = [await connection.ask(question.request) for question in questions]
    for question, reply in zip(questions, replies, strict=True):
        question.check(reply)
    return [reply.seconds for reply in replies]


async def warm_up(system: System, questions: list[Question], passes: float) -> None:
    """Gives the JVM on either side time to compile the query's path."""
    deadline = perf_counter() + _WARM_UP_SECONDS * passes
    async with Connection(system.address) as connection:
        for number in range(_WARM_UP_QUERIES):
            if perf_counter() > deadline:
                return
            await connection.ask(questions[number % len(questions)].request)
