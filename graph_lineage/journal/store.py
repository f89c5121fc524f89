"""The journal's SQLite file."""

import sqlite3
import threading
import time
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from graph_lineage.journal.packing import Packer, Unpacker, compress, decompress
from graph_lineage.model.errors import LineageError, NewerFormat, Unavailable
from graph_lineage.model.names import digest_of
from graph_lineage.util.memo import Memo

FORMAT_VERSION = 1
FILE_NAME = "journal.sqlite"

_TABLES = """
CREATE TABLE about (id TEXT NOT NULL);
CREATE TABLE bases (id INTEGER PRIMARY KEY AUTOINCREMENT, family BLOB NOT NULL, content BLOB NOT NULL);
CREATE INDEX bases_by_family ON bases (family);
CREATE TABLE events (
    position INTEGER PRIMARY KEY AUTOINCREMENT,
    digest BLOB NOT NULL UNIQUE,
    received INTEGER NOT NULL,
    base INTEGER NOT NULL REFERENCES bases,
    difference BLOB NOT NULL
);
CREATE TABLE set_aside (position INTEGER PRIMARY KEY REFERENCES events, reason TEXT NOT NULL)
"""
_REMEMBERED_BYTES = 24_000_000
_SMALL_DIFFERENCE = 400
_ROWS_AT_ONCE = 100


class _KnownBase(NamedTuple):
    id: int
    base: Packer
    packed_size: int


class NewEvent(NamedTuple):
    body: bytes
    family: bytes
    """Events of one family tend to be alike."""
    packed: tuple[_KnownBase, bytes] | None = None


class Entry(NamedTuple):
    position: int
    digest: bytes
    received: int
    """Microseconds since 1970."""
    body: bytes


