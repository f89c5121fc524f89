from urllib.parse import quote

import pytest

from graph_lineage.facets import FieldOperations
from graph_lineage.settings import Settings
from tests.support.employees import employee_steps, load
from tests.support.events import define, facet, field_ref, run_event, source, tag, write
from tests.support.servers import ThreadedServer

ODD = ("s3://bucket", "a/lineage é")
ALWAYS = "start=0&end=now+1d"


def tidy_steps():
    steps = FieldOperations()
    row = steps.read("read", "messy", ["name", "note", "age"])
    steps.transform("forget", [row["note"]], [])
    steps.select_rows("adults", [row["age"]])
    steps.write("write", "tidy", [row["name"], steps.transform("uuid", [], ["id"])["id"]])
    return steps.facet()


@pytest.fixture(scope="module")
def cdap(tmp_path_factory):
    under_nightly = {"parent": facet(run={"runId": "night"}, job={"namespace": "etl", "name": "nightly"})}
    with ThreadedServer(Settings(data_dir=tmp_path_factory.mktemp("cdap"))) as server:
        server.send(
            [
                load("r1", 1500, state="START"),
                load("r1", 2600),
                load("r2", 2500, employee_steps(hr_path="/in/new")),
                load("r3", 3500, employee_steps(hr_path="/in/new")),
                load("t1", 1500, tidy_steps(), job="tidy"),
                write("copy", "b", {"x": "a.x"}, run="c1", run_facets=under_nightly, tags=[tag("level", "high", "x")]),
                write("sum", "c", {"y": source("b.x", "AGGREGATION", description="sum(x)")}, keys=["b.k"], run="s1"),
                define("v", {"z": "c.y"}),
                run_event("peek", inputs=["c"], run="p1"),
                write("odd", ODD, {"operations": "elsewhere.x"}),
                write("old", "before", {"n": "origin.n"}),
                write("move", "after", renamed_from="before", at=1),
            ]
        )
        yield server


def get(server, path, namespace="ns", times=ALWAYS):
    response = server.http.get(f"/v3/namespaces/{namespace}/{path}{'&' if '?' in path else '?'}{times}")
    assert response.status_code == 200, response.text
    return response.json()


def steps_of(answer):
    return [(step["from"], step["to"], step["operation"]["name"]) for step in answer]


@pytest.mark.parametrize(
    ("times", "runs"),
    [
        ("start=1500&end=2500", ["r1"]),
        ("start=1501&end=2501", ["r2"]),
        ("start=2501&end=3500", []),
        ("start=1500&end=1500", []),
        ("start=now-1h&end=now", []),
        ("start=0&end=9223372036854775807", ["r3", "r2", "r1"]),
    ],
)
def test_a_period_holds_the_runs_that_start_in_it(cdap, times, runs):
    assert [it["programRun"] for it in get(cdap, "datasets/HR/properties", times=times)] == runs
    assert get(cdap, "datasets/HR/lineage/fields", times=times) == (["body"] if runs else [])
    assert len(get(cdap, "datasets/HR/lineage/fields/body", times=times)["outgoing"]) == bool(runs)


def test_runs_are_grouped_by_their_steps_and_endpoint_properties(cdap):
    paths = get(cdap, "datasets/Employee/fields/ID/lineage", times="")["paths"]
    assert [(it["runs"], it["sources"][1]["properties"]["inputPath"]) for it in paths] == [
        (["r3", "r2"], "/in/new"),
        (["r1"], "/in/hr"),
    ]
    [person] = get(cdap, "datasets/Person/fields/body/lineage")["paths"]
    assert person["runs"] == ["r3", "r2", "r1"]
    sets = get(cdap, "datasets/Employee/lineage/fields/ID/operations")["incoming"]
    assert [[it["lastExecutedTimeInSeconds"] for it in each["programs"]] for each in sets] == [[3500], [1500]]
    [field] = get(cdap, "datasets/Employee/fields", times="start=2000&end=3000")
    assert field["properties"] == {"creation_time": 1500, "last_update_time": 2500, "last_modified_run": "r2"}


def test_unchanged_generated_dropped_and_filtering_fields(cdap):
    assert steps_of(get(cdap, "endpoints/tidy/fields/name/lineage?indirect=false")) == [("name", "name", "IDENTITY")]
    assert (None, "id", "uuid") in steps_of(get(cdap, "endpoints/tidy/fields/id/lineage"))
    assert ("age", "id", "adults") in steps_of(get(cdap, "endpoints/tidy/fields/id/lineage"))
    assert steps_of(get(cdap, "endpoints/messy/fields/note/lineage?direction=outgoing")) == [("note", None, "forget")]
    assert get(cdap, "datasets/messy/lineage/fields") == ["age", "name", "note"]
    assert get(cdap, "datasets/messy/lineage/fields/note?direction=forward") == {
        "outgoing": [{"dataset": None, "fields": []}]
    }
    ends = get(cdap, "datasets/messy/lineage/allfieldlineage")["outgoing"][-1]
    assert ends == {"entityId": None, "relations": [{"source": "note", "destination": None}]}


