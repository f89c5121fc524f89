"""The shapes of events seen before, small enough that those of a whole warehouse fit in memory."""

from typing import TypeVar

import msgspec
from msgspec import structs

from graph_lineage.model.documents import Document, trimmed
from graph_lineage.model.facts import DatasetFacts, LineageFact, SchemaFact
from graph_lineage.openlineage.translation import Shape
from graph_lineage.util.codec import Codec
from graph_lineage.util.memo import Memo

Fact = TypeVar("Fact", SchemaFact, LineageFact)

PACKED_BYTES = 120_000_000
_SHARDS = 256
_LONGEST_KEPT = 512
_ENTRY_BYTES = 150
_UNPACKED_BYTES = 4_000_000
_BYTES_IN_MEMORY_PER_BYTE = 5

_decode = msgspec.msgpack.Decoder(Shape).decode


class Shapes:
    """By digest, compressed and without the contents of long facets. For one thread."""

    def __init__(self, capacity: int = PACKED_BYTES) -> None:
        self._free_bytes = capacity
        self._shards: list[dict[bytes, bytes]] = [{} for _ in range(_SHARDS)]
        self._next_to_clear = 0
        self._unpacked: Memo[bytes, Shape] = Memo(_UNPACKED_BYTES)
        self._codec = Codec()

    def get(self, digest: bytes) -> Shape | None:
        shape = self._unpacked.get(digest)
        if shape is None and (packed := self._shards[digest[0]].get(digest)):
            content = self._codec.decompressor.decompress(packed)
            shape = _decode(content)
            self._unpacked.put(digest, shape, _BYTES_IN_MEMORY_PER_BYTE * len(content))
        return shape

    def add(self, digest: bytes, shape: Shape) -> None:
        abridged = shape._replace(
            inputs=list(map(_abridged, shape.inputs)),
            outputs=list(map(_abridged, shape.outputs)),
            documents=[each if len(each.content) <= _LONGEST_KEPT else _emptied(each) for each in shape.documents],
        )
        packed = trimmed(self._codec.compressor.compress(msgspec.msgpack.encode(abridged)))
        self._shards[digest[0]][digest] = packed
        self._free_bytes -= _ENTRY_BYTES + len(packed)
        while self._free_bytes < 0:
            self._clear_a_shard()

    def _clear_a_shard(self) -> None:
        # Jobs run in turn, so the shape unused for longest is the next one needed. A shard holds a random share.
        shard = self._shards[self._next_to_clear]
        self._free_bytes += sum(_ENTRY_BYTES + len(packed) for packed in shard.values())
        shard.clear()
        self._next_to_clear = (self._next_to_clear + 1) % _SHARDS


def _abridged(facts: DatasetFacts) -> DatasetFacts:
    tags = facts.tags
    if tags:
        tags = tags._replace(plain=tags.plain and _emptied(tags.plain), grants=tags.grants and _emptied(tags.grants))
    return structs.replace(facts, schema=_bare(facts.schema), tags=tags, lineage=_bare(facts.lineage))


def _bare(fact: Fact | None) -> Fact | None:
    return fact._replace(document=_emptied(fact.document)) if fact else None


def _emptied(document: Document) -> Document:
    return Document(document.id, b"")
