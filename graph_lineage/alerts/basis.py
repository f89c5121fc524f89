"""Tells a change in the world from a change in how the graph was made: a refill, a retraction, an upgrade."""

import msgspec
from msgspec import Struct

from graph_lineage import __version__
from graph_lineage.graph import meta, migrations
from graph_lineage.graph.engine import Engine
from graph_lineage.model.names import identity
from graph_lineage.settings import Settings
from graph_lineage.util.clock import SECOND

_REFILL_SILENCE = 600 * SECOND
"""A journal whose replay has not moved for this long is taken to be gone."""


class Basis(Struct, frozen=True):
    """What a search for changes rested on."""

    at: int
    reading: str
    """With another one, the same events can give other changes."""
    positions: dict[str, int]
    """How much the graph held of each journal."""

    def is_behind(self, earlier: "Basis") -> bool:
        return any(self.positions.get(journal, 0) < position for journal, position in earlier.positions.items())

    def continues(self, earlier: "Basis") -> bool:
        return self.reading == earlier.reading and not self.is_behind(earlier)


def read_basis(engine: Engine, settings: Settings, at: int) -> Basis:
    retractions = sorted(row[0] for row in engine.read("read/retraction_ids", {}))
    reading = identity(__version__, meta.FORMAT_VERSION, settings.reading_flags, settings.sensitive_tags, retractions)
    return Basis(at, reading, {journal: held.position for journal, held in migrations.checkpoints(engine).items()})


def encode_basis(basis: Basis) -> str:
    return msgspec.json.encode(basis).decode()


def decode_basis(text: str) -> Basis | None:
    return msgspec.json.decode(text, type=Basis) if text else None


class RefillWatch:
    """While a journal is replayed, its jobs would seem overdue and its masks missing."""

    def __init__(self) -> None:
        self._lagging: dict[str, int] = {}
        self._moved_at = 0

    def is_under_way(self, basis: Basis, earlier: Basis) -> bool:
        held = {journal: basis.positions.get(journal, 0) for journal in earlier.positions}
        lagging = {journal: position for journal, position in held.items() if position < earlier.positions[journal]}
        if lagging != self._lagging:
            self._lagging, self._moved_at = lagging, basis.at
        return bool(lagging) and basis.at - self._moved_at < _REFILL_SILENCE
