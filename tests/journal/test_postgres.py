"""What only a shared journal has to get right, against a real PostgreSQL."""

import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager

import pytest

from graph_lineage.api.auth.middleware import AuthMiddleware
from graph_lineage.api.auth.settings import AuthSettings
from graph_lineage.journal.opening import open_shared, open_watched
from graph_lineage.journal.postgres import election
from graph_lineage.journal.shared import Report
from graph_lineage.journal.store import NewEvent
from graph_lineage.model.errors import NewerFormat, Unavailable
from tests.ops.helpers import run
from tests.support.postgres import PASSWORD
from tests.support.servers import wait_until


def event(number):
    return NewEvent(b'{"n":%d}' % number, b"family")


@pytest.fixture
def watched(postgres):
    with ExitStack() as opened:
        yield lambda: opened.enter_context(closing(open_watched(postgres.uri)))


@contextmanager
def paused_before_its_commit(journal, number, monkeypatch):
    """Gives the future of an append that has drawn its position."""
    drawn, go_on, insert = threading.Event(), threading.Event(), journal._insert_events

    def pausing(*arguments):
        result = insert(*arguments)
        drawn.set()
        go_on.wait()
        return result

    monkeypatch.setattr(journal, "_insert_events", pausing)
    with ThreadPoolExecutor(1) as pool:
        appending = pool.submit(journal.append, [event(number)])
        assert drawn.wait(60)
        try:
            yield appending
        finally:
            go_on.set()


def test_a_later_position_never_commits_before_an_earlier_one(postgres, watched, monkeypatch):
    slow, quick = watched(), watched()
    with ThreadPoolExecutor(1) as pool:
        with paused_before_its_commit(slow, 1, monkeypatch) as first:
            second = pool.submit(quick.append, [event(2)])
            wait_until(lambda: second.done() or postgres.sql("SELECT 1 FROM pg_locks WHERE NOT granted"), "a wait")
            seen = [entry.body for entry in quick.read(0)]
        second.result()
    # On a busy machine the paused one may have been taken for frozen.
    assert [entry.body for entry in quick.entries()] == [event(1).body] * (not first.exception()) + [event(2).body]
    assert not seen or first.exception()


def test_a_server_that_freezes_before_its_commit_does_not_stop_the_others(watched, monkeypatch):
    stuck, other = watched(), watched()
    with paused_before_its_commit(stuck, 1, monkeypatch) as appending:
        assert other.append([event(2)]) == 1
    assert isinstance(appending.exception(), Unavailable)
    assert [entry.body for entry in other.entries()] == [event(2).body]


def test_a_reader_that_goes_by_position_misses_nothing_of_many_writers(watched):
    def write(first):
        journal = watched()
        for number in range(first, first + 60):
            journal.append([event(number), event(1000 + number % 60)])

    reader, seen = watched(), []
    with ThreadPoolExecutor(4) as pool:
        writing = [pool.submit(write, 60 * number) for number in range(4)]
        while not all(each.done() for each in writing):
            seen += reader.read(seen[-1].position if seen else 0)
    seen += reader.entries(seen[-1].position if seen else 0)
    assert [each.exception() for each in writing] == [None] * 4
    assert sorted(it.body for it in seen) == sorted(event(it).body for it in [*range(240), *range(1000, 1060)])
    assert reader.find_end().result() == seen[-1].position


def test_a_silent_or_failing_projector_is_replaced(watched, monkeypatch):
    for name, seconds in {"_SILENT_SECONDS": 1, "_BEAT_SECONDS": 0.05, "_STAND_BACK_SECONDS": 0.5}.items():
        monkeypatch.setattr(election, name, seconds)
    running, failing = threading.Event(), threading.Event()
    running.set()
    journal = watched()
    with closing(journal.stand_for_election(lambda: running.wait() and Report(1, None, False))) as first:
        wait_until(lambda: first.term and journal.view.position == 1, "an election")
        with closing(watched().stand_for_election(lambda: Report(2, "slow", failing.is_set()))) as second:
            running.clear()
            wait_until(lambda: second.term and journal.view[:2] == (2, "slow"), "a takeover")
            assert not first.term
            running.set()
            failing.set()
            wait_until(lambda: first.term > 1, "the second to give way")


def test_a_server_that_could_not_read_the_keys_lets_nobody_in_from_the_network(postgres, tmp_path):
    with closing(open_shared(postgres.uri, serving=True)) as journal:
        guards = [AuthMiddleware(AuthSettings(), tmp_path, host, journal) for host in ("0.0.0.0", "127.0.0.1")]
        assert [guard.keyring.is_locked() for guard in guards] == [True, True]
        journal.watch()
        assert [guard.keyring.is_locked() for guard in guards] == [True, False]


def test_commands_make_no_journal_and_refuse_a_newer_one(postgres, tmp_path):
    assert "there is no journal at postgresql://127.0.0.1" in run("export-events", "--journal", postgres.uri).stderr
    open_shared(postgres.uri).close()
    postgres.sql("UPDATE about SET format = 99")
    for opening in (open_shared, open_watched):
        with pytest.raises(NewerFormat, match=r"journal at postgresql:.* format version 99"):
            opening(postgres.uri)


@pytest.mark.parametrize(
    "uri",
    [
        "postgresql://lineage:wrong-{secret}@127.0.0.1:{port}/postgres",
        "postgresql://lineage@127.0.0.1:{port}/absent?password={secret}",
        "postgresql://lineage:a@{secret}@127.0.0.1:{port}/postgres",
        "postgresql://lineage:1/{secret}@127.0.0.1:{port}/postgres",
        "postgresql://lineage:%zz{secret}@127.0.0.1:{port}/postgres",
        "postgresql://lineage:{secret}/postgres",
        "postgresql://127.0.0.1:{port}/postgres?password=a&{secret}",
        "host=127.0.0.1 password={secret}",
    ],
)
def test_no_error_shows_the_password(postgres, uri):
    result = run("export-events", "--journal", uri.format(secret=PASSWORD, port=postgres.port))
    assert (result.exit_code, result.stderr[:6]) == (1, "Error:")
    assert PASSWORD not in result.output


def test_without_psycopg_the_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "graph_lineage.journal.postgres.store", None)
    assert "needs the `postgres` extra" in run("export-events", "--journal", "postgresql:///lineage").stderr
