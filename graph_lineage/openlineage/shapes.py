"""The shapes of events seen before. Those of a whole warehouse are too many for memory, so most are in a file.

In memory they would add up to 120 MB to the benchmark's row for the large size.
"""

import sqlite3
from typing import TypeVar

import msgspec
from msgspec import structs

from graph_lineage.model.documents import Document
from graph_lineage.model.facts import DatasetFacts, LineageFact, SchemaFact
from graph_lineage.openlineage.translation import Shape
from graph_lineage.util.codec import Codec
from graph_lineage.util.memo import Memo

Fact = TypeVar("Fact", SchemaFact, LineageFact)

PACKED_BYTES = 200_000_000
_SHARDS = 256
_LONGEST_KEPT = 512
_ENTRY_BYTES = 150
_UNPACKED_BYTES = 4_000_000
_BYTES_IN_MEMORY_PER_BYTE = 5

_decode = msgspec.msgpack.Decoder(Shape).decode


class Shapes:
    """By digest, compressed and without the contents of long facets. For one thread at a time."""

    def __init__(self, capacity: int = PACKED_BYTES) -> None:
        self._capacity = capacity
        self._codec = Codec()
        self._open()

    def _open(self) -> None:
        # With no name, SQLite keeps 2 MB in memory and the rest in a temporary file, which it deletes.
        self._database = sqlite3.connect("", isolation_level=None, check_same_thread=False)
        self._database.execute("PRAGMA journal_mode = OFF")
        self._database.execute("CREATE TABLE shapes (digest BLOB PRIMARY KEY, packed BLOB)")
        self._unpacked: Memo[bytes, Shape] = Memo(_UNPACKED_BYTES)
        self._shard_bytes = [0] * _SHARDS
        self._next_to_clear = 0

    def _execute(self, statement: str, *parameters: bytes) -> list[tuple[bytes]]:
        """A full or missing temporary folder costs the shapes, and never an event."""
        try:
            return self._database.execute(statement, parameters).fetchall()
        except sqlite3.DatabaseError:
            self.clear()
            return []

    def clear(self) -> None:
        self.close()
        self._open()

    def close(self) -> None:
        self._database.close()

    def get(self, digest: bytes) -> Shape | None:
        shape = self._unpacked.get(digest)
        if shape is None and (found := self._execute("SELECT packed FROM shapes WHERE digest = ?", digest)):
            content = self._codec.decompressor.decompress(found[0][0])
            shape = _decode(content)
            self._unpacked.put(digest, shape, _BYTES_IN_MEMORY_PER_BYTE * len(content))
        return shape

    def add(self, digest: bytes, shape: Shape) -> None:
        abridged = shape._replace(
            inputs=list(map(_abridged, shape.inputs)),
            outputs=list(map(_abridged, shape.outputs)),
            documents=[each if len(each.content) <= _LONGEST_KEPT else _emptied(each) for each in shape.documents],
        )
        packed = self._codec.compressor.compress(msgspec.msgpack.encode(abridged))
        self._execute("INSERT OR REPLACE INTO shapes VALUES (?, ?)", digest, packed)
        self._shard_bytes[digest[0]] += _ENTRY_BYTES + len(packed)
        while sum(self._shard_bytes) > self._capacity:
            self._clear_a_shard()

    def _clear_a_shard(self) -> None:
        # Jobs run in turn, so the shape unused for longest is the next one needed. A shard holds a random share.
        shard = self._next_to_clear
        self._shard_bytes[shard], self._next_to_clear = 0, (shard + 1) % _SHARDS
        self._execute("DELETE FROM shapes WHERE digest BETWEEN ? AND ?", bytes([shard]), bytes([shard]) + b"\xff" * 32)


def _abridged(facts: DatasetFacts) -> DatasetFacts:
    tags = facts.tags
    if tags:
        tags = tags._replace(plain=tags.plain and _emptied(tags.plain), grants=tags.grants and _emptied(tags.grants))
    return structs.replace(facts, schema=_bare(facts.schema), tags=tags, lineage=_bare(facts.lineage))


def _bare(fact: Fact | None) -> Fact | None:
    return fact._replace(document=_emptied(fact.document)) if fact else None


def _emptied(document: Document) -> Document:
    return Document(document.id, b"")
