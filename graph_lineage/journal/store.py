"""The journal's interface, and all that is the same in SQLite and PostgreSQL."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from contextlib import AbstractContextManager, suppress
from functools import partial
from pathlib import Path
from typing import Any

from graph_lineage.journal import rows
from graph_lineage.journal.bases import Bases
from graph_lineage.journal.packing import Unpacker, compress
from graph_lineage.journal.records import Entry, Execute, NewEvent, SetAside, marks, storable
from graph_lineage.journal.rows import Row, StoredRow
from graph_lineage.model.names import digest_of
from graph_lineage.util import clock

__all__ = ["FORMAT_VERSION", "Entry", "Journal", "NewEvent", "SetAside"]

FORMAT_VERSION = 2
ROWS_AT_ONCE = 100

_ALL = 2**63 - 1
_KNOWN = f"""
WITH offered (wanted) AS (VALUES {{}})
SELECT wanted, {rows.SELECTED} FROM offered
JOIN events ON position = (SELECT position FROM events WHERE digest = wanted)
LEFT JOIN bases ON id = base AND length(difference) = 0
"""


class Journal(ABC):
    """Events in the order of their commits, each stored once. Safe to share between threads.

    Whoever can read a position can read every one before it, so a reader that goes by position skips nothing.
    A call raises `Unavailable` while the database is away.
    """

    name: str
    """For messages. It holds no password."""
    folder: Path | None = None
    """Whose disk it fills, if that is one of this machine."""
    last_position = 0
    """The furthest that this process knows of. `refresh` asks the database."""
    reconnections = 0
    """How often a server has found its database again. Each time, it may have been restored to an earlier moment."""

    def __init__(self) -> None:
        self._append_lock = threading.Lock()
        self._bases = Bases(self._insert_bases)
        self.decoder = rows.Decoder()

    @property
    @abstractmethod
    def id(self) -> str:
        """The name of its checkpoint in the graph."""

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def projected(self) -> int:
        """The furthest that the journal was ever projected. Only a hint: the graph's checkpoint decides."""

    @abstractmethod
    def note_projected(self, position: int) -> None: ...

    def refresh(self) -> int:
        """The position of the last event that any process has appended."""
        [(found,)] = self._query("SELECT coalesce(max(position), 0) FROM events")
        self.last_position = max(self.last_position, found)
        return self.last_position

    @property
    def problem(self) -> str | None:
        """Why its database cannot be reached, while that is known."""
        return None

    def find_end(self) -> Future[int]:
        """The position that a query must wait for, to see every event that any server has acknowledged."""
        found: Future[int] = Future()
        found.set_result(self.last_position)
        return found

    def packed_ahead(self, event: NewEvent) -> NewEvent:
        """Compress on the caller's thread, so the journal thread need not reacquire the GIL."""
        return self._bases.packed_ahead(event)

    def append(self, events: Sequence[NewEvent]) -> int:
        """Store the events that are new, in one durable commit, and say how many were.

        An event keeps its first arrival time and sender. If its stored copy is damaged, this one replaces it, at
        the end, so that it is projected.
        """
        now = clock.now()
        offered: dict[bytes, NewEvent] = {}
        for event in events:
            offered.setdefault(digest_of(event.body), event)
        items = list(offered.items())
        with self._append_lock:
            with self._writing() as execute:
                new: dict[bytes, Row] = {}
                # A few statements for each group, since every call into a driver releases the GIL to a busy thread.
                for start in range(0, len(items), ROWS_AT_ONCE):
                    new |= self._new_rows(execute, dict(items[start : start + ROWS_AT_ONCE]), now)
                added, end = self._insert_events(execute, list(new.values()))
            self.last_position = max(self.last_position, end)
        return added

    def _new_rows(self, execute: Execute, events: dict[bytes, NewEvent], now: int) -> dict[bytes, Row]:
        healed: dict[bytes, Row] = {}
        for digest, *selected in execute(_KNOWN.format(marks(len(events), "(?)")), list(events)):
            stored, event = rows.stored_row(selected), events.pop(digest)
            if digest not in healed and self.decoder.entry(stored, partial(self.read_base, execute)).damage:
                healed |= self._heal(execute, stored, event, now)
        packed = self._bases.pack(execute, list(events.values())) if events else []
        new = {
            digest: _row(digest, event, now, *it) for (digest, event), it in zip(events.items(), packed, strict=True)
        }
        return healed | new

    def _heal(self, execute: Execute, stored: StoredRow, event: NewEvent, now: int) -> dict[bytes, Row]:
        """Removes a damaged event, and gives its new row. If it was a base, also those that were damaged with it."""
        position, old, _ = stored
        digest = digest_of(event.body)
        if old.digest != digest:
            self._reindex(execute)
        if old.has_intact_origin:
            event = event._replace(received=old.received, sender=old.sender)
        [base] = self._insert_bases(execute, [(event.family, compress(event.body))])
        healed, positions = {digest: _row(digest, event, now, base, b"")}, [position]
        if old.difference == b"":
            unpacker = Unpacker(event.body)
            query = f"SELECT {rows.SELECTED} FROM {rows.JOINED} WHERE base = ? AND position != ? ORDER BY position"
            for other in map(rows.stored_row, execute(query, (old.base, position))):
                if self.decoder.entry(other, partial(self.read_base, execute)).damage:
                    with suppress(*rows.UNPACKING_ERRORS):
                        if digest_of(unpacker.unpack(other.row.difference)) == other.row.digest:
                            healed[other.row.digest] = other.row._replace(base=base)
                            positions.append(other.position)
        _delete(execute, positions)
        return healed

    def read(self, after: int, most_events: int = 1000, most_bytes: int = 8_000_000) -> list[Entry]:
        """The next events in order: at least one, if there is any. A damaged one has `damage` and no body."""
        entries = []
        with self._reading(large=True) as execute:
            for stored in self.select(execute, after, most_events, most_bytes):
                entries.append(self.decoder.entry(stored, partial(self.read_base, execute)))
                most_bytes -= len(entries[-1].body)
                if most_bytes <= 0:
                    break
        return entries

    def entries(self, after: int = 0) -> Iterator[Entry]:
        while batch := self.read(after):
            yield from batch
            after = batch[-1].position

    def entry(self, position: int) -> Entry | None:
        return next((each for each in self.read(position - 1, 1) if each.position == position), None)

    def digest_at(self, position: int) -> bytes | None:
        entry = self.entry(position)
        return entry.digest if entry else None

    def count_after(self, position: int) -> int:
        return int(self._query("SELECT count(*) FROM events WHERE position > ?", position)[0][0])

    def first_received_after(self, position: int) -> int | None:
        found = self._query("SELECT received FROM events WHERE position > ? ORDER BY position LIMIT 1", position)
        return found[0][0] if found and isinstance(found[0][0], int) else None

    def set_aside(self, position: int, reason: str) -> None:
        self._change(
            """INSERT INTO set_aside SELECT position, ? FROM events WHERE position = ?
               ON CONFLICT (position) DO UPDATE SET reason = excluded.reason""",
            storable(reason),
            position,
        )

    def list_set_aside(self, after: int = 0, most: int = _ALL) -> list[SetAside]:
        query = """SELECT position, received, sender, checksum, reason FROM set_aside JOIN events USING (position)
                   WHERE position > ? ORDER BY position LIMIT ?"""
        return [
            SetAside(position, received if Row(b"", received, sender, checksum, 0, b"").has_intact_origin else 0, why)
            for position, received, sender, checksum, why in self._query(query, after, most)
        ]

    def count_set_aside(self) -> int:
        return int(self._query("SELECT count(*) FROM set_aside")[0][0])

    def unlist_set_aside(self, position: int) -> None:
        self._change("DELETE FROM set_aside WHERE position = ?", position)

    def clear_set_aside(self, after: int = 0) -> None:
        self._change("DELETE FROM set_aside WHERE position > ?", after)

    def delete_events(self, positions: Sequence[int]) -> None:
        with self._writing() as execute:
            _delete(execute, positions)

    def delete_unused_bases(self) -> None:
        # New events are compressed only against their family's newest base, so an older one that is unused stays so.
        unused = self._query(
            "SELECT id FROM bases EXCEPT SELECT base FROM events EXCEPT SELECT max(id) FROM bases GROUP BY family"
        )
        for start in range(0, len(unused), ROWS_AT_ONCE):
            ids = [each for (each,) in unused[start : start + ROWS_AT_ONCE]]
            self._change(f"DELETE FROM bases WHERE id IN ({marks(len(ids))})", *ids)

    def _query(self, statement: str, *parameters: object) -> list[Any]:
        with self._reading() as execute:
            return execute(statement, parameters)

    def _change(self, statement: str, *parameters: object) -> None:
        with self._writing() as execute:
            execute(statement, parameters)

    def read_base(self, execute: Execute, base: int) -> bytes | None:
        found = execute("SELECT content FROM bases WHERE id = ?", (base,))
        return found[0][0] if found else None

    def reading(self) -> AbstractContextManager[Execute]:
        """For the tables that are kept beside the events."""
        return self._reading()

    def taking_turns(self) -> AbstractContextManager[Execute]:
        """For the tables that are kept beside the events: one durable transaction, while others like it wait."""
        return self._writing()

    @abstractmethod
    def has_table(self, execute: Execute, name: str) -> bool: ...

    @abstractmethod
    def snapshot(self) -> AbstractContextManager[Execute]:
        """For `copy_journal`: reads that all see one moment."""

    @abstractmethod
    def filling(self, journal_id: str) -> AbstractContextManager[Execute]:
        """For `copy_journal`: one long transaction, which gives the journal this id and chooses positions itself."""

    @abstractmethod
    def _reindex(self, execute: Execute) -> None:
        """Lets a row be deleted whose digest is not the one that the index holds for it."""

    @abstractmethod
    def _reading(self, *, large: bool = False) -> AbstractContextManager[Execute]:
        """Never waits for a write. A `large` read may bring megabytes, and is given the time for that."""

    @abstractmethod
    def _writing(self) -> AbstractContextManager[Execute]:
        """One transaction, durable when the block ends."""

    @abstractmethod
    def select(self, execute: Execute, after: int, most_events: int, most_bytes: int) -> list[StoredRow]:
        """The next rows, and at least one. `most_bytes` limits their stored size."""

    @abstractmethod
    def _insert_bases(self, execute: Execute, bases: Sequence[tuple[bytes, bytes]]) -> Sequence[int]:
        """Stores each family and content, and gives their ids."""

    @abstractmethod
    def _insert_events(self, execute: Execute, new: Sequence[Row]) -> tuple[int, int]:
        """The last step of its transaction. Says how many it added, and the last position."""


def _row(digest: bytes, event: NewEvent, now: int, base: int, difference: bytes) -> Row:
    received = now if event.received is None else event.received
    sender = storable(event.sender)
    return Row(digest, received, sender, rows.checksum(received, sender), base, difference)


def _delete(execute: Execute, positions: Sequence[int]) -> None:
    for start in range(0, len(positions), ROWS_AT_ONCE):
        some = positions[start : start + ROWS_AT_ONCE]
        for table in ("set_aside", "events"):
            execute(f"DELETE FROM {table} WHERE position IN ({marks(len(some))})", some)
