"""Bits flipped in real files."""

import json
import random
import sqlite3
from contextlib import closing

from graph_lineage.journal.opening import open_existing, open_journal
from graph_lineage.journal.sqlite import FILE_NAME
from graph_lineage.journal.store import NewEvent
from tests.journal.events import flipped, wide_run
from tests.ops.helpers import assert_equals_a_clean_replay, run
from tests.support import events as ol
from tests.support import questions as ask


def query(path, statement):
    with closing(sqlite3.connect(path)) as database:
        return database.execute(statement).fetchone()[0]


def flip_in_file(path, stored, bit):
    content = path.read_bytes()
    path.write_bytes(flipped(content, 8 * content.index(stored) + bit))


def test_no_flip_in_an_event_is_read_back_as_other_content(tmp_path):
    events = [wide_run(number, sender="spark") for number in range(3)]
    with closing(open_journal(tmp_path)) as journal:
        journal.append(events)
        whole = list(journal.entries())
    path = tmp_path / FILE_NAME
    digest, difference = (query(path, f"SELECT {it} FROM events WHERE position = 2") for it in ("digest", "difference"))
    content = path.read_bytes()
    start, end = content.index(digest), content.index(difference) + len(difference)
    noticed = 0
    for bit in random.Random(1).sample(range(8 * start, 8 * end), 60):
        path.write_bytes(flipped(content, bit))
        with closing(open_existing(tmp_path)) as journal:
            first, second, third = journal.entries()
            assert (first, third) == (whole[0], whole[2])
            assert second == whole[1] or (second.damage.startswith("event 2 ") and not second.body)
            noticed += bool(second.damage)
            journal.append(events)
            assert sorted(it.body for it in journal.entries()) == sorted(it.body for it in events)
    assert noticed > 50


def test_a_damaged_page_costs_only_its_own_events(tmp_path):
    with closing(open_journal(tmp_path)) as journal:
        journal.append([wide_run(number) for number in range(120)])
    path = tmp_path / FILE_NAME
    content = path.read_bytes()
    page = content.rindex(query(path, "SELECT difference FROM events WHERE position = 60")) // 4096 * 4096
    path.write_bytes(flipped(content, 8 * page + 6))
    result = run("backup", tmp_path / "backup", "--data-dir", tmp_path)
    assert "event 60 cannot be read" in result.stderr
    assert run("restore", tmp_path / "backup", "--data-dir", tmp_path / "new").stderr.count("Damaged") < 50
    with closing(open_existing(tmp_path / "new")) as journal:
        entries = list(journal.entries())
    assert [entry.position for entry in entries] == list(range(1, 121))
    assert all(entry.damage or entry.body == wide_run(entry.position - 1).body for entry in entries)


def test_no_flip_anywhere_in_a_page_or_an_index_loses_an_event_without_naming_it(tmp_path):
    events = [NewEvent(b'{"n":%d}' % number, b"family") for number in range(40)]
    with closing(open_journal(tmp_path)) as journal:
        journal.append(events)
        digest = journal.digest_at(20)
    path = tmp_path / FILE_NAME
    content = path.read_bytes()
    in_table, in_index = content.index(digest), content.rindex(digest)
    for bit in [*range(8 * (in_table - 10), 8 * in_table, 2), 8 * in_index]:
        path.write_bytes(flipped(content, bit))
        with closing(open_existing(tmp_path)) as journal:
            entries = list(journal.entries())
        assert len(entries) == 40
        assert all(it.damage or it.body == event.body for it, event in zip(entries, events, strict=True))
    with closing(open_journal(tmp_path)) as journal:
        journal.append(events)
        assert {entry.body for entry in journal.entries()} == {event.body for event in events}


def test_every_command_names_the_one_event_and_goes_on_and_sending_it_again_heals_it(start_server, tmp_path):
    events = [ol.write(f"load {name}", name, {"x": "a.x"}) for name in "bcd"]
    first = start_server()
    first.send(events)
    first.stop()
    folder, restored, named = first.settings.data_dir, tmp_path / "restored", "event 2 "
    assert run("backup", tmp_path / "rotting", "--data-dir", folder).stderr == ""
    for path in (folder / FILE_NAME, tmp_path / "rotting"):
        flip_in_file(path, query(path, "SELECT content FROM bases WHERE id = 2"), 900)

    exported = run("export-events", "--data-dir", folder)
    assert named in exported.stderr
    assert [json.loads(line) for line in exported.stdout.splitlines()] == [events[0], events[2]]
    verified = run("verify", "--data-dir", folder)
    assert (verified.exit_code, named in verified.stderr, "extra      Dataset  db c" in verified.stdout) == (
        1,
        True,
        True,
    )
    backed_up = run("backup", tmp_path / "backup", "--data-dir", folder)
    assert (backed_up.exit_code, named in backed_up.stderr, "2 events" in backed_up.stdout) == (0, True, True)
    for backup, target in (("rotting", tmp_path / "other"), ("backup", restored)):
        result = run("restore", tmp_path / backup, "--data-dir", target)
        assert (result.exit_code, named in result.stderr, "2 events" in result.stdout) == (0, True, True)

    server = start_server(data_dir=restored)
    assert ask.reached(server, "a.x", "FORWARD") == {"b.x", "d.x"}
    assert named in server.cli("set-aside", "list").stdout
    assert named in server.http.get("/api/v1/admin/set-aside/2").json()["error"]
    server.send(events[1])
    assert ask.reached(server, "a.x", "FORWARD") == {"b.x", "c.x", "d.x"}
    assert server.status()["failedEvents"] == 0
    server.stop()
    assert_equals_a_clean_replay("--data-dir", restored)
