"""What each facet means."""

from tests.support import events as ol
from tests.support import questions as ask
from tests.support.events import define, facet, source, write

STEPS = "transformations { type subtype description masking }"


def explicit(name, field=None, **more):
    return {**ol.dataset_ref(name), "type": "DATASET", **({"field": field} if field else {}), **more}


def feeders(server, name):
    return sorted(edge["source"]["name"] for edge in ask.dataset_lineage(server, name, depth=1)["edges"])


def test_transformations_decide_what_is_direct(server):
    mixed = source("s.mixed", "AGGREGATION", description="sum(mixed)")
    mixed["transformations"].append({"type": "INDIRECT", "subtype": "FILTER"})
    secret = source("s.secret", "TRANSFORMATION", masking=True)
    inputs = [mixed, source("s.unsaid", None), source("s.sorted", "SORT", type="INDIRECT"), secret]
    server.send(write("load", "t", {"x": inputs}, keys=["s.key"]))
    edges = {edge["source"]["name"]: edge for edge in ask.lineage(server, "t.x", edge_details=STEPS)["edges"]}
    assert {name: (it["direct"], it["wholeDataset"], it["masking"]) for name, it in edges.items()} == {
        "mixed": (True, False, False),
        "unsaid": (True, False, False),
        "sorted": (False, False, False),
        "secret": (True, False, True),
        "key": (False, True, False),
    }
    assert edges["mixed"]["transformations"] == [
        {"type": "DIRECT", "subtype": "AGGREGATION", "description": "sum(mixed)", "masking": False},
        {"type": "INDIRECT", "subtype": "FILTER", "description": None, "masking": False},
    ]
    assert ask.reached(server, "t.x", indirect=False) == {"s.mixed", "s.unsaid", "s.secret"}


def test_the_older_form_of_column_lineage(server):
    def column(kind):
        inputs = [{"namespace": "db", "name": "s", "field": "x"}]
        return {"inputFields": inputs, "transformationType": kind, "transformationDescription": f"is {kind}"}

    server.send(define("t", columnLineage=facet(fields={"copy": column("IDENTITY"), "hash": column("MASKED")})))
    edges = ask.lineage(server, "s.x", "FORWARD", edge_details=STEPS)["edges"]
    found = {
        it["target"]["name"]: (it["direct"], it["masking"], it["transformations"][0]["description"]) for it in edges
    }
    assert found == {"copy": (True, False, "is IDENTITY"), "hash": (True, True, "is MASKED")}


def test_the_lineage_facet_of_a_dataset_outranks_column_lineage(server):
    key = explicit("b", "key", transformations=[{"type": "INDIRECT", "subtype": "FILTER"}])
    lineage = facet(inputs=[explicit("b"), key], fields={"x": {"inputs": [explicit("b", "x")]}})
    server.send(write("load", "t", lineage=lineage, inputs=["a", "b"], state="START", run="r", at=1))
    server.send(write("load", "t", {"x": "a.x"}, run="r", at=2))
    assert ask.reached(server, "t.x") == {"b.x", "b.key"}
    assert feeders(server, "t") == ["b"]


def test_the_lineage_facet_of_a_job_says_which_input_feeds_which_output(server):
    entries = [
        explicit("c", inputs=[explicit("a")], fields={"x": {"inputs": [explicit("a", "x")]}}),
        explicit("d", inputs=[explicit("b")]),
        explicit("e", inputs=[]),
    ]
    server.send(ol.run_event("split", inputs="ab", outputs="cde", job_facets={"lineage": facet(entries=entries)}))
    server.send(ol.run_event("plain", inputs="ab", outputs="f"))
    assert [feeders(server, name) for name in "cdef"] == [["a"], ["b"], [], ["a", "b"]]
    assert ask.reached(server, "c.x") == {"a.x"}


def test_descriptive_facets_reach_the_catalogue(server):
    owners, custom = facet(owners=[{"name": "team:finance"}]), facet(rows=[1, 2.5, None, {"big": 2**53}])
    columns = facet(fields=[{"name": "z", "type": "INT", "description": "Last"}, {"name": "a"}])
    described = {"documentation": facet(description="Orders"), "datasetType": facet(datasetType="VIEW")}
    tags = [ol.tag("tier", "gold"), ol.tag("pii", field="z")]
    server.send(define("t", schema=columns, tags=tags, ownership=owners, custom=custom, **described))
    fields = "fields { name type description tags { key source } }"
    found = ask.dataset(server, "t", f"description type facets tags {{ key value }} {fields}")
    assert (found["description"], found["type"]) == ("Orders", "VIEW")
    assert found["tags"] == [{"key": "tier", "value": "gold"}]
    assert found["fields"] == [
        {"name": "z", "type": "INT", "description": "Last", "tags": [{"key": "pii", "source": "TESTS"}]},
        {"name": "a", "type": None, "description": None, "tags": []},
    ]
    assert found["facets"]["ownership"]["owners"] == owners["owners"]
    assert found["facets"]["custom"]["rows"] == custom["rows"]


def test_run_and_job_facets_reach_the_catalogue(server):
    def link(name):
        return {"run": {"runId": f"{name} run"}, "job": {"namespace": ol.JOBS, "name": name}}

    facets = {
        "parent": facet(**link("task"), root=link("dag")),
        "errorMessage": facet(message="out of memory"),
        "duckdb_acl": facet(subject="svc-load", roles=["loader"], truncated=True),
        "nominalTime": facet(nominalStartTime=ol.time(0)),
    }
    server.send(ol.run_event("task", run="task run"))
    server.send(ol.run_event("query", "FAIL", run_facets=facets, job_facets={"sql": facet(query="SELECT 1")}))
    run = "state error subject roles approximate facets parent { id job { name } }"
    job = ask.job(server, "query", f"sql parent {{ name }} latestRun {{ {run} }}")
    assert job["latestRun"].pop("facets")["nominalTime"]["nominalStartTime"] == ol.time(0)
    assert job == {
        "sql": "SELECT 1",
        "parent": {"name": "task"},
        "latestRun": {
            "state": "FAIL",
            "error": "out of memory",
            "subject": "svc-load",
            "roles": ["loader"],
            "approximate": True,
            "parent": {"id": "task run", "job": {"name": "task"}},
        },
    }


