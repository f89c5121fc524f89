import json
import sqlite3
from contextlib import closing

import pytest

from graph_lineage.journal.committer import Committer
from graph_lineage.journal.maintenance import delete_events, delete_unused_bases
from graph_lineage.journal.store import FILE_NAME, Journal, NewEvent
from graph_lineage.model.errors import LineageError, NewerFormat, Unavailable
from tests.support import events as ol


def wide_run(number, prefix="column"):
    columns = {f"{prefix}_{ol.run_id(prefix, it)}": f"raw.{ol.run_id(it, prefix)}" for it in range(80)}
    return NewEvent(json.dumps(ol.write("load", "orders", columns, at=number)).encode(), b"load")


def test_events_come_back_as_they_went_in_across_a_reopening_and_a_change_of_shape(tmp_path):
    events = [wide_run(number, "old" if number < 3 else "new") for number in range(8)]
    for part in (events[:5], events[5:]):
        with closing(Journal(tmp_path)) as journal:
            journal.append(part)
    with closing(Journal(tmp_path)) as journal:
        assert [entry.body for entry in journal.entries()] == [event.body for event in events]
        assert [entry.position for entry in journal.read(5, most_events=2)] == [6, 7]


def test_an_event_is_stored_once(tmp_path):
    with closing(Journal(tmp_path)) as journal:
        assert journal.append([wide_run(1), wide_run(1), wide_run(2)]) == 2
        assert journal.append([wide_run(2)]) == 0
        assert (journal.last_position, journal.count_after(0)) == (2, 2)


def test_a_repeated_run_is_stored_as_its_difference(tmp_path):
    with closing(Journal(tmp_path)) as journal:
        journal.append([wide_run(number) for number in range(5)])
        with journal.reading() as database:
            assert database.execute("SELECT count(*) FROM bases").fetchone() == (1,)
            assert database.execute("SELECT max(length(difference)) FROM events").fetchone()[0] < 200


def test_a_newer_journal_is_refused_by_name_and_left_alone(tmp_path):
    Journal(tmp_path).close()
    with closing(sqlite3.connect(tmp_path / FILE_NAME)) as database:
        database.execute("PRAGMA user_version = 99")
    before = (tmp_path / FILE_NAME).read_bytes()
    with pytest.raises(NewerFormat, match=r"journal.*format version 99"):
        Journal(tmp_path)
    assert (tmp_path / FILE_NAME).read_bytes() == before


def test_a_file_that_is_no_journal_is_named(tmp_path):
    (tmp_path / FILE_NAME).write_text("not a database, " * 100)
    with pytest.raises(LineageError, match="cannot be opened"):
        Journal(tmp_path)


def test_closing_the_committer_finishes_what_was_submitted_and_refuses_more(tmp_path):
    with closing(Journal(tmp_path)) as journal:
        committer = Committer(journal, lambda: None)
        for number in range(20):
            committer.submit([wide_run(number)])
        committer.close()
        assert journal.count_after(0) == 20
        with pytest.raises(Unavailable):
            committer.submit([wide_run(21)])


def test_an_event_packed_ahead_is_packed_again_if_its_base_was_replaced(tmp_path):
    """`prune` deletes the bases that no event uses, but for the newest."""
    with closing(Journal(tmp_path)) as journal:
        journal.append([wide_run(0, "old"), wide_run(1, "old")])
        early, late = (journal.packed_ahead(wide_run(number, "old")) for number in (2, 4))
        assert early.packed and late.packed
        journal.append([early, wide_run(3, "new")])
        delete_events(journal, [1, 2, 3])
        delete_unused_bases(journal)
        journal.append([late])
    with closing(Journal(tmp_path)) as journal:
        assert [entry.body for entry in journal.entries()] == [wide_run(3, "new").body, late.body]
