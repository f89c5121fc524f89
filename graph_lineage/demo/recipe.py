"""A CDAP pipeline: cafés upload their orders as CSV, a Wrangler recipe cleans them, and a join adds the product."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from graph_lineage.demo import sources, wire
from graph_lineage.demo.tables import Table, columns
from graph_lineage.demo.wire import Json
from graph_lineage.facets import FieldOperations
from graph_lineage.importers.wrangler.export import read_export
from graph_lineage.importers.wrangler.pipelines import plan_pipeline
from graph_lineage.model.names import JobName
from graph_lineage.model.operations import Endpoint, Operation

NIGHTS = 7
JOB = JobName("cdap", "wholesale.DataPipelineWorkflow")
RECIPE = """\
parse-as-csv :body ',' false
drop :body
rename :body_1 :cafe
rename :body_2 :contact
rename :body_3 :product_id
rename :body_4 :bags
rename :body_5 :bag_price
titlecase :cafe
set-type :bags int
filter-row exp:{ bags <= 0 } true
parse-as-currency :bag_price :unit_price
set-column :total exp:{ bags * unit_price }
lowercase :contact
hash :contact 'SHA-256' true
generate-uuid :order_id
"""

uploads = Table(
    sources.LAKE, "uploads/cafe_orders", "team:wholesale", "Order sheets, as the cafés upload them.",
    columns("""
        offset | BIGINT  | | Position in the file
        body   | VARCHAR | | One line of CSV
    """),
    kind="FILE",
)  # fmt: skip
cafe_orders = Table(
    "postgres://warehouse:5432", "dwh.wholesale.cafe_orders", "team:wholesale", "What each café ordered.",
    columns("""
        order_id | VARCHAR
        cafe     | VARCHAR
        contact  | VARCHAR | | Hash of the buyer's address
        product  | VARCHAR
        bags     | INTEGER
        total    | NUMERIC | | Bags times the price of one
    """),
)  # fmt: skip
_TABLES = {"uploads": uploads, "products": sources.products, "warehouse": cafe_orders}


def events(nights: Sequence[datetime]) -> Iterator[Json]:
    """`nights[n]` is the midnight n days before the latest."""
    operations = plan_pipeline(read_export(json.dumps(_export()), {}), JOB.namespace).operations()
    job = wire.named(JOB, jobType=wire.facet(processingType="BATCH", integration="CDAP", jobType="PIPELINE"))
    yield wire.dataset_event(nights[NIGHTS], wire.described(uploads))
    for night in nights[:NIGHTS]:
        start = night + timedelta(minutes=20)
        run, inputs = wire.run_id(JOB, start), [uploads, sources.products]
        steps = FieldOperations(_placed(operation, night) for operation in operations).facet(wire.PRODUCER)
        yield wire.run_event("START", start, job, run, inputs=inputs)
        end, outputs = start + timedelta(minutes=3), [wire.described(cafe_orders)]
        yield wire.run_event("COMPLETE", end, job, run, inputs=inputs, outputs=outputs, fieldOperations=steps)


def _placed(operation: Operation, night: datetime) -> Operation:
    """An export has one namespace, and the demo's tables are in three."""
    if (table := _TABLES.get(operation.stage)) is None or operation.endpoint is None:
        return operation
    properties = (("path", f"{table.namespace}/{table.name}/{night:%Y-%m-%d}"),) if table is uploads else ()
    return replace(operation, endpoint=Endpoint(table.dataset, properties))


def _export() -> Json:
    selected = "clean.order_id, clean.cafe, clean.contact, products.title as product, clean.bags, clean.total"
    cleaned = ["order_id", "cafe", "contact", "product_id", "bags", "total"]
    stages = [
        _table_stage("uploads", "S3", "batchsource"),
        _table_stage("products", "Database", "batchsource"),
        _stage("clean", "Wrangler", "transform", cleaned, directives=RECIPE),
        _stage("join", "Joiner", "batchjoiner", [], selectedFields=selected, joinKeys="clean.product_id = products.id"),
        _table_stage("warehouse", "Database", "batchsink"),
    ]
    links = [("uploads", "clean"), ("clean", "join"), ("products", "join"), ("join", "warehouse")]
    return {"config": {"stages": stages, "connections": [{"from": source, "to": target} for source, target in links]}}


def _table_stage(name: str, plugin: str, kind: str) -> Json:
    table = _TABLES[name]
    return _stage(name, plugin, kind, [column.name for column in table.columns], referenceName=table.name)


def _stage(name: str, plugin: str, kind: str, fields: list[str], **properties: str) -> Json:
    schema = json.dumps({"type": "record", "fields": [{"name": field} for field in fields]})
    return {"name": name, "plugin": {"name": plugin, "type": kind, "properties": properties}, "outputSchema": schema}
