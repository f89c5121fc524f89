"""Hard shapes: histories that pile up on one table, job or run.

`SHAPES[name](number)` is that shape's event number `number`, counted from 0, as a dictionary. Shapes share no job or
dataset, so one graph can hold them all. A second argument, `site`, gives the same history in other namespaces.
"""

from collections.abc import Callable, Sequence
from hashlib import blake2b
from typing import Any
from uuid import UUID

from bench.events import PRODUCER, SPEC, facet, hour_of

Json = dict[str, Any]

SITE = "prod"
COLUMNS = ("id", "customer_id", "email", "country", "amount", "currency", "status", "channel", "created_at", "note")
WIDE_COLUMNS = (*COLUMNS, *(f"attribute_{number}" for number in range(90)))
ROLES = ("analyst", "finance")
MANY_ROLES = tuple(f"team_{number}" for number in range(200))


def one_off_jobs(number: int, site: str = SITE) -> Json:
    """Every statement is a job of its own, and all of them write one table."""
    source = _dataset(warehouse(site), "staging.payments")
    output = _copy(source, warehouse(site), "mart.payments")
    sql = f"INSERT INTO mart.payments SELECT {', '.join(COLUMNS)} FROM staging.payments WHERE id = {number}"
    return _run_event(number, site, one_off_job(number), source, output, sql=facet("SQLJobFacet", query=sql))


def dated_inputs(number: int, site: str = SITE) -> Json:
    """One job reads another table in each run."""
    source = _dataset(warehouse(site), dated_table(number))
    return _run_event(number, site, "load_orders", source, _copy(source, warehouse(site), "mart.orders"))


def partitions(number: int, site: str = SITE) -> Json:
    """Each run writes a new partition's path, with a symlink to the one table."""
    source = _dataset(warehouse(site), "staging.clicks")
    output = _copy(source, bucket(site), partition(number), symlinks=_symlink(warehouse(site), "mart.clicks"))
    return _run_event(number, site, "load_clicks", source, output)


def unchanged_definition(number: int, site: str = SITE) -> Json:
    """A view's definition, with two roles, is sent every hour."""
    return _definition(number, site, "customers", COLUMNS, ROLES)


def alternating_roles(number: int, site: str = SITE) -> Json:
    """Even runs mask `email` from the roles, and odd runs show it."""
    source = _dataset(warehouse(site), "staging.contacts")
    tags = _role_tags(ROLES, COLUMNS, masked=None if number % 2 else "email")
    return _run_event(number, site, "load_contacts", source, _copy(source, warehouse(site), "mart.contacts", tags=tags))


def changing_tag(number: int, site: str = SITE) -> Json:
    """Each run tags its output with its own batch id."""
    source = _dataset(warehouse(site), "staging.invoices")
    tags = facet("TagsDatasetFacet", tags=[{"key": "batch_id", "value": str(number), "source": "USER"}])
    return _run_event(number, site, "load_invoices", source, _copy(source, warehouse(site), "mart.invoices", tags=tags))


def stream(number: int, site: str = SITE) -> Json:
    """One run that never ends reports a new input file in each event."""
    source = _dataset(bucket(site), stream_file(number))
    output = _copy(source, warehouse(site), "mart.shipments")
    job_type = facet("JobTypeJobFacet", processingType="STREAMING", integration="SPARK", jobType="JOB")
    event = _run_event(number, site, "stream_shipments", source, output, jobType=job_type)
    return event | {"eventType": "RUNNING" if number else "START", "run": {"runId": stream_run_id(site)}}


def alias_chain(number: int, site: str = SITE) -> Json:
    """Each definition links its name to the next, so that all the names are one dataset."""
    link = _symlink(warehouse(site), alias(number + 1))
    return _event(number, "DatasetEvent", dataset=_dataset(warehouse(site), alias(number), symlinks=link))


def wide_definition(number: int, site: str = SITE) -> Json:
    """A view's definition, with 200 roles and 100 columns, is sent every hour."""
    return _definition(number, site, "profiles", WIDE_COLUMNS, MANY_ROLES)


SHAPES: dict[str, Callable[..., Json]] = {
    "one_off_jobs": one_off_jobs,
    "dated_inputs": dated_inputs,
    "partitions": partitions,
    "unchanged_definition": unchanged_definition,
    "alternating_roles": alternating_roles,
    "changing_tag": changing_tag,
    "stream": stream,
    "alias_chain": alias_chain,
    "wide_definition": wide_definition,
}


