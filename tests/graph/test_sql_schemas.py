"""SQL is read with the schemas that the graph held at its time, in whatever order the events come."""

import json
import random
import sys
from itertools import permutations

import pytest

from graph_lineage.graph.maintenance import contents, write_locked
from tests.maintenance.test_prune import prune
from tests.ops.helpers import assert_equals_a_clean_replay, storage_of
from tests.support import events as ol
from tests.support.histories import in_parts, shuffled
from tests.support.questions import dataset, field, lineage, reached
from tests.support.servers import wait_until


def start(name):
    sql = {"sql": ol.facet(query=f"INSERT INTO {name} SELECT amount AS total FROM raw")}
    inputs = [ol.dataset("raw", fields=["amount", "net"])]
    return ol.write(name, name, state="START", run="r", at=1, fields=["total"], inputs=inputs, job_facets=sql)


def test_sql_on_start_alone_is_read_once_the_run_completes_in_any_order(server):
    for number, order in enumerate([*permutations([[0], [1]]), [[0, 1]]]):
        name = f"orders_{number}"
        events = [start(name), ol.run_event(name, run="r", at=2)]
        for batch in order:
            server.send([events[each] for each in batch])
        edges = lineage(server, f"{name}.total", edge_details="inferred")["edges"]
        assert [(edge["source"]["name"], edge["inferred"]) for edge in edges] == [("amount", True)]


@pytest.mark.parametrize("engine", ["neo4j"])
def test_a_start_draws_no_guessed_edge_for_its_complete_to_withdraw(server, neo4j_database):
    server.send(start("orders"))
    assert neo4j_database.cypher("MATCH ()-[edge:FLOWS_TO]->() RETURN edge") == []
    server.send(ol.write("orders", "orders", {"total": "raw.net"}, run="r", at=2))
    assert reached(server, "orders.total") == {"raw.net"}


def sql_run(output, sql, inputs, at, job=None, **details):
    return ol.write(job or output, output, inputs=inputs, at=at, job_facets={"sql": ol.facet(query=sql)}, **details)


def sql_definition(output, sql, inputs, at):
    return ol.job_event(output, inputs=inputs, outputs=[output], at=at, job_facets={"sql": ol.facet(query=sql)})


def sources(server, field, **when):
    return reached(server, field, indirect=False, **when)


def field_names(server, name):
    return [each["name"] for each in dataset(server, name, "fields { name }")["fields"]]


def in_every_order(server, events_for):
    """Sends one history for each order, an event at a time, and gives the prefixes of their names."""
    orders = {f"o{number}_": order for number, order in enumerate(permutations(range(len(events_for("")))))}
    for step in zip(*([events_for(prefix)[it] for it in order] for prefix, order in orders.items()), strict=True):
        server.send(step)
    return list(orders)


@pytest.mark.parametrize("write", [sql_run, sql_definition])
@pytest.mark.slow(engine="neo4j")
def test_an_insert_by_position_goes_by_the_schemas_of_its_time_whenever_they_arrive(server, write):
    def events(p):
        return [
            ol.define(f"{p}a", fields=["x", "y"], at=1),
            ol.write("create", f"{p}t", fields=["first", "second"], at=2),
            write(f"{p}t", f"insert into {p}t select * from {p}a", [f"{p}a"], 3),
            ol.define(f"{p}a", fields=["y", "x"], at=4),
        ]

    for p in in_every_order(server, events):
        assert sources(server, f"{p}t.first") == {f"{p}a.x"}
        assert field(server, f"{p}t.x", "name") is None


@pytest.mark.slow(engine="neo4j")
def test_a_chain_of_stars_follows_a_late_schema_and_keeps_no_field_of_the_earlier_one(server):
    def events(p):
        return [
            ol.define(f"{p}a", fields=["old"], at=1),
            ol.define(f"{p}a", fields=["x", "y"], at=2),
            sql_run(f"{p}b", f"create table {p}b as select * from {p}a", [f"{p}a"], 3),
            sql_definition(f"{p}c", f"create view {p}c as select *, x + 1 as z from {p}b", [f"{p}b"], 4),
        ]

    for p in in_every_order(server, events):
        assert sources(server, f"{p}c.y") == {f"{p}b.y", f"{p}a.y"}
        assert sorted(field_names(server, f"{p}c")) == ["x", "y", "z"]


def test_a_symlink_from_another_event_gives_the_sql_its_table_and_its_schema(server):
    def events(p):
        folder = ("s3://lake", f"{p}data/7f3a")
        return [
            ol.define(f"{p}guests", fields=["email"], at=1),
            ol.write("register", folder, symlinks=[f"{p}guests"], at=2),
            sql_run(f"{p}t", f"create table {p}t as select * from {p}guests", [folder], 3),
        ]

    for p in in_every_order(server, events):
        assert sources(server, f"{p}t.email") == {f"{p}guests.email"}


