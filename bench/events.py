"""The warehouse's runs as OpenLineage events. A job's JSON is written once; a run only fills in its id and times."""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta
from hashlib import blake2b
from typing import Any, NamedTuple
from uuid import UUID

import orjson

from bench.warehouse import HOPS, Column, Job, Table, Warehouse

PRODUCER = "https://example.com/graph-lineage/bench"
SPEC = "https://openlineage.io/spec"
_FIRST_RUN = datetime(2015, 1, 1, tzinfo=UTC)


class Run(NamedTuple):
    id: str
    events: tuple[bytes, ...]
    """START, then COMPLETE."""


def hour_of(run_number: int) -> datetime:
    """Every job runs once an hour."""
    return _FIRST_RUN + timedelta(hours=run_number)


class History:
    """Hands out each job's next run, and remembers how many it has had."""

    def __init__(self, warehouse: Warehouse) -> None:
        self.warehouse = warehouse
        self.runs_of: dict[Job, int] = {}
        self._templates: dict[Job, tuple[int, bytes, bytes]] = {}

    @property
    def run_count(self) -> int:
        return sum(self.runs_of.values())

    def rounds(self, jobs: Iterable[Job], count: int = 1) -> Iterator[Run]:
        jobs = list(jobs)
        return (self.next_run(job) for _ in range(count) for job in jobs)

    def next_run(self, job: Job) -> Run:
        number = self.runs_of.get(job, 0)
        self.runs_of[job] = number + 1
        return self.run(job, number, job.version(number))

    def run(self, job: Job, number: int, version: int) -> Run:
        if job not in self._templates or self._templates[job][0] != version:
            self._templates[job] = (version, *_templates(self.warehouse, job, version))
        _, start, complete = self._templates[job]
        digest = blake2b(f"{self.warehouse.name}/{job.name}/{number}".encode(), digest_size=16).digest()
        run_id = str(UUID(bytes=digest, version=4))
        hour = hour_of(number)
        started = hour + timedelta(minutes=4 * job.layer, milliseconds=digest[0] * 97)
        ended = started + timedelta(seconds=30, milliseconds=digest[1] * 389)
        nominal = facet("NominalTimeRunFacet", nominalStartTime=hour, nominalEndTime=hour_of(number + 1))
        run = {"runId": run_id, "facets": {"nominalTime": nominal}}
        return Run(run_id, (_event("START", started, run, start), _event("COMPLETE", ended, run, complete)))


def _event(kind: str, time: datetime, run: dict[str, Any], template: bytes) -> bytes:
    head = orjson.dumps({"eventType": kind, "eventTime": time, "run": run})
    return b"".join((head[:-1], b",", template))


def _templates(warehouse: Warehouse, job: Job, version: int) -> tuple[bytes, bytes]:
    """Both events from the job onwards. Both list every dataset with its schema; COMPLETE adds lineage and tags."""
    sources = job.sources_in(version)
    output = _dataset(warehouse, job.output)
    event = {
        "job": {
            "namespace": warehouse.name,
            "name": job.name,
            "facets": {"sql": facet("SQLJobFacet", query=sql_of(job, sources))},
        },
        "inputs": [_dataset(warehouse, table) for table in job.inputs],
        "outputs": [output],
        "producer": PRODUCER,
        "schemaURL": f"{SPEC}/2-0-2/OpenLineage.json#/$defs/RunEvent",
    }
    start = orjson.dumps(event)
    output["facets"]["columnLineage"] = column_lineage(warehouse.namespace, job, sources)
    if job.layer == HOPS:
        output["facets"]["tags"] = _role_tags(job.output)
    return start[1:], orjson.dumps(event)[1:]


def facet(kind: str, **content: Any) -> dict[str, Any]:
    return {"_producer": PRODUCER, "_schemaURL": f"{SPEC}/facets/1-0-0/{kind}.json", **content}


def _dataset(warehouse: Warehouse, table: Table) -> dict[str, Any]:
    fields = [{"name": name, "type": kind} for name, kind in table.types.items()]
    schema = facet("SchemaDatasetFacet", fields=fields)
    return {"namespace": warehouse.namespace, "name": table.name, "facets": {"schema": schema}}


def column_lineage(namespace: str, job: Job, sources: dict[str, list[Column]]) -> dict[str, Any]:
    def source(column: Column, kind: str, subtype: str) -> dict[str, Any]:
        step = {"type": kind, "subtype": subtype, "description": "", "masking": False}
        return {"namespace": namespace, "name": column.table, "field": column.name, "transformations": [step]}

    fields = {}
    for target, columns in sources.items():
        subtype = "IDENTITY" if len(columns) == 1 else "TRANSFORMATION"
        fields[target] = {"inputFields": [source(column, "DIRECT", subtype) for column in columns]}
    keys = [source(column, "INDIRECT", "JOIN") for column in job.join_keys]
    return facet("ColumnLineageDatasetFacet", fields=fields, dataset=keys)


def _role_tags(table: Table) -> dict[str, Any]:
    tags = []
    for role, masked_every in (("analyst", 4), ("finance", 9)):
        tags.append({"key": f"acl.role.{role}", "value": "select"})
        for place, name in enumerate(table.types, start=1):
            seen = "visible" if place % masked_every else "masked"
            tags.append({"key": f"acl.role.{role}", "value": seen, "field": name})
    return facet("TagsDatasetFacet", tags=tags)


def sql_of(job: Job, sources: dict[str, list[Column]]) -> str:
    alias = {table.name: f"t{place}" for place, table in enumerate(job.inputs)}
    selected = []
    for target, columns in sources.items():
        terms = ", ".join(f"{alias[column.table]}.{column.name}" for column in columns)
        selected.append(f"{terms if len(columns) == 1 else f'COALESCE({terms})'} AS {target}")
    joins = "".join(
        f" JOIN {table.name} {alias[table.name]} ON {alias[table.name]}.id = t0.id" for table in job.inputs[1:]
    )
    return f"INSERT INTO {job.output.name} SELECT {', '.join(selected)} FROM {job.inputs[0].name} t0{joins}"
