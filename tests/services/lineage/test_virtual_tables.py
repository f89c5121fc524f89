"""duckdb-acl's runs name a virtual table, and their rows land in the table under it."""

from tests.services.access import asking
from tests.services.lineage.examples import check_examples
from tests.support import events as ol
from tests.support.questions import dataset_lineage, hops, reached


def virtual(name, columns, kind="TABLE", **details):
    typed = ol.facet(datasetType=kind)
    return ol.define(name, columns, fields=list(columns), producer=ol.ACL_PRODUCER, datasetType=typed, **details)


def insert(name, columns, at, **details):
    return ol.write(f"sql:{name}{at}", name, columns, at=at, producer=ol.ACL_PRODUCER, **details)


def dataset_edges(server, name, direction, **when):
    edges = dataset_lineage(server, name, direction, **when)["edges"]
    return {(edge["source"]["name"], edge["target"]["name"]) for edge in edges}


def renamed_and_computed_columns(server):
    computed = ol.source("physical.b", "TRANSFORMATION")
    yield [
        ol.define("people", fields=["ssn", "age"], tags=ol.grant("clerk", masked=["ssn", "age"])),
        virtual("inner", {"renamed": "physical.a", "computed": [computed, ol.source("rates.r", "TRANSFORMATION")]}),
        virtual("outer", {"again": "inner.renamed", "computed": "inner.computed"}),
        virtual("report", {"a": "physical.a", "b": "physical.b"}, tags=ol.grant("clerk", visible=["a", "b"])),
        insert("outer", {"again": "people.ssn", "computed": "people.age"}, 1),
    ]
    landed = {"outer.again": 1, "inner.renamed": 1, "physical.a": 1, "report.a": 2}
    for when in ({}, {"window": ol.window(0, 2)}, {"causal": True}):
        assert hops(server, "people.ssn", "FORWARD", **when) == landed
        assert hops(server, "report.a", **when) == {"physical.a": 1, "people.ssn": 2}
    for when in ({"at": 0.5}, {"window": ol.window(2, 3)}):
        assert reached(server, "report.a", **when) == {"physical.a"}
    assert reached(server, "report.b") == {"physical.b"}
    assert list(asking.exposures(server)) == [("clerk", "people.ssn", "report.a")]
    assert dataset_edges(server, "report", "BACKWARD") == {("people", "physical"), ("physical", "report")}
    assert {target for source, target in dataset_edges(server, "people", "FORWARD") if source == "people"} == {
        *("outer", "inner", "physical")
    }


def what_takes_no_writes(server):
    yield [
        virtual("view", {"x": "base.x"}, "VIEW"),
        insert("view", {"x": "feed.x"}, 1),
        ol.define("foreign", {"x": "base.x"}),
        insert("foreign", {"x": "feed.x"}, 1),
    ]
    assert reached(server, "base.x") == set()


def a_truncated_physical_table(server):
    yield [
        virtual("door", {"x": "store.x"}),
        insert("door", {"x": "early.x"}, 1),
        insert("store", None, 2, lifecycle="TRUNCATE"),
        insert("door", {"x": "late.x"}, 3),
    ]
    assert reached(server, "store.x", at=1.5) == {"early.x"}
    assert reached(server, "store.x") == {"late.x"}
    assert "store.x" not in reached(server, "early.x", "FORWARD")


def a_virtual_scratch_table(server):
    yield [
        *(virtual("scratch", {"x": "disk.x"}, at=10 * i, lifecycle="CREATE") for i in (1, 2)),
        *(insert("scratch", {"x": f"origin{i}.x"}, 10 * i + 1) for i in (1, 2)),
        *(insert(f"mart{i}", {"x": "scratch.x"}, 10 * i + 2) for i in (1, 2)),
        ol.define("scratch", lifecycle="DROP", at=13, producer=ol.ACL_PRODUCER),
    ]
    for i in (1, 2):
        assert reached(server, f"mart{i}.x") == {"scratch.x", "disk.x", f"origin{i}.x"}
        assert reached(server, f"origin{i}.x", "FORWARD") == {"scratch.x", "disk.x", f"mart{i}.x"}


def test_examples(server):
    check_examples(
        server, renamed_and_computed_columns, what_takes_no_writes, a_truncated_physical_table, a_virtual_scratch_table
    )
