"""Skips parsing and checking an event's job and datasets, when a recent event had the very same bytes there."""

from typing import NamedTuple

import msgspec
import orjson

from graph_lineage.ingest.intake import Intake
from graph_lineage.journal.store import NewEvent
from graph_lineage.openlineage.decoding import parse_json
from graph_lineage.util.memo import Memo

_BULK = ("job", "inputs", "outputs")
_REMEMBERED_BYTES = 8_000_000
_MOST_SEEN = 1_000

_members = msgspec.json.Decoder(dict[str, msgspec.Raw]).decode


class _Checked(NamedTuple):
    job: dict[str, object]
    """Its name alone."""
    parts: dict[str, orjson.Fragment]
    """As the journal stores them."""


class ValidationCache:
    """It pays where a few jobs send most events, as in a stream or a backfill. Elsewhere it costs one quick scan.

    Without it, the benchmark's "Ingest of repeated runs", until acknowledged, is about a third slower.
    """

    def __init__(self, intake: Intake) -> None:
        self._intake = intake
        self._checked: Memo[bytes, _Checked] = Memo(_REMEMBERED_BYTES)
        self._seen: set[int] = set()

    def check(self, body: bytes, charset: str = "") -> NewEvent:
        """Gives, or raises, what `intake.check(parse_json(body, charset))` does."""
        try:
            members = _members(body)
            bulk = b"\0".join([members.pop(name, b"") for name in _BULK])
            if known := self._checked.get(bulk):
                rest = orjson.loads(msgspec.json.encode(members))
                return self._intake.check(rest | {"job": known.job}, known.parts)
            document = orjson.loads(body)
        except (msgspec.DecodeError, orjson.JSONDecodeError, UnicodeError, RecursionError):
            return self._intake.check(parse_json(body, charset))
        event = self._intake.check(document)
        if document.get("job") and self._seen_before(bulk):
            stored = _members(event.body)
            parts = {name: orjson.Fragment(bytes(stored[name])) for name in _BULK if name in stored}
            job = {part: document["job"][part] for part in ("namespace", "name")}
            self._checked.put(bulk, _Checked(job, parts), 1000 + len(bulk) + len(event.body))
        return event

    def _seen_before(self, bulk: bytes) -> bool:
        """Only what repeats is cached, so that one-off jobs evict nothing."""
        if hash(bulk) in self._seen:
            return True
        if len(self._seen) >= _MOST_SEEN:
            self._seen.clear()
        self._seen.add(hash(bulk))
        return False