class Journal:
    """Safe to share between threads. Reading never waits for a write."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / FILE_NAME
        self._write_lock, self._read_lock = threading.Lock(), threading.Lock()
        self._append_lock = threading.Lock()
        self._bases_by_family: Memo[bytes, _KnownBase] = Memo(_REMEMBERED_BYTES)
        self._bases_by_id: Memo[int, Unpacker] = Memo(_REMEMBERED_BYTES)
        try:
            self._writer = self._connect()
            self._prepare()
            self._reader = self._connect()
        except sqlite3.DatabaseError as error:
            raise LineageError(f"the journal {self.path} cannot be opened: {error}") from error
        self.id: str = self._writer.execute("SELECT id FROM about").fetchone()[0]
        self.last_position: int = self._writer.execute("SELECT coalesce(max(position), 0) FROM events").fetchone()[0]

    def _connect(self) -> sqlite3.Connection:
        return sqlite3.connect(
            self.path, isolation_level=None, check_same_thread=False, timeout=30, cached_statements=256
        )

    def _prepare(self) -> None:
        version = self._writer.execute("PRAGMA user_version").fetchone()[0]
        if version > FORMAT_VERSION:
            self._writer.close()
            raise NewerFormat(f"the journal {self.path}", version, FORMAT_VERSION)
        self._writer.execute("PRAGMA journal_mode = WAL")
        self._writer.execute("PRAGMA synchronous = FULL")
        self._writer.execute("PRAGMA fullfsync = ON")
        if version == 0:
            with self.writing() as database:
                for table in _TABLES.split(";"):
                    database.execute(table)
                database.execute("INSERT INTO about VALUES (?)", (uuid.uuid4().hex,))
                database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")

    def close(self) -> None:
        with self._write_lock, self._read_lock:
            self._reader.close()
            self._writer.close()

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """One transaction, on disk when the block ends."""
        with self._write_lock:
            try:
                self._writer.execute("BEGIN IMMEDIATE")
                yield self._writer
                self._writer.execute("COMMIT")
            except BaseException as error:
                self._bases_by_family.clear()
                if self._writer.in_transaction:
                    self._writer.execute("ROLLBACK")
                if isinstance(error, sqlite3.OperationalError):
                    raise Unavailable(f"the journal cannot be written: {error}") from error
                raise

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        with self._read_lock:
            yield self._reader

    def packed_ahead(self, event: NewEvent) -> NewEvent:
        """Compress on the caller's thread, so the journal thread need not reacquire the GIL."""
        known = self._bases_by_family.get(event.family)
        return NewEvent(event.body, event.family, (known, known.base.pack(event.body))) if known else event

    def append(self, events: Sequence[NewEvent]) -> int:
        """Store the events that are new, with one fsync, and say how many were."""
        received = time.time_ns() // 1000
        offered = list({digest_of(event.body): event for event in events}.items())
        added: list[int] = []
        with self._append_lock:
            with self.writing() as database:
                for start in range(0, len(offered), _ROWS_AT_ONCE):
                    added += self._insert(database, dict(offered[start : start + _ROWS_AT_ONCE]), received)
            if added:
                self.last_position = added[-1]
        return len(added)

    def _insert(self, database: sqlite3.Connection, events: dict[bytes, NewEvent], received: int) -> range:
        # Two statements for the group, since every call into SQLite releases the GIL to a busy thread.
        known = f"SELECT digest FROM events WHERE digest IN ({', '.join('?' * len(events))})"
        for (digest,) in database.execute(known, list(events)).fetchall():
            del events[digest]
        if not events:
            return range(0)
        values = [part for digest, event in events.items() for part in (digest, received, *self._pack(database, event))]
        rows = ", ".join(["(?, ?, ?, ?)"] * len(events))
        inserted = database.execute(f"INSERT INTO events (digest, received, base, difference) VALUES {rows}", values)
        end = (inserted.lastrowid or 0) + 1
        return range(end - len(events), end)

    def _pack(self, database: sqlite3.Connection, event: NewEvent) -> tuple[int, bytes]:
        known = self._bases_by_family.get(event.family)
        if known is None:
            latest = "SELECT id, content FROM bases WHERE family = ? ORDER BY id DESC LIMIT 1"
            if row := database.execute(latest, (event.family,)).fetchone():
                known = _KnownBase(row[0], Packer(decompress(row[1])), len(row[1]))
                self._bases_by_family.put(event.family, known, known.base.bytes_in_memory)
        if known:
            difference = event.packed[1] if event.packed and event.packed[0] is known else known.base.pack(event.body)
            if len(difference) <= max(_SMALL_DIFFERENCE, known.packed_size // 2):
                return known.id, difference
        packed = compress(event.body)
        inserted = database.execute("INSERT INTO bases (family, content) VALUES (?, ?)", (event.family, packed))
        self._bases_by_family.discard(event.family)
        return inserted.lastrowid or 0, b""

    def read(self, after: int, most_events: int = 1000, most_bytes: int = 8_000_000) -> list[Entry]:
        """The next events in order: at least one, if there is any."""
        entries = []
        query = "SELECT position, digest, received, base, difference FROM events WHERE position > ? ORDER BY position"
        with self.reading() as database:
            rows = database.execute(f"{query} LIMIT ?", (after, most_events))
            for position, digest, received, base_id, difference in rows:
                entries.append(Entry(position, digest, received, self._unpack(database, base_id, difference)))
                most_bytes -= len(entries[-1].body)
                if most_bytes <= 0:
                    break
            rows.close()
        return entries

    def _unpack(self, database: sqlite3.Connection, base_id: int, difference: bytes) -> bytes:
        base = self._bases_by_id.get(base_id) if difference else None
        if base is None:
            content = decompress(database.execute("SELECT content FROM bases WHERE id = ?", (base_id,)).fetchone()[0])
            if not difference:
                return content
            base = Unpacker(content)
            self._bases_by_id.put(base_id, base, base.bytes_in_memory)
        return base.unpack(difference)

    def entries(self, after: int = 0) -> Iterator[Entry]:
        while batch := self.read(after):
            yield from batch
            after = batch[-1].position

    def digest_at(self, position: int) -> bytes | None:
        with self.reading() as database:
            row = database.execute("SELECT digest FROM events WHERE position = ?", (position,)).fetchone()
        return bytes(row[0]) if row else None

    def count_after(self, position: int) -> int:
        with self.reading() as database:
            return int(database.execute("SELECT count(*) FROM events WHERE position > ?", (position,)).fetchone()[0])

    def set_aside(self, position: int, reason: str) -> None:
        with self.writing() as database:
            database.execute("INSERT OR REPLACE INTO set_aside VALUES (?, ?)", (position, reason))

    def clear_set_aside(self, after: int = 0) -> None:
        with self.writing() as database:
            database.execute("DELETE FROM set_aside WHERE position > ?", (after,))

    def count_set_aside(self) -> int:
        with self.reading() as database:
            return int(database.execute("SELECT count(*) FROM set_aside").fetchone()[0])


def open_existing(folder: Path) -> Journal:
    if not (folder / FILE_NAME).is_file():
        raise LineageError(f"there is no journal in {folder}; name the server's data folder with --data-dir")
    return Journal(folder)
