"""Chooses the base that each new event is compressed against."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from graph_lineage.journal.packing import Packer, compress, decompress
from graph_lineage.journal.records import Execute, NewEvent, marks
from graph_lineage.journal.rows import UNPACKING_ERRORS
from graph_lineage.util.memo import Memo

_REMEMBERED_BYTES = 24_000_000
_SMALL_DIFFERENCE = 400
_NEWEST = """
WITH wanted (name) AS (VALUES {})
SELECT name, id, content FROM wanted
JOIN bases ON id = (SELECT id FROM bases WHERE family = name ORDER BY id DESC LIMIT 1)
"""


@dataclass
class _Base:
    family: bytes
    content: bytes
    id: int = 0

    @cached_property
    def packer(self) -> Packer:
        return Packer(decompress(self.content))


class Bases:
    def __init__(self, insert: Callable[[Execute, Sequence[tuple[bytes, bytes]]], Sequence[int]]) -> None:
        """`insert` stores each family and content, and gives their ids."""
        self._insert = insert
        self._by_family: Memo[bytes, _Base] = Memo(_REMEMBERED_BYTES)

    def packed_ahead(self, event: NewEvent) -> NewEvent:
        base = self._by_family.get(event.family)
        return event._replace(packed=(base.packer, base.packer.pack(event.body))) if base else event

    def pack(self, execute: Execute, events: Sequence[NewEvent]) -> list[tuple[int, bytes]]:
        """Each event's base and difference. An event that is unlike its family's newest base becomes the next."""
        newest = self._newest(execute, {event.family for event in events})
        added, packed = [], []
        for event in events:
            base = newest.get(event.family)
            difference = _difference(event, base) if base else b""
            if not (base and difference):
                base = newest[event.family] = _Base(event.family, compress(event.body))
                added.append(base)
            packed.append((base, difference))
        if added:
            for base, given in zip(
                added, self._insert(execute, [(it.family, it.content) for it in added]), strict=True
            ):
                base.id = given
        return [(base.id, difference) for base, difference in packed]

    def _newest(self, execute: Execute, families: set[bytes]) -> dict[bytes, _Base]:
        """Read each time, since the remembered one may have been damaged, or replaced by another server."""
        newest = {}
        for family, base_id, content in execute(_NEWEST.format(marks(len(families), "(?)")), list(families)):
            base = self._by_family.get(family)
            with suppress(*UNPACKING_ERRORS):
                if not base or (base.id, base.content) != (base_id, content):
                    base = _Base(family, content, base_id)
                    self._by_family.put(family, base, base.packer.bytes_in_memory + len(content))
                newest[family] = base
        return newest


def _difference(event: NewEvent, base: _Base) -> bytes:
    """Empty if it is too large to be worth it."""
    packed = event.packed[1] if event.packed and event.packed[0] is base.packer else base.packer.pack(event.body)
    return packed if len(packed) <= max(_SMALL_DIFFERENCE, len(base.content) // 2) else b""
