"""Graphs of older formats, as earlier releases wrote them, opened by this one."""

import json
import sqlite3
from contextlib import closing, contextmanager

import pytest
import zstandard

from graph_lineage.cli.demo_setup import demo_service
from graph_lineage.graph import meta, statements
from graph_lineage.graph.ladybug_engine import LadybugEngine
from graph_lineage.ingest.unreadable import NO_LIMITS
from graph_lineage.journal.opening import open_journal
from graph_lineage.model.errors import LineageError, NewerFormat
from graph_lineage.server.opening import DEMO_JOURNAL, open_engine
from graph_lineage.settings import Settings
from tests.maintenance import frozen
from tests.ops.helpers import assert_equals_a_clean_replay, log_of, readiness, run, storage_of
from tests.support import events as ol
from tests.support import questions as ask
from tests.support.servers import WEBHOOK, ServerProcess, wait_until

on_neo4j = pytest.mark.parametrize("engine", ["neo4j"])
embedded = pytest.mark.parametrize("engine", ["embedded"])
QUERY = '{ dataset(namespace: "db", name: "view") { name } }'
NOT_NULL = {"assertion": "not_null", "success": False}
# Positions in the frozen journal.
FAILED_RUN, VIEW_DEFINITION, LAST = 24, 25, 26


@pytest.fixture
def version():
    return 1


@pytest.fixture
def folder(tmp_path, neo4j_if_used, engine_settings, version):
    """A data folder whose graph, on the test's engine, has that format."""
    folder = frozen.unpack(tmp_path / "data", frozen.FOLDERS[version - 1])
    (folder / "keys.json").unlink()
    if neo4j_if_used:
        frozen.load(neo4j_if_used, version)
    return folder


@pytest.fixture
def graph(folder, engine_settings):
    """Runs a statement on the folder's graph, while no server has the embedded one open."""

    def graph(statement, **parameters):
        with closing(open_engine(Settings(data_dir=folder, **engine_settings))) as engine, engine.transaction() as run:
            return [tuple(row) for row in run(statement, **parameters)]

    return graph


def edit(folder, statement):
    with closing(sqlite3.connect(folder / "journal.sqlite")) as database, database:
        return database.execute(statement).fetchall()


def checkpoint_of(folder):
    [(journal, position, digest)] = edit(folder, "SELECT id, max(position), lower(hex(digest)) FROM about, events")
    return {"journal": journal, "position": position, "digest": digest}


def wait_for_problem(server, words):
    return wait_until(lambda: words in (reason := readiness(server, "queries") or "") and reason, words)


def assert_upgraded(server):
    wait_until(lambda: readiness(server) is None, "the upgrade")
    assert ask.reached(server, "view.x") == {"alias.x", "a.y"}
    assert ask.visibility(server, "view.x", ["reader"]) == "MASKED"


def assert_refused(server, graph, cause):
    """Stops the server."""
    problem = wait_for_problem(server, "nothing was deleted")
    assert cause in problem
    assert server.post(WEBHOOK, ol.define("meanwhile")).is_success
    assert server.query("{ status { problem } }")["status"]["problem"] == problem
    assert server.errors(QUERY)[0]["message"] == problem
    server.stop()
    assert graph("read/meta")[0][0] < meta.FORMAT_VERSION
    assert "failed" in [row[1] for row in graph("upgrade/runs", after="", first=100)]


@contextmanager
def locked(database, pattern):
    """Holds up whatever would delete these nodes."""
    with database.driver.session() as session, session.begin_transaction() as transaction:
        transaction.run(f"MATCH (n{pattern}) SET n.held = true").consume()
        yield
        transaction.rollback()