def test_a_later_facet_replaces_an_absent_one_stays_and_a_deleted_one_goes(server):
    def both(at, **facets):
        return [define("t", at=at, **facets), ol.job_event("job", at=at, job_facets=facets)]

    first = both(1, changed=facet(a=1), stays=facet(a=1), goes=facet(a=1), documentation=facet(description="Old"))
    server.send(both(2, changed=facet(b=2), goes=facet(_deleted=True), documentation=facet(_deleted=True)))
    server.send(first)
    for facets in (ask.dataset(server, "t", "facets")["facets"], ask.job(server, "job", "facets")["facets"]):
        keys = {name: it.keys() - {"_producer", "_schemaURL"} for name, it in facets.items()}
        assert keys == {"changed": {"b"}, "stays": {"a"}}
    assert ask.dataset(server, "t", "description") == {"description": None}


def test_deleting_column_lineage_ends_its_edges(server):
    server.send([define("view", {"x": "s.x"}, at=1), define("view", columnLineage=facet(_deleted=True), at=2)])
    assert ask.reached(server, "view.x") == set()
    assert ask.reached(server, "view.x", at=1.5) == {"s.x"}


def test_a_malformed_facet_never_costs_the_event(server):
    read = """schema symlinks lifecycleStateChange tags datasetType dataSource documentation ownership lineage
        columnLineage parent jobType sql errorMessage duckdb_acl fieldOperations"""
    keys = """fields identifiers lifecycleStateChange previousIdentifier tags datasetType name uri description owners
        inputs entries dataset run job root processingType query message roles subject operations"""
    rubbish = ["text", 7, True, [], [None], [[1]], {"x": 1}, [{"name": 5, "key": [], "namespace": {}}]]
    rubbish.append({"x": {"inputFields": [7, {}]}})
    shapes = [*rubbish, *(dict.fromkeys(keys.split(), it) for it in rubbish)]
    events = []
    for number, shape in enumerate(shapes):
        facets = dict.fromkeys(read.split(), shape)
        bad, defined = (ol.dataset_ref(f"{name}{number}") | {"facets": facets} for name in ("bad", "defined"))
        outputs = [ol.dataset(f"good{number}", {"x": "s.x"}), bad]
        events += [ol.run_event(f"job{number}", outputs=outputs, run_facets=facets, job_facets=facets)]
        events += [define("replaced") | {"dataset": defined}]
    server.send(events)
    assert server.status()["failedEvents"] == 0
    assert len(ask.reached(server, "s.x", "FORWARD")) == len(shapes)
    assert ask.dataset(server, "defined6", "facets")["facets"]["schema"] == {"x": 1}
    assert len(ask.runs(server, "error subject roles facets parent { id } job { sql facets }")) >= len(shapes)
    server.query("{ datasets { items { type description facets tags { key } fields { name } } } sources { alias } }")


def test_a_drop_ends_all_edges_and_a_truncate_those_of_earlier_runs(server):
    server.send([write("a", "t", {"x": "a.x"}, at=1), write("b", "t", {"x": "b.x"}, lifecycle="TRUNCATE", at=2)])
    server.send(write("c", "t", {"x": "c.x"}, at=3))
    server.send(write("d", "t", lifecycle="ALTER", at=4))
    assert ask.reached(server, "t.x") == {"b.x", "c.x"}
    server.send(write("d", "t", lifecycle="DROP", at=5))
    assert (ask.reached(server, "t.x"), ask.dataset(server, "t", "dropped")) == (set(), {"dropped": True})
    assert ask.reached(server, "t.x", window={}) == {"a.x", "b.x", "c.x"}
    server.send(write("a", "t", {"x": "a.x"}, lifecycle="CREATE", at=6))
    assert (ask.reached(server, "t.x"), ask.dataset(server, "t", "dropped")) == ({"a.x"}, {"dropped": False})


def test_a_drop_that_failed_drops_nothing(server):
    server.send([write("a", "t", {"x": "a.x"}, at=1), write("d", "t", lifecycle="DROP", state="START", run="r", at=2)])
    server.send(ol.run_event("d", "FAIL", run="r", at=3))
    assert (ask.reached(server, "t.x"), ask.dataset(server, "t", "dropped")) == ({"a.x"}, {"dropped": False})


def test_a_create_outranks_a_drop_of_the_same_instant(server):
    for number in range(6):
        view = {"name": f"view{number}", "at": 1, "producer": ol.ACL_PRODUCER}
        created = define(**view, columns={"x": "s.x"}, lifecycle="CREATE", tags=ol.grant("analyst", visible=["x"]))
        server.send([created, define(**view, lifecycle="DROP")][:: 1 if number % 2 else -1])
        assert ask.reached(server, f"view{number}.x") == {"s.x"}
        assert ask.visibility(server, f"view{number}.x", ["analyst"]) == "VISIBLE"


def test_a_rename_continues_the_lineage(server):
    server.send([write("report", "report", {"x": "new.x"}, at=3), write("rename", "new", renamed_from="old", at=2)])
    server.send(write("load", "old", {"x": "source.x"}, at=1))
    assert "source.x" in ask.reached(server, "report.x")
    assert "report.x" in ask.reached(server, "source.x", "FORWARD")
