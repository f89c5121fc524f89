"""What every kind of journal promises."""

import threading
import time
from contextlib import closing

import pytest

from graph_lineage.journal.committer import Committer
from graph_lineage.journal.maintenance import copy_journal
from graph_lineage.journal.opening import open_journal
from graph_lineage.journal.store import NewEvent
from graph_lineage.model.errors import BadInput, Unavailable
from tests.journal.events import flipped, wide_run


def bodies(events):
    return [event.body for event in events]


def damaged(journal):
    return [entry.position for entry in journal.entries() if entry.damage]


def flip(store, table, column, number, bit=200):
    where = f"WHERE {'id' if table == 'bases' else 'position'} = ?"
    [(content,)] = store.sql(f"SELECT {column} FROM {table} {where}", number)
    store.sql(f"UPDATE {table} SET {column} = ? {where}", flipped(content, bit % (8 * len(content))), number)


def test_events_come_back_as_they_went_in_across_a_reopening_and_a_change_of_shape(store):
    events = [wide_run(number, "old" if number < 3 else "new") for number in range(8)]
    first, second = store.open(), store.open()
    first.append(events[:5])
    second.append(events[5:])
    journal = store.open()
    assert (journal.id, journal.refresh()) == (first.id, 8)
    assert bodies(journal.entries()) == bodies(events)
    assert [entry.position for entry in journal.read(5, most_events=2)] == [6, 7]
    assert [entry.position for entry in journal.read(0, most_bytes=1)] == [1]
    assert (journal.entry(8).body, journal.entry(9), journal.digest_at(0)) == (events[7].body, None, None)


def test_an_event_is_stored_once_with_its_first_arrival_and_sender(store):
    journal, before = store.open(), time.time_ns() // 1000
    assert journal.append([wide_run(1, sender="spark"), wide_run(1, sender="late"), wide_run(2)]) == 2
    first = journal.read(0)
    assert journal.append([wide_run(2, sender="late")]) == journal.append([]) == 0
    assert (journal.last_position, journal.count_after(0), journal.read(0)) == (2, 2, first)
    assert [entry.sender for entry in first] == ["spark", ""]
    assert before <= first[0].received == journal.first_received_after(0) <= time.time_ns() // 1000


def test_a_group_may_be_large_and_a_sender_any_text(store):
    journal = store.open()
    events = [NewEvent(b'{"n":%d}' % it, b"%d" % (it % 130), "100% o'k?\0\ud800", it) for it in range(350)]
    assert journal.append(events + events) == 350
    assert [(it.body, it.received) for it in journal.entries()] == [(it.body, it.received) for it in events]
    assert journal.entry(1).sender == "100% o'k?\\0\\ud800"


def test_a_repeated_run_is_stored_as_its_difference(store):
    store.open().append([wide_run(number) for number in range(5)])
    assert store.sql("SELECT count(*) FROM bases") == [(1,)]
    assert store.sql("SELECT max(length(difference)) FROM events")[0][0] < 200


def test_events_are_set_aside_listed_and_taken_off_the_list(store):
    journal = store.open()
    journal.append([wide_run(number) for number in range(5)])
    for position, reason in [(4, "old"), (1, "a\0b"), (4, "new"), (2, "two"), (5, "five"), (99, "no such event")]:
        journal.set_aside(position, reason)
    assert [(it.position, it.reason) for it in journal.list_set_aside(1, 2)] == [(2, "two"), (4, "new")]
    journal.clear_set_aside(4)
    journal.unlist_set_aside(2)
    journal.delete_events([4])
    assert (store.open().list_set_aside(), journal.count_set_aside()) == ([(1, journal.entry(1).received, "a\\0b")], 1)


def test_a_position_is_never_given_twice(store):
    journal = store.open()
    journal.append([wide_run(1), wide_run(2)])
    journal.delete_events([2])
    store.open().append([wide_run(3)])
    assert [entry.position for entry in journal.entries()] == [1, 3]


def test_closing_the_committer_finishes_what_was_submitted_and_refuses_more(store):
    journal = store.open()
    committer = Committer(journal, lambda: None)
    for number in range(20):
        committer.submit([wide_run(number)])
    committer.close()
    assert journal.count_after(0) == 20
    with pytest.raises(Unavailable):
        committer.submit([wide_run(21)])


