"""The two systems under test behind one interface: how to ask each a question, and how to read its answer."""

import asyncio
import csv
import subprocess
from collections.abc import Iterable
from time import monotonic
from typing import Any, Protocol
from urllib.parse import urlencode

import orjson

from bench.client import Address, BenchError, Reply, ask, ask_blocking
from bench.events import Run
from bench.processes import Server
from bench.warehouse import HOPS, Column, Edge, around

HUB_HOPS = 5
_STALLED_SECONDS = 300

_FIELD_LINEAGE = """query ($field: FieldRef!, $direction: Direction!, $depth: Int, $window: Window,
       $indirect: Boolean!, $limit: Int!) {
  fieldLineage(field: $field, direction: $direction, depth: $depth, window: $window,
               indirect: $indirect, limit: $limit) {
    nodes { depth field { id name type dataset { namespace name } } }
    edges { source { id } target { id } }
    truncated
  }
}"""
_DATASET_LINEAGE = """query ($dataset: DatasetRef!, $depth: Int!) {
  datasetLineage(dataset: $dataset, direction: BOTH, depth: $depth, limit: 100000) {
    nodes { depth dataset { id namespace name } }
    edges { source { id } target { id } job { namespace name } }
  }
}"""


class System(Protocol):
    name: str
    address: Address

    async def await_visible(self, run: Run) -> None:
        """Returns once a query sees this run, and everything acknowledged with it."""

    def before_reading(self) -> None:
        """Called between a load and the queries on it."""

    def empty_caches(self) -> None: ...

    def backward(self, namespace: str, start: Column) -> bytes: ...

    def field_edges(self, reply: Reply) -> set[Edge]: ...

    def around(self, namespace: str, table: str, has_writer: bool) -> bytes: ...

    def table_edges(self, reply: Reply, start: str) -> set[tuple[str, str]]: ...


def single_events(system: System, runs: Iterable[Run]) -> list[list[bytes]]:
    return [[system.address.post("/api/v1/lineage", event) for event in run.events] for run in runs]


class Ours:
    def __init__(self, server: Server) -> None:
        self.server = server
        self.name = "neo4j" if server.bolt else "embedded"
        self.address = Address(server.url)

    async def await_visible(self, run: Run | None = None) -> None:
        """Returns once nothing is pending, and a query sees `run` if one is given."""
        pending, progressed = -1, monotonic()
        while monotonic() < progressed + _STALLED_SECONDS:
            # This query waits for earlier events, so the loop does not load the server with polls.
            found = await self._query("query ($id: String!) { run(id: $id) { state } }", id=run.id if run else "none")
            status = (await self._query("{ status { pendingEvents failedEvents } }"))["status"]
            if status["failedEvents"]:
                raise BenchError(f"the server set aside {status['failedEvents']} events")
            if (not run or found["run"] == {"state": "COMPLETE"}) and not status["pendingEvents"]:
                return
            if status["pendingEvents"] != pending:
                pending, progressed = status["pendingEvents"], monotonic()
            await asyncio.sleep(0.002)
        raise BenchError(f"the last event is not visible, and {pending} events have been pending for minutes")

    def query_blocking(self, query: str, **variables: Any) -> Any:
        return _data(ask_blocking(self.address, self._request(query, **variables)))

    def before_reading(self) -> None:
        pass

    def empty_caches(self) -> None:
        self.server.stop()
        self.server.start()

    def batch(self, runs: Iterable[Run]) -> bytes:
        events = b",".join(event for run in runs for event in run.events)
        return self.address.post("/api/v1/lineage/batch", b"".join((b"[", events, b"]")))

    def backward(self, namespace: str, start: Column, window: dict[str, Any] | None = None) -> bytes:
        # Marquez does not store the keys of a whole write, so only direct edges are followed.
        return self._trace(
            namespace, start, direction="BACKWARD", depth=HOPS, window=window, indirect=False, limit=5000
        )

    def forward(self, namespace: str, start: Column) -> bytes:
        return self._trace(namespace, start, direction="FORWARD", indirect=True, limit=100_000)

    def with_blind_spots(self, request: bytes) -> bytes:
        """The same trace, also asking whether it is complete."""
        body = request.partition(b"\r\n\r\n")[2]
        return self.address.post("/graphql", body.replace(b"truncated", b"truncated complete blindSpots { kind }"))

    def is_complete(self, reply: Reply) -> bool:
        return bool(_data(reply)["fieldLineage"]["complete"])

    def impact_export(self, namespace: str, start: Column) -> bytes:
        asked = {"namespace": namespace, "dataset": start.table, "field": start.name, "format": "csv"}
        return self.address.get("/api/v1/export/impact?" + urlencode(asked))

    def exported(self, reply: Reply) -> set[Column]:
        if reply.status != 200:
            raise BenchError(f"an export was answered with {reply.status}: {reply.body[:300]!r}")
        return {
            Column(row["dataset"], row["field"]) for row in csv.DictReader(reply.body.decode("utf-8-sig").splitlines())
        }

    def field_edges(self, reply: Reply) -> set[Edge]:
        lineage = _data(reply)["fieldLineage"]
        columns = _columns(lineage)
        return {(columns[edge["source"]["id"]], columns[edge["target"]["id"]]) for edge in lineage["edges"]}

    def reached(self, reply: Reply) -> set[Column]:
        lineage = _data(reply)["fieldLineage"]
        if lineage["truncated"]:
            raise BenchError(f"the trace was cut: {lineage['truncated']}")
        return set(_columns(lineage).values())

    def around(self, namespace: str, table: str, has_writer: bool) -> bytes:
        return self._request(_DATASET_LINEAGE, dataset={"namespace": namespace, "name": table}, depth=HUB_HOPS)

    def table_edges(self, reply: Reply, start: str) -> set[tuple[str, str]]:
        lineage = _data(reply)["datasetLineage"]
        names = {node["dataset"]["id"]: node["dataset"]["name"] for node in lineage["nodes"]}
        return {(names[edge["source"]["id"]], names[edge["target"]["id"]]) for edge in lineage["edges"]}

    def _trace(self, namespace: str, start: Column, **arguments: Any) -> bytes:
        field = {"namespace": namespace, "dataset": start.table, "field": start.name}
        return self._request(_FIELD_LINEAGE, field=field, **arguments)

    def _request(self, query: str, **variables: Any) -> bytes:
        return self.address.post("/graphql", orjson.dumps({"query": query, "variables": variables}))

    async def _query(self, query: str, **variables: Any) -> Any:
        return _data(await ask(self.address, self._request(query, **variables)))


