"""SQL, types, states and sources as they were. One graph holds every history, on each engine and in each order."""

import pytest

from tests.support.events import dataset, define, facet, field_ref, job_event, run_id, tag, time, window, write

HOST = "postgres://host:5432"


def sql(query):
    return {"sql": facet(query=query)}


def attach(namespace, alias, at, uri=HOST, lifecycle=None):
    kind, address = facet(datasetType="SOURCE", subType="POSTGRES"), facet(name=alias, uri=uri)
    return define((namespace, alias), at=at, datasetType=kind, dataSource=address, lifecycle=lifecycle)


def described(kind, text, owner):
    return {
        "datasetType": facet(datasetType=kind),
        "documentation": facet(description=text),
        "ownership": facet(owners=[{"name": owner}]),
    }


def declare(query, at):
    return job_event("declared", outputs=[dataset("d", {"x": "s.x"})], job_facets=sql(query), at=at)


EVENTS = [
    *(write("load", "t", {"x": "s.x"}, job_facets=sql(query), at=at) for at, query in ((1, "A"), (3, "B"), (5, "A"))),
    write("load", "t", {"x": "s.x"}, job_facets=sql("failed"), state="FAIL", at=6),
    write("load", "elsewhere", {"x": "s.x"}, job_facets=sql("latest"), at=7),
    write("load", "t", {"x": "s.x"}, at=9),
    write("slow", "late", {"x": "s.x"}, job_facets=sql("slow"), state="START", run=run_id("slow"), at=1),
    write("slow", "late", {"x": "s.x"}, run=run_id("slow"), at=8),
    write("secret", "copied", {"x": "s.x"}, job_facets=sql("copy from 'postgres://u:hunter2@h/db'"), at=1),
    *(declare(query, at) for at, query in ((1, "A"), (3, "B"), (5, "A"))),
    *(define("view", {"x": "s.x"}, at=at, **sql(query)) for at, query in ((1, "A"), (3, "B"), (5, "A"))),
    *(write(f"query {at}", "many", {"x": "s.x"}, job_facets=sql(f"Q{at}"), at=at) for at in range(1, 15)),
    write("fill", "tmp", {"x": "s.x"}, job_facets=sql("first fill"), at=1),
    write("build", "mart", {"x": "tmp.x"}, job_facets=sql("build"), at=2),
    define("tmp", lifecycle="DROP", at=3),
    write("fill", "tmp", {"x": "s.x"}, job_facets=sql("second fill"), at=4),
    write("fill", "tmp", {"x": "other.x"}, job_facets=sql("third fill"), at=5),
    # Types and states
    write("read", "out", {"x": "typed.a", "y": "typed.gone"}, at=0),
    define("typed", fields={"a": "INT", "gone": "DATE"}, tags=[tag("pii", field="a")], at=1),
    define("typed", at=1, **described("TABLE", "old", "ann")),
    define("typed", fields={"a": None}, at=3),
    write("run", "typed", {}, at=3, datasetType=facet(datasetType="FILE")),
    define("typed", fields={"a": "TEXT", "gone": "TIME"}, at=5, **described("VIEW", "new", "bob")),
    define("typed", lifecycle="DROP", at=7),
    define("typed", fields={"a": "BLOB"}, at=9, documentation=facet(_deleted=True)),
    # Sources
    *(attach("two", alias, 1, f"{HOST}/{alias}") for alias in ("shop", "crm")),
    attach("two", "crm", 3, lifecycle="DROP"),
    attach("two", "sales", 5, f"{HOST}/crm"),
    attach("two", "sales", 7, lifecycle="DROP"),
    attach("two", "shop", 9, f"{HOST}/store"),
    *(define(("two", name), at=0) for name in ("crm.public.leads", "shop.public.carts", "store.public.tills")),
    define(("one", "t"), at=0, dataSource=facet(name="a", uri=HOST)),
    attach("one", "a", 3, lifecycle="DROP"),
    attach("one", "b", 5),
    attach("one", "b", 7, lifecycle="DROP"),
]


def sql_of(server, field, **when):
    query = """query($field: FieldRef!, $dataset: DatasetRef!, $at: DateTime, $window: Window) {
      fieldLineage(field: $field, at: $at, window: $window) { edges { sql } }
      datasetLineage(dataset: $dataset, at: $at, window: $window) { edges { sql } } }"""
    start = field_ref(field)
    answer = server.query(query, field=start, dataset={"namespace": "db", "name": start["dataset"]}, **when)
    of_fields, of_datasets = ([edge["sql"] for edge in each["edges"]] for each in answer.values())
    assert of_fields == of_datasets
    return of_fields


