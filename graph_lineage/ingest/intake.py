"""Checks what arrives, and makes it ready for the journal."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from graph_lineage.journal.store import NewEvent
from graph_lineage.model.documents import trimmed
from graph_lineage.model.errors import BadInput, TooLarge
from graph_lineage.model.names import identity
from graph_lineage.openlineage.arrival_member import MEMBER, read_arrival
from graph_lineage.openlineage.decoding import canonical, parse_json, size_text
from graph_lineage.openlineage.splitting import split_array
from graph_lineage.openlineage.wire import Event, read_event
from graph_lineage.util import clock

MOST_EVENTS_IN_A_BATCH = 100_000
MOST_DATASET_PAIRS = 250_000


@dataclass(frozen=True, slots=True)
class Intake:
    max_event_bytes: int
    max_json_depth: int

    def check(self, document: Any, checked: Mapping[str, Any] | None = None) -> NewEvent:
        """`checked` holds members that passed before, to be stored in place of the document's own."""
        event = read_event(document)
        if MEMBER in document:
            document = {name: value for name, value in document.items() if name != MEMBER}
        if len(event.inputs) * len(event.outputs) > MOST_DATASET_PAIRS:
            raise TooLarge(f"the event's inputs times its outputs are over the limit of {MOST_DATASET_PAIRS:,} edges")
        body = canonical({**document, **checked} if checked else document, self.max_json_depth)
        self._check_size(len(body))
        return NewEvent(body, _family(event))

    def check_batch(self, body: bytes, charset: str, *, trusted: bool = False) -> tuple[list[NewEvent], dict[int, str]]:
        """The good events, and by index the reason for each bad one. Only a `trusted` batch may state arrivals."""
        items = split_array(body, charset, MOST_EVENTS_IN_A_BATCH + 1)
        if len(items) > MOST_EVENTS_IN_A_BATCH:
            raise TooLarge(f"the batch is over the limit of {MOST_EVENTS_IN_A_BATCH:,} events")
        accepted, refused = [], {}
        for index, item in enumerate(items):
            try:
                self._check_size(len(item))
                event = self.check(document := parse_json(bytes(item)))
                if trusted and MEMBER in document:
                    received, sender = read_arrival(document[MEMBER])
                    event = event._replace(received=min(received, clock.now()), sender=sender)
                # orjson leaves spare room behind its result, which over a batch comes to most of its size again.
                accepted.append(event._replace(body=trimmed(event.body)))
            except BadInput as error:
                refused[index] = str(error)
        return accepted, refused

    def _check_size(self, size: int) -> None:
        if size > self.max_event_bytes:
            raise TooLarge(f"the event is over the limit of {size_text(self.max_event_bytes)}")


def family_of(body: bytes) -> bytes:
    """For an event that another journal holds, whatever this release would say of it."""
    try:
        return _family(read_event(parse_json(body)))
    except BadInput:
        return b"unreadable"


def _family(event: Event) -> bytes:
    # A job's START and COMPLETE differ more from each other than each does from its like in the run before.
    kind = event.eventType if isinstance(event.eventType, str) else ""
    return bytes.fromhex(identity(event.subject.namespace, event.subject.name, kind))
