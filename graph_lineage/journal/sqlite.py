"""The journal in a SQLite file, for one server."""

import sqlite3
import threading
import uuid
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from graph_lineage.journal import rows
from graph_lineage.journal.records import Execute, Malformed, NewEvent, marks
from graph_lineage.journal.rows import Row, StoredRow
from graph_lineage.journal.store import FORMAT_VERSION, ROWS_AT_ONCE, Journal
from graph_lineage.model.errors import LineageError, NewerFormat, Unavailable

FILE_NAME = "journal.sqlite"

_MIGRATIONS = (
    """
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
    """,
    """
    ALTER TABLE events ADD COLUMN sender TEXT NOT NULL DEFAULT '';
    ALTER TABLE events ADD COLUMN checksum INTEGER
    """,
)
"""From each format to the next, beginning with an empty file."""
_AS_FORMAT_2 = """
CREATE TEMP VIEW events AS
SELECT position, digest, received, '' AS sender, NULL AS checksum, base, difference FROM main.events
"""
_MOST_ROWS_IN_A_PAGE = 200
_SELECT = f"SELECT {rows.SELECTED} FROM {rows.JOINED} WHERE position"


class SqliteJournal(Journal):
    def __init__(self, path: Path, new_id: str | None = None, *, migrate: bool = True) -> None:
        """Makes the file if there is none. Unless it is migrated, one of format 1 takes no new events."""
        super().__init__()
        self.path, self.folder, self.name = path, path.parent, str(path)
        self._write_lock, self._read_lock = threading.Lock(), threading.Lock()
        self._is_reindexed = False
        self._damaged_near: int | None = None
        try:
            self._writer = self._connect()
            version = self._prepare(new_id or uuid.uuid4().hex, migrate)
            self._reader = self._connect()
            if version == 1:
                self._reader.execute(_AS_FORMAT_2)
            self._id: str = self._writer.execute("SELECT id FROM about").fetchone()[0]
            self.refresh()
        except (sqlite3.DatabaseError, Malformed) as error:
            raise LineageError(f"the journal {path} cannot be opened: {error}") from error

    @property
    def id(self) -> str:
        return self._id

    def _connect(self) -> sqlite3.Connection:
        connection = sqlite3.connect(
            self.path, isolation_level=None, check_same_thread=False, timeout=30, cached_statements=256
        )
        connection.text_factory = lambda text: text.decode(errors="replace")  # The checksum finds damage in it.
        return connection

    def _prepare(self, new_id: str, migrate: bool) -> int:
        """Gives the format that it is left in."""
        [(version,)] = self._writer.execute("PRAGMA user_version")
        if version > FORMAT_VERSION:
            self._writer.close()
            raise NewerFormat(f"the journal {self.path}", version, FORMAT_VERSION)
        self._writer.execute("PRAGMA journal_mode = WAL")
        self._writer.execute("PRAGMA synchronous = FULL")
        self._writer.execute("PRAGMA fullfsync = ON")
        if version == 0 or (migrate and version < FORMAT_VERSION):
            with self._writing() as execute:
                [(version,)] = execute("PRAGMA user_version", ())  # Another process may have come first.
                for statement in ";".join(_MIGRATIONS[version:]).split(";"):
                    execute(statement, ())
                if version == 0:
                    execute("INSERT INTO about VALUES (?)", (new_id,))
                execute(f"PRAGMA user_version = {FORMAT_VERSION}", ())
            return FORMAT_VERSION
        return int(version)

    def close(self) -> None:
        with self._write_lock, self._read_lock:
            self._reader.close()
            self._writer.close()

    def projected(self) -> int:
        with suppress(OSError, ValueError):
            return max(0, min(int(self.path.with_name("projected").read_text()), self.last_position))
        return 0

    def note_projected(self, position: int) -> None:
        with suppress(OSError):
            draft = self.path.with_name("projected.new")
            draft.write_text(f"{position}\n")
            draft.replace(self.path.with_name("projected"))

    def append(self, events: Sequence[NewEvent]) -> int:
        try:
            return super().append(events)
        except Malformed:
            if self._is_reindexed:
                raise
        self._is_reindexed = True  # It reads the whole journal, so once must do.
        self._change("REINDEX")
        return super().append(events)

    def refresh(self) -> int:
        try:
            return super().refresh()
        except Malformed:
            self.last_position = int(self._query("SELECT seq FROM sqlite_sequence WHERE name = 'events'")[0][0])
            return self.last_position

    def count_after(self, position: int) -> int:
        try:
            return super().count_after(position)
        except Malformed:
            return max(0, self.last_position - position)

    @contextmanager
    def _writing(self) -> Iterator[Execute]:
        execute = _executing(self._writer, "written")
        with self._write_lock:
            try:
                execute("BEGIN IMMEDIATE", ())
                yield execute
                execute("COMMIT", ())
            finally:
                if self._writer.in_transaction:
                    execute("ROLLBACK", ())

    @contextmanager
    def _reading(self, *, large: bool = False) -> Iterator[Execute]:
        with self._read_lock:
            yield _executing(self._reader, "read")

    def has_table(self, execute: Execute, name: str) -> bool:
        return bool(execute("SELECT 1 FROM sqlite_master WHERE type = 'table' AND name = ?", (name,)))

    @contextmanager
    def snapshot(self) -> Iterator[Execute]:
        with self._reading() as execute:
            execute("BEGIN", ())
            try:
                yield execute
            finally:
                self._reader.rollback()

    @contextmanager
    def filling(self, journal_id: str) -> Iterator[Execute]:
        with self._writing() as execute:
            execute("UPDATE about SET id = ?", (journal_id,))
            yield execute
        self._id = journal_id
        self.refresh()

    def select(self, execute: Execute, after: int, most_events: int, most_bytes: int) -> list[StoredRow]:
        if self._damaged_near is not None and 0 <= after - self._damaged_near < _MOST_ROWS_IN_A_PAGE:
            return self._select_by_index(execute, after, most_events)  # A seek into that page may pass over rows.
        found: list[StoredRow] = []
        query = f"{_SELECT} > ? ORDER BY position"
        with suppress(Malformed), _translated("read"), closing(self._reader.execute(query, (after,))) as cursor:
            # A row is trusted only once the next is seen to follow it, since its position may be what is damaged.
            for stored in map(rows.stored_row, cursor):
                if stored.position <= (found[-1].position if found else after):
                    break
                if len(found) >= most_events or (found and most_bytes <= 0):
                    return found
                found.append(stored)
                most_bytes -= _size(stored)
            else:
                return found
        self._damaged_near = found[-2].position if found[1:] else after
        return found[:-1] or self._select_by_index(execute, after, most_events)

    def _select_by_index(self, execute: Execute, after: int, most_events: int) -> list[StoredRow]:
        """Where the table is damaged, the index of digests still tells which positions there are."""
        query = """SELECT position, digest FROM main.events INDEXED BY sqlite_autoindex_events_1
                   WHERE +position > ? ORDER BY +position LIMIT ?"""
        found = []
        for position, digest in execute(query, (after, min(most_events, ROWS_AT_ONCE))):
            found.append(StoredRow(position, rows.UNREADABLE._replace(digest=digest), None))
            with suppress(Malformed):
                if selected := execute(f"{_SELECT} = ? AND +digest = ?", (position, digest)):
                    found[-1] = rows.stored_row(selected[0])
        return found

    def read_base(self, execute: Execute, base: int) -> bytes | None:
        with suppress(Malformed):
            return super().read_base(execute, base)
        return None

    def _reindex(self, execute: Execute) -> None:
        execute("REINDEX events", ())

    def _insert_bases(self, execute: Execute, bases: Sequence[tuple[bytes, bytes]]) -> Sequence[int]:
        end = self._insert("bases (family, content)", bases)
        return range(end + 1 - len(bases), end + 1)

    def _insert_events(self, execute: Execute, new: Sequence[Row]) -> tuple[int, int]:
        return len(new), self._insert(f"events ({rows.COLUMNS})", new)

    def _insert(self, table: str, values: Sequence[Sequence[object]]) -> int:
        """Gives the last row's id."""
        end = 0
        with _translated("written"):
            for start in range(0, len(values), ROWS_AT_ONCE):
                some = values[start : start + ROWS_AT_ONCE]
                statement = f"INSERT INTO {table} VALUES {marks(len(some), f'({marks(len(some[0]))})')}"
                end = self._writer.execute(statement, [part for row in some for part in row]).lastrowid or 0
        return end


def _size(stored: StoredRow) -> int:
    return sum(len(part) for part in (stored.row.difference, stored.content) if isinstance(part, bytes))


def _executing(connection: sqlite3.Connection, verb: str) -> Execute:
    def execute(statement: str, parameters: Sequence[object]) -> list[object]:
        with _translated(verb):
            return connection.execute(statement, parameters).fetchall()

    return execute


@contextmanager
def _translated(verb: str) -> Iterator[None]:
    try:
        yield
    except sqlite3.OperationalError as error:
        raise Unavailable(f"the journal cannot be {verb}: {error}") from error
    except sqlite3.DatabaseError as error:
        if getattr(error, "sqlite_errorcode", 0) & 0xFF not in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_CONSTRAINT):
            raise
        raise Malformed(f"the journal cannot be {verb}: {error}; `backup` saves what can still be read") from error
