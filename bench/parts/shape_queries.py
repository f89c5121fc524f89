"""What a query costs on a hard shape, at one size and at ten times that size. Its answer is as large at both."""

from collections.abc import Callable
from statistics import median
from typing import Any, NamedTuple

import orjson

from bench import shapes as events
from bench.client import BenchError, ask
from bench.parts.shapes import Deployment, load_events, size_of
from bench.plan import Figures, Sizes
from bench.systems import Ours
from bench.timing import TIMINGS, let_settle, named, say, with_spread

_ASKS = 3
_SITE = "queries"


class Case(NamedTuple):
    title: str
    shape: str
    query: str
    is_right: Callable[[Any, int], bool]
    """Given the answer's one field, and the shape's size."""
    for_each_event: bool = False
    """Whether the answer grows with the shape, so that the time is divided by its size."""


def _dataset(name: str, selection: str) -> str:
    return f'{{ dataset(namespace: "{events.warehouse()}", name: "{name}") {{ {selection} }} }}'


def _trace(dataset: str, arguments: str, selection: str = "") -> str:
    field = f'{{namespace: "{events.warehouse()}", dataset: "{dataset}", field: "id"}}'
    nodes = "nodes { field { name dataset { name } } } edges { sourceId targetId } truncated"
    return f"{{ fieldLineage(field: {field}, {arguments}) {{ {nodes} {selection} }} }}"


CASES = {
    "page": Case(
        "`datasets(first: 10)` past a table's partition names",
        "partitions",
        f'{{ datasets(namespace: "{events.bucket()}", text: "clicks", first: 10) {{ items {{ name }} }} }}',
        lambda page, _: page["items"] == [{"name": "mart.clicks"}],
    ),
    "coverage": Case(
        "`lineageCoverage` of all the shapes",
        "partitions",
        "{ lineageCoverage { namespace tracedFields } }",
        lambda rows, _: any(row["tracedFields"] for row in rows),
    ),
    "readers": Case(
        "A forward trace with `limit: 10` from a table with many readers",
        "readers",
        _trace("core.dates", "direction: FORWARD, limit: 10"),
        lambda trace, size: len(trace["nodes"]) == min(10, size + 1),
    ),
    "writers": Case(
        "A trace with `limit: 2` of a table written by one-off jobs",
        "one_off_jobs",
        _trace("mart.payments", "direction: BACKWARD, limit: 2, window: {}"),
        lambda trace, _: len(trace["nodes"]) == 2,
    ),
    "chain": Case(
        "A trace of a whole chain, for each hop",
        "chain",
        _trace("chain.step_0", "direction: FORWARD, limit: 100000"),
        lambda trace, size: len(trace["edges"]) == size,
        for_each_event=True,
    ),
    "runs": Case(
        "A dataset's last ten runs",
        "changing_tag",
        _dataset("mart.invoices", "runs { id }"),
        lambda dataset, size: min(10, size // 2) <= len(dataset["runs"]) <= 10,
    ),
    "jobs": Case(
        "A dataset's writers and readers",
        "changing_tag",
        _dataset("mart.invoices", "writers { name } readers { name }"),
        lambda dataset, _: dataset == {"writers": [{"name": "load_invoices"}], "readers": []},
    ),
    "failed_writes": Case(
        "A trace that looks for a dataset's failed writes",
        "changing_tag",
        _trace("mart.invoices", "direction: BACKWARD", "blindSpots { kind }"),
        lambda trace, _: len(trace["nodes"]) == 2 and {"kind": "ONLY_FAILED_RUNS"} not in trace["blindSpots"],
    ),
}
SHAPES = {case.shape for case in CASES.values()}


async def load(deployment: Deployment, sizes: Sizes) -> None:
    """The shapes that only queries are timed on."""
    for shape, event in events.QUERY_SHAPES.items():
        await load_events(deployment, shape, event, size_of(shape, deployment.scale, sizes))


async def measure(name: str, deployments: list[Deployment], sizes: Sizes, figures: Figures) -> None:
    """The two sizes take turns. An event before each query empties the server's cache."""
    case, seconds = CASES[name], {each.scale: list[float]() for each in deployments}
    let_settle(sizes.settle_seconds)
    for turn in range(1 + TIMINGS * _ASKS):  # The first lets Neo4j plan.
        for deployment in deployments:
            await deployment.cost_of(orjson.dumps(events.changing_tag(turn, f"{_SITE}-{name}")))
            ours, size = Ours(deployment.server), size_of(case.shape, deployment.scale, sizes)
            reply = await ask(ours.address, ours.address.post("/graphql", orjson.dumps({"query": case.query})))
            answer = orjson.loads(reply.body)
            if answer.get("errors") or not case.is_right(*answer["data"].values(), size):
                raise BenchError(f"wrong answer for {case.title}: {reply.body[:300]!r}")
            seconds[deployment.scale].append(reply.seconds / size if case.for_each_event else reply.seconds)
    for scale, (_, *timed) in seconds.items():
        found = with_spread([{"wall": median(timed[first::TIMINGS])} for first in range(TIMINGS)])
        figures |= named(f"queries.{name}.{scale}", found | {"events": size_of(case.shape, scale, sizes)})
        say(f"  {scale}: {found['wall'] * 1000:.2f} ms")
