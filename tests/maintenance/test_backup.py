import sqlite3
from contextlib import closing

import pytest

from bench.soak.producers import Producers
from bench.soak.workload import marks_in_graph
from tests.ops.helpers import assert_equals_a_clean_replay, run, storage_of
from tests.support import events as ol
from tests.support import questions as ask
from tests.support.servers import wait_until


def test_a_backup_under_load_holds_all_that_was_acknowledged_before_it(embedded_server, start_server, tmp_path):
    folder, restored = embedded_server.settings.data_dir, tmp_path / "restored"
    run("keys", "create", "--scope", "read", "--data-dir", folder)
    with Producers([embedded_server.url], threads=2) as producers:
        wait_until(lambda: len(producers.acknowledged) > 50, "some events")
        before = set(filter(None, producers.acknowledged[:]))
        assert run("backup", tmp_path / "backup", "--data-dir", folder).exit_code == 0
    assert set(producers.outcomes) == {201}
    assert run("restore", tmp_path / "backup", "--data-dir", restored).exit_code == 0
    assert (restored / "keys.json").read_bytes() == (folder / "keys.json").read_bytes()
    server = start_server(data_dir=restored)
    server.settle()
    assert marks_in_graph(server) >= before


@pytest.mark.parametrize("engine", ["neo4j"])
def test_a_journal_restored_behind_its_graph_still_projects_new_events(make_server, tmp_path):
    first = make_server()
    first.send(ol.write("early", "b", {"x": "a.x"}))
    run("backup", tmp_path / "backup", "--data-dir", first.settings.data_dir)
    first.send([ol.write("late", name, {"x": "a.x"}, at=at) for at, name in enumerate("cd")])
    first.stop()
    run("restore", tmp_path / "backup", "--data-dir", tmp_path / "restored")
    server = make_server(data_dir=tmp_path / "restored")
    server.send(ol.write("new", "e", {"x": "a.x"}))
    assert ask.reached(server, "a.x", "FORWARD") == {"b.x", "c.x", "d.x", "e.x"}
    assert "extra      Dataset  db c" in run("verify", *storage_of(server)).stdout
    assert "up to number 3 of journal" in run("rebuild", *storage_of(server)).stderr
    assert "up to number 3 of journal" in server.cli("retract", "--sender=", "--reason=test").stderr
    assert run("rebuild", *storage_of(server), "--force", server.service.journal.id).exit_code == 0
    assert_equals_a_clean_replay(*storage_of(server))


def edit(statement):
    def damage(path):
        with closing(sqlite3.connect(path)) as database, database:
            database.execute(statement)

    return damage


def test_nothing_is_overwritten_and_what_is_no_backup_is_refused(embedded_server, shop_events, tmp_path):
    folder, backup = embedded_server.settings.data_dir, tmp_path / "backup"
    embedded_server.send(shop_events)
    embedded_server.stop()
    assert f"Backed up {len(shop_events)} events" in run("backup", backup, "--data-dir", folder).stdout
    assert "exists already" in run("backup", backup, "--data-dir", folder).stderr
    assert "cannot write" in run("backup", tmp_path / "no" / "folder", "--data-dir", folder).stderr
    assert "holds a journal already" in run("restore", backup, "--data-dir", folder).stderr
    whole = backup.read_bytes()
    for damage, cause in [
        (lambda path: path.write_bytes(whole[: len(whole) // 2]), "is not an intact backup"),
        (lambda path: path.write_text("{}" * 100), "is not an intact backup"),
        (lambda path: path.write_text(""), "did not write it"),
        (edit("PRAGMA user_version = 999"), "upgrade graph-lineage"),
    ]:
        backup.write_bytes(whole)
        damage(backup)
        assert cause in run("restore", backup, "--data-dir", tmp_path / "new").stderr
        assert {it.name for it in (tmp_path / "new").iterdir()} <= {"lock"}
