"""Copies the journals of data folders into a shared one. Run again, it adds what they have gained since."""

import heapq
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import NamedTuple

from graph_lineage.ingest.intake import family_of
from graph_lineage.journal.opening import open_existing
from graph_lineage.journal.shared import Move, SharedJournal
from graph_lineage.journal.store import Entry, Journal, NewEvent
from graph_lineage.model.errors import BadInput
from graph_lineage.server.opening import FolderInUse, lock_data_folder
from graph_lineage.settings import Settings

_EVENTS_AT_ONCE = 500
_BYTES_AT_ONCE = 8_000_000


class Moved(NamedTuple):
    events: int
    """Those that were new."""
    damage: list[str]
    still_serving: list[Path]


class _Source:
    def __init__(self, journal: Journal, is_stopped: bool, earlier: Sequence[Move]) -> None:
        self.journal, self.is_stopped = journal, is_stopped
        self.position, self.digest = 0, b""
        self.settled = 0
        """Up to here its set-aside list was copied for good, and the shared one may have changed since."""
        self.damage: list[str] = []
        for move in earlier:  # It may have been restored from a backup since.
            if move.journal == journal.id and journal.digest_at(move.position) == move.digest:
                self.position, self.digest = move.position, move.digest
                self.settled = move.position if move.retired else self.settled
        self.start = self.position

    def unread(self) -> Iterator[Entry]:
        """Up to where it ended when it was opened, since its server may be adding more."""
        for entry in self.journal.entries(self.start):
            if entry.position > self.journal.last_position:
                return
            self.position, self.digest = entry.position, entry.digest
            if entry.damage:
                self.damage.append(f"in {self.journal.name}, {entry.damage}")
            yield entry


def move(folders: Sequence[Path], target: SharedJournal, progress: Callable[[int], object] = lambda _: None) -> Moved:
    with ExitStack() as opened:
        earlier = target.moves()
        journals = [opened.enter_context(closing(open_existing(folder))) for folder in folders]
        if len({journal.id for journal in (*journals, target)}) <= len(journals):
            raise BadInput("two of the data folders hold the same journal, or one holds the target's")
        sources = [
            _Source(journal, _lock(folder, opened), earlier) for folder, journal in zip(folders, journals, strict=True)
        ]
        after, added = target.refresh(), 0
        for journal in journals:
            journal.refresh()
        # In order of arrival, so that an event which reached several servers keeps its first.
        for batch in _batches(heapq.merge(*(each.unread() for each in sources), key=lambda entry: entry.received)):
            added += target.append([_new(entry) for entry in batch if not entry.damage])
            added += sum(target.append_damaged(entry) for entry in batch if entry.damage)
            progress(len(batch))
        for source in sources:
            _copy_set_aside(source, target)
        # If a server has appended meanwhile, its events lie among these, and the graph may lack them.
        end = target.refresh()
        until = end if target.count_after(after) == added else after
        target.record_moves(
            [Move(it.journal.id, it.position, it.digest, it.is_stopped, after, until) for it in sources]
        )
    serving = [folder for folder, source in zip(folders, sources, strict=True) if not source.is_stopped]
    return Moved(added, [each for source in sources for each in source.damage], serving)


def _lock(folder: Path, opened: ExitStack) -> bool:
    try:
        opened.enter_context(lock_data_folder(Settings(data_dir=folder)))
    except FolderInUse:
        return False
    return True


def _batches(entries: Iterator[Entry]) -> Iterator[list[Entry]]:
    batch, size = [], 0
    for entry in entries:
        batch.append(entry)
        size += len(entry.body)
        if len(batch) >= _EVENTS_AT_ONCE or size >= _BYTES_AT_ONCE:
            yield batch
            batch, size = [], 0
    yield batch


def _new(entry: Entry) -> NewEvent:
    return NewEvent(entry.body, family_of(entry.body), entry.sender, entry.received)


def _copy_set_aside(source: _Source, target: SharedJournal) -> None:
    for listed in source.journal.list_set_aside(source.settled):
        entry = source.journal.entry(listed.position)
        if entry and not entry.damage and (position := target.position_of(entry.digest)):
            target.set_aside(position, listed.reason)