@pytest.mark.slow
def test_it_resumes_after_a_kill_at_each_stage(folder, neo4j_if_used, engine_environment, tmp_path):
    database = neo4j_if_used
    with closing(open_journal(folder)) as journal:
        journal.append([NO_LIMITS.check(ol.write("busy", "c", {"x": "a.x"}, at=at)) for at in range(2500)])
    if database:
        database.cypher("CREATE (:Dataset {name: 'mine'})-[:FEEDS]->(:Run {name: 'mine'})")
        database.cypher("CREATE INDEX mine IF NOT EXISTS FOR (n:Mine) ON (n.name)")
    server = ServerProcess(tmp_path, env=engine_environment | {"GRAPH_LINEAGE_READ_WAIT": "0"})
    with server:
        wait_until(lambda: "checking the journal" in server.output, "the check")
        assert server.post(WEBHOOK, ol.define("meanwhile")).is_success
        server.kill()
        if database:
            with locked(database, ":Job"):
                server.start()
                stamp = "MATCH (meta:LineageMeta {format: $format}) RETURN 1"
                wait_until(lambda: database.cypher(stamp, format=meta.FORMAT_VERSION), "the wipe")
                assert "emptying it" in readiness(server)
                assert "emptying it" in server.errors(QUERY)[0]["message"]
                server.kill()
        server.start()
        wait_until(lambda: "refilled" in server.output, "the replay")
        server.kill()
        killed_at = len(log_of(server))
        server.start()
        assert_upgraded(server)
        assert ask.reached(server, "c.x") == {"a.x"}
        assert server.query('{ dataset(namespace: "db", name: "meanwhile") { name } }')["dataset"]
        assert server.status() == {"pendingEvents": 0, "failedEvents": 1}
        assert not [line for line in log_of(server)[killed_at:] if "upgrade" in line["message"]]
    assert_equals_a_clean_replay("--data-dir", folder, env=engine_environment)
    if database:
        assert database.cypher("MATCH (:Dataset {name: 'mine'})-[:FEEDS]->(:Run {name: 'mine'}) RETURN 1")
        assert not database.cypher("MATCH (n:LineageReplay|LineageInventory) RETURN n")
        names = {row["name"] for row in database.cypher("SHOW INDEXES YIELD name")}
        wanted = {word for word in statements.load("schema/create").split() if word.startswith("graph_lineage_")}
        assert {name for name in names if name.startswith("graph_lineage_")} == wanted
        assert "mine" in names


@pytest.mark.parametrize("version", [2])
def test_format_2_is_read_again_so_that_old_runs_get_their_own_facts(folder, make_server, neo4j_if_used):
    tested = ol.dataset("b") | {"inputFacets": {"dataQualityAssertions": ol.facet(assertions=[NOT_NULL])}}
    with closing(open_journal(folder)) as journal:
        journal.append([NO_LIMITS.check(ol.run_event("check", inputs=[tested], run="checked"))])
    server = make_server(data_dir=folder)
    assert_upgraded(server)
    assert server.query('{ run(id: "checked") { assertions { success } } }')["run"]["assertions"] == [
        {"success": False}
    ]
    server.stop()
    assert_equals_a_clean_replay(*storage_of(server))
    if neo4j_if_used:
        assert not neo4j_if_used.cypher("MATCH (n:Dataset|Job) WHERE n.sortKey IS NULL RETURN n")


@pytest.mark.parametrize("version", [3])
def test_format_3_leaves_none_of_its_nodes_behind(folder, make_server, neo4j_if_used):
    if neo4j_if_used:
        neo4j_if_used.cypher("MATCH (n WHERE NOT n:LineageMeta) SET n.old = true")
    server = make_server(data_dir=folder)
    assert_upgraded(server)
    assert server.query('{ run(id: "check3") { assertions { success } } }')["run"] == {
        "assertions": [{"success": True}]
    }
    if neo4j_if_used:
        assert not neo4j_if_used.cypher("MATCH (n {old: true}) WHERE NOT n:LineageRecovery RETURN labels(n)")


@embedded
@pytest.mark.parametrize("version", [2])
def test_format_2_keeps_a_run_that_its_journal_lacks(folder, graph, make_server):
    edit(folder, f"DELETE FROM events WHERE position = {FAILED_RUN}")
    assert_refused(make_server(data_dir=folder), graph, "run failed, which no journal gives")


