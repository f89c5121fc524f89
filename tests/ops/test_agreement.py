"""Servers on one Neo4j whose settings would read events differently."""

import pytest

from graph_lineage.graph.agreement import Agreement, joined
from graph_lineage.settings import Settings
from tests.ops.helpers import assert_equals_a_clean_replay, readiness, run, storage_of
from tests.support import events as ol
from tests.support.servers import WEBHOOK, wait_until

OLD, NEW = Settings().reading_flags, Settings(infer_sql=False).reading_flags
MAP = {"db": "pg://me:hunter2@db"}
MAP_FLAG = "--namespace-map=db=pg://me:hunter2@db"


def refusal(server):
    return wait_until(lambda: "is refused" in (reason := readiness(server, "queries") or "") and reason, "a refusal")


def namespaces(server):
    items = server.query("{ datasets { items { name namespace } } }")["datasets"]["items"]
    return {it["name"]: it["namespace"] != "db" for it in items}


@pytest.mark.parametrize(
    ("starts", "shared", "in_force"),
    [
        ([("a", OLD), ("b", NEW)], False, OLD),
        ([("a", OLD), ("a", NEW)], False, NEW),
        ([("a", OLD), ("a", NEW)], True, OLD),
        ([("a", OLD), ("b", OLD), ("a", NEW)], False, OLD),
        ([("a", OLD), ("b", OLD), ("a", NEW), ("b", NEW)], False, NEW),
        ([("a", OLD), ("b", OLD), ("a", NEW), ("a", OLD), ("b", NEW)], False, OLD),
        ([("a", OLD), ("refused", NEW | {"--role-prefix": "x"}), ("a", NEW)], False, NEW),
    ],
)
def test_settings_change_only_when_every_writer_wants_it(starts, shared, in_force):
    agreement = Agreement()
    for journal, flags in starts:
        agreement = joined(agreement, journal, flags, shared=shared)
    assert agreement.in_force == in_force


def test_a_second_server_is_refused_by_name_and_keeps_its_events(start_server, neo4j_database):
    first = start_server(name_key="first", **neo4j_database.settings)
    first.send(ol.define("a"))
    others = {"namespace_map": MAP, "role_prefix": "role.", "infer_sql": False, "max_clock_skew": 0}
    others["name_key"] = "hunter2"
    second = start_server(**neo4j_database.settings, **others)
    assert second.post(WEBHOOK, ol.define("b")).status_code == 201
    reason = refusal(second)
    assert all(f"--{name.replace('_', '-')} is " in reason for name in others) and "hunter2" not in reason
    first.send(ol.define("c"))
    assert (namespaces(first), readiness(second, "ingest")) == ({"a": False, "c": False}, None)
    second.stop()
    start_server(data_dir=second.settings.data_dir, **neo4j_database.settings).settle()
    assert set(namespaces(first)) == {"a", "b", "c"}


def test_one_server_changes_its_map_by_a_restart_and_a_rebuild(start_server, neo4j_database, caplog):
    old = start_server(**neo4j_database.settings)
    old.send(ol.define("a"))
    old.stop()
    new = start_server(data_dir=old.settings.data_dir, namespace_map=MAP, **neo4j_database.settings)
    new.send(ol.define("b"))
    assert namespaces(new) == {"a": False, "b": True}
    assert "Run `rebuild`" in caplog.text
    assert run("rebuild", *storage_of(new)).exit_code == 0  # The running server's settings count.
    assert namespaces(new) == {"a": True, "b": True}


@pytest.mark.slow
def test_a_fleet_changes_its_map_though_one_server_is_gone(serve_process, neo4j_database):
    env = neo4j_database.environment
    gone, kept = serve_process(env=env), serve_process(env=env)
    gone.send(ol.define("lost"))
    kept.send(ol.define("a"))
    assert (gone.stop(), kept.stop()) == (0, 0)
    new = serve_process("--data-dir", kept.data_dir, MAP_FLAG, env=env)
    assert new.post(WEBHOOK, ol.define("b")).status_code == 201
    assert "--namespace-map is db=" in refusal(new)
    rebuild = ["rebuild", "--data-dir", kept.data_dir, MAP_FLAG]
    forced = run(*rebuild, env=env).stderr.rpartition(" add ")[2].split()
    assert run(*rebuild, *forced, env=env).exit_code == 0
    new.settle()
    assert namespaces(new) == {"a": True, "b": True}
    assert_equals_a_clean_replay("--data-dir", kept.data_dir, MAP_FLAG, env=env)
    gone.start()
    assert "--namespace-map is none" in refusal(gone)


@pytest.mark.slow
def test_on_a_shared_journal_only_a_rebuild_changes_the_settings(start_server, neo4j_database, postgres):
    shared = {"journal": postgres.uri, **neo4j_database.settings}
    first = start_server(**shared)
    first.send(ol.define("a"))
    second = start_server(namespace_map=MAP, **shared)
    assert "--namespace-map is db=" in refusal(second)
    first.stop()
    assert second.post(WEBHOOK, ol.define("b")).status_code == 201
    assert run("rebuild", "--journal", postgres.uri, *storage_of(first), MAP_FLAG).exit_code == 0
    wait_until(lambda: not readiness(second), "the server to be let in")
    assert namespaces(second) == {"a": True, "b": True}
