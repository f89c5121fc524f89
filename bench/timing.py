"""Timing of ingest and of queries, the same way for every system."""

import sys
from collections.abc import Callable, Sequence
from functools import partial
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
_WARM_SECONDS_A_PASS = 1.5
_IDLE_PERCENT = 20
_CHECKS_A_SECOND = 5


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
    parts = (runs[len(runs) * part // TIMINGS : len(runs) * (part + 1) // TIMINGS] for part in range(TIMINGS))
    return with_spread([await ingest(system, part, clients) for part in parts if part])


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
    """Checks every answer, then times cold passes and warm ones."""
    system.before_reading()
    await _pass(system, questions)
    await warm_up(system, questions, passes / 2)
    figures: Figures = {"starts": len(questions), "answer_edges": median(len(each.expected) for each in questions)}
    if cold:
        figures |= with_spread([await _cold_pass(system, questions, settle_seconds) for _ in range(TIMINGS)])
        await warm_up(system, questions, 1)
    return figures | with_spread([await _warm_passes(system, questions, passes / TIMINGS) for _ in range(TIMINGS)])


async def _cold_pass(system: System, questions: list[Question], settle_seconds: int) -> Figures:
    system.empty_caches()
    let_settle(settle_seconds)
    return _percentiles("cold", await _pass(system, questions))


async def _warm_passes(system: System, questions: list[Question], passes: float) -> Figures:
    """A shared machine changes speed from second to second, so fast passes go on until they have spanned some."""
    random, warm, until = Random(0), [], perf_counter() + _WARM_SECONDS_A_PASS * passes
    while len(warm) < passes * len(questions) or perf_counter() < until:
        warm += await _pass(system, random.sample(questions, len(questions)))
    return _percentiles("warm", warm)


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