def test_plain_lineage_and_definitions_answer_too(cdap):
    assert steps_of(get(cdap, "endpoints/c/fields/y/lineage", "db")) == [("x", "y", "AGGREGATION"), ("k", "y", "JOIN")]
    assert get(cdap, "datasets/c/lineage/fields/y?indirect=false", "db")["incoming"][0]["fields"] == ["x"]
    [use] = get(cdap, "datasets/b/lineage/fields/x/operations", "db")["incoming"]
    assert [it["name"] for it in use["operations"]] == ["read a", "IDENTITY", "write b"]
    assert [use["programs"][0]["program"][key] for key in ("application", "program")] == ["nightly", "copy"]
    assert get(cdap, "datasets/after/lineage/fields", "db") == ["n"]


@pytest.mark.parametrize(("levels", "targets"), [(1, ["v"]), (2, ["v", "c"]), (9, ["v", "c", "b"])])
def test_levels(cdap, levels, targets):
    paths = get(cdap, f"datasets/v/columns/z/lineage?maxLevels={levels}", "db")["paths"]
    assert [it["targets"][0]["name"] for it in paths] == targets
    maps = get(cdap, f"endpoints/v/fields/lineage?level={levels}", "db")
    assert [it["destination"]["name"] for it in maps] == targets


def relations(server, path, namespace):
    found = get(server, path, namespace)["relations"]
    return {(it["data"].rpartition(".")[2], it["program"], *it["accesses"], *it["runs"]) for it in found}


def test_dataset_lineage_collapses_and_rolls_up(cdap):
    assert len(relations(cdap, "datasets/HR/lineage", "ns")) == 9
    collapsed = relations(cdap, "datasets/HR/lineage?collapse=run&collapse=access", "ns")
    assert ("HR", "workflows.ns.hr.load", "read", "r1", "r2", "r3") in collapsed
    copy = "workflows.etl.nightly.copy"
    assert relations(cdap, "datasets/a/lineage?levels=1", "db") == {
        ("a", copy, "read", "c1"),
        ("b", copy, "write", "c1"),
    }
    assert {
        ("a", "workflows.etl.nightly.nightly", "read", "night"),
        ("c", "workflows.etl.peek.peek", "read", "p1"),
        ("v", "workflows.db.v.definition", "write"),
    } < relations(cdap, "datasets/a/lineage?rollup=workflow", "db")


def test_names_may_hold_slashes_and_route_words(cdap):
    namespace, name = (quote(part, safe="") for part in ODD)
    answer = get(cdap, f"datasets/{name}/lineage/fields/operations?direction=incoming", namespace)
    assert answer == {
        "incoming": [{"dataset": {"entity": "DATASET", "namespace": "db", "dataset": "elsewhere"}, "fields": ["x"]}]
    }


def test_an_unknown_dataset_or_field_is_empty(cdap):
    for path in ("fields", "properties", "lineage/fields", "fields/lineage"):
        assert get(cdap, f"datasets/nothing/{path}") == []
    assert get(cdap, "datasets/nothing/lineage")["relations"] == []
    assert get(cdap, "datasets/nothing/lineage/allfieldlineage")["fields"] == []
    for name in ("nothing", "Employee"):
        assert get(cdap, f"datasets/{name}/fields/f/lineage")["paths"] == []
        for path in ("f", "f/operations"):
            assert get(cdap, f"datasets/{name}/lineage/fields/{path}") == {"incoming": [], "outgoing": []}


@pytest.mark.parametrize(
    ("path", "status", "cause"),
    [
        ("lineage/fields?end=now", 400, "start is required"),
        ("lineage?start=2&end=1", 400, "after end"),
        ("fields?start=yesterday", 400, "start must be"),
        (f"lineage/fields/ID?direction=up&{ALWAYS}", 400, "direction must be"),
        (f"lineage?levels=0&{ALWAYS}", 400, "levels must be"),
        (f"lineage?collapse=all&{ALWAYS}", 400, "collapse must be"),
        (f"lineage?rollup=app&{ALWAYS}", 400, "rollup must be"),
        (f"lineage/fields?includeCurrent=yes&{ALWAYS}", 400, "true or false"),
        ("columns/ID/metadata?scope=all", 400, "scope must be"),
        ("columns/nothing/metadata", 404, "no field"),
        ("columns/ID/metadata/tags/pii", 405, "takes DELETE"),
        ("schema", 404, "no such CDAP route"),
    ],
)
def test_a_bad_request_says_why(cdap, path, status, cause):
    response = cdap.http.get(f"/v3/namespaces/ns/datasets/Employee/{path}")
    assert (response.status_code, cause in response.json()["error"]) == (status, True), response.text


