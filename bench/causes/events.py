"""The warehouse's days as OpenLineage events: one for each run, with its row count and its assertions."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from random import Random
from typing import Any
from uuid import UUID

import orjson

from bench.causes.job_profiles import JobProfile, domain_of, end_of_run, midnight
from bench.causes.planting import Plan, Trouble
from bench.events import PRODUCER, SPEC, column_lineage, facet, sql_of
from bench.warehouse import Job, Table

Json = dict[str, Any]
_NONE = Trouble()


class Days:
    def __init__(self, plan: Plan) -> None:
        self._plan, self._namespace = plan, plan.warehouse.namespace
        self._profiles = {job: JobProfile.of(plan.warehouse.seed, job) for job in plan.warehouse.jobs}
        self._tested: dict[str, set[str]] = {}
        for (table, _), trouble in plan.troubles.items():
            self._tested.setdefault(table, set()).update(trouble.failing)
        self._described: dict[Job, tuple[object, tuple[orjson.Fragment, orjson.Fragment]]] = {}
        self.runs = 0
        self.healthy: set[tuple[str, int]] = set()
        """The table and the day of each run that nothing was wrong with."""

    def events(self, count: int) -> Iterator[bytes]:
        """A domain at a time, as a batch with many runs of few jobs loads several times faster."""
        for domain, jobs in self._plan.domains.items():
            tables = (it for it in self._plan.warehouse.tables if it.name not in self._plan.writers)
            origins = [table for table in tables if domain_of(table) == domain]
            random = Random(f"{self._plan.warehouse.seed}/runs/{domain}")
            for day in range(count):
                yield from self._definitions(domain, origins, day)
                for job in jobs:
                    trouble = self._trouble(job.output, day)
                    if self._profiles[job].runs_on(day) and not trouble.skipped:
                        yield from self._runs(job, day, trouble, random)

    def _definitions(self, domain: str, origins: list[Table], day: int) -> Iterator[bytes]:
        """Of the domain's source, and of the tables that no job writes."""
        detached, time = self._plan.detached, midnight(day) + timedelta(minutes=30)
        if not day or ((domain, day) in detached) != ((domain, day - 1) in detached):
            kind = facet("DatasetTypeDatasetFacet", datasetType="SOURCE")
            change = _lifecycle("DROP" if (domain, day) in detached else "CREATE")
            yield self._definition(time, domain, datasetType=kind, **change)
        for table in origins:
            trouble = self._trouble(table, day)
            if not day or trouble != self._trouble(table, day - 1):
                facets = _lifecycle("DROP") if trouble.dropped else _schema(table, trouble) | _grants(trouble)
                yield self._definition(time, table.name, **facets)

    def _trouble(self, table: Table, day: int) -> Trouble:
        return self._plan.troubles.get((table.name, day), _NONE)

    def _definition(self, time: datetime, name: str, **facets: Json) -> bytes:
        return _event("DatasetEvent", time, dataset={"namespace": self._namespace, "name": name, "facets": facets})

    def _runs(self, job: Job, day: int, trouble: Trouble, random: Random) -> Iterator[bytes]:
        ended, (job_facets, facets) = end_of_run(job, day, random), self._facets(job, day, trouble)
        output = {"namespace": self._namespace, "name": job.output.name}

        def run(state: str, time: datetime, written: Json) -> bytes:
            self.runs += 1
            return _event(
                "RunEvent",
                time,
                eventType=state,
                run={"runId": UUID(int=random.getrandbits(128), version=4)},
                job={"namespace": self._plan.warehouse.name, "name": job.name, "facets": job_facets},
                inputs=[{"namespace": self._namespace, "name": table.name} for table in job.inputs],
                outputs=[written],
            )

        if trouble.fails or trouble.retried:
            yield run("FAIL", ended - timedelta(minutes=10), output)
        if not trouble.fails:
            rows = round(self._profiles[job].rows_on(day, random) * trouble.volume)
            reported = {"outputStatistics": facet("OutputStatisticsOutputDatasetFacet", rowCount=rows)}
            if tested := sorted(self._tested.get(job.output.name, ())):
                results = [
                    {"assertion": "not_null", "column": it, "success": it not in trouble.failing} for it in tested
                ]
                reported["dataQualityAssertions"] = facet("DataQualityAssertionsDatasetFacet", assertions=results)
            yield run("COMPLETE", ended, output | {"facets": facets, "outputFacets": reported})
            if trouble.is_healthy:
                self.healthy.add((job.output.name, day))

    def _facets(self, job: Job, day: int, trouble: Trouble) -> tuple[orjson.Fragment, orjson.Fragment]:
        """Those of the job and of its output, written once for as long as they stay the same."""
        state = job.version(day), trouble.types, trouble.sources, trouble.clause
        if job not in self._described or self._described[job][0] != state:
            sources = job.sources_in(job.version(day)) | trouble.sources
            of_job = {"sql": facet("SQLJobFacet", query=sql_of(job, sources) + trouble.clause)}
            # A column that is added holds a constant.
            constants = {name: [] for name in trouble.types if name not in sources}
            of_output = _schema(job.output, trouble)
            of_output["columnLineage"] = column_lineage(self._namespace, job, sources | constants)
            self._described[job] = (
                state,
                (orjson.Fragment(orjson.dumps(of_job)), orjson.Fragment(orjson.dumps(of_output))),
            )
        return self._described[job][1]


def _event(kind: str, time: datetime, **content: object) -> bytes:
    spec = f"{SPEC}/2-0-2/OpenLineage.json#/$defs/{kind}"
    return orjson.dumps({"eventTime": time, **content, "producer": PRODUCER, "schemaURL": spec})


def _lifecycle(change: str) -> Json:
    return {"lifecycleStateChange": facet("LifecycleStateChangeDatasetFacet", lifecycleStateChange=change)}


def _schema(table: Table, trouble: Trouble) -> Json:
    fields = [{"name": name, "type": kind} for name, kind in (table.types | trouble.types).items() if kind]
    return {"schema": facet("SchemaDatasetFacet", fields=fields)}


def _grants(trouble: Trouble) -> Json:
    roles = ["owner", *["loader"] * (not trouble.revoked), *["guest"] * trouble.shared]
    tags = [
        {"key": f"acl.role.{role}", **grant}
        for role in roles
        for grant in ({"value": "select"}, {"value": "visible", "field": "*"})
    ]
    return {"tags": facet("TagsDatasetFacet", tags=tags)}
