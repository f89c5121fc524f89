"""The exposures that one question asks about: their pages, their number, and what they may miss."""

from collections.abc import Collection, Iterator
from difflib import get_close_matches
from functools import cached_property
from itertools import islice

from graph_lineage.graph.paging import Page, check_page_size, read_cursor, write_cursor
from graph_lineage.graph.read_catalog import list_roles
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.dataset import DatasetView
from graph_lineage.model.time import At
from graph_lineage.model.words import Words
from graph_lineage.services.access.exposures import Exposure, ExposureSearch, Position
from graph_lineage.services.lineage.blind_spots import BlindSpot
from graph_lineage.services.lineage.notices import Notice

_LONGEST_QUOTED = 200


class Audit:
    def __init__(
        self,
        session: ReadSession,
        at: At,
        sensitive_tags: Collection[str],
        role: str | None,
        datasets: Collection[DatasetView],
        words: Words,
    ) -> None:
        self._session, self._at, self._role, self._words = session, at, role, words
        self._sensitive_tags, self._datasets = sensitive_tags, datasets

    @cached_property
    def _search(self) -> ExposureSearch:
        return ExposureSearch(self._session, self._at, self._sensitive_tags, self._role, self._datasets)

    def page(self, first: int, cursor: str | None) -> Page[Exposure]:
        position = tuple(read_cursor(cursor, *[""] * 7))
        found = list(islice(self._after(position), check_page_size(first) + 1)) if first else []
        return Page(found[:first], write_cursor(*found[first - 1].position) if first < len(found) else None)

    def count(self) -> int:
        return sum(1 for _ in self._after(()))

    def _after(self, position: Position) -> Iterator[Exposure]:
        return filter(self._matches, self._search.after(position))

    def _matches(self, exposure: Exposure) -> bool:
        fields = (exposure.restricted, exposure.exposed) if self._words else ()
        return self._words.match(exposure.role, *(f"{it.dataset.name.namespace} {it.label}" for it in fields))

    @property
    def blind_spots(self) -> list[BlindSpot]:
        return self._search.blind_spots

    @property
    def complete(self) -> bool:
        return not (self._unknown_role() or self.blind_spots)

    def notices(self) -> list[Notice]:
        return [*self._unknown_role(), *self._search.notices()]

    def _unknown_role(self) -> list[Notice]:
        """A role that no grant ever named has no exposures, which must not pass for a clean audit."""
        roles = list_roles(self._session, self._at.instant)
        if self._role is None or self._role in roles:
            return []
        name, spelled = self._role[:_LONGEST_QUOTED], {role.casefold()[:_LONGEST_QUOTED]: role for role in roles}
        close = ", ".join(repr(spelled[each]) for each in get_close_matches(name.casefold(), spelled))
        hint = f" Did you mean {close}?" if close else ""
        return [Notice("UNKNOWN_ROLE", f"No grant has ever named the role {name!r}.{hint}")]
