"""Where a role can read, by another way, data that was masked or hidden from it.

The lineage around every restricted field is loaded once. Each field then learns which roles see anything at or beyond
it, so the search from a restricted field enters only those branches that hold an exposure.
"""

import heapq
from collections.abc import Iterable, Iterator
from enum import Enum
from itertools import count, islice
from typing import NamedTuple

from graph_lineage.graph.paging import Page, check_page_size, read_cursor, write_cursor
from graph_lineage.graph.read_catalog import list_roles, role_datasets
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.dataset import DatasetView, FieldView
from graph_lineage.model.lineage import is_copy
from graph_lineage.model.time import At
from graph_lineage.services.access.role_masks import RoleMasks
from graph_lineage.services.lineage.closure import Closures, edge_of, feeders
from graph_lineage.services.lineage.edges import Edge
from graph_lineage.services.lineage.nesting import relatives, shown
from graph_lineage.services.lineage.nodes import is_past, plain
from graph_lineage.services.lineage.walker import Direction, Hop


class ExposureKind(Enum):
    DOWNSTREAM = "DOWNSTREAM"
    SAME_ORIGIN = "SAME_ORIGIN"


class _Way(NamedTuple):
    """A walk from a restricted field: back over copies to an origin, then forward."""

    length: int
    end: FieldView
    origin: FieldView
    before: "_Way | None" = None
    hop: Hop | None = None
    direction: Direction = Direction.FORWARD


Position = tuple[str, ...]


class Exposure(NamedTuple):
    role: str
    kind: ExposureKind
    restricted: FieldView
    exposed: FieldView
    way: _Way

    @property
    def position(self) -> Position:
        return (*_place(self.restricted), *_place(self.exposed), self.role)

    @property
    def path(self) -> list[Edge]:
        """From the origin to the restricted field, if they differ, then from the origin to the exposed one."""
        edges: dict[Direction, list[Edge]] = {Direction.BACKWARD: [], Direction.FORWARD: []}
        way = self.way
        while way.before and way.hop:
            edges[way.direction].append(edge_of([way.hop], way.direction))
            way = way.before
        in_order = (*edges[Direction.BACKWARD], *reversed(edges[Direction.FORWARD]))
        return list({(edge.source, edge.target, edge.job): edge for edge in in_order}.values())


def _place(field: FieldView) -> Position:
    return (*field.dataset.name, field.name)


def _reveals(hop: Hop) -> bool:
    return not any(step.masking or step.subtype == "AGGREGATION" for step in hop.flow.transformations)


def _copies(hop: Hop) -> bool:
    return is_copy(hop.flow.transformations) and _reveals(hop)


class ExposureSearch:
    def __init__(
        self, session: ReadSession, at: At, role: str | None = None, dataset: DatasetView | None = None
    ) -> None:
        """With a dataset, only exposures whose restricted or exposed field is in it."""
        self._session, self._dataset = session, dataset
        roles = [name for name, holds in list_roles(session, at.instant).items() if holds and role in (None, name)]
        self._masks = RoleMasks(session, roles, at.instant)
        closures = Closures(session, at)
        self._restricted = self._restricted_fields(closures, roles)
        self._backward = closures.of(self._restricted, Direction.BACKWARD, _copies)
        self._forward = closures.of(self._backward, Direction.FORWARD, _reveals)
        self.approximate = closures.walker.approximate()
        self._masks.load(field.dataset for field in self._forward)
        self._readable = {
            field: parts
            for field in self._forward
            if not is_past(field) and (parts := self._masks.readable_parts(plain(field)))
        }
        self._ahead = self._roles_ahead()

    def _restricted_fields(self, closures: Closures, roles: list[str]) -> dict[FieldView, int]:
        if self._dataset is None:
            granted = role_datasets(self._session, roles)
            views = {view for role in roles for view in granted[role]}
        else:
            own = map(self._dataset.field, self._dataset.catalog.names)
            origins = closures.of(own, Direction.BACKWARD, _reveals)
            views = {field.dataset for field in closures.of(map(plain, origins), Direction.FORWARD, _copies)}
        self._masks.load(views)
        found = (pair for view in views for pair in self._masks.restricted(view).items())
        return dict(sorted(found, key=lambda pair: _place(pair[0])))

    def _roles_ahead(self) -> dict[FieldView, int]:
        ahead = dict.fromkeys(self._forward, 0)
        for field, parts in self._readable.items():
            for _, mask in parts:
                ahead[field] |= mask
        before, changed = feeders(self._forward), list(self._readable)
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

    def page(self, first: int, cursor: str | None) -> Page[Exposure]:
        check_page_size(first)
        found = list(islice(self.after(tuple(read_cursor(cursor, *[""] * 7))), first + 1))
        return Page(found[:first], write_cursor(*found[first - 1].position) if 0 < first < len(found) else None)

    def after(self, position: Position = ()) -> Iterator[Exposure]:
        """By restricted field, exposed field and role."""
        for field, roles in self._restricted.items():
            if _place(field) >= position[:3]:
                self._session.time_left()
                found = sorted(self._exposures_of(field, roles), key=lambda each: each.position)
                yield from (each for each in found if each.position > position)

    def _exposures_of(self, restricted: FieldView, roles: int) -> Iterator[Exposure]:
        start = _Way(0, restricted, restricted)
        origins = self._origins(start)
        if not any(self._ahead[way.end] & roles for way in (start, *origins)):
            return
        anywhere = self._dataset in (None, restricted.dataset)
        holders = relatives(restricted)[0]
        reported: dict[FieldView, int] = {}
        for kind, starts in ((ExposureKind.DOWNSTREAM, [start]), (ExposureKind.SAME_ORIGIN, origins)):
            for way in self._ways_on(starts, roles):
                # The struct around a restricted field holds its data, and its siblings do not.
                for part, mask in () if plain(way.end) in holders else self._readable.get(way.end, ()):
                    exposed = shown(part)
                    new = mask & roles & ~reported.get(exposed, 0)
                    if new and (anywhere or exposed.dataset is self._dataset):
                        reported[exposed] = reported.get(exposed, 0) | new
                        yield from (Exposure(role, kind, restricted, exposed, way) for role in self._masks.names(new))

    def _origins(self, start: _Way) -> list[_Way]:
        ways, seen = [start], {start.end}
        for way in ways:
            for hop in self._backward[way.end]:
                if hop.far not in seen:
                    seen.add(hop.far)
                    ways.append(_Way(way.length + 1, hop.far, hop.far, way, hop, Direction.BACKWARD))
        return ways[1:]

    def _ways_on(self, starts: Iterable[_Way], roles: int) -> Iterator[_Way]:
        """Shortest first. A field keeps the two nearest origins, since one of them may be the field itself."""
        ahead, order = self._ahead, count()
        waiting = [(way.length, next(order), way) for way in starts if ahead[way.end] & roles]
        origins: dict[FieldView, list[FieldView]] = {}
        while waiting:
            length, _, way = heapq.heappop(waiting)
            known = origins.setdefault(way.end, [])
            if len(known) == 2 or way.origin in known:
                continue
            known.append(way.origin)
            if plain(way.end) is not plain(way.origin):
                yield way
            for hop in self._forward[way.end]:
                if ahead[hop.far] & roles:
                    heapq.heappush(waiting, (length + 1, next(order), _Way(length + 1, hop.far, way.origin, way, hop)))
