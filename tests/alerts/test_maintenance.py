"""Rules outlast what happens to a graph or a journal, and none of that sends an alert."""

import gzip
import shutil
from contextlib import closing
from pathlib import Path

import pytest
from standardwebhooks import Webhook

from graph_lineage.alerts.basis import Basis, RefillWatch
from graph_lineage.journal.opening import open_existing
from graph_lineage.util.clock import SECOND
from tests.alerts.support import SETTINGS, add, ago, failure, rules, wait_for_empty_queues
from tests.ops.helpers import run
from tests.support import events as ol
from tests.support.servers import wait_until


def succeed(*arguments, env=None):
    done = run(*arguments, env=env)
    assert done.exit_code == 0, done.output
    return done.stdout


def test_a_rebuild_and_a_restore_keep_the_rule_and_repeat_nothing(start_server, receiver, tmp_path):
    data, restored = tmp_path / "data", tmp_path / "restored"
    server = start_server(**SETTINGS, data_dir=data)
    _, secret = add(server, receiver.url)
    server.send(failure("first"))
    receiver.wait_for("first")
    server.stop()

    succeed("rebuild", "--data-dir", data)
    server = start_server(**SETTINGS, data_dir=data)
    server.send(failure("rebuilt"))
    assert receiver.wait_for("rebuilt") == ["first", "rebuilt"]
    succeed("backup", tmp_path / "backup", "--data-dir", data)
    server.stop()

    succeed("restore", tmp_path / "backup", "--data-dir", restored)
    start_server(**SETTINGS, data_dir=restored).send(failure("restored"))
    assert receiver.wait_for("restored") == ["first", "rebuilt", "restored"]
    assert Webhook(secret).verify(receiver.requests[-1].body, receiver.requests[-1].headers)


@pytest.mark.parametrize("engine", ["embedded", pytest.param("neo4j", marks=pytest.mark.slow)])
def test_a_retraction_sends_nothing(make_server, receiver):
    """Without its first run, a repeated failure begins with the second, and so is another change."""
    server = make_server(**SETTINGS)
    add(server, receiver.url)
    first = failure("flaky")
    server.send([first, failure("flaky")])
    receiver.wait_for("flaky")
    server.send(failure("marker"))
    receiver.wait_for("marker")
    assert server.cli("retract", "--run", first["run"]["runId"], "--reason", "a test").exit_code == 0
    server.send(failure("after"))
    assert receiver.wait_for("after") == ["flaky", "marker", "after"]


def test_an_upgrade_sends_only_what_happened_since_the_last_search(start_server, receiver, tmp_path, monkeypatch):
    server = start_server(**SETTINGS, data_dir=tmp_path / "data")
    add(server, receiver.url)
    for name in ("old", "older marker"):
        server.send(failure(name))
        receiver.wait_for(name)
    server.stop()
    with closing(open_existing(tmp_path / "data")) as journal, journal.taking_turns() as execute:
        execute("UPDATE alerts SET id = 'as the last release named it ' || id", ())
    monkeypatch.setattr("graph_lineage.alerts.basis.__version__", "next")
    meanwhile = failure("meanwhile")
    start_server(**SETTINGS, data_dir=tmp_path / "data").send(meanwhile)
    assert receiver.wait_for("meanwhile") == ["old", "older marker", "meanwhile"]


def test_a_change_that_arrives_later_than_the_limit_is_history(start_server, receiver, monkeypatch):
    server = start_server(**SETTINGS)
    with monkeypatch.context() as earlier:
        earlier.setattr("graph_lineage.alerts.alerting.now", lambda: int(ago(days=3).timestamp() * 1e6))
        add(server, receiver.url)
    an_hour_ago = ago(minutes=61).timestamp() * 1e6
    wait_until(lambda: server.service.alerting.rules()[0][1].since > an_hour_ago, "a search")
    server.send([failure("imported", at=ago(hours=2)), failure("late", at=ago(minutes=30))])
    assert receiver.wait_for("late") == ["late"]


@pytest.mark.slow
def test_a_move_to_postgresql_takes_the_queue_along(start_server, receiver, postgres, tmp_path):
    server = start_server(**SETTINGS, data_dir=tmp_path / "data")
    add(server, receiver.url)
    receiver.answer = lambda body: 503 if b"waiting" in body else 204
    server.send([failure("sent"), failure("waiting")])
    wait_until(lambda: rules(server)[0]["failures"], "an attempt")
    server.stop()
    assert "Added 1 alert rule." in succeed("move-journal", tmp_path / "data", "--journal", postgres.uri)
    assert "alert rule" not in succeed("move-journal", tmp_path / "data", "--journal", postgres.uri)

    receiver.answer = lambda _: 204
    server = start_server(**SETTINGS, journal=postgres.uri)
    server.send(failure("moved"))
    assert receiver.wait_for("moved") == ["sent", "waiting", "moved"]
    wait_for_empty_queues(server)
    held = rules(server)
    succeed("backup", tmp_path / "backup", "--journal", postgres.uri)
    server.stop()
    postgres.clear()
    succeed("restore", tmp_path / "backup", "--journal", postgres.uri)
    assert rules(start_server(**SETTINGS, journal=postgres.uri)) == held


@pytest.fixture
def frozen_folder(tmp_path):
    """Format 1 of the rules: a signed one with a scope, and one for Slack. Their host is never contacted."""
    (folder := tmp_path / "frozen").mkdir()
    with gzip.open(Path(__file__).with_name("rules-1.gz")) as frozen, open(folder / "journal.sqlite", "wb") as file:
        shutil.copyfileobj(frozen, file)
    return folder


def test_format_1_opens_whole(start_server, frozen_folder):
    server = start_server(data_dir=frozen_folder)
    scope = {"namespace": "db", "dataset": "t", "upstream": True, "downstream": True, "tag": "pii", "role": "analyst"}
    found = {it["format"]: (it["kinds"], it["scope"], it["waiting"]) for it in rules(server)}
    assert found == {"json": (["EXPOSURE_OPENED"], scope, 0), "slack": (["OVERDUE", "RUN_FAILED"], {}, 0)}
    assert all(rule.id == stored.id for rule, stored in server.service.alerting.rules())


def test_a_newer_format_is_refused_by_name_and_events_go_on(start_server, frozen_folder, tmp_path):
    with closing(open_existing(frozen_folder)) as journal, journal.taking_turns() as execute:
        execute("UPDATE alert_state SET format = 2", ())
    assert "has format version 2" in run("backup", tmp_path / "backup", "--data-dir", frozen_folder).stderr
    server = start_server(data_dir=frozen_folder)
    assert "has format version 2" in server.cli("alerts", "list").stderr
    server.send(ol.define("t"))


def test_a_search_waits_for_another_journals_replay_unless_that_has_stopped():
    watch, earlier = RefillWatch(), Basis(0, "", {"other": 100})

    def waits(seconds, **held):
        return watch.is_under_way(Basis(seconds * SECOND, "", held), earlier)

    assert [waits(1), waits(500, other=10), waits(1000, other=10), waits(1200, other=10)] == [True, True, True, False]
    assert not waits(1300, other=100)
