"""Where a role can read, by another way, data that is kept from it.

The lineage around every protected field is loaded once. Each field then learns which roles see anything at or beyond
it, so the search from a protected field enters only those branches that hold an exposure.
"""

from collections.abc import Collection, Iterator
from enum import Enum
from functools import cached_property
from typing import NamedTuple

from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.dataset import DatasetView, FieldView
from graph_lineage.model.time import At
from graph_lineage.model.words import Words
from graph_lineage.services.access.audit_blind_spots import AuditBlindSpots
from graph_lineage.services.access.propagation import Propagation, Sources, Walk
from graph_lineage.services.access.protection import KeptFrom, Protection
from graph_lineage.services.access.tags import place_of
from graph_lineage.services.lineage.blind_spots import BlindSpot, BlindSpotKind
from graph_lineage.services.lineage.closure import feeders
from graph_lineage.services.lineage.edges import Edge
from graph_lineage.services.lineage.nesting import relatives, shown
from graph_lineage.services.lineage.nodes import is_past, plain
from graph_lineage.services.lineage.notices import Notice, approximate, with_blind_spots


class ExposureKind(Enum):
    DOWNSTREAM = "DOWNSTREAM"
    SAME_ORIGIN = "SAME_ORIGIN"
    NO_GRANT = "NO_GRANT"


Position = tuple[str, ...]


class Exposure(NamedTuple):
    role: str
    kind: ExposureKind
    restricted: FieldView
    exposed: FieldView
    walk: Walk

    @property
    def position(self) -> Position:
        return (*place_of(self.restricted), *place_of(self.exposed), self.role)

    @property
    def certain(self) -> bool:
        return self.walk.certain

    @property
    def path(self) -> list[Edge]:
        return self.walk.edges

    def matches(self, words: Words) -> bool:
        fields = (self.restricted, self.exposed) if words else ()
        return words.match(self.role, *(f"{it.dataset.name.namespace} {it.label}" for it in fields))


