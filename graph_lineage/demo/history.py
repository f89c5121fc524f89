"""A month of runs. `nights[0]` is the midnight that began the latest night, and `nights[n]` is n days older."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from zlib import crc32

from graph_lineage.demo import incident, marts, sources, staging, wire
from graph_lineage.demo.tables import Table
from graph_lineage.demo.wire import Json, facet
from graph_lineage.model.names import JobName

NIGHTS = 30
NIGHT_ENDS = timedelta(hours=4)
CRM_RETIRED = 18
MD5_REPLACED = 14
REFUNDS_COUNTED = 4

_NIGHTLY = JobName("airflow", "nightly_warehouse")
_FAILURES = {
    (0, marts.product_margin.name): "division by zero: the new sample pack has no revenue",
    (11, marts.churn_risk.name): "canceling statement due to statement timeout",
}


def events(nights: Sequence[datetime], now: datetime) -> Iterator[Json]:
    for table in (*sources.SHOP_TABLES, sources.crm_contacts, sources.clicks):
        yield wire.dataset_event(nights[NIGHTS], wire.described(table))
    yield wire.dataset_event(nights[incident.BEGAN] - timedelta(hours=7), wire.described(incident.order_items))
    yield from _stream(nights, now)
    for age in range(NIGHTS):
        yield from _night(age, nights[age] + timedelta(hours=1))


def _stream(nights: Sequence[datetime], now: datetime) -> Iterator[Json]:
    name, table = JobName("flink", "page_views"), sources.page_views
    job, run = _job(name, table, "STREAMING", "FLINK"), wire.run_id(name, nights[NIGHTS])
    yield wire.run_event("START", nights[NIGHTS], job, run, inputs=[sources.clicks], outputs=[wire.described(table)])
    for checkpoint in (*nights[:NIGHTS], now):
        yield wire.run_event("RUNNING", checkpoint, job, run)


def _night(age: int, clock: datetime) -> Iterator[Json]:
    run = wire.run_id(_NIGHTLY, clock)
    job = wire.named(_NIGHTLY, jobType=facet(processingType="BATCH", integration="AIRFLOW", jobType="DAG"))
    parent = facet(run={"runId": run}, job=_NIGHTLY._asdict())
    yield wire.run_event("START", clock, job, run)
    for table in (*sources.RAW.values(), *staging.TABLES, *marts.TABLES):
        duration = timedelta(seconds=40 + crc32(table.name.encode()) % 200 + crc32(f"{age}{table.name}".encode()) % 45)
        yield from _task(_as_it_was(table, age), age, clock, clock + duration, parent)
        clock += duration + timedelta(seconds=5)
    yield wire.run_event("FAIL" if any(age == night for night, _ in _FAILURES) else "COMPLETE", clock, job, run)


def _as_it_was(table: Table, age: int) -> Table:
    if table is staging.customers and age > CRM_RETIRED:
        return staging.customers_with_crm
    if table is marts.customer_value and age > MD5_REPLACED:
        return marts.customer_value_with_md5
    if table is marts.orders and age > REFUNDS_COUNTED:
        return marts.orders_before_refunds
    return table


def _task(table: Table, age: int, start: datetime, end: datetime, parent: Json) -> Iterator[Json]:
    engine = "spark" if table.location else "dbt"
    name = JobName(engine, table.name.replace("raw.", "snapshot_").removeprefix("dwh."))
    job, run, inputs = _job(name, table, "BATCH", engine.upper()), wire.run_id(name, start), table.reads.values()
    planned = [wire.named(table.location or table.dataset)]
    yield wire.run_event("START", start, job, run, inputs=inputs, outputs=planned, parent=parent)
    if error := _FAILURES.get((age, table.name)):
        message = facet(message=error, programmingLanguage="SQL")
        yield wire.run_event("FAIL", end, job, run, inputs=inputs, outputs=planned, parent=parent, errorMessage=message)
    else:
        written = wire.described(table, lifecycleStateChange=wire.lifecycle("OVERWRITE"))
        written["outputFacets"] = incident.output_facets(table, age)
        yield wire.run_event("COMPLETE", end, job, run, inputs=inputs, outputs=[written], parent=parent)


def _job(name: JobName, table: Table, processing: str, integration: str) -> Json:
    return wire.named(
        name,
        sql=facet(query=table.sql()),
        jobType=facet(processingType=processing, integration=integration, jobType="JOB"),
        ownership=facet(owners=[{"name": table.owner, "type": "MAINTAINER"}]),
    )
