"""What one more event costs after each hard shape, at one size and at ten times that size.

Each size has a server and a graph of its own, so that a cost which grows with the whole graph shows too. The two take
their timed events in turn, so that a change in the machine's speed falls on both.
"""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from statistics import median
from time import perf_counter
from typing import NamedTuple

import orjson

from bench.client import send
from bench.plan import Figures, Sizes
from bench.processes import Server, cpu_seconds
from bench.shape_checks import CHECKS
from bench.shapes import SHAPES, Json
from bench.systems import Ours
from bench.timing import TIMINGS, let_settle, named, say, with_spread
from graph_lineage.local_neo4j import LocalNeo4j

SCALES = {"small": 1, "large": 10}
# The JVM's optimising compiler works for minutes, and would use more CPU than the events. Its first one is soon done.
JAVA_OPTIONS = ("-XX:TieredStopAtLevel=1",)
_BATCH_EVENTS = 200
_BATCH_BYTES = 4_000_000


class Case(NamedTuple):
    title: str
    events: int
    """The small size, in the full preset."""


CASES = {
    "one_off_jobs": Case("One table written by one-off jobs", 2_000),
    "dated_inputs": Case("A new dated input on each run", 500),
    "partitions": Case("Partition names, each with a symlink to its table", 200),
    "unchanged_definition": Case("An unchanged definition, sent again", 1_000),
    "alternating_roles": Case("Role tags that alternate on runs", 500),
    "changing_tag": Case("A tag whose value differs on each run", 300),
    "stream": Case("A stream with a new input file in each event", 300),
    "alias_chain": Case("A chain of aliases", 100),
    "wide_definition": Case("An unchanged definition with 200 roles and 100 columns", 10),
}

_QUERY_SHAPE_EVENTS = {"readers": 2_000, "chain": 200}


class Cost(NamedTuple):
    wall: float
    server_cpu: float
    neo4j_cpu: float


@dataclass
class Deployment:
    """The server, and the Neo4j if it has one, that hold every shape at one of the two sizes."""

    scale: str
    server: Server
    neo4j: LocalNeo4j | None

    @contextmanager
    def running(self) -> Iterator[None]:
        with self.neo4j or nullcontext(), self.server:
            yield

    async def cost_of(self, event: bytes) -> Cost:
        """From the first byte sent until a query sees the event."""
        ours = Ours(self.server)
        request = ours.address.post("/api/v1/lineage", event)
        server_pids, neo4j_pids = self.server.pids(), [self.neo4j.pid] if self.neo4j else []
        server_before, neo4j_before, started = cpu_seconds(server_pids), cpu_seconds(neo4j_pids), perf_counter()
        await send(ours.address, [[request]], clients=1)
        await ours.await_visible()
        wall = perf_counter() - started
        return Cost(wall, cpu_seconds(server_pids) - server_before, cpu_seconds(neo4j_pids) - neo4j_before)


def size_of(shape: str, scale: str, sizes: Sizes) -> int:
    events = CASES[shape].events if shape in CASES else _QUERY_SHAPE_EVENTS[shape]
    return max(1, events * sizes.shape_percent // 100) * SCALES[scale]


def timed_events(shape: str, scale: str, sizes: Sizes) -> range:
    """The numbers of the events that are timed. They lie around the size, and those before them are loaded."""
    samples = min(sizes.shape_samples, size_of(shape, "small", sizes))
    first = size_of(shape, scale, sizes) - samples // 2
    return range(first, first + samples)


async def load(deployment: Deployment, sizes: Sizes, wanted: Collection[str] = SHAPES) -> None:
    for shape, event in SHAPES.items():
        if shape in wanted:
            await load_events(deployment, shape, event, timed_events(shape, deployment.scale, sizes).start)


async def load_events(deployment: Deployment, shape: str, event: Callable[[int], Json], count: int) -> None:
    ours, started = Ours(deployment.server), perf_counter()
    step = min(_BATCH_EVENTS, _BATCH_BYTES // len(orjson.dumps(event(0))))
    batches = (range(first, min(first + step, count)) for first in range(0, count, step))
    bodies = (orjson.dumps([event(number) for number in batch]) for batch in batches)
    await send(ours.address, ([ours.address.post("/api/v1/lineage/batch", body)] for body in bodies), clients=1)
    await ours.await_visible()
    say(f"  {shape}: {count:,} events loaded in {perf_counter() - started:.1f} s")


async def warm_up(deployments: list[Deployment], sizes: Sizes) -> None:
    """Gives both the same single events of every shape, in other namespaces."""
    say("  warming up")
    for shape, event in SHAPES.items():
        for number in range(len(timed_events(shape, "small", sizes))):
            for deployment in deployments:
                await deployment.cost_of(orjson.dumps(event(number, "warm-up")))


async def measure(shape: str, deployments: list[Deployment], sizes: Sizes, figures: Figures) -> None:
    numbers = {scale: timed_events(shape, scale, sizes) for scale in SCALES}
    costs: dict[str, list[Cost]] = {scale: [] for scale in SCALES}
    let_settle(sizes.settle_seconds)
    for turn in range(len(numbers["small"])):
        for deployment in deployments:
            event = SHAPES[shape](numbers[deployment.scale][turn])
            costs[deployment.scale].append(await deployment.cost_of(orjson.dumps(event)))
    for deployment in deployments:
        CHECKS[shape](Ours(deployment.server).query_blocking, numbers[deployment.scale].stop)
    for scale, samples in costs.items():
        timings = [_medians(samples[first::TIMINGS]) for first in range(min(TIMINGS, len(samples)))]
        found = with_spread(timings) | {"events": size_of(shape, scale, sizes)}
        figures |= named(f"shapes.{shape}.{scale}", found)
        say(
            f"  after {found['events']:,} events: {found['wall'] * 1000:.1f} ms, with CPU of "
            f"{found['server_cpu'] * 1000:.1f} ms in the server and {found['neo4j_cpu'] * 1000:.1f} ms in Neo4j"
        )


def _medians(samples: list[Cost]) -> Figures:
    return {
        "wall": median(cost.wall for cost in samples),
        "cpu": median(cost.server_cpu + cost.neo4j_cpu for cost in samples),
        "server_cpu": median(cost.server_cpu for cost in samples),
        "neo4j_cpu": median(cost.neo4j_cpu for cost in samples),
    }