class ExposureSearch:
    def __init__(
        self,
        session: ReadSession,
        at: At,
        sensitive_tags: Collection[str],
        role: str | None = None,
        datasets: Collection[DatasetView] = (),
        *,
        restricted_in: Collection[DatasetView] = (),
    ) -> None:
        """With `datasets`, only exposures whose restricted or exposed field is in one of them.

        With `restricted_in` instead, only those whose restricted field is.
        """
        self._session, self._at, self._datasets = session, at, set(datasets)
        self._protection = protection = Protection(session, at, sensitive_tags, role)
        self._masks = protection.masks
        self._masks.load(datasets)
        ends = [field for view in datasets for field in protection.readable(view)]
        self._sources = Sources(session, at, ends) if datasets else None
        near = {*datasets, *(it.dataset for it in self._sources.copies)} if self._sources else None
        views = near or restricted_in or protection.datasets()
        kept = (pair for pair in protection.fields(views).items() if any(pair[1]))
        self._kept = dict(sorted(kept, key=lambda pair: place_of(pair[0])))
        self._propagation = Propagation(session, at, protection.watched(views))
        self._protected = protection.fields({field.dataset for field in self._propagation.backward})
        self._masks.load(field.dataset for field in self._propagation.forward)
        self._readable = {
            field: parts
            for field in self._propagation.forward
            if not is_past(field) and (parts := self._masks.readable_parts(plain(field)))
        }
        self._ahead = self._roles_ahead()

    @staticmethod
    def starting_from(
        session: ReadSession, ids: list[str], at: At, sensitive_tags: Collection[str], role: str | None
    ) -> "ExposureSearch":
        """Of the exposures whose restricted field is in one of these datasets."""
        views = session.datasets(ids)
        return ExposureSearch(session, at, sensitive_tags, role, restricted_in={views[each] for each in ids})

    @cached_property
    def blind_spots(self) -> list[BlindSpot]:
        finder = AuditBlindSpots(self._session, self._at, self._protection)
        if self._sources:
            return finder.of_datasets(self._datasets, self._sources)
        return finder.around(self._propagation)

    def notices(self) -> Iterator[Notice]:
        rough = {
            it for spot in self.blind_spots if spot.kind is BlindSpotKind.APPROXIMATE for it in spot.dataset.members
        }
        told = approximate(self._session, [it for it in self._propagation.walker.approximate() if it.output in rough])
        return with_blind_spots(list(told), self.blind_spots)

    def _roles_ahead(self) -> dict[FieldView, int]:
        ahead = dict.fromkeys(self._propagation.forward, 0)
        for field, parts in self._readable.items():
            for _, mask in parts:
                ahead[field] |= mask
        before, changed = feeders(self._propagation.forward), list(self._readable)
        while changed:
            self._session.time_left()
            following: dict[FieldView, None] = {}
            for field in changed:
                for near in before.get(field, ()):
                    if ahead[field] & ~ahead[near]:
                        ahead[near] |= ahead[field]
                        following[near] = None
            changed = list(following)
        return ahead

    def after(self, position: Position = ()) -> Iterator[Exposure]:
        """By restricted field, exposed field and role."""
        for field, roles in self._kept.items():
            if place_of(field) >= position[:3]:
                self._session.time_left()
                found = self._best(field, roles, only_certain=False)
                if not all(each.certain for each in found.values()):
                    found |= self._best(field, roles, only_certain=True)
                yield from (found[each] for each in sorted(found) if each > position)

    def _best(self, restricted: FieldView, roles: KeptFrom, *, only_certain: bool) -> dict[Position, Exposure]:
        """Of each exposure's paths, one from the restricted field itself if there is any, and then the shortest."""
        start = Walk(0, restricted, restricted)
        searches = {roles.restricted | roles.ungranted: [start]}, self._by_origin(start, roles, only_certain)
        best: dict[Position, Exposure] = {}
        for starts, kind in zip(searches, (ExposureKind.DOWNSTREAM, ExposureKind.SAME_ORIGIN), strict=True):
            reads = (it for mask in starts for it in self._reads(restricted, starts[mask], mask, only_certain))
            for walk, exposed, mask in sorted(reads, key=lambda read: read[0].length):
                for its_kind, part in ((kind, roles.restricted), (ExposureKind.NO_GRANT, roles.ungranted)):
                    for role in self._masks.names(mask & part):
                        exposure = Exposure(role, its_kind, restricted, exposed, walk)
                        best.setdefault(exposure.position, exposure)
        return best

    def _by_origin(self, start: Walk, roles: KeptFrom, only_certain: bool) -> dict[int, list[Walk]]:
        """The ways to the origins, by the roles that must not read what else comes from them."""
        origins = self._propagation.origins(start, only_certain=only_certain)
        leaking = [walk for walk in origins if self._ahead[walk.end] & (roles.restricted | roles.ungranted)]
        excused = self._excused(start, roles.ungranted) if leaking else {}
        found: dict[int, list[Walk]] = {}
        for walk in leaking:
            found.setdefault(roles.restricted | roles.ungranted & ~excused.get(walk.end, 0), []).append(walk)
        return found

    def _excused(self, start: Walk, ungranted: int) -> dict[FieldView, int]:
        """A role with no grant is excused from an origin that it may read, and from those behind it.

        So is every such role from an origin that is protected itself, since that one has exposures of its own.
        """
        excused: dict[FieldView, int] = {}
        for walk in self._propagation.origins(start, only_certain=True):
            origin = plain(walk.end)
            roles = ungranted if origin in self._protected else ungranted & self._masks.visible(origin)
            if roles & ~excused.get(walk.end, 0):
                here = Walk(0, walk.end, walk.end)
                for behind in (here, *self._propagation.origins(here, only_certain=True)):
                    excused[behind.end] = excused.get(behind.end, 0) | roles
        return excused

    def _reads(
        self, restricted: FieldView, starts: list[Walk], roles: int, only_certain: bool
    ) -> Iterator[tuple[Walk, FieldView, int]]:
        """Each way to a field that some of these roles see, with the field and those roles."""
        anywhere = not self._datasets or restricted.dataset in self._datasets
        for walk in self._propagation.walks_on(starts, self._ahead, roles, only_certain=only_certain):
            for part, mask in self._readable.get(walk.end, ()):
                wanted = mask & roles and (anywhere or part.dataset in self._datasets)
                # The struct around a restricted field holds its data, and its siblings do not.
                if wanted and plain(walk.end) not in relatives(restricted)[0]:
                    yield walk, shown(part), mask & roles