class Marquez:
    name = "marquez"

    def __init__(self, url: str, postgres: str | None) -> None:
        self.address = Address(url)
        self.postgres = postgres

    async def require_empty(self) -> None:
        if _json(await ask(self.address, self.address.get("/api/v1/events/lineage?limit=1")))["totalCount"]:
            raise BenchError("Marquez already holds events: start it on an empty database")

    async def await_visible(self, run: Run) -> None:
        """Marquez commits before it acknowledges, so there is nothing to wait for."""

    def before_reading(self) -> None:
        if self.postgres:
            self._sql("VACUUM ANALYZE")

    def empty_caches(self) -> None:
        """Marquez has none outside PostgreSQL."""

    def database_bytes(self) -> int:
        """Tables and indexes after a checkpoint. The write-ahead log is not part of this."""
        self._sql("CHECKPOINT")
        return int(self._sql("SELECT pg_database_size(current_database())"))

    def backward(self, namespace: str, start: Column) -> bytes:
        node = f"datasetField:{namespace}:{start.table}:{start.name}"
        return self.address.get("/api/v1/column-lineage?" + urlencode({"nodeId": node, "depth": HOPS}))

    def field_edges(self, reply: Reply) -> set[Edge]:
        graph = _json(reply)["graph"]
        columns = {node["id"]: Column(node["data"]["dataset"], node["data"]["field"]) for node in graph}
        return {(columns[edge["destination"]], columns[node["id"]]) for node in graph for edge in node["inEdges"]}

    def around(self, namespace: str, table: str, has_writer: bool) -> bytes:
        # Its depth counts jobs from the table's writer, or else from its reader: ask for no more than is needed.
        depth = HUB_HOPS if has_writer else HUB_HOPS - 1
        return self.address.get(
            "/api/v1/lineage?" + urlencode({"nodeId": f"dataset:{namespace}:{table}", "depth": depth})
        )

    def table_edges(self, reply: Reply, start: str) -> set[tuple[str, str]]:
        """Marquez walks without direction, so its answer is cut down to the question before it is compared."""
        jobs = [node["data"] for node in _json(reply)["graph"] if node["type"] == "JOB"]
        edges = {(read["name"], wrote["name"]) for job in jobs for read in job["inputs"] for wrote in job["outputs"]}
        return around(edges, start, HUB_HOPS)

    def _sql(self, statement: str) -> str:
        done = subprocess.run(["psql", "-XAtc", statement, str(self.postgres)], capture_output=True, text=True)
        if done.returncode:
            raise BenchError(f"psql failed: {done.stderr.strip()}")
        return done.stdout


def _json(reply: Reply) -> Any:
    if reply.status != 200:
        raise BenchError(f"a query was answered with {reply.status}: {reply.body[:300]!r}")
    return orjson.loads(reply.body)


def _data(reply: Reply) -> Any:
    answer = _json(reply)
    if answer.get("errors"):
        raise BenchError(f"a query failed: {answer['errors'][0]['message']}")
    return answer["data"]


def _columns(lineage: Any) -> dict[str, Column]:
    fields = (node["field"] for node in lineage["nodes"])
    return {field["id"]: Column(field["dataset"]["name"], field["name"]) for field in fields}
