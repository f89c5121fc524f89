"""Histories that are rare, and easy to get wrong."""

import pytest

from graph_lineage.graph import describer
from tests.support import events as ol
from tests.support.questions import dataset, job, lineage, names, reached
from tests.support.servers import WEBHOOK


def test_a_secret_in_a_facets_name_is_hidden_and_costs_nothing(embedded_server):
    embedded_server.send(ol.define("t", **{"jdbc://user:hunter2@host": {"a": 1}}))
    assert dataset(embedded_server, "t", "facets") == {"facets": {"jdbc://user:***@host": {"a": 1}}}


def test_a_note_on_an_unknown_dataset_gives_it_a_time(embedded_server):
    embedded_server.send(ol.define("t", at=1, graphLineage_notes={"field": "x", "tags": {"pii": True}}))
    assert dataset(embedded_server, "t", "updatedAt") == {"updatedAt": "2026-01-01T01:00:00Z"}


def test_of_runs_at_one_instant_the_same_one_is_latest_in_any_order(make_server):
    server, latest = make_server(), set()
    runs = [ol.write("load", "t", {"x": "s.x"}, run=name, at=1) for name in "abcd"]
    for each in runs:
        server.send(each)
    latest.add(job(server, "load", "latestRun { id }")["latestRun"]["id"])
    latest.add(lineage(server, "t.x", edge_details="runs(first: 1) { id }")["edges"][0]["runs"][0]["id"])
    assert latest == {server.query("{ runs(first: 1) { items { id } } }")["runs"]["items"][0]["id"]}


def test_sending_a_definition_again_does_not_change_the_past(embedded_server):
    tagged = {"fields": ["x"], "tags": [ol.tag("pii", field="x")]}
    history = [ol.define("t", **tagged), ol.define("t", lifecycle="DROP", at=1), ol.define("t", **tagged, at=2)]
    embedded_server.send([*history, ol.define("t", **tagged, at=4)])
    answer = embedded_server.query(f'{{ taggedFields(key: "pii", at: "{ol.time(3)}") {{ items {{ name }} }} }}')
    assert names(answer["taggedFields"]["items"]) == ["x"]


def test_a_table_that_a_run_creates_after_a_drop_has_the_runs_schema(embedded_server):
    dropped = [ol.define("t", fields=["x"], at=1), ol.define("t", lifecycle="DROP", at=2)]
    embedded_server.send([*dropped, ol.write("make", "t", fields=["y"], lifecycle="CREATE", at=3)])
    assert names(dataset(embedded_server, "t", "fields { name }")["fields"]) == ["y"]


def test_a_failure_brings_no_schema_and_no_grant(embedded_server):
    failed = ol.write("load", "t", state="FAIL", fields=["y"], tags=ol.grant("r", visible=["y"]), at=2)
    embedded_server.send([ol.write("load", "t", fields=["x"], at=1), failed])
    assert dataset(embedded_server, "t", "fields { name } grants { role }") == {"fields": [{"name": "x"}], "grants": []}


def test_an_output_listed_twice_has_the_lineage_of_both(embedded_server):
    outputs = [ol.dataset("t", {"a": "s.a"}), ol.dataset("t", {"b": "s.b"})]
    embedded_server.send(ol.run_event("load", outputs=outputs))
    assert (reached(embedded_server, "t.a"), reached(embedded_server, "t.b")) == ({"s.a"}, {"s.b"})


def test_a_truncate_spares_a_stream_that_is_still_running(embedded_server):
    streaming = {"jobType": ol.facet(processingType="STREAMING")}
    embedded_server.send(ol.write("stream", "t", {"x": "s.x"}, state="START", job_facets=streaming, at=1))
    embedded_server.send(ol.write("empty", "t", lifecycle="TRUNCATE", at=2))
    assert reached(embedded_server, "t.x") == {"s.x"}


def test_a_table_that_its_producer_calls_a_source_is_still_a_dataset(embedded_server):
    embedded_server.send(ol.define("t", fields=["x"], datasetType=ol.facet(datasetType="SOURCE")))
    assert dataset(embedded_server, "t", "type fieldCount") == {"type": "SOURCE", "fieldCount": 1}


