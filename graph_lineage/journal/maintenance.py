"""What backup, verify and prune do to a journal. All of it is safe beside a running server."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import zstandard

from graph_lineage.journal.store import Entry, Journal
from graph_lineage.model.errors import LineageError
from graph_lineage.model.names import digest_of


class DamagedJournal(LineageError):
    code = "DAMAGED_JOURNAL"

    def __init__(self, journal: Journal, cause: str) -> None:
        super().__init__(f"in the journal {journal.path}, {cause}; restore a backup, or see docs/upgrading.md")


class SetAside(NamedTuple):
    position: int
    received: int
    reason: str


def intact_entries(journal: Journal) -> Iterator[Entry]:
    """Every event, until one fails to decompress or to match its digest."""
    after = 0
    try:
        # One at a time, so that the message can say which.
        while entries := journal.read(after, 1):
            after = entries[0].position
            if digest_of(entries[0].body) != entries[0].digest:
                raise DamagedJournal(journal, f"event {after} does not match its digest")
            yield entries[0]
    except (sqlite3.DatabaseError, zstandard.ZstdError, TypeError) as error:  # TypeError: its base is missing
        raise DamagedJournal(journal, f"the event after number {after} cannot be read ({error})") from error


def list_set_aside(journal: Journal, after: int = 0, most: int = -1) -> list[SetAside]:
    query = """SELECT position, received, reason FROM set_aside JOIN events USING (position)
               WHERE position > ? ORDER BY position LIMIT ?"""
    with journal.reading() as database:
        return [SetAside(*row) for row in database.execute(query, (after, most))]


def set_aside_entry(journal: Journal, position: int) -> Entry | None:
    listed = list_set_aside(journal, position - 1, 1)
    return journal.read(position - 1, 1)[0] if listed and listed[0].position == position else None


def unlist_set_aside(journal: Journal, position: int) -> None:
    with journal.writing() as database:
        database.execute("DELETE FROM set_aside WHERE position = ?", (position,))


def first_received_after(journal: Journal, position: int) -> int | None:
    query = "SELECT received FROM events WHERE position > ? ORDER BY position LIMIT 1"
    with journal.reading() as database:
        row = database.execute(query, (position,)).fetchone()
    return int(row[0]) if row else None


def copy_journal(journal: Journal, target: Path) -> None:
    """A compact copy of one moment. Writers carry on meanwhile."""
    with closing(sqlite3.connect(journal.path, timeout=30)) as database:
        database.execute("VACUUM INTO ?", (str(target),))


def delete_events(journal: Journal, positions: Sequence[int]) -> None:
    with journal.writing() as database:
        database.executemany("DELETE FROM events WHERE position = ?", [(each,) for each in positions])


def delete_unused_bases(journal: Journal) -> None:
    # New events are compressed only against their family's newest base, so an older one that is unused stays unused.
    query = """SELECT id FROM bases WHERE id NOT IN (SELECT base FROM events)
               AND id NOT IN (SELECT max(id) FROM bases GROUP BY family)"""
    with journal.reading() as database:
        unused = database.execute(query).fetchall()
    for start in range(0, len(unused), 1000):
        with journal.writing() as database:
            database.executemany("DELETE FROM bases WHERE id = ?", unused[start : start + 1000])
