"""Which spellings are one field, and which fields nest in which."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from sys import intern

from graph_lineage.model.schema import prefixes

SeenRange = tuple[int, int, int]
"""When a spelling was first and last seen, and the weight of the last schema that listed it (0 for none)."""


def widened(one: SeenRange, other: SeenRange) -> SeenRange:
    return min(one[0], other[0]), max(one[1], other[1]), max(one[2], other[2])


def field_key(spelling: str, case_collisions: Collection[str]) -> str:
    """Its name with the case folded, or its exact name where a schema lists two spellings."""
    folded = spelling.casefold()
    return spelling if folded in case_collisions else folded


class FieldCatalog:
    def __init__(
        self, sightings: Mapping[str, SeenRange], case_collisions: Collection[str], flat: Collection[str]
    ) -> None:
        self._sightings = sightings
        self._case_collisions = frozenset(case_collisions)
        self._flat = frozenset(flat)
        self.names: dict[str, str] = {}
        """The spelling to show, by key."""
        for spelling in sightings:
            key = intern(field_key(spelling, self._case_collisions))
            rival = self.names.get(key)
            self.names[key] = spelling if rival is None else max(spelling, rival, key=self._preference)

    def key(self, spelling: str) -> str:
        return field_key(spelling, self._case_collisions)

    def _preference(self, spelling: str) -> tuple[int, int, str]:
        first, _, listed = self._sightings[spelling]
        return listed, -first, spelling

    @cached_property
    def seen(self) -> dict[str, tuple[int, int]]:
        spans: dict[str, tuple[int, int]] = {}
        for spelling, (first, last, _) in self._sightings.items():
            known = spans.get(key := self.key(spelling), (first, last))
            spans[key] = (min(first, known[0]), max(last, known[1]))
        return spans

    def ancestors(self, key: str) -> Sequence[str]:
        """Keys of the known fields that hold this one, nearest first. The field itself need not be known."""
        name = self.names.get(key, key)
        if name in self._flat:
            return ()
        return [parent for prefix in prefixes(name) if (parent := self.key(prefix)) in self.names]

    def descendants(self, key: str) -> Sequence[str]:
        return self._descendants.get(key, ())

    @cached_property
    def nested(self) -> bool:
        return bool(self._descendants)

    @cached_property
    def _descendants(self) -> dict[str, list[str]]:
        below = defaultdict(list)
        for key in sorted(self.names):
            for parent in self.ancestors(key):
                below[parent].append(key)
        return dict(below)
