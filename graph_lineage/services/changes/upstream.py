"""What can bear on a field or a dataset in a window, and by which path.

An edge counts if it was in force when the window began, or if a run or a definition gave it within the window. So a
job that did not run is crossed like any other. Where column lineage is missing, the search goes on by whole datasets.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from heapq import heappop, heappush
from itertools import count
from typing import Any, NamedTuple

from graph_lineage.graph.read_catalog import job_links
from graph_lineage.graph.read_history import History, history
from graph_lineage.graph.read_lineage import references
from graph_lineage.graph.read_outcomes import writing_jobs
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.dataset import DatasetView, FieldView
from graph_lineage.model.lineage import is_direct
from graph_lineage.model.mappings import StoredMapping
from graph_lineage.model.time import DAWN, FOREVER, At, When, Window
from graph_lineage.services.lineage.blind_spots import (
    BlindSpot,
    BlindSpotKind,
    blind_spots,
    dataset_blind_spots,
    in_order,
)
from graph_lineage.services.lineage.crossed_gaps import by_dataset, gaps_upstream
from graph_lineage.services.lineage.nodes import dataset_of, plain
from graph_lineage.services.lineage.traversal import Reach, explore
from graph_lineage.services.lineage.walker import DatasetWalker, Direction, Walker

Node = FieldView | DatasetView
"""A dataset stands for all of it, where nothing says which of its fields count."""


class Link(NamedTuple):
    near: Any
    far: Any
    """Each a node, or a version of one."""
    job: str
    mapping: StoredMapping | None
    direct: bool = True


class Step(NamedTuple):
    dataset: DatasetView
    field: FieldView | None
    job: str
    """The id of the job that writes it from the step before."""


@dataclass(frozen=True, slots=True)
class Route:
    """The best way from a node down to the start."""

    node: Node
    until: int
    """When the first of its edges left force for good. A later change cannot have come this way."""
    certain: bool
    """Whether column lineage states every step."""
    direct: bool
    """Whether values flow all the way, and not only as join or filter keys."""
    depth: int
    job: str = ""
    onward: "Route | None" = None

    @property
    def steps(self) -> list[Step]:
        found, job = [], ""
        route: Route | None = self
        while route:
            found.append(Step(dataset_of(route.node), route.node if isinstance(route.node, FieldView) else None, job))
            job, route = route.job, route.onward
        return found


class Upstream:
    def __init__(
        self, session: ReadSession, view: DatasetView, field: FieldView | None, window: Window, limit: int | None
    ) -> None:
        self._session, self._window, self._start = session, window, field or view
        times: list[When] = [window] if window.start == DAWN else [At(window.start - 1), window]
        self._walkers = [Walker(session, when, deep=True) for when in times]
        self._dataset_walkers = [DatasetWalker(session, when, deep=True) for when in times]
        self._fields = [field] if field else [view.field(key) for key in view.catalog.names]
        self._whole: set[DatasetView] = set()
        self._unwritten: dict[DatasetView, list[tuple[DatasetView, str]]] = {}
        root: Any = object()  # The search has one start, which stands for the fields asked about.
        self._starts: list[Node] = [*self._fields] or [view]

        def step(frontier: list[Any], _: Direction) -> Iterable[Link]:
            return (Link(root, it, "", None) for it in self._starts) if frontier == [root] else self._step(frontier)

        explored = explore(root, Reach(limit=limit and limit + 1), step, session.time_left, plain)
        self.truncated = explored.truncated
        self.links: dict[Node, list[Link]] = {}
        """By the node downstream."""
        for link in explored.links[Direction.BACKWARD]:
            if link.near is not root:
                self.links.setdefault(plain(link.near), []).append(link)
        self.routes = self._best_routes()

    def _step(self, frontier: list[Any]) -> Iterator[Link]:
        fields = [each for each in frontier if isinstance(plain(each), FieldView)]
        views = [each for each in frontier if isinstance(plain(each), DatasetView)]
        self._whole.update(map(plain, views))
        for walker, dataset_walker in zip(self._walkers, self._dataset_walkers, strict=True):
            its_fields, its_views = (_for(walker.when, nodes) for nodes in (fields, views))
            for near, far, mapping, flow in walker.step(its_fields, Direction.BACKWARD) if its_fields else ():
                yield Link(near, far, mapping.job, mapping, bool(flow.target) and is_direct(flow.transformations))
            for gap, beside in gaps_upstream(self._session, by_dataset(its_fields), walker.when):
                hidden = (it for it in beside if gap.source and gap.hides(it, backward=True, indirect=True))
                yield from (Link(it, gap.source, gap.mapping.job, gap.mapping) for it in hidden)
            for hop in dataset_walker.step(its_views, Direction.BACKWARD) if its_views else ():
                yield Link(hop.near, hop.far, hop.mapping.job, hop.mapping)
        yield from self._through_failures(frontier)

    def _through_failures(self, frontier: list[Any]) -> Iterator[Link]:
        """A job that has only failed left no lineage, but it did list its inputs."""
        session, views = self._session, {dataset_of(each) for each in frontier} - self._unwritten.keys()
        intervals = history(session, History.LINEAGE, views, self._window.end)
        self._unwritten.update((view, []) for view in views)
        writers = writing_jobs(session, (view for view in views if not intervals[view]))
        jobs = session.jobs(job for _, job in writers)
        known = sorted(((job, view) for view, job in writers), key=lambda pair: (pair[0], pair[1].name))
        known = [(job, view) for job, view in known if jobs[job].first_seen < self._window.end]
        links = job_links(session, (jobs[job] for job, _ in known))
        inputs = session.datasets(each for job, _ in known for each in links[job].inputs)
        for job, view in known:
            self._unwritten[view] += ((inputs[each], job) for each in links[job].inputs)
        for node in frontier:
            yield from (Link(node, source, job, None) for source, job in self._unwritten[dataset_of(node)])

    def _best_routes(self) -> dict[Node, list[Route]]:
        """For each node the best route, and after it each that stayed in force for longer."""
        ends = self._ends_of_mappings()
        found: dict[Node, list[Route]] = {}
        order = count()
        waiting = [((False, False, 0), next(order), Route(it, FOREVER, True, True, 0)) for it in self._starts]
        while waiting:
            route = heappop(waiting)[-1]
            known = found.setdefault(route.node, [])
            if known and known[-1].until >= route.until:
                continue
            known.append(route)
            for link in self.links.get(route.node, ()):
                far, until = (
                    plain(link.far),
                    min(route.until, ends.get(link.mapping.id if link.mapping else "", FOREVER)),
                )
                if far not in found or found[far][-1].until < until:
                    certain, direct = route.certain and isinstance(far, FieldView), route.direct and link.direct
                    longer = Route(far, until, certain, direct, route.depth + 1, link.job, route)
                    heappush(waiting, ((not certain, not direct, longer.depth), next(order), longer))
        return found

    def _ends_of_mappings(self) -> dict[str, int]:
        ids = {link.mapping.output for links in self.links.values() for link in links if link.mapping}
        views = self._session.datasets(ids)
        intervals = history(self._session, History.LINEAGE, {views[each] for each in ids}, self._window.end)
        ends: dict[str, int] = {}
        for held in (each for view in {views[each] for each in ids} for each in intervals[view]):
            ends[held.content] = max(held.end, ends.get(held.content, DAWN))
        return ends

    def referenced(self) -> dict[FieldView, list[Route]]:
        """The fields that SQL on the way names, with no flow from them. The statement breaks if one goes."""
        by_mapping = {
            link.mapping.id: (near, link) for near, links in self.links.items() for link in links if link.mapping
        }
        named = references(self._session, {dataset_of(node) for node in self.routes})
        found: dict[FieldView, list[Route]] = {}
        for field, mappings in (pair for fields in named.values() for pair in fields.items()):
            for near, link in (by_mapping[each] for each in sorted(mappings) if each in by_mapping):
                found.setdefault(field, []).extend(
                    Route(field, it.until, it.certain, False, it.depth + 1, link.job, it)
                    for it in self.routes.get(near, ())
                )
        return found

    @cached_property
    def blind_spots(self) -> list[BlindSpot]:
        """A removed field is a change and hides nothing. Nor do failures, where earlier runs left lineage."""
        session, whole = self._session, {Direction.BACKWARD: self._whole}
        spots = [spot for walker in self._walkers for spot in blind_spots(session, walker)]
        crossed = [link.mapping for view in self._whole for link in self.links.get(view, ()) if link.mapping]
        for walker in self._walkers if self._whole else ():
            spots += dataset_blind_spots(session, whole, crossed, walker.when)
        intervals = history(session, History.LINEAGE, (spot.dataset for spot in spots), self._window.end)
        needs_no_lineage = (BlindSpotKind.ONLY_FAILED_RUNS, BlindSpotKind.LIKELY_ALIAS)
        return in_order(
            spot
            for spot in spots
            if spot.kind is not BlindSpotKind.FIELD_REMOVED
            and not (spot.kind in needs_no_lineage and intervals[spot.dataset])
        )


def _for(when: When, nodes: list[Any]) -> list[Any]:
    """Versions of staging tables belong to the walk at an instant."""
    return nodes if isinstance(when, At) else list(dict.fromkeys(map(plain, nodes)))
