"""Content-addressed documents. They never change, so a cached one never goes stale."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from graph_lineage.graph.engine import Execute, until_visible
from graph_lineage.graph.packing import unpack
from graph_lineage.model.memo import Memo

Decoded = TypeVar("Decoded")
DocumentCache = Memo[tuple[str, object], Any]

_ENTRY_BYTES = 400
_BYTES_IN_MEMORY_PER_BYTE = 12


class Documents:
    """Holds on to what it has loaded, so one query or write never fetches a document twice."""

    def __init__(self, cache: DocumentCache, run: Execute) -> None:
        self._cache = cache
        self._run = run
        self._held: dict[tuple[str, object], Any] = {}
        self.at_hand: dict[str, bytes] = {}
        """Contents that need no read: those about to be written."""

    def fetch_ahead(self, ids: Iterable[str]) -> None:
        """Cache these in one read, and decode none until this query or a later one asks for it."""
        missing = {each for each in ids if self._cache.get((each, bytes)) is None}
        for document_id, packed in self._run("read/documents", ids=list(missing)):
            content = unpack(packed)
            self._cache.put((document_id, bytes), content, _ENTRY_BYTES + len(content))

    def one(self, document_id: str, decode: Callable[[bytes], Decoded]) -> Decoded:
        found: Decoded | None = self._held.get((document_id, decode))
        return self.many([document_id], decode)[document_id] if found is None else found

    def many(self, ids: Iterable[str], decode: Callable[[bytes], Decoded]) -> dict[str, Decoded]:
        """`decode` is part of the cache's key, so pass the same function each time."""
        found: dict[str, Decoded] = {}
        missing = set()
        for document_id in ids:
            key = (document_id, decode)
            decoded = self._held.get(key)
            if decoded is None:
                decoded = self._held[key] = self._cache.get(key)
            if decoded is None:
                missing.add(document_id)
            else:
                found[document_id] = decoded
        if missing:
            known = ((each, self.at_hand.get(each) or self._cache.get((each, bytes))) for each in missing)
            contents = {each: content for each, content in known if content}
            for _ in until_visible():
                rows = self._run("read/documents", ids=list(missing - contents.keys()))
                contents.update((document_id, unpack(packed)) for document_id, packed in rows)
                if len(contents) == len(missing):
                    break
            for document_id, content in contents.items():
                found[document_id] = self._held[document_id, decode] = decode(content)
                weight = _ENTRY_BYTES + _BYTES_IN_MEMORY_PER_BYTE * len(content)
                self._cache.put((document_id, decode), found[document_id], weight)
        return found
