"""The exposures that one question asks about: their pages, their number, and what they may miss."""

from collections.abc import Callable, Collection, Hashable, Iterator
from difflib import get_close_matches
from functools import cached_property
from itertools import islice
from typing import TypeVar

from graph_lineage.graph.paging import Page, check_page_size, read_cursor, write_cursor
from graph_lineage.graph.read_catalog import governed_datasets, list_roles
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.dataset import DatasetView
from graph_lineage.model.time import At
from graph_lineage.model.words import NO_WORDS, Words
from graph_lineage.services.access.exposure_counts import exposures_by_role
from graph_lineage.services.access.exposures import Exposure, ExposureSearch, Position
from graph_lineage.services.lineage.blind_spots import BlindSpot
from graph_lineage.services.lineage.notices import Notice

Value = TypeVar("Value")

_FEW_DATASETS = 16
"""With no more governed ones, a page, its total and its blind spots share one search."""
_FIRST_DATASETS = 4
_LONGEST_QUOTED = 200


class Audit:
    def __init__(
        self,
        session: ReadSession,
        at: At,
        sensitive_tags: Collection[str],
        role: str | None = None,
        datasets: Collection[DatasetView] = (),
        words: Words = NO_WORDS,
    ) -> None:
        self._session, self._at, self._role, self._words = session, at, role, words
        self._sensitive_tags, self._datasets = sensitive_tags, datasets

    @cached_property
    def _whole(self) -> ExposureSearch:
        return ExposureSearch(self._session, self._at, self._sensitive_tags, self._role, self._datasets)

    def _shared(self, what: Hashable, load: Callable[[], Value]) -> Value:
        """Queries share it until the next write."""
        question = (what, self._at, self._role, frozenset(self._datasets), tuple(self._sensitive_tags))
        return self._session.once(("audit", question), load)

    def page(self, first: int, cursor: str | None) -> Page[Exposure]:
        position = tuple(read_cursor(cursor, *[""] * 7))
        found = list(islice(self._after(position), check_page_size(first) + 1)) if first else []
        return Page(found[:first], write_cursor(*found[first - 1].position) if first < len(found) else None)

    def _after(self, position: Position) -> Iterator[Exposure]:
        """It starts from the governed datasets in order, a few at first, so a page reads only the lineage near them."""
        if self._is_one_search:
            yield from filter(self._matches, self._whole.after(position))
            return
        ids = [each for name, each in governed_datasets(self._session, self._at) if name >= position[:2]]
        size = _FIRST_DATASETS
        while ids:
            search = ExposureSearch.starting_from(self._session, ids[:size], self._at, self._sensitive_tags, self._role)
            yield from filter(self._matches, search.after(position))
            ids, size = ids[size:], 4 * size

    @property
    def _is_one_search(self) -> bool:
        return bool(self._datasets) or len(governed_datasets(self._session, self._at)) <= _FEW_DATASETS

    def count(self) -> int:
        if self._is_one_search:
            return self._shared(("count", self._words), lambda: sum(1 for _ in self._after(())))
        counts = exposures_by_role(self._session, self._at, self._sensitive_tags, self._words, self._role)
        return sum(it.kinds.total() for role, it in counts.items() if self._role in (None, role))

    def _matches(self, exposure: Exposure) -> bool:
        return exposure.matches(self._words)

    @property
    def blind_spots(self) -> list[BlindSpot]:
        return self._shared("blind spots", lambda: self._whole.blind_spots)

    @property
    def complete(self) -> bool:
        return not (self._unknown_role() or self.blind_spots)

    def notices(self) -> list[Notice]:
        return [*self._unknown_role(), *self._shared("notices", lambda: list(self._whole.notices()))]

    def _unknown_role(self) -> list[Notice]:
        """A role that no grant ever named has no exposures, which must not pass for a clean audit."""
        roles = list_roles(self._session, self._at.instant)
        if self._role is None or self._role in roles:
            return []
        name, spelled = self._role[:_LONGEST_QUOTED], {role.casefold()[:_LONGEST_QUOTED]: role for role in roles}
        close = ", ".join(repr(spelled[each]) for each in get_close_matches(name.casefold(), spelled))
        hint = f" Did you mean {close}?" if close else ""
        return [Notice("UNKNOWN_ROLE", f"No grant has ever named the role {name!r}.{hint}")]
