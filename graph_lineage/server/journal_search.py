"""Finds events in a server's journal. It has no index of their content, so each search reads it through."""

import threading
from collections.abc import Generator
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import cached_property

import orjson

from graph_lineage.graph.write.datasets import names_in
from graph_lineage.journal.store import Entry
from graph_lineage.model.errors import BadInput
from graph_lineage.model.names import DatasetName
from graph_lineage.model.time import ALL_TIME, Window
from graph_lineage.openlineage import wire
from graph_lineage.openlineage.repeats import Repeats
from graph_lineage.openlineage.translation import Translator
from graph_lineage.server.service import Service

_translating = threading.Lock()
"""A search by dataset remembers the shapes of events, which takes too much memory for several at once."""


@dataclass(frozen=True, kw_only=True)
class Selection:
    """An event has to match all that is given."""

    ids: frozenset[str] = frozenset()
    """Whole, or their first characters."""
    run: str | None = None
    dataset: DatasetName | None = None
    sender: str | None = None
    arrived: Window = ALL_TIME

    @cached_property
    def _lengths(self) -> set[int]:
        return set(map(len, self.ids))

    def ids_naming(self, entry: Entry) -> set[str]:
        return {entry.digest.hex()[:length] for length in self._lengths} & self.ids

    def admits(self, entry: Entry) -> bool:
        """But for its dataset."""
        if self.sender not in (None, entry.sender) or not self.arrived.start <= entry.received < self.arrived.end:
            return False
        if self.ids and not self.ids_naming(entry):
            return False
        if self.run is None:
            return True
        event = envelope_of(entry) if orjson.dumps(self.run)[1:-1] in entry.body else None
        return bool(event and event.run and event.run.runId == self.run)


def envelope_of(entry: Entry) -> wire.Event | None:
    """None if it is damaged, or a message that is not an event."""
    with suppress(BadInput, orjson.JSONDecodeError):
        return wire.read_event(orjson.loads(entry.body))
    return None


def search(service: Service, wanted: Selection, after: int = 0) -> Generator[Entry, None, None]:
    """In the order of the journal. Close it, if it is not read to its end."""
    found = filter(wanted.admits, service.journal.entries(after))
    if not wanted.dataset:
        yield from found
        return
    with _translating, closing(Repeats(Translator(service.naming, service.settings.role_prefix))) as repeats:
        yield from filter(_Names(service, repeats, wanted.dataset).has_it, found)


class _Names:
    """Tells whether an event names a dataset: as an input or output, in lineage, in a symlink or in an admin's word."""

    def __init__(self, service: Service, repeats: Repeats, dataset: DatasetName) -> None:
        view = service.session().dataset(dataset)
        self._ids = {dataset.id, *(view.members if view else ())}
        self._naming = service.naming
        self._repeats = repeats
        self._set_aside = {each.position for each in service.journal.list_set_aside()}

    def has_it(self, entry: Entry) -> bool:
        return any(name.id in self._ids for name in self._of(entry))

    def _of(self, entry: Entry) -> list[DatasetName]:
        # Translating an event that was set aside might kill this process too.
        if entry.position not in self._set_aside:
            with suppress(Exception):
                facts = self._repeats.translate(entry.body)
                return [
                    *(name for each in (*facts.inputs, *facts.outputs) for name in names_in(each)),
                    *(name for name, _ in facts.notes),
                    *(facts.decision[:2] if facts.decision else ()),
                ]
        event = envelope_of(entry)
        listed = (event.dataset, *event.inputs, *event.outputs) if event else ()
        return [self._naming.dataset(each.namespace, each.name) for each in listed if each]
