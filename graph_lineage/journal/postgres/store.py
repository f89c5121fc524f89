"""The journal in PostgreSQL."""

import logging
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from functools import partial

from graph_lineage.journal import rows
from graph_lineage.journal.postgres import schema
from graph_lineage.journal.postgres.address import Address
from graph_lineage.journal.postgres.connections import Connection, Connections
from graph_lineage.journal.postgres.election import AdvisoryLockElection
from graph_lineage.journal.postgres.monitor import Monitor
from graph_lineage.journal.records import Entry, Execute, marks
from graph_lineage.journal.rows import Row, StoredRow
from graph_lineage.journal.shared import Election, Report, SharedJournal, View
from graph_lineage.model.errors import Unavailable
from graph_lineage.model.names import digest_of

_log = logging.getLogger(__name__)

_SERVER_SECONDS = 3.0
"""For a statement. Producers give up after five."""
_COMMAND_SECONDS = 600.0
_LARGE_READ_SECONDS = 30.0
_MOST_COUNTED = 100_000

# A sequence alone would let a later number commit first, and a reader pass over the earlier one. So positions are
# drawn under a lock that lasts until the commit. A server that freezes while it holds that loses its session.
_APPEND = f"""
WITH locked AS MATERIALIZED (
    SELECT pg_advisory_xact_lock({schema.APPEND_LOCK}), set_config('idle_in_transaction_session_timeout', '2s', true)
), added AS (
    INSERT INTO events ({rows.COLUMNS})
    SELECT {rows.COLUMNS}
    FROM locked, unnest(?::bytea[], ?::bigint[], ?::text[], ?::bigint[], ?::bigint[], ?::bytea[])
        WITH ORDINALITY AS new ({rows.COLUMNS}, number)
    ORDER BY number
    ON CONFLICT (digest) DO NOTHING
    RETURNING position
)
SELECT count(*), coalesce(max(position), 0) FROM added
"""
_SELECT = f"""
SELECT {rows.SELECTED} FROM (
    SELECT *, sum(length(difference) + coalesce(length(content), 0)) OVER earlier AS size
    FROM (SELECT * FROM events WHERE position > ? ORDER BY position LIMIT ?) AS next
    LEFT JOIN LATERAL (SELECT content FROM bases WHERE id = base AND length(difference) = 0 LIMIT 1) AS own ON true
    WINDOW earlier AS (ORDER BY position ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)
) AS sized WHERE size IS NULL OR size < ? ORDER BY position
"""
_POLL = """
SELECT id, format, (SELECT coalesce(max(position), 0) FROM events), (SELECT array_agg(xmin::text) FROM files),
       position, problem, extract(epoch FROM now() - seen)::float8, furthest, ARRAY(TABLE retries)
FROM about, projector
"""
_PATIENT = "SET LOCAL idle_in_transaction_session_timeout = '10min'"
_CONTINUE_SEQUENCES = """
SELECT setval(pg_get_serial_sequence('events', 'position'), (SELECT coalesce(max(position), 0) + 1 FROM events), false),
       setval(pg_get_serial_sequence('bases', 'id'), (SELECT coalesce(max(id), 0) + 1 FROM bases), false)
"""