def test_events_that_queued_behind_a_hang_are_refused_with_it_and_later_ones_are_stored(store, monkeypatch):
    journal, hanging, over = store.open(), threading.Event(), threading.Event()

    def hang(events):
        monkeypatch.undo()
        hanging.set()
        over.wait()
        raise Unavailable("no answer")

    monkeypatch.setattr(journal, "append", hang)
    with closing(Committer(journal, lambda: None)) as committer:
        first = committer.submit([wide_run(1)])
        hanging.wait()
        second = committer.submit([wide_run(2)])
        over.set()
        assert first.exception() is second.exception() is not None
        committer.submit([wide_run(3)]).result()
    assert bodies(journal.entries()) == [wide_run(3).body]


def test_an_event_packed_ahead_is_packed_again_if_its_base_was_replaced(store):
    """`prune` deletes the bases that no event uses, but for the newest."""
    journal, other = store.open(), store.open()
    for number in (0, 1):
        journal.append([wide_run(number, "old")])
    late = journal.packed_ahead(wide_run(4, "old"))
    assert late.packed
    other.append([wide_run(3, "new")])
    other.delete_events([1, 2])
    other.delete_unused_bases()
    assert store.sql("SELECT count(*) FROM bases") == [(1,)]
    journal.append([late])
    assert bodies(store.open().entries()) == [wide_run(3, "new").body, late.body]


@pytest.mark.parametrize(
    "damage",
    [
        lambda store: flip(store, "events", "difference", 2),
        lambda store: flip(store, "events", "difference", 2, bit=3),
        lambda store: store.sql("UPDATE events SET base = 2 WHERE position = 2"),
        lambda store: store.sql("UPDATE events SET received = received + 1 WHERE position = 2"),
        lambda store: store.sql("UPDATE events SET sender = 'another' WHERE position = 2"),
    ],
)
def test_a_damaged_event_is_named_and_heals_when_it_is_sent_again(store, damage):
    events = [wide_run(0), wide_run(1, sender="first"), wide_run(2), wide_run(3, "other")]
    journal = store.open()
    journal.append(events)
    damage(store)
    assert bodies(journal.entries()) == [events[0].body, b"", events[2].body, events[3].body]
    assert journal.entry(2).damage.startswith("event 2 ")
    origin = journal.entry(2).sender or "second"
    journal.set_aside(2, "damaged")
    assert journal.append([event._replace(sender="second") for event in events]) == 1
    assert (journal.entry(5).body, journal.entry(5).sender) == (events[1].body, origin)
    assert (damaged(journal), journal.count_after(0), journal.count_set_aside()) == ([], 4, 0)


@pytest.mark.parametrize("bit", [3, 4000])
def test_a_damaged_base_spoils_no_later_event_and_heals_with_all_that_depend_on_it(store, bit):
    events = [wide_run(number) for number in range(5)]
    journal = store.open()
    for event in events[:3]:
        journal.append([event])
    arrivals = {entry.digest: entry.received for entry in journal.entries()}
    flip(store, "bases", "content", 1, bit)
    journal.append([journal.packed_ahead(events[3])])
    assert damaged(store.open()) == [1, 2, 3]
    assert store.open().append([events[0]]) == 3
    journal.append([events[4]])
    healed = list(store.open().entries())
    assert bodies(healed) == bodies(events[it] for it in (3, 0, 1, 2, 4))
    assert arrivals.items() <= {entry.digest: entry.received for entry in healed}.items()


def test_a_copy_there_and_back_keeps_everything(store, tmp_path_factory):
    with (
        closing(open_journal(tmp_path_factory.mktemp("one"))) as original,
        closing(open_journal(tmp_path_factory.mktemp("two"))) as back,
    ):
        original.append([wide_run(number, f"shape{number // 50}", f"key {number}") for number in range(130)])
        original.delete_events([1, 7])
        original.set_aside(9, "a reason")
        journal = store.open()
        assert copy_journal(original, journal) == copy_journal(journal, back) == (128, [])
        assert (back.id, list(back.entries())) == (original.id, list(original.entries()))
        assert back.list_set_aside() == original.list_set_aside()
        journal.append([wide_run(200, "later")])
        assert journal.entry(131).body == wide_run(200, "later").body
        with pytest.raises(BadInput, match="holds a journal already"):
            copy_journal(original, journal)