def readers(number: int, site: str = SITE) -> Json:
    """Each view reads the one table."""
    source = _dataset(warehouse(site), "core.dates", COLUMNS[:1])
    return _event(number, "DatasetEvent", dataset=_copy(source, warehouse(site), f"views.dates_{number}"))


def chain(number: int, site: str = SITE) -> Json:
    """Each view reads the one before it."""
    source = _dataset(warehouse(site), f"chain.step_{number}", COLUMNS[:1])
    return _event(number, "DatasetEvent", dataset=_copy(source, warehouse(site), f"chain.step_{number + 1}"))


QUERY_SHAPES: dict[str, Callable[..., Json]] = {"readers": readers, "chain": chain}
"""Only queries are timed on these."""


def warehouse(site: str = SITE) -> str:
    return f"hive://{site}-metastore:9083"


def bucket(site: str = SITE) -> str:
    return f"s3://{site}-lake"


def one_off_job(number: int) -> str:
    return f"sql:{_digest(str(number)).hex()}"


def dated_table(number: int) -> str:
    return f"landing.orders_{hour_of(number):%Y%m%d%H}"


def partition(number: int) -> str:
    """With no `key=value` in it, so that each is a name of its own."""
    return f"mart/clicks/{hour_of(number):%Y/%m/%d/%H}"


def stream_file(number: int) -> str:
    return f"incoming/shipments-{number:06}.json"


def stream_run_id(site: str = SITE) -> str:
    return _run_id(site, "stream_shipments", 0)


def alias(number: int) -> str:
    return f"mart.accounts_v{number}"


def _event(number: int, kind: str, **content: Any) -> Json:
    schema_url = f"{SPEC}/2-0-2/OpenLineage.json#/$defs/{kind}"
    return {"eventTime": hour_of(number).isoformat(), **content, "producer": PRODUCER, "schemaURL": schema_url}


def _run_event(number: int, site: str, job: str, source: Json, output: Json, **job_facets: Json) -> Json:
    return _event(
        number,
        "RunEvent",
        eventType="COMPLETE",
        run={"runId": _run_id(site, job, number)},
        job={"namespace": site, "name": job, "facets": job_facets},
        inputs=[source],
        outputs=[output],
    )


def _definition(number: int, site: str, name: str, columns: Sequence[str], roles: Sequence[str]) -> Json:
    source = _dataset(warehouse(site), f"staging.{name}", columns)
    tags = _role_tags(roles, columns, masked="email")
    return _event(number, "DatasetEvent", dataset=_copy(source, warehouse(site), f"portal.{name}", tags=tags))


def _dataset(namespace: str, name: str, columns: Sequence[str] = COLUMNS, **facets: Json) -> Json:
    schema = facet("SchemaDatasetFacet", fields=[{"name": column, "type": "string"} for column in columns])
    return {"namespace": namespace, "name": name, "facets": {"schema": schema, **facets}}


def _copy(source: Json, namespace: str, name: str, **facets: Json) -> Json:
    """A dataset with the columns of `source`, each copied from it."""
    columns = [field["name"] for field in source["facets"]["schema"]["fields"]]
    identity = [{"type": "DIRECT", "subtype": "IDENTITY"}]
    origin = {"namespace": source["namespace"], "name": source["name"], "transformations": identity}
    fields = {column: {"inputFields": [origin | {"field": column}]} for column in columns}
    return _dataset(namespace, name, columns, columnLineage=facet("ColumnLineageDatasetFacet", fields=fields), **facets)


def _symlink(namespace: str, name: str) -> Json:
    return facet("SymlinksDatasetFacet", identifiers=[{"namespace": namespace, "name": name, "type": "TABLE"}])


def _role_tags(roles: Sequence[str], columns: Sequence[str], masked: str | None) -> Json:
    tags = []
    for role in roles:
        key = f"acl.role.{role}"
        tags.append({"key": key, "value": "select"})
        tags += [{"key": key, "value": "masked" if name == masked else "visible", "field": name} for name in columns]
    return facet("TagsDatasetFacet", tags=tags)


def _run_id(site: str, job: str, number: int) -> str:
    return str(UUID(bytes=_digest(f"{site}/{job}/{number}"), version=4))


def _digest(text: str) -> bytes:
    return blake2b(text.encode(), digest_size=16).digest()