def test_a_cut_list_of_runs_is_marked(cdap, monkeypatch):
    path = "/v3/namespaces/ns/datasets/HR/properties"
    assert "X-Lineage-Truncated" not in cdap.http.get(path).headers
    monkeypatch.setattr("graph_lineage.services.lineage.period.LARGEST_PAGE", 2)
    assert cdap.http.get(path).headers["X-Lineage-Truncated"] == "true"


def test_column_tags_and_properties_are_annotations(server):
    server.send(define("b", fields=["x"], tags=[tag("level", "high", "x")]))
    base = "/v3/namespaces/db/datasets/b/field/x/metadata"
    assert server.post(f"{base}/tags", ["pii", "a/b"]).status_code == 200
    assert server.post(f"{base}/properties", {"owner": "hr", "since": "2020"}).status_code == 200
    assert [server.post(f"{base}/tags", body).status_code for body in ({}, [1], ["acl.role.x"])] == [400] * 3
    assert server.http.get(f"{base}/tags").json() == ["a/b", "level", "pii"]
    assert server.http.get(f"{base}/properties?scope=system").json() == {"level": "high"}

    server.http.delete(f"{base}/tags/a%2Fb")
    server.http.delete(f"{base}/properties/since")
    [user] = server.http.get(f"{base.replace('field', 'columns')}?scope=user").json()
    assert (user["scope"], user["tags"], user["properties"]) == ("USER", ["pii"], {"owner": "hr"})
    query = "query($namespace: String!, $dataset: String!, $field: String!) {"
    query += " field(namespace: $namespace, dataset: $dataset, field: $field) { properties } }"
    assert server.query(query, **field_ref("b.x"))["field"]["properties"] == {"owner": "hr"}

    server.http.delete(base)
    assert server.http.get(f"{base}?responseFormat=v6").json() == {
        "tags": [{"name": "level", "scope": "SYSTEM"}],
        "properties": [{"name": "level", "value": "high", "scope": "SYSTEM"}],
    }


def test_a_period_may_be_open_ended(cdap):
    answer = get(cdap, "datasets/b/lineage/allfieldlineage", "db", f"start=0&end={2**63 - 1}")
    assert (answer["end-ts"], answer["fields"]) == (2**63 - 1, ["k", "x"])


def test_a_tags_scope_goes_by_who_stated_it_and_not_by_its_source(embedded_server):
    embedded_server.send(define("b", fields=["x"], tags=[tag("level", "high", "x") | {"source": "USER"}]))
    tags = "/v3/namespaces/db/datasets/b/field/x/metadata/tags"
    assert embedded_server.http.post(tags, content='["pii"]'.encode("utf-8-sig")).status_code == 200
    assert [embedded_server.http.get(f"{tags}?scope={it}").json() for it in ("system", "user")] == [["level"], ["pii"]]


def test_a_delete_is_not_acknowledged_by_a_graph_that_is_behind(start_server):
    server = start_server(read_wait=0)
    server.send(define("b", fields=["x"]))
    server.service.projector.stop()
    tags = "/v3/namespaces/db/datasets/b/field/x/metadata/tags"
    assert server.post(tags, ["pii"]).status_code == 200
    assert server.http.get(tags).headers["X-Lineage-Stale"] == "true"
    assert [server.http.delete(path).status_code for path in (tags, f"{tags}/pii")] == [503, 503]


def test_neighbours_and_their_fields_are_in_order_of_name(embedded_server):
    embedded_server.send(
        [write(f"job {name}", "out", {"y": f"{name}.p", "x": [f"{name}.q", f"{name}.p"]}) for name in "dbca"]
    )
    incoming = get(embedded_server, "datasets/out/lineage/fields/x", "db")["incoming"]
    assert [(it["dataset"]["dataset"], it["fields"]) for it in incoming] == [(name, ["p", "q"]) for name in "abcd"]
    incoming = get(embedded_server, "datasets/out/lineage/allfieldlineage", "db")["incoming"]
    assert [it["entityId"]["dataset"] for it in incoming] == [*"abcd"]
    assert [it["source"] + it["destination"] for it in incoming[0]["relations"]] == ["px", "py", "qx"]