@embedded
@pytest.mark.parametrize("version", [2])
def test_format_2_keeps_what_it_had_noted_as_lost(folder, graph, make_server):
    graph("write/recovery", json=json.dumps({"lost": {checkpoint_of(folder)["journal"]: [[99, "00"]]}}))
    assert_refused(make_server(data_dir=folder), graph, "events up to number 99")


@on_neo4j
@pytest.mark.slow
def test_a_fleet_waits_for_every_journal_before_the_wipe_and_after_it(folder, graph, make_server, tmp_path):
    other = frozen.unpack(tmp_path / "other")
    edit(other, "UPDATE about SET id = 'other'")
    edit(other, f"DELETE FROM events WHERE position NOT IN ({FAILED_RUN}, {VIEW_DEFINITION})")
    edit(folder, f"DELETE FROM events WHERE position IN ({FAILED_RUN}, {VIEW_DEFINITION})")
    graph("write/checkpoint", token="t", **checkpoint_of(other))

    second = make_server(data_dir=other)
    assert_refused(second, graph, f"waits for journal {checkpoint_of(folder)['journal']}")
    # Rolled back to the earlier release, which wrote the event that had waited: its inventory no longer counts.
    graph("write/checkpoint", token="t", **checkpoint_of(other))
    assert_refused(make_server(data_dir=folder), graph, "waits for journal other")

    second = make_server(data_dir=other, read_wait=0)
    wait_for_problem(second, "waiting for the replay of journal")
    assert second.answer(QUERY)["extensions"]["stale"]
    assert_upgraded(make_server(data_dir=folder))
    assert_upgraded(second)
    assert "extensions" not in second.answer(QUERY)


@embedded
@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        ("UPDATE events SET digest = x'00ff' WHERE position = 3", "event 3 does not match its digest"),
        ("UPDATE bases SET content = x'00' WHERE id = 1", "event 1 cannot be read"),
    ],
)
def test_a_damaged_journal_costs_no_graph(folder, graph, make_server, damage, cause):
    edit(folder, damage)
    assert cause in run("rebuild", "--data-dir", folder).stderr
    assert_refused(make_server(data_dir=folder), graph, cause)


@embedded
@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (f"DELETE FROM events WHERE position = {LAST}", f"events up to number {LAST}, which this journal lacks"),
        (f"DELETE FROM events WHERE position = {FAILED_RUN}", "run failed, which no journal gives"),
        (f"DELETE FROM events WHERE position = {VIEW_DEFINITION}", "dataset db view, which no journal gives"),
        ("UPDATE about SET id = 'new'", "the events of journal 5c35"),
    ],
)
def test_what_no_journal_can_replay_is_kept(folder, graph, make_server, change, cause):
    edit(folder, change)
    assert_refused(make_server(data_dir=folder), graph, cause)


@embedded
def test_a_lost_grant_on_a_dataset_that_other_events_name_is_kept(folder, graph, make_server):
    edit(folder, f"DELETE FROM events WHERE position = {VIEW_DEFINITION}")
    with closing(open_journal(folder)) as journal:
        journal.append([NO_LIMITS.check(ol.define("view", at=30))])
    assert_refused(make_server(data_dir=folder), graph, "about dataset db view")


@on_neo4j
@pytest.mark.slow
def test_rebuild_beside_a_server_gives_up_other_peoples_relationships(folder, make_server, neo4j_database):
    neo4j_database.cypher("MATCH (d:Dataset {name: 'view'}) CREATE (d)-[:LOOKED_AFTER_BY]->(:Team)")
    server = make_server(data_dir=folder)
    assert "LOOKED_AFTER_BY" in wait_for_problem(server, "nothing was deleted")
    assert neo4j_database.cypher("MATCH (:Dataset)-->(team:Team) RETURN team")
    for command in (["verify"], ["prune", "--before", "1d"]):
        assert "not yet upgraded" in run(*command, *storage_of(server)).stderr
    result = run("rebuild", *storage_of(server))
    assert result.exit_code == 0, result.output
    assert_upgraded(server)
    assert neo4j_database.cypher("MATCH (team:Team) RETURN team")


