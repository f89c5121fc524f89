"""Checks a whole journal, and copies one."""

import logging
from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

from graph_lineage.journal import rows
from graph_lineage.journal.alert_tables import AlertTables
from graph_lineage.journal.records import Entry, Execute, Malformed, marks, storable
from graph_lineage.journal.rows import Row
from graph_lineage.journal.store import ROWS_AT_ONCE, Journal
from graph_lineage.model.errors import BadInput, LineageError
from graph_lineage.model.names import digest_of

_log = logging.getLogger(__name__)

HOW_TO_HEAL = "send it again, or see docs/backup.md"
_SET_ASIDE = "INSERT INTO set_aside SELECT position, ? FROM events WHERE position = ? ON CONFLICT DO NOTHING"


class DamagedJournal(LineageError):
    code = "DAMAGED_JOURNAL"

    def __init__(self, journal: Journal, damage: str) -> None:
        super().__init__(f"in the journal {journal.name}, {damage}; {HOW_TO_HEAL}")


class Copied(NamedTuple):
    events: int
    """Those that are intact."""
    damage: list[str]


def intact_entries(journal: Journal) -> Iterator[Entry]:
    """For whoever is about to delete what the journal must bring back: it stops at a damaged event."""
    for entry in journal.entries():
        if entry.damage:
            raise DamagedJournal(journal, entry.damage)
        yield entry


def copy_journal(source: Journal, target: Journal) -> Copied:
    """Fills an empty journal with one moment of another, id and positions included. Writers carry on meanwhile.

    A damaged event is set aside in the copy, and keeps its bytes, which healing its base may make readable again.
    """
    count, damage, after, source_id = 0, {}, 0, source.id
    with source.snapshot() as read, target.filling(source_id) as write:
        if write("SELECT 1 FROM events LIMIT 1", ()):
            raise BadInput(f"{target.name} holds a journal already")
        write("DELETE FROM bases", ())
        while batch := source.select(read, after, ROWS_AT_ONCE, 8_000_000):
            after, copies = batch[-1].position, []
            for stored in batch:
                entry = source.decoder.entry(stored, partial(source.read_base, read))
                copies.append((entry.position, *(_storable(stored.row, entry) if entry.damage else stored.row)))
                if entry.damage:
                    damage[entry.position] = entry.damage
            _copy_bases(read, write, sorted({Row(*each[1:]).base for each in copies}))
            values = marks(len(copies), f"({marks(len(copies[0]))})")
            # A damaged index may have let an event in twice.
            statement = f"INSERT INTO events (position, {rows.COLUMNS}) VALUES {values} ON CONFLICT DO NOTHING"
            write(statement, [part for copy in copies for part in copy])
            count += len(batch)
        for position, reason in (*damage.items(), *_unless_malformed(read, "SELECT position, reason FROM set_aside")):
            write(_SET_ASIDE, (storable(str(reason)), position))
        try:
            AlertTables(source).copy_rules(read, AlertTables(target), write)
        except Malformed:  # The events must be saved all the same.
            _log.warning("the alert rules in %s are damaged, and were not copied: add them again", source.name)
    return Copied(count - len(damage), list(damage.values()))


def _storable(row: Row, entry: Entry) -> Row:
    """Still damaged, but of the types that a column takes."""
    return Row(
        entry.digest or digest_of(entry.damage.encode()),
        entry.received,
        entry.sender,
        row.checksum if row.has_intact_origin else -1,
        row.base if isinstance(row.base, int) and row.base > 0 else 0,
        row.difference if isinstance(row.difference, bytes) else b"?",
    )


def _copy_bases(read: Execute, write: Execute, wanted: list[int]) -> None:
    held = {each for (each,) in write(f"SELECT id FROM bases WHERE id IN ({marks(len(wanted))})", wanted)}
    for base in wanted:
        if base not in held:
            found = _unless_malformed(read, "SELECT family, content FROM bases WHERE id = ?", base) or [(b"", b"")]
            parts = (part if isinstance(part, bytes) else b"" for part in found[0])
            write("INSERT INTO bases (id, family, content) VALUES (?, ?, ?)", (base, *parts))


def _unless_malformed(read: Execute, query: str, *parameters: object) -> list[Any]:
    try:
        return read(query, parameters)
    except Malformed:
        return []
