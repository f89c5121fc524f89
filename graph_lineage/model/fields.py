"""Which spellings are one field, and which fields nest in which."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property

from graph_lineage.model.schema import prefixes
from graph_lineage.model.systems import unquoted


def field_key(spelling: str, case_collisions: Collection[str]) -> str:
    """Its name without quotes and with the case folded, except for what tells it from another in some schema."""
    folded = spelling.casefold()
    if folded in case_collisions:
        return spelling
    if spelling.isidentifier() or (bare := unquoted(spelling)) == spelling:
        return folded
    return bare if bare.casefold() in case_collisions else bare.casefold()


def collisions_among(paths: Sequence[str]) -> tuple[str, ...]:
    """Of one schema's columns, the folded names of those that differ from another only in letter case or quotes."""
    keys = [field_key(path, ()) for path in paths]
    counts = Counter(keys)
    if len(counts) == len(keys):
        return ()
    bare = Counter(map(unquoted, paths))
    by_quotes = (path.casefold() for path in paths if bare[unquoted(path)] > 1)
    return tuple(dict.fromkeys((*(key for key in keys if counts[key] > 1), *by_quotes)))


class FieldCatalog:
    def __init__(self, spellings: Iterable[str], case_collisions: Iterable[str], flat: Iterable[str]) -> None:
        """Of several spellings of one field, the last is shown."""
        self._case_collisions = frozenset(case_collisions)
        self._flat = frozenset(flat)
        self.names = {self.key(spelling): spelling for spelling in spellings}
        """The spelling to show, by key."""

    def key(self, spelling: str) -> str:
        return field_key(spelling, self._case_collisions)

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
