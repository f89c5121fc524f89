"""Who sees a field, given the grants on its dataset."""

from collections.abc import Iterable, Sequence
from enum import Enum

from graph_lineage.model.fields import FieldCatalog
from graph_lineage.model.grants import EVERY_FIELD, Grant


class Visibility(Enum):
    VISIBLE = "VISIBLE"
    MASKED = "MASKED"
    PARTIAL = "PARTIAL"
    HIDDEN = "HIDDEN"
    UNKNOWN = "UNKNOWN"


_LEAST_TO_MOST_OPEN = (Visibility.HIDDEN, Visibility.MASKED, Visibility.VISIBLE)
_WHOLE_TABLE = None
"""Stands where a field's key would."""


class EffectiveAccess:
    """What someone who holds all these grants on one dataset can read of it."""

    def __init__(self, grants: Iterable[Grant], catalog: FieldCatalog, present: frozenset[str] | None) -> None:
        """`present` holds the keys of the schema in force, where there is one: a column long gone hides nothing."""
        self._catalog = catalog
        self._present = present
        self._marks = [self._marked(grant) for grant in grants if grant.reads]

    def _marked(self, grant: Grant) -> dict[str | None, int]:
        # The stricter mark comes last, so it wins where one path carries two.
        ranked = ((grant.visible, 2), (grant.masked, 1), (grant.hidden, 0))
        return {
            _WHOLE_TABLE if path == EVERY_FIELD else self._catalog.key(path): openness
            for paths, openness in ranked
            for path in paths
        }

    def of(self, key: str) -> Visibility:
        seen = {self._of_leaf((leaf, *self._catalog.ancestors(leaf), _WHOLE_TABLE)) for leaf in self._leaves(key)}
        return seen.pop() if len(seen) == 1 else Visibility.PARTIAL

    def _leaves(self, key: str) -> list[str]:
        below = self._catalog.descendants(key)
        if not below:
            return [key]
        listed = [each for each in below if self._present is not None and each in self._present]
        if not listed:
            # No schema lists the children, so there may be others than those that tags and edges name.
            return [key, *below]
        parents = {parent for each in listed for parent in self._catalog.ancestors(each)}
        return [leaf for each in listed if each not in parents for leaf in self._leaves(each)]

    def _of_leaf(self, nearest_first: Sequence[str | None]) -> Visibility:
        openness = (next((marks[key] for key in nearest_first if key in marks), 0) for marks in self._marks)
        return _LEAST_TO_MOST_OPEN[max(openness, default=0)]