@pytest.mark.parametrize(("inputs", "status"), [(10, 201), (501, 413)])
def test_too_many_pairs_of_inputs_and_outputs_are_refused(embedded_server, inputs, status):
    event = ol.run_event("all", inputs=[f"in_{n}" for n in range(inputs)], outputs=[f"out_{n}" for n in range(inputs)])
    assert embedded_server.post(WEBHOOK, event).status_code == status


def test_facets_repeated_past_their_budget_are_refused(embedded_server, monkeypatch):
    monkeypatch.setattr(describer, "MOST_FACET_BYTES", 100_000)
    embedded_server.send(ol.define("t", fields=[f"column_{number}" for number in range(200)]))
    [error] = embedded_server.errors('{ dataset(namespace: "db", name: "t") { fields { dataset { facets } } } }')
    assert error["extensions"]["code"] == "TOO_LARGE"


def test_an_output_dropped_and_created_by_one_event_survives(embedded_server):
    outputs = [ol.dataset("t", lifecycle="DROP"), ol.dataset("t", {"x": "s.x"}, lifecycle="CREATE")]
    embedded_server.send(ol.run_event("replace", outputs=outputs))
    assert reached(embedded_server, "t.x") == {"s.x"}


def test_a_schema_that_spells_out_too_much_gives_no_fields_and_costs_no_lineage(embedded_server):
    huge = {"s" * 20_000: [f"c{number}" for number in range(1000)]}
    embedded_server.send(ol.write("load", "t", {"x": "s.x"}, fields=huge))
    assert names(dataset(embedded_server, "t", "fields { name }")["fields"]) == ["x"]


def test_across_runs_the_later_of_stated_and_inferred_lineage_wins(server):
    sql = {"sql": ol.facet(query="INSERT INTO t (x) SELECT new FROM s")}
    server.send(ol.write("load", "t", {"x": "s.old"}, at=1))
    server.send(ol.write("load", "t", inputs=["s"], job_facets=sql, at=2))
    assert (reached(server, "t.x", at=1), reached(server, "t.x")) == ({"s.old"}, {"s.new"})
    assert reached(server, "t.x", window={}) == {"s.old", "s.new"}


def test_a_source_that_is_listed_masked_and_clear_keeps_both_ways(server):
    ways = [ol.source("s.email", "TRANSFORMATION", masking=True), ol.source("s.email")]
    server.send([ol.define("s", tags=[ol.tag("pii", field="email")]), ol.write("load", "t", {"contact": ways})])
    tagged = server.query('{ taggedFields(key: "pii") { items { name } } }')["taggedFields"]["items"]
    assert names(tagged) == ["email", "contact"]


def test_an_annotation_that_was_removed_still_shows_in_the_past(server):
    for at, kept in ((3, False), (1, True)):
        server.send(ol.define("t", at=at, graphLineage_notes={"field": "x", "tags": {"pii": kept}}))
    tags = [dataset(server, "t", f'fields {{ tags(at: "{ol.time(at)}") {{ key }} }}') for at in (0, 2, 4)]
    assert [each["fields"][0]["tags"] for each in tags] == [[], [{"key": "pii"}], []]


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0), (2, 0, 1), (1, 2, 0)])
def test_two_spellings_under_one_name_are_two_fields_under_its_alias(embedded_server, order):
    steps = [
        [ol.define("path", symlinks=["table"])],
        [ol.define("table", fields=["x", "X"], at=1)],
        [ol.write("j", "lower", {"y": "path.x"}, at=2), ol.write("k", "upper", {"y": "path.X"}, at=2)],
    ]
    for step in order:
        embedded_server.send(steps[step])
    assert reached(embedded_server, "table.x", "FORWARD") == {"lower.y"}
    assert reached(embedded_server, "table.X", "FORWARD") == {"upper.y"}


def test_names_too_long_to_index_are_listed_and_paged(server):
    long = ["t" * 32_000 + end for end in "ab"]
    server.send([ol.run_event(name, outputs=[ol.dataset(name)]) for name in long])
    for kind in ("datasets", "jobs"):
        query = f"query ($after: String) {{ page: {kind}(first: 1, after: $after) {{ items {{ name }} next }} }}"
        first = server.query(query)["page"]
        assert names(first["items"] + server.query(query, after=first["next"])["page"]["items"]) == long
