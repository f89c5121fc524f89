import pytest

from graph_lineage.graph import maintenance
from graph_lineage.local_neo4j import free_port
from tests.ops.helpers import assert_equals_a_clean_replay, run, storage_of
from tests.support import events as ol
from tests.support.servers import WEBHOOK


def test_it_finds_runs_that_only_one_side_has(server, shop_events):
    server.send(shop_events)
    with maintenance.write_locked(server.service.engine) as transaction:
        lost = next(item for item in maintenance.contents(transaction) if item.kind == "Run")
        transaction("write/delete_runs", rows=[{"id": lost.start}])
    server.service.journal.delete_events([1])
    server.stop()
    result = run("verify", *storage_of(server))
    assert result.exit_code == 1
    assert f"missing    Run  {lost.name}\n" in result.stdout
    assert "extra " in result.stdout or "different " in result.stdout
    assert run("rebuild", *storage_of(server)).exit_code == 0
    assert_equals_a_clean_replay(*storage_of(server))


@pytest.mark.parametrize("engine", ["neo4j"])
def test_it_names_edits_by_hand_and_ignores_other_peoples_nodes(server, neo4j_database, shop_events):
    server.send(shop_events)
    neo4j_database.cypher("MATCH (d:Dataset) WITH d LIMIT 1 CREATE (d)-[:OWNED_BY]->(:Team), (:Dataset {name: 'mine'})")
    assert_equals_a_clean_replay(*storage_of(server))
    [flipped] = neo4j_database.cypher(
        "MATCH (a)-[f:FLOWS_TO]->(b) WITH a, f, b LIMIT 1 SET f.current = NOT f.current "
        "RETURN a.dataset + ' ' + a.name, b.dataset + ' ' + b.name"
    )
    [doubled] = neo4j_database.cypher(
        "MATCH (a)-[:OF]->(b) WITH a, b LIMIT 1 CREATE (a)-[:OF]->(b) RETURN a.runId, b.namespace + ' ' + b.name"
    )
    result = run("verify", *storage_of(server))
    assert result.stdout.splitlines() == [
        "different  FLOWS_TO  {} -> {}".format(*flipped.values()),
        "extra      OF  {} -> {}".format(*doubled.values()),
    ]
    assert "2 differences" in result.stderr


def test_the_wrong_graph_does_not_pass_for_a_match(start_server):
    server = start_server(neo4j=f"bolt://127.0.0.1:{free_port()}")
    assert server.post(WEBHOOK, ol.write("load", "b", {"x": "a.x"})).status_code == 201
    server.stop()
    result = run("verify", "--data-dir", server.settings.data_dir)
    assert (result.exit_code, "the embedded graph holds none" in result.stderr) == (1, True)