@embedded
def test_commands_say_that_it_is_not_upgraded_and_rebuild_works(folder, graph):
    edit(folder, f"DELETE FROM events WHERE position = {FAILED_RUN}")
    for command in (["verify"], ["prune", "--before", "1d"]):
        assert "not yet upgraded" in run(*command, "--data-dir", folder).stderr
    assert graph("read/meta")[0][0] == 1
    assert f"Replayed {LAST - 1} events" in run("rebuild", "--data-dir", folder).stdout
    assert_equals_a_clean_replay("--data-dir", folder)


@pytest.mark.slow(engine="neo4j")
def test_an_event_from_a_wrong_clock_is_set_aside_and_does_not_stop_it(folder, make_server):
    edit(folder, f"UPDATE events SET received = 0 WHERE position = {FAILED_RUN}")
    server = make_server(data_dir=folder)
    assert_upgraded(server)
    assert "ahead of its arrival at 1970-01-01" in server.cli("set-aside", "list").stdout
    assert "failed" not in {it["id"] for it in server.query("{ runs(first: 100) { items { id } } }")["runs"]["items"]}


@on_neo4j
def test_names_that_now_mean_another_dataset_do_not_stop_it(folder, make_server, neo4j_database):
    lake, acl = "s3://lake", "acl://prod"
    events = [
        ol.write("part", (lake, "t/dt=1"), {"x": "t.x"}, inputs=["shop.t"]),
        ol.define((acl, "c.DimCustomer"), {"x": ((acl, "c.People"), "x")}, producer=ol.ACL_PRODUCER),
        ol.define((lake, "token=eth/prices")),
        ol.define((lake, "t; Password = x")),
    ]
    with closing(open_journal(folder)) as journal:
        journal.append([NO_LIMITS.check(it) for it in events])
    stored = [(lake, "t/dt=1"), ("db", "t"), (acl, "c.dimcustomer"), (acl, "c.people"), (lake, "token=***")]
    stored.append((lake, "t; Password = x"))
    neo4j_database.cypher(
        "UNWIND $names AS it CREATE (:Dataset {lineageId: it[1], namespace: it[0], name: it[1], record: $record})",
        names=stored,
        record=zstandard.compress(b"{}"),
    )
    server = make_server(data_dir=folder)
    assert_upgraded(server)
    assert ask.reached(server, ((lake, "t/dt=1"), "x")) == {"shop.t.x"}
    assert ask.reached(server, ((acl, "c.dimcustomer"), "x")) == {"c.People.x"}


@embedded
def test_a_backup_of_it_restores_and_serves(folder, make_server, tmp_path):
    assert run("backup", tmp_path / "backup", "--data-dir", folder).exit_code == 0
    assert run("restore", tmp_path / "backup", "--data-dir", tmp_path / "restored").exit_code == 0
    assert_upgraded(make_server(data_dir=tmp_path / "restored"))


@on_neo4j
@pytest.mark.slow
def test_only_the_demo_or_rebuild_removes_an_older_demo(folder, graph, make_server, neo4j_database):
    settings = Settings(**neo4j_database.settings)
    with pytest.raises(LineageError, match="already holds lineage"), demo_service(settings):
        pass
    neo4j_database.cypher("MATCH (checkpoint:LineageCheckpoint) SET checkpoint.lineageId = $id", id=DEMO_JOURNAL)
    server = make_server()
    wait_for_problem(server, "this Neo4j holds the demo")
    server.stop()
    assert graph("read/meta")[0][0] == 1
    with demo_service(settings) as service:
        assert service.problem is None
        assert not neo4j_database.cypher("MATCH (run:Run {runId: 'failed'}) RETURN run")


def test_a_newer_embedded_graph_is_refused_by_name(start_server, tmp_path):
    with closing(LadybugEngine(tmp_path)) as engine:
        engine.create_schema()
        with engine.transaction() as execute:
            execute("write/create_meta", format=99, token="")
    with pytest.raises(NewerFormat, match="graph has format version 99"):
        start_server(data_dir=tmp_path)
