import pytest

from tests.support import events as ol
from tests.support.questions import reached

ARCHIVED = [
    ol.write("load", "orders", {"x": "old_source.x"}, at=1),
    ol.write("archive", "orders_2025", renamed_from="orders", at=2),
    ol.define("orders", lifecycle="DROP", at=2),
]


def test_a_reused_name_gives_its_earlier_lineage_to_the_renamed_table_alone(server):
    server.send([*ARCHIVED, ol.write("load", "orders", {"x": "new_source.x"}, at=3)])
    assert reached(server, "orders_2025.x") == {"old_source.x"}
    assert reached(server, "orders.x") == {"new_source.x"}
    assert reached(server, "old_source.x", "FORWARD") == {"orders_2025.x"}
    assert reached(server, "new_source.x", "FORWARD") == {"orders.x"}
    assert reached(server, "orders_2025.x", at=2.5) == {"orders.x", "old_source.x"}


def test_a_rename_between_two_names_of_one_dataset_is_no_edge(embedded_server):
    embedded_server.send(ol.write("move", "b", fields=["x"], symlinks=["a"], renamed_from="a", at=1))
    answer = embedded_server.query(
        """{ fieldLineage(field: {namespace: "db", dataset: "b", field: "x"}, direction: BOTH) { edges { direct } } }"""
    )
    assert answer["fieldLineage"]["edges"] == []


def load(source, at, job="load"):
    return ol.write(job, "tmp", {"x": f"{source}.x"}, at=at)


def move(at, old="tmp", new="final", **details):
    return ol.write("move", new, renamed_from=old, at=at, **details)


def test_a_repeated_rename_counts_from_its_latest_run(server):
    server.send([event for i in range(4) for event in (load(f"s{i}", 10 * i), move(10 * i + 1))])
    assert reached(server, "final.x", at=20.5) == {"s1.x"}
    assert reached(server, "final.x", at=25) == {"tmp.x", "s2.x"}
    assert reached(server, "s1.x", "FORWARD", at=20.5) == {"final.x"}
    assert reached(server, "s0.x", "FORWARD", at=20.5) == set()
    server.send([move(22, state="START", run="slow"), load("late", 23), ol.run_event("move", run="slow", at=28)])
    server.send([load("early", 21.5)])
    assert reached(server, "final.x", at=25) == {"early.x"}


def test_a_defined_rename_counts_from_when_it_came_back_into_force(server):
    for i in range(4):
        drop, rename = {"lifecycle": "DROP", "at": 10 * i + 1}, {"renamed_from": "tmp", "at": 10 * i + 2}
        server.send([load(f"s{i}", 10 * i), ol.define("final", **drop), ol.define("final", **rename)])
    assert reached(server, "final.x", at=20.5) == {"s1.x"}


@pytest.mark.parametrize("later", [load("bad", 4), ol.write("clear", "tmp", lifecycle="TRUNCATE", at=4)])
def test_lineage_that_returns_to_the_old_name_or_ends_there_leaves_the_new_alone(embedded_server, later):
    embedded_server.send([load("bad", 1), load("good", 2), move(3), later])
    assert reached(embedded_server, "final.x") == {"good.x"}
    assert reached(embedded_server, "good.x", "FORWARD") == {"final.x"}


def test_tables_that_rotate_through_names_keep_their_own_sources(embedded_server):
    for i in range(3):
        embedded_server.send([load(f"s{i}", 10 * i), move(10 * i + 1, "final", "backup"), move(10 * i + 2)])
    assert reached(embedded_server, "final.x") == {"tmp.x", "s2.x"}
    assert reached(embedded_server, "backup.x") == {"s1.x"}
    assert reached(embedded_server, "s1.x", "FORWARD") == {"backup.x"}
    assert reached(embedded_server, "s2.x", "FORWARD") == {"tmp.x", "final.x"}


def test_a_slice_names_each_dataset_that_a_write_reaches(embedded_server):
    embedded_server.send([load("s", 1), move(2), load("other", 3, job="more")])
    query = """query($field: FieldRef!, $direction: Direction!) {
      fieldOperations(field: $field, direction: $direction) { operations { type origins dataset { name } } } }"""

    def written(field, direction):
        [found] = embedded_server.query(query, field=ol.field_ref(field), direction=direction)["fieldOperations"]
        return [(it["dataset"]["name"], len(it["origins"])) for it in found["operations"] if it["type"] == "WRITE"]

    assert written("s.x", "FORWARD") == [("final", 1), ("tmp", 1)]
    assert written("final.x", "BACKWARD") == [("final", 1)]


def test_a_slice_of_the_past_shows_its_datasets_as_they_were(embedded_server):
    embedded_server.send([ol.write("load", "t", {"x": "s.x"}, at=1), ol.define("t", lifecycle="DROP", at=3)])
    query = """query($field: FieldRef!, $at: DateTime) {
      fieldOperations(field: $field, at: $at) { operations { type dataset { dropped } } } }"""
    [found] = embedded_server.query(query, field=ol.field_ref("t.x"), at=ol.time(2))["fieldOperations"]
    assert [it["dataset"] for it in found["operations"] if it["type"] == "WRITE"] == [{"dropped": False}]
