"""A small builder of OpenLineage events.

A dataset is "name" (in NAMESPACE) or (namespace, name). A field is "dataset.field", split at its first dot, or
(dataset, field) where names hold dots. A time is a number of hours after START, a datetime, or text sent as it is.

    write("load", "orders", {"total": ["raw.amount", "raw.tax"]}, keys=["raw.status"], at=2)
    define("view", {"total": "orders.total"}, fields=["total"], tags=grant("analyst", visible=["total"]), at=3)
"""

import uuid
from datetime import UTC, datetime, timedelta

NAMESPACE = "db"
JOBS = "etl"
PRODUCER = "https://example.com/tests"
ACL_PRODUCER = "https://example.com/acl-otel"
DBT_PRODUCER = "https://example.com/integration/dbt"
START = datetime(2026, 1, 1, tzinfo=UTC)
_SPEC = "https://openlineage.io/spec/2-0-2/OpenLineage.json#/$defs/"


def time(at):
    if isinstance(at, str):
        return at
    return (at if isinstance(at, datetime) else START + timedelta(hours=at)).isoformat()


def window(start=None, end=None):
    return {side: time(at) for side, at in (("start", start), ("end", end)) if at is not None}


def dataset_ref(name):
    namespace, name = (NAMESPACE, name) if isinstance(name, str) else name
    return {"namespace": namespace, "name": name}


def field_ref(field):
    """GraphQL's FieldRef."""
    owner, name = field.split(".", 1) if isinstance(field, str) else field
    owner = dataset_ref(owner)
    return {"namespace": owner["namespace"], "dataset": owner["name"], "field": name}


def facet(**content):
    return {"_producer": PRODUCER, "_schemaURL": _SPEC + "BaseFacet", **content}


def source(field, subtype="IDENTITY", *, type="DIRECT", masking=False, description=None):
    """An input field with one transformation, or with none if `subtype` is None."""
    ref = field_ref(field)
    step = {"type": type, "subtype": subtype, "masking": masking}
    if description is not None:
        step["description"] = description
    steps = [step] if subtype else []
    return {"namespace": ref["namespace"], "name": ref["dataset"], "field": ref["field"], "transformations": steps}


def column_lineage(columns, keys=()):
    """`columns` maps each output field to a field, a `source(...)`, or a list of either."""

    def sources(given, *how, **details):
        given = given if isinstance(given, list) else [given]
        return [it if isinstance(it, dict) else source(it, *how, **details) for it in given]

    fields = {target: {"inputFields": sources(given)} for target, given in columns.items()}
    return facet(fields=fields, dataset=sources(list(keys), "JOIN", type="INDIRECT"))


def schema(fields):
    """`fields` is a list of names, or maps each name to its type or to its own nested fields."""

    def entries(fields):
        typed = fields if isinstance(fields, dict) else dict.fromkeys(fields)
        return [entry(name, kind) for name, kind in typed.items()]

    def entry(name, kind):
        if isinstance(kind, dict | list):
            return {"name": name, "type": "struct", "fields": entries(kind)}
        return {"name": name, "type": kind} if kind else {"name": name}

    return facet(fields=entries(fields))


def tag(key, value="true", field=None):
    return {"key": key, "value": value, "source": "TESTS"} | ({"field": field} if field else {})


def grant(role, *, visible=(), masked=(), capabilities="select", rls=False):
    """The tags of one role. Add the lists of several roles together."""
    key = f"acl.role.{role}"
    return [
        tag(key, capabilities),
        *(tag(key, "visible", field) for field in visible),
        *(tag(key, "masked", field) for field in masked),
        *([tag(f"{key}.rls")] if rls else []),
    ]


def dataset(
    name, columns=None, *, keys=(), fields=None, tags=None, symlinks=(), lifecycle=None, renamed_from=None, **facets
):
    """A dataset as an event names it. Other keywords are facets, by their name on the wire."""
    if columns is not None or keys:
        facets["columnLineage"] = column_lineage(columns or {}, keys)
    if fields is not None:
        facets["schema"] = schema(fields)
    if tags is not None:
        facets["tags"] = facet(tags=list(tags))
    if symlinks:
        facets["symlinks"] = facet(identifiers=[dataset_ref(it) | {"type": "TABLE"} for it in symlinks])
    if renamed_from:
        previous = dataset_ref(renamed_from)
        facets["lifecycleStateChange"] = facet(lifecycleStateChange="RENAME", previousIdentifier=previous)
    elif lifecycle:
        facets["lifecycleStateChange"] = facet(lifecycleStateChange=lifecycle)
    return dataset_ref(name) | {"facets": facets}


def run_id(*label):
    return str(uuid.uuid5(uuid.NAMESPACE_OID, repr(label)))


def under(parent, root=None):
    """The run facets of a child of the run with this label."""

    def named(label):
        return {"job": {"namespace": JOBS, "name": "dag"}, "run": {"runId": run_id(label)}}

    return {"parent": facet(**named(parent), **({"root": named(root)} if root else {}))}


def job_type(processing="BATCH", **details):
    return {"jobType": facet(processingType=processing, **details)}


def job_event(job, *, inputs=(), outputs=(), at=0, job_facets=None, producer=PRODUCER):
    namespace, name = (JOBS, job) if isinstance(job, str) else job
    return _event("JobEvent", at, producer) | {
        "job": {"namespace": namespace, "name": name, "facets": job_facets or {}},
        "inputs": [it if isinstance(it, dict) else dataset(it) for it in inputs],
        "outputs": [it if isinstance(it, dict) else dataset(it) for it in outputs],
    }


def run_event(job, state="COMPLETE", *, run=None, at=0, run_facets=None, **details):
    """Without `run`, each job and time is a run of its own. `details` are those of `job_event`."""
    return job_event(job, at=at, **details) | {
        "schemaURL": _SPEC + "RunEvent",
        "eventType": state,
        "run": {"runId": run or run_id(job, time(at)), "facets": run_facets or {}},
    }


def write(
    job, output, columns=None, *, state="COMPLETE", run=None, at=0, inputs=None, run_facets=None, job_facets=None,
    producer=PRODUCER, **details,
):  # fmt: skip
    """A run that writes one dataset, and by default reads those that its lineage names. See `dataset`."""
    written = dataset(output, columns, **details)
    if inputs is None:
        lineage = written["facets"].get("columnLineage") or {}
        named = [it for entry in lineage.get("fields", {}).values() for it in entry["inputFields"]]
        inputs = dict.fromkeys((it["namespace"], it["name"]) for it in [*named, *lineage.get("dataset", ())])
    return run_event(
        job, state, run=run, at=at, inputs=inputs, outputs=[written], run_facets=run_facets, job_facets=job_facets,
        producer=producer,
    )  # fmt: skip


def define(name, columns=None, *, at=0, producer=PRODUCER, **details):
    """A DatasetEvent. See `dataset`."""
    return _event("DatasetEvent", at, producer) | {"dataset": dataset(name, columns, **details)}


def _event(kind, at, producer):
    return {"eventTime": time(at), "producer": producer, "schemaURL": _SPEC + kind}