def random_history(seed):
    chance, tables, events = random.Random(seed), ["s.a", "s.b", "s.c", "s.d"], []
    for at in chance.choices(range(1, 60), k=45):
        target, source, other = chance.sample(tables, 3)
        columns = chance.sample(["k", "x", "y", "z"], chance.randint(1, 3))
        sql = chance.choice(
            [
                f"create table {target} as select * from {source}",
                f"insert into {target} select * from {source}",
                f"insert into {target} select x, y from {source} where k > 1",
                f"create table {target} as select x from {source} join {other} using (k)",
                f"create table {target} as select y from (select y, z from {source}) q",
            ]
        )
        script, run = {"sql": ol.facet(query=sql)}, f"run {len(events)}"
        events += chance.choice(
            [
                [ol.define(target, fields=columns, at=at)],
                [ol.write("load", target, fields=columns, at=at, run=run)],
                [ol.write("drop", target, lifecycle="DROP", at=at, run=run)],
                [ol.write("link", ("s3://lake", target), symlinks=[target], fields=columns, at=at, run=run)],
                [sql_definition(target, sql, [source], at)],
                *[[sql_run(target, sql, [source], at, run=run)]] * 3,
                [sql_run(target, sql, [ol.dataset(source, fields=columns)], at, run=run)],
                [
                    ol.write(target, target, inputs=[source], state="START", at=at, run=run, job_facets=script),
                    ol.run_event(target, chance.choice(["COMPLETE", "COMPLETE", "FAIL"]), at=at + 2, run=run),
                ],
            ]
        )
    return events


def graph_of(server):
    with write_locked(server.service.engine) as execute:
        return set(contents(execute))


@pytest.mark.parametrize("seed", [1, *(pytest.param(it, marks=pytest.mark.slow) for it in range(2, 14))])
@pytest.mark.slow(engine="embedded")
def test_any_order_gives_the_same_graph(server, start_server, seed):
    events, at_once = random_history(seed), start_server()
    at_once.send(events)
    for part in in_parts(shuffled(events, seed), 9):
        server.send(part)
    assert server.status()["failedEvents"] == 0
    assert graph_of(server) ^ graph_of(at_once) == set()


def test_pruning_keeps_the_schema_that_a_run_was_read_with(start_server):
    server = start_server()
    loads = [ol.write("load", "a", fields=["x", "y"][:: (-1) ** at], at=at) for at in range(1, 10)]
    copies = [sql_run("t", "insert into t (p, q) select * from a", ["a"], at) for at in (4.1, 4.2, 4.3, 4.4, 4.5, 4.6)]
    server.send([*loads, *copies])
    server.stop()
    assert not prune(server, 50).startswith("Removed 0")
    assert_equals_a_clean_replay(*storage_of(server))
    assert sources(start_server(data_dir=server.settings.data_dir), "t.p") == {"a.x"}


def test_sql_that_waited_when_its_worker_could_not_start_is_read_after_a_restart(start_server, monkeypatch):
    server = start_server()
    server.send(sql_run("t", "create table t as select * from a", ["a"], 2))
    server.stop()
    with monkeypatch.context() as broken:
        broken.setattr(sys, "executable", "/no/such/python")
        server = start_server(data_dir=server.settings.data_dir)
        server.post("/api/v1/lineage", ol.define("a", fields=["x"], at=1))
        wait_until(lambda: "parses SQL cannot start" in server.http.get("/readyz").text, "the fault to be named")
        server.stop()
    assert sources(start_server(data_dir=server.settings.data_dir), "t.x") == {"a.x"}


def test_impact_lists_the_statements_that_only_name_a_column(server):
    def model(name, sql, columns):
        stated = {target: ol.source(source, None) for target, source in columns.items()}
        return ol.write(
            name, name, stated, at=3, job_facets={"sql": ol.facet(query=sql), **ol.job_type(integration="DBT")}
        )

    def impact(*arguments):
        nodes = json.loads(server.cli("impact", *arguments, "--format", "json").stdout)["nodes"][1:]
        return {(each["dataset"], each["field"], each["depth"], each["reference"]) for each in nodes}

    unused = "create table {} as with wide as (select x, y from {}) select x from wide"
    server.send(
        [
            sql_run("copy", "create table copy as select * from a", ["a"], 2),
            sql_run("narrow", unused.format("narrow", "copy"), ["copy"], 3),
            sql_run("mended", unused.format("mended", "a"), ["a"], 3),
            sql_run("mended", "create table mended as select x from a", ["a"], 5),
            model("filtered", "select x from a where y > 1", {"x": "a.x"}),
        ]
    )
    server.send([ol.define("a", fields=["x", "y", "gone"], at=0), ol.define("a", fields=["x", "y"], at=1)])
    now = {("copy", "y", 1, False), ("filtered", None, 1, True), ("narrow", None, 2, True)}
    assert impact("a", "y") == now
    assert impact("a", "y", "--at", ol.time(4)) == now | {("mended", None, 1, True)}
    assert impact("a", "y", "--depth", 1) == now - {("narrow", None, 2, True)}
    assert impact("a", "y", "--direct-only") == {("copy", "y", 1, False)}
    assert reached(server, "a.y", "FORWARD") == {"copy.y"}
    server.send(ol.define("a", fields=["x", "y", "gone"], at=1.5))
    server.send(ol.define("a", fields=["x", "y"], at=1.7))  # `copy` loses a field, and all its fields are drawn again.
    assert impact("a", "y") == now