def an_edge_has_the_sql_of_its_time(server):
    for field in ("t.x", "d.x", "view.x"):
        assert [sql_of(server, field, at=time(at)) for at in (2, 3, 8)] == [["A"], ["B"], ["A"]], field
        assert sql_of(server, field, window=window(0, 5)) == ["B"], field
    assert sql_of(server, "t.x") == [None]
    assert sql_of(server, "late.x", at=time(2)) == sql_of(server, "late.x", window=window(3, 4)) == ["slow"]
    assert [sql_of(server, "many.x", **when) for when in ({}, {"at": time(12)})] == [["Q14"], ["Q12"]]
    assert (sql_of(server, "mart.x"), sql_of(server, "tmp.x")) == (["build", "first fill"], ["third fill"])
    [hidden] = sql_of(server, "copied.x")
    job = server.query('{ job(namespace: "etl", name: "secret") { sql latestRun { sql facets } } }')["job"]
    assert "hunter2" not in hidden and job == {"sql": hidden, "latestRun": {"sql": hidden, "facets": {}}}
    query = """query($field: FieldRef!, $at: DateTime) {
      fieldPaths(source: {namespace: "db", dataset: "s", field: "x"}, target: $field, at: $at) { edges { sql } } }"""
    assert server.query(query, field=field_ref("t.x"), at=time(4))["fieldPaths"] == [{"edges": [{"sql": "B"}]}]


def fields_and_datasets_are_as_they_were(server):
    query = """query($field: FieldRef!, $at: DateTime, $window: Window) {
      fieldLineage(field: $field, at: $at, window: $window, depth: 1) {
        nodes { field { ...F } } edges { source { ...F } } } }
    fragment F on Field { type dataset { type description dropped } }"""

    def source_of(field, **when):
        trace = server.query(query, field=field_ref(field), **when)["fieldLineage"]
        [edge] = trace["edges"]
        assert edge["source"] == trace["nodes"][1]["field"]
        return edge["source"]["type"], *edge["source"]["dataset"].values()

    assert [source_of("out.x", at=time(at)) for at in (0, 2, 4, 6, 8, 10)] == [
        (None, None, None, False),
        ("INT", "TABLE", "old", False),
        ("INT", "TABLE", "old", False),
        ("TEXT", "VIEW", "new", False),
        ("TEXT", "VIEW", "new", True),
        source_of("out.x"),
    ]
    assert source_of("out.x") == source_of("out.x", window={}) == ("BLOB", "VIEW", None, False)
    assert source_of("out.y", window=window(0, 5)) == ("DATE", "TABLE", "old", False)
    answer = server.query(
        """query($at: DateTime) {
          dataset(namespace: "db", name: "typed") {
            type(at: $at) owners(at: $at) today: owners fieldCount(at: $at) fields { type(at: $at) } }
          taggedFields(key: "pii", at: $at, inherited: false) { items { type } } }""",
        at=time(2),
    )
    then = {"type": "TABLE", "owners": ["ann"], "today": ["bob"], "fieldCount": 2, "fields": [{"type": "INT"}]}
    assert answer == {"dataset": then, "taggedFields": {"items": [{"type": "INT"}]}}


def a_dataset_belongs_to_the_source_of_its_time(server):
    query = """query($at: DateTime) {
      sources(at: $at) { namespace alias attached uri datasets { name source { alias attached uri } } } }"""

    def hosted(namespace, at):
        found = [it for it in server.query(query, at=time(at))["sources"] if it["namespace"] == namespace]
        for each in found:
            assert all(it["source"].items() <= each.items() for it in each["datasets"])
        return {(it["alias"], it["attached"]): [each["name"].split(".")[0] for each in it["datasets"]] for it in found}

    assert hosted("two", 0) == {}
    assert hosted("two", 2) == {("crm", True): ["crm"], ("shop", True): ["shop"]}
    assert hosted("two", 4)["crm", False] == hosted("two", 6)["sales", True] == ["crm"]
    assert hosted("two", 6) == {("crm", False): [], ("sales", True): ["crm"], ("shop", True): ["shop"]}
    assert hosted("two", 10) == {("crm", False): [], ("sales", False): ["crm"], ("shop", True): ["shop", "store"]}
    assert [hosted("one", at) for at in (2, 4, 6, 8)] == [
        {("a", True): ["t"]},
        {("a", False): ["t"]},
        {("a", False): [], ("b", True): ["t"]},
        {("a", False): [], ("b", False): ["t"]},
    ]
    uris = [it["uri"] for at in (8, 9) for it in server.query(query, at=time(at))["sources"] if it["alias"] == "shop"]
    assert uris == [f"{HOST}/shop", f"{HOST}/store"]


@pytest.mark.parametrize("order", [1, -1], ids=["forwards", "reversed"])
def test_the_past_is_exact(server, order):
    events = sorted(EVENTS, key=lambda event: event["eventTime"])[::order]
    for start in range(0, len(events), 24):
        server.send(events[start : start + 24])
    assert server.status()["failedEvents"] == 0
    an_edge_has_the_sql_of_its_time(server)
    fields_and_datasets_are_as_they_were(server)
    a_dataset_belongs_to_the_source_of_its_time(server)
