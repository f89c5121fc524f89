"""Several servers send each alert once."""

from graph_lineage.journal.alert_tables import AlertTables, StoredAlert
from graph_lineage.journal.opening import open_shared
from graph_lineage.settings import Role
from graph_lineage.util.clock import SECOND
from tests.alerts.support import SETTINGS, add, failure, rules, wait_for_empty_queues
from tests.ops.helpers import run
from tests.support.servers import wait_until


def test_on_one_journal_the_next_projector_carries_on(start_server, postgres, neo4j_database, receiver):
    shared = SETTINGS | neo4j_database.settings | {"journal": postgres.uri}
    servers, asked = [start_server(**shared) for _ in range(2)], start_server(**shared, role=Role.QUERY)
    add(asked, receiver.url)
    receiver.answer = lambda body: 503 if b"waiting" in body else 204
    servers[0].send(failure("one"))
    servers[1].send([failure("two"), failure("waiting")])
    wait_until(lambda: rules(asked)[0]["failures"], "an attempt")

    servers.sort(key=lambda server: server.service.is_projecting)
    servers.pop().stop()
    receiver.answer = lambda _: 204
    servers[0].send(failure("three"))
    assert receiver.wait_for("three") == ["one", "two", "waiting", "three"]


def test_two_servers_never_hold_one_queue_at_once(postgres):
    journals = [open_shared(postgres.uri) for _ in range(2)]
    try:
        one, other = map(AlertTables, journals)
        assert [tables.add_rule("rule", "{}", 0) for tables in (one, other)] == [True, False]
        for tables in (one, other):
            tables.enqueue("rule", [StoredAlert("a", 1, "body"), StoredAlert("b", 2, "body")])
        assert one.take_turn("rule", 0, SECOND).alert.id == "a"
        assert other.take_turn("rule", SECOND - 1, SECOND).alert is None
        assert other.take_turn("rule", SECOND, SECOND).alert.id == "a"
    finally:
        for journal in journals:
            journal.close()


def test_with_journals_of_their_own_and_through_a_rebuild(start_server, neo4j_database, receiver):
    servers = [start_server(**SETTINGS, **neo4j_database.settings) for _ in range(2)]
    add(servers[0], f"{receiver.url}/on-one")
    assert len({add(server, f"{receiver.url}/on-both")[0] for server in servers}) == 1

    def each_was_sent_once(*jobs):
        for path in ("/on-one", "/on-both"):
            for job in jobs:
                receiver.wait_for(job, path)
            for server in servers:
                wait_for_empty_queues(server)
            assert sorted(receiver.jobs(path)) == sorted(jobs)

    servers[0].send(failure("a"))
    servers[1].send(failure("b"))
    each_was_sent_once("a", "b")

    folders = ("--data-dir", servers[0].settings.data_dir, "--other-data-dir", servers[1].settings.data_dir)
    assert run("rebuild", *folders, env=neo4j_database.environment).exit_code == 0
    servers[1].send(failure("c"))
    each_was_sent_once("a", "b", "c")

    servers.pop(0).stop()
    servers[0].send(failure("d"))
    assert sorted(receiver.wait_for("d", "/on-both")) == ["a", "b", "c", "d"]
