"""The writer's own nodes: claims, which change, and documents, which never do."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

import msgspec

from graph_lineage.graph.engine import Execute
from graph_lineage.model.documents import Document
from graph_lineage.model.facts import EventFacts
from graph_lineage.util.memo import Memo

Kept = TypeVar("Kept", bound=msgspec.Struct)
Decoded = TypeVar("Decoded")

_ENTRY_BYTES = 200
_BYTES_IN_MEMORY_PER_BYTE = 6

_encode = msgspec.json.Encoder(order="deterministic").encode


def as_text(claims: object) -> str:
    return _encode(claims).decode()


class ClaimStore:
    """By the id of the node that they are about."""

    def __init__(self, execute: Execute, cache: Memo[str, str]) -> None:
        self._execute, self._cache = execute, cache
        self._stored: dict[str, str] = {}
        self._held: dict[str, Any] = {}
        self._changed: dict[str, None] = {}
        self._deleted: list[str] = []

    def load(self, ids: Iterable[str]) -> None:
        """Reads in one statement what `get` would read one by one."""
        wanted = {each: self._cache.get(each) or "" for each in ids if each not in self._stored}
        self._stored.update(wanted)
        for each, text in self._read([each for each, text in wanted.items() if not text]):
            self._stored[each] = text
            self._remember(each, text)

    def _read(self, ids: list[str]) -> Iterable[Sequence[str]]:
        return self._execute("read/claims", ids=ids)

    def _remember(self, node_id: str, text: str) -> None:
        self._cache.put(node_id, text, _ENTRY_BYTES + len(text))

    def is_new(self, node_id: str) -> bool:
        if node_id not in self._stored:
            self.load([node_id])
        return not self._stored[node_id]

    def has(self, node_id: str) -> bool:
        """Stored, or made in this batch."""
        return node_id in self._held or not self.is_new(node_id)

    def before(self, node_id: str, kind: type[Kept]) -> Kept | None:
        """As they were before this batch."""
        return None if self.is_new(node_id) else msgspec.json.decode(self._stored[node_id], type=kind)

    def get(self, node_id: str, kind: type[Kept]) -> Kept:
        if node_id not in self._held:
            if (stored := self.before(node_id, kind)) is None:
                raise KeyError(f"the graph has no claims about {node_id}")
            self._held[node_id] = stored
        held: Kept = self._held[node_id]
        return held

    def edit(self, node_id: str, kind: type[Kept], *blank: object) -> Kept:
        """Like `get`, for claims that are to be saved. New ones are made from `blank`."""
        if node_id not in self._held and self.is_new(node_id):
            self._held[node_id] = kind(*blank)
        self._changed[node_id] = None
        return self.get(node_id, kind)

    def delete(self, node_id: str) -> None:
        self._changed.pop(node_id, None)
        self._cache.discard(node_id)
        self._deleted.append(node_id)

    def save(self) -> None:
        self._execute("write/delete_claims", ids=self._deleted)
        rows: dict[bool, list[dict[str, str]]] = {True: [], False: []}
        for each in self._changed:
            text = as_text(self._held[each])
            if text != self._stored[each]:
                rows[self.is_new(each)].append({"id": each, "json": text})
                self._remember(each, text)
        self._execute("write/create_claims", rows=rows[True])
        self._execute("write/update_claims", rows=rows[False])


class DocumentStore:
    """Schemas, tags and lineage as events stated them. A late event can bring any of them back into force."""

    def __init__(self, execute: Execute, decoded: Memo[tuple[str, object], Any], stored: Memo[str, bool]) -> None:
        self._execute, self._decoded, self._stored = execute, decoded, stored
        self._contents: dict[str, bytes] = {}
        self._offered_by: dict[str, EventFacts] = {}

    def offer(self, events: Sequence[EventFacts]) -> None:
        for event in events:
            for document_id, content in event.documents:
                if content:
                    self._contents[document_id] = content
                else:
                    self._offered_by[document_id] = event

    def offered(self, document_id: str) -> bytes | None:
        """Its content, if an event of this batch carries it."""
        event = None if document_id in self._contents else self._offered_by.get(document_id)
        if event and event.recall:
            self._contents.update(event.recall(document_id))
        return self._contents.get(document_id)

    def store(self, ids: Iterable[str]) -> None:
        unsure = {each for each in ids if not self._stored.get(each)}
        missing = unsure - {row[0] for row in self._execute("read/stored_documents", ids=list(unsure))}
        rows = [{"id": each, "json": (self.offered(each) or b"").decode()} for each in missing]
        self._execute("write/create_documents", rows=rows)
        for each in unsure:
            self._stored.put(each, True)

    def add(self, content: bytes) -> str:
        """One that the writer made itself. Gives its id."""
        self.add_all([document := Document.of(content)])
        return document.id

    def add_all(self, documents: Iterable[Document]) -> None:
        contents = dict(documents)
        self._contents.update(contents)
        self.store(contents)

    def load(self, ids: Iterable[str], decode: Callable[[bytes], object]) -> None:
        missing = {each for each in ids if each not in self._contents and self._decoded.get((each, decode)) is None}
        self._contents.update(
            (each, text.encode()) for each, text in self._execute("read/documents", ids=list(missing))
        )

    def get(self, document_id: str, decode: Callable[[bytes], Decoded]) -> Decoded:
        """`decode` is part of the cache's key, so pass the same function each time."""
        found: Decoded | None = self._decoded.get((document_id, decode))
        if found is None:
            self.load([document_id], decode)
            content = self._contents[document_id]
            found = decode(content)
            self._decoded.put((document_id, decode), found, _ENTRY_BYTES + _BYTES_IN_MEMORY_PER_BYTE * len(content))
        return found