class PostgresJournal(SharedJournal):
    def __init__(self, uri: str, *, create: bool = True, serving: bool = False) -> None:
        """A journal that is `serving` has short deadlines, and opens while PostgreSQL is away."""
        super().__init__()
        address = Address(uri)
        self.name, self._create, self._serving = address.name, create, serving
        self._connections = Connections(address, _SERVER_SECONDS if serving else _COMMAND_SECONDS)
        self._monitor = Monitor(self._poll)
        self._watching = False
        self._id: str | None = None
        self._files_version: object = object()
        if not serving:
            try:
                self.refresh()
            except BaseException:
                self.close()
                raise

    @property
    def id(self) -> str:
        return str(self._query("SELECT id FROM about")[0][0])

    @property
    def problem(self) -> str | None:
        return self._monitor.problem

    def close(self) -> None:
        self._monitor.stop()
        self._connections.close()

    def watch(self) -> None:
        self._watching = True
        self._monitor.start()

    def find_end(self) -> Future[int]:
        return self._monitor.ask() if self._watching else super().find_end()

    def stand_for_election(self, report: Callable[[], Report], is_able: Callable[[], bool] = lambda: True) -> Election:
        return AdvisoryLockElection(self._connections.connect, report, is_able)

    def projected(self) -> int:
        return min(max(self.view.furthest, self.view.position), self.last_position)

    def note_projected(self, position: int) -> None:
        with suppress(Unavailable), self._connection() as connection:
            connection.execute(
                "BEGIN; SET LOCAL synchronous_commit = off; "
                f"UPDATE projector SET furthest = greatest(furthest, {position:d}); COMMIT"
            )

    def count_after(self, position: int) -> int:
        """For a server, a large count is an estimate."""
        if self._serving and (most := self.last_position - position) > _MOST_COUNTED:
            return most
        return super().count_after(position)

    def has_table(self, execute: Execute, name: str) -> bool:
        query = "SELECT 1 FROM pg_catalog.pg_tables WHERE schemaname = 'graph_lineage' AND tablename = ?::text"
        return bool(execute(query, (name,)))

    @contextmanager
    def taking_turns(self) -> Iterator[Execute]:
        with self._writing() as execute:
            execute(f"SELECT pg_advisory_xact_lock({schema.FILES_LOCK})", ())
            yield execute

    @contextmanager
    def changing_file(self, name: str) -> Iterator[bytearray]:
        with self.taking_turns() as execute:
            content = bytearray(
                b"".join(row[0] for row in execute("SELECT content FROM files WHERE name = ?", (name,)))
            )
            yield content
            if content:
                statement = (
                    "INSERT INTO files VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET content = excluded.content"
                )
                execute(statement, (name, bytes(content)))

    def append_damaged(self, entry: Entry) -> int:
        digest = entry.digest or digest_of(entry.damage.encode())
        checksum = rows.checksum(entry.received, entry.sender) if entry.received else -1
        with self._writing() as execute:
            [base] = self._insert_bases(execute, [(b"", b"")])
            added, end = self._insert_events(execute, [Row(digest, entry.received, entry.sender, checksum, base, b"")])
        if added:
            self.set_aside(end, f"event {end} cannot be read")
        return added

    @contextmanager
    def snapshot(self) -> Iterator[Execute]:
        with self._transaction(f"BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; {_PATIENT}") as execute:
            yield execute

    @contextmanager
    def filling(self, journal_id: str) -> Iterator[Execute]:
        with self._transaction(f"BEGIN; SELECT pg_advisory_xact_lock({schema.APPEND_LOCK})") as execute:
            yield execute
            execute("UPDATE about SET id = ?", (journal_id,))
            execute(_CONTINUE_SEQUENCES, ())
        self.refresh()

    def select(self, execute: Execute, after: int, most_events: int, most_bytes: int) -> list[StoredRow]:
        return [rows.stored_row(row) for row in execute(_SELECT, (after, most_events, most_bytes))]

    def _poll(self) -> int:
        before = self.last_position, self.view._replace(silence=0)
        try:
            with self._connections.borrowed() as connection:
                self._prepare(connection)
                [(journal_id, version, end, files_version, *state)] = connection.execute(_POLL)
                files = self.view.files
                if files_version != self._files_version:
                    files = dict(connection.execute("SELECT name, content FROM files"))
        except Unavailable:
            self._id = None
            raise
        schema.check_format(self.name, version)
        # A database that was away may have been restored to an earlier moment.
        was_away = bool(self.problem) or journal_id != self._id
        self.last_position = end if was_away else max(self.last_position, end)
        self._id, self._files_version, self.view = journal_id, files_version, View(*state)._replace(files=files)
        self.reconnections += was_away
        if self.on_change and (was_away or before != (self.last_position, self.view._replace(silence=0))):
            self.on_change()
        return int(end)

    def _prepare(self, connection: Connection) -> None:
        if self._id is None:
            self._id = schema.prepare(connection, self.name, create=self._create)
            if self._watching and connection.execute("SHOW fsync") == [("off",)]:
                _log.warning("PostgreSQL runs with fsync off, so a power cut can lose acknowledged events")

    @contextmanager
    def _connection(self) -> Iterator[Connection]:
        if problem := self.problem:
            raise Unavailable(problem)
        with self._connections.borrowed() as connection:
            self._prepare(connection)
            yield connection

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Execute]:
        with self._connection() as connection:
            connection.execute(begin)
            yield connection.execute
            connection.execute("COMMIT")

    @contextmanager
    def _reading(self, *, large: bool = False) -> Iterator[Execute]:
        with self._connection() as connection:
            yield partial(connection.execute, more_seconds=_LARGE_READ_SECONDS * large)

    @contextmanager
    def _writing(self) -> Iterator[Execute]:
        with self._transaction("BEGIN") as execute:
            yield execute

    def _reindex(self, execute: Execute) -> None:
        """PostgreSQL deletes a row without looking in its indexes."""

    def _insert_bases(self, execute: Execute, bases: Sequence[tuple[bytes, bytes]]) -> Sequence[int]:
        statement = f"INSERT INTO bases (family, content) VALUES {marks(len(bases), '(?, ?)')} RETURNING id"
        return sorted(row[0] for row in execute(statement, [part for base in bases for part in base]))

    def _insert_events(self, execute: Execute, new: Sequence[Row]) -> tuple[int, int]:
        added, end = execute(_APPEND, [list(column) for column in zip(*new, strict=True)])[0] if new else (0, 0)
        if not added:
            # The first copy may have been committed without reaching a standby. A commit that writes waits for that.
            execute("SET LOCAL idle_in_transaction_session_timeout = '2s'; UPDATE about SET id = id", ())
        return added, end
