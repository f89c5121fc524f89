import pytest

from graph_lineage.openlineage.namespace_limits import overreach
from graph_lineage.openlineage.naming import Naming
from graph_lineage.openlineage.translation import Translator
from tests.support.events import ACL_PRODUCER, dataset, define, facet, grant, job_event, run_event, tag, write

THEIRS = ("hr", "pay")
COLUMN = (THEIRS, "a")
_NAMED = {"namespace": "hr", "name": "pay"}
_COPY = [
    {"name": "read", "source": {"namespace": "db", "name": "t"}, "outputs": ["a"]},
    {"name": "write", "destination": _NAMED, "inputs": ["a"]},
]


def beyond(event, patterns=("etl", "db"), namespace_map=None):
    translator = Translator(Naming(namespace_map or {}), "acl.role.")
    found = overreach(translator.translate(event), patterns, translator.naming)
    return found and found[0]


def reading(*inputs, **details):
    return run_event("j", inputs=inputs, outputs=["t"], **details)


CHANGES = {
    "job": run_event(("hr", "j")),
    "write": write("j", THEIRS),
    "failed write": write("j", THEIRS, state="FAIL"),
    "declared output": job_event("j", outputs=[THEIRS]),
    "definition": define(THEIRS, fields=["a"]),
    "drop": define(THEIRS, lifecycle="DROP"),
    "source": define(THEIRS, datasetType=facet(datasetType="source")),
    "rename": define("t", renamed_from=THEIRS),
    "rename without its old name": run_event("physical:rename", inputs=[THEIRS], outputs=["t"], producer=ACL_PRODUCER),
    "link to theirs": define("t", symlinks=[THEIRS]),
    "link from their input": reading(dataset(THEIRS, symlinks=["t"])),
    "link from our input": reading(dataset("s", symlinks=[THEIRS])),
    "job lineage": run_event("j", job_facets={"lineage": facet(entries=[_NAMED | {"inputs": []}])}),
    "operations": run_event("j", run_facets={"fieldOperations": facet(operations=_COPY)}),
    "virtual table": define("t", {"a": COLUMN}, datasetType=facet(datasetType="TABLE"), producer=ACL_PRODUCER),
    "reader's tags": reading(dataset(THEIRS, tags=[tag("public")])),
    "reader's grants": reading(dataset(THEIRS, tags=grant("all", visible=["a"]))),
    "reader's deletion": reading(dataset(THEIRS, schema={"_deleted": "TRUE"})),
    "reader's description": reading(_NAMED | {"inputFacets": {"documentation": facet(description="ours")}}),
    "two letter cases": reading(THEIRS, ("hr", "PAY")),
}


@pytest.mark.parametrize("event", CHANGES.values(), ids=CHANGES)
def test_a_change_needs_its_namespace(event):
    assert beyond(event) == "hr"
    assert beyond(event, ("etl", "db", "hr")) is None


def test_a_mount_links_two_namespaces():
    points = [{"mountPoint": "/mnt/x", "source": "s3://lake/x"}]
    mounts = {"environment-properties": facet(**{"environment-properties": {"mountPoints": points}})}
    event = write("j", ("dbfs", "/mnt/x/t"), run_facets=mounts)
    assert [beyond(event, ("etl", each)) for each in ("dbfs", "s3://lake", "*")] == ["s3://lake", "dbfs", None]


def test_reading_needs_no_namespace():
    read = dataset(THEIRS, fields=["a"], dataSource=facet(name="hr", uri="hr"), version=facet(datasetVersion="3"))
    parent = {"parent": facet(job={"namespace": "airflow", "name": "dag"}, run={"runId": "1"})}
    assert beyond(write("j", "t", {"a": COLUMN}, inputs=[read], run_facets=parent)) is None
    assert beyond(define("view", {"a": COLUMN}, datasetType=facet(datasetType="VIEW"), producer=ACL_PRODUCER)) is None


@pytest.mark.parametrize(
    ("pattern", "inside", "outside"),
    [
        ("postgres://db", "jdbc:postgresql://DB:5432/", "postgres://db:6543"),
        ("postgresql://*", "postgres://db:6543", "mysql://db"),
        ("s3a://team-*", "s3://team-a", "s3://teams"),
        ("snowflake://acme-*.snowflakecomputing.com", "snowflake://ACME-1", "snowflake://other"),
        ("kafka://b:9092", "b:9092", "b:9093"),
        ("postgres://app:***@db", "postgres://app:rotated@db", "postgres://db"),
        ("x://[::1]/?a", "x://[::1]/?a", "x://1/xa"),
        ("sales", "sales", "Sales"),
        ("new", "old", "older"),
        ("old", "new", "older"),
        ("ol*", "older", "old"),
    ],
)
def test_a_namespace_counts_as_identity_reads_it(pattern, inside, outside):
    found = [beyond(define((each, "t")), [pattern], {"old": "new"}) for each in (inside, outside)]
    assert found[0] is None and found[1]
