"""Moves one batch at a time from the journal into the graph."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from time import monotonic

from graph_lineage.graph import recovery
from graph_lineage.graph.meta import Checkpoint
from graph_lineage.graph.writer import Writer
from graph_lineage.ingest.attempts import Attempts, FatalEvent, LastTries
from graph_lineage.ingest.clock import check_clock
from graph_lineage.ingest.intake import Intake
from graph_lineage.ingest.retracting import RetractionRunner
from graph_lineage.ingest.unreadable import event_in
from graph_lineage.ingest.waiting_sql import read_waiting_sql
from graph_lineage.journal.store import Entry, Journal
from graph_lineage.model.arrivals import arrival_of
from graph_lineage.model.errors import LineageError, NewerFormat, Unavailable
from graph_lineage.model.facts import EventFacts
from graph_lineage.model.grants import decode_grants
from graph_lineage.model.secrets import redact_text
from graph_lineage.model.time import instant_of
from graph_lineage.openlineage.repeats import Repeats
from graph_lineage.openlineage.retractions import retraction_in
from graph_lineage.openlineage.translation import Translator

_log = logging.getLogger(__name__)

_MOST_EVENTS = 1000
_MOST_BYTES = 6_000_000
_MOST_GRANTED_FIELDS = 20_000
"""Each is a relationship. Five times as many overflow a transaction of Neo4j with 1 GB of heap, at every retry."""
_USUAL_COLUMNS = 20
_READ_AT_ONCE = 50
_GRAPH_IDLE_SECONDS = 0.2
"""After translating for this long, write what there is, if as much again is left to translate while Neo4j works."""
_LONGEST_REASON = 500
_POLL_SECONDS = 0.5

_Translated = tuple[Entry, EventFacts | None]


class Projection:
    """For one thread."""

    def __init__(
        self, journal: Journal, translator: Translator, writer: Writer, intake: Intake, max_clock_skew: int
    ) -> None:
        self._intake = intake
        self._max_clock_skew = max_clock_skew
        self._journal = journal
        self._repeats, self._analyse = Repeats(translator), translator.analyse
        self._writer = writer
        self._stored = Checkpoint()
        self._ahead: list[_Translated] = []
        self._retracting, self._polled_at = RetractionRunner(journal, writer), 0.0
        self._attempts: Attempts | None = None
        self._last_tries = LastTries(journal, self.retry)
        self.position = 0
        """Every event up to here is in the graph, or was set aside."""

    @property
    def problem(self) -> str | None:
        """Why answers cannot be trusted, whatever the position."""
        return self._retracting.problem

    def close(self) -> None:
        self._repeats.close()

    def find_position(self) -> None:
        """Ask the graph how much it holds: it may have been emptied or restored, and so may the journal."""
        self._ahead = []
        self._writer.journal_id = self._journal.id
        self._stored = self._writer.checkpoint()
        read_waiting_sql(self._writer, self._analyse, self._stored, after_start=not self._attempts)
        digest = self._journal.digest_at(self._stored.position)
        self.position = self._stored.position if digest and digest.hex() == self._stored.digest else 0
        if self.position != self._stored.position:
            # The checkpoint is about to be overwritten, and is the only sign that the graph holds more.
            with recovery.editing(self._writer.engine) as notes:
                notes.lost.setdefault(self._writer.journal_id, set()).add(self._stored)
        behind = self._journal.refresh() > self.position
        self._retracting.from_start = behind and not self.position
        notes, self._polled_at = self._retracting.poll(), monotonic()
        if not self._attempts:
            last = notes.attempts.get(self._writer.journal_id)
            self._attempts = Attempts(self._writer, self.position, last, _MOST_EVENTS * behind)

    def prepare(self) -> bool:
        """Translate what has arrived, for the next batch. Gives whether that has room for more."""
        if not self.position or self.problem or (self._attempts and self._attempts.left > 0):
            return False
        self._translate_batch()
        return self._bytes_left() > 0 and len(self._ahead) < _MOST_EVENTS

    def advance(self) -> int:
        """Project the next batch, and say how many events it held."""
        if self._retracting.work():
            self.find_position()
            self._journal.clear_set_aside(self.position)
            return 0
        self._last_tries.make_if_due()
        attempts = self._attempts
        count = self._advance_after_crash(attempts) if attempts and attempts.left > 0 else self._advance()
        if monotonic() - self._polled_at > _POLL_SECONDS or self.problem:
            self._retracting.poll()
            self._polled_at = monotonic()
        return count

    def _advance_after_crash(self, attempts: Attempts) -> int:
        """Reads no event but those that the graph has a note of."""
        if not (entries := self._journal.read(self.position, attempts.size, _MOST_BYTES)):
            return 0
        with attempts.noted(self.position, len(entries)):
            if attempts.is_fatal(self.position) and not self._is_retracted(entries[0]):
                self._set_aside(entries[0], FatalEvent(entries[0].digest.hex()))
                self._write([(entries[0], None)])
                self._last_tries.schedule()
            else:
                self._write([(entry, self._translate(entry)) for entry in entries])
        self._read_waiting_sql()
        self.position = entries[-1].position
        return len(entries)

    def _advance(self) -> int:
        self._translate_batch()
        batch, self._ahead = self._ahead, []
        if batch:
            try:
                self._write(batch, self._meanwhile(batch[-1][0].position))
                self._read_waiting_sql()
            except BaseException:
                self._ahead = []
                raise
            self.position = batch[-1][0].position
        return len(batch)

    def _translate_batch(self) -> None:
        due = monotonic() + _GRAPH_IDLE_SECONDS
        for count, _ in enumerate(self._translate_ahead(self.position)):
            if self._writer.overlaps and monotonic() > due:
                if self._journal.refresh() - self._ahead[-1][0].position > count:
                    return
                due = monotonic() + _GRAPH_IDLE_SECONDS

    def _bytes_left(self) -> int:
        return _MOST_BYTES - sum(map(_weight, self._ahead))

    def _read_waiting_sql(self) -> None:
        read_waiting_sql(self._writer, self._analyse, self._stored)

    def _meanwhile(self, after: int) -> Iterator[None]:
        # A fault here is not the fault of the batch being written, and the next `advance` will meet it itself.
        with suppress(Exception):
            yield from self._translate_ahead(after)

    def _translate_ahead(self, after: int) -> Iterator[None]:
        """Adds to the next batch, an event at each step. It can be left at any step, and begun again."""
        ahead, left = self._ahead, self._bytes_left()
        while left > 0 and (most := min(_READ_AT_ONCE, _MOST_EVENTS - len(ahead))):
            entries = self._journal.read(ahead[-1][0].position if ahead else after, most, left)
            for entry in entries:
                ahead.append((entry, self._translate(entry)))
                left -= _weight(ahead[-1])
                yield
            if len(entries) < most:
                return

    def retry(self, entry: Entry) -> None:
        """Project an event that was set aside. If it fails again, it stays so, with the new reason."""
        if self._is_retracted(entry):
            self._journal.unlist_set_aside(entry.position)
        elif facts := self._translate(entry):
            try:
                self._writer.write([facts], self._stored, self._stored)
            except (Unavailable, NewerFormat):
                raise
            except Exception as error:
                self._set_aside(entry, error)
            else:
                self._journal.unlist_set_aside(entry.position)
                self._read_waiting_sql()

    def _is_retracted(self, entry: Entry) -> bool:
        return entry.digest.hex() in self._writer.retractions.events

    def _translate(self, entry: Entry) -> EventFacts | None:
        if self._is_retracted(entry):
            return None
        try:
            facts = self._repeats.translate(event_in(entry.intact_body(), self._intake))
            check_clock(instant_of(facts.stamp), entry.received, self._max_clock_skew)
        except Unavailable:  # The SQL worker's fault, and not the event's.
            raise
        except Exception as error:
            self._set_aside(entry, error)
            return None
        facts.id = entry.digest.hex()
        facts.arrival = arrival_of(entry.digest, instant_of(facts.stamp), entry.received, entry.sender)
        return facts

    def _write(self, batch: Sequence[_Translated], meanwhile: Iterable[object] = ()) -> None:
        last = batch[-1][0]
        reached = Checkpoint(last.position, last.digest.hex())
        events = [facts for _, facts in batch if facts]
        if len(batch) > 1 and sum(map(_granted_fields, events)) > _MOST_GRANTED_FIELDS:
            self._write_halves(batch)
            return
        self._note(batch)
        try:
            self._writer.write(events, self._stored, reached, meanwhile)
        except (Unavailable, NewerFormat):
            raise
        except Exception as error:
            if not events:
                raise
            if len(batch) > 1:
                self._write_halves(batch)
                return
            self._set_aside(last, error)
            self._writer.write([], self._stored, reached)
        self._stored = reached

    def _write_halves(self, batch: Sequence[_Translated]) -> None:
        self._write(batch[: len(batch) // 2])
        self._write(batch[len(batch) // 2 :])

    def _note(self, batch: Sequence[_Translated]) -> None:
        """What the graph must know before its checkpoint passes these events."""
        if damaged := {entry.position for entry, _ in batch if entry.damage}:
            with recovery.editing(self._writer.engine) as notes:
                if self._writer.journal_id not in notes.lost:
                    notes.skipped.setdefault(self._writer.journal_id, set()).update(damaged)
        unlisted = (entry for entry, facts in batch if not (facts and facts.job))
        if stated := [found for entry in unlisted if (found := retraction_in(entry.body))]:
            self._writer.retract(stated)
            self._retracting.poll()

    def _set_aside(self, entry: Entry, error: Exception) -> None:
        cause = str(error) if isinstance(error, LineageError) else f"{type(error).__name__}: {error}"
        reason = redact_text(cause)[:_LONGEST_REASON]
        _log.error("event %d is set aside: %s", entry.position, reason)
        _log.debug("where it failed", exc_info=error)
        self._journal.set_aside(entry.position, reason)


def _weight(translated: _Translated) -> int:
    """An event that is no repeat brings its documents, fields and edges, so fewer of those fit in memory."""
    entry, facts = translated
    return len(entry.body) * (1 if facts and facts.recall else 2)


def _granted_fields(event: EventFacts) -> int:
    """Roles times fields, which the event's size does not show: one tag can grant a whole table."""
    return sum(
        len(decode_grants(each.tags.grants.content))
        * max(len(each.schema.columns) if each.schema else _USUAL_COLUMNS, len(each.tags.paths))
        for each in (*event.inputs, *event.outputs)
        if each.tags and each.tags.grants and each.tags.grants.content  # A repeated event comes without it.
    )
