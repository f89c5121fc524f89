"""An event as it is stored, and the checks that every read makes of it."""

import threading
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import zstandard

from graph_lineage.journal.packing import Unpacker, decompress
from graph_lineage.journal.records import Entry
from graph_lineage.model.names import digest_of
from graph_lineage.util.memo import Memo

COLUMNS = "digest, received, sender, checksum, base, difference"
SELECTED = f"position, {COLUMNS}, content"
JOINED = "events LEFT JOIN bases ON id = base AND length(difference) = 0"

UNPACKING_ERRORS = (zstandard.ZstdError, TypeError, ValueError, MemoryError)
"""Damage can change a column's type, or the size that a frame claims."""
_REMEMBERED_BYTES = 24_000_000


class Row(NamedTuple):
    digest: bytes
    received: int
    sender: str
    checksum: int | None
    """Of the arrival time and the sender, which the digest does not cover. Format 1 had none."""
    base: int
    difference: bytes
    """Empty if the event is its base."""

    @property
    def has_intact_origin(self) -> bool:
        typed = isinstance(self.received, int) and isinstance(self.sender, str)
        return typed and self.checksum in (None, checksum(self.received, self.sender))


class StoredRow(NamedTuple):
    position: int
    row: Row
    content: bytes | None
    """The base's, if the event is its base."""


UNREADABLE = Row(b"", 0, "", None, 0, b"")
"""Stands for a row that the database itself cannot read."""


def checksum(received: int, sender: str) -> int:
    return zlib.crc32(f"{received} {sender}".encode(errors="replace")) >> 1


def stored_row(selected: Sequence[Any]) -> StoredRow:
    return StoredRow(selected[0], Row(*selected[1:7]), selected[7])


class Decoder:
    """Safe to share between threads."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._bases: Memo[int, Unpacker] = Memo(_REMEMBERED_BYTES)

    def entry(self, stored: StoredRow, read_base: Callable[[int], bytes | None]) -> Entry:
        position, row, _ = stored
        digest = row.digest if isinstance(row.digest, bytes) else b""
        received, sender = (row.received, row.sender) if row.has_intact_origin else (0, "")
        try:
            body = self._body(stored, read_base)
            fault = "" if body is not None else "does not match its digest"
        except UNPACKING_ERRORS:
            body, fault = None, "cannot be read"
        if body is not None and row.has_intact_origin:
            return Entry(position, digest, received, body, sender)
        damage = f"event {position} {fault or 'has a damaged arrival time or sender'}"
        return Entry(position, digest, received, b"", sender, damage)

    def _body(self, stored: StoredRow, read_base: Callable[[int], bytes | None]) -> bytes | None:
        _, row, content = stored
        if row.difference == b"":
            return _if_matching(decompress(content or b""), row)
        with self._lock, suppress(*UNPACKING_ERRORS):
            # After a failure the base is read again: a restored database may hold another under the same id.
            if (base := self._bases.get(row.base)) and (body := _if_matching(base.unpack(row.difference), row)):
                return body
        base = Unpacker(decompress(read_base(row.base) or b""))
        body = _if_matching(base.unpack(row.difference), row)
        with self._lock:
            self._bases.put(row.base, base, base.bytes_in_memory)
        return body


def _if_matching(body: bytes, row: Row) -> bytes | None:
    return body if digest_of(body) == row.digest else None
