"""What can bear on a field or a dataset in a window, and by which path.

An edge counts if it was in force when the window began, or if a run or a definition gave it within the window. So a
job that did not run is crossed like any other. Where column lineage is missing, the search goes on by whole datasets.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from heapq import heappop, heappush
from itertools import count
from typing import Any, NamedTuple

from graph_lineage.graph.read_catalog import job_links
from graph_lineage.graph.read_history import History, StoredInterval, history
from graph_lineage.graph.read_lineage import has_any, references
from graph_lineage.graph.read_outcomes import applied_mappings, failed_jobs, listed_by_runs, run_outcomes, writing_jobs
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.dataset import DatasetView, FieldView
from graph_lineage.model.grants import EVERY_FIELD
from graph_lineage.model.lineage import is_direct
from graph_lineage.model.mappings import StoredMapping
from graph_lineage.model.time import DAWN, FOREVER, At, When, Window
from graph_lineage.services.lineage.blind_spots import (
    BlindSpot,
    BlindSpotKind,
    blind_spots,
    dataset_blind_spots,
    dead_ends,
    in_order,
)
from graph_lineage.services.lineage.crossed_gaps import by_dataset, gaps_upstream
from graph_lineage.services.lineage.nodes import DatasetHop, dataset_of, plain
from graph_lineage.services.lineage.traversal import Reach, Truncation, explore
from graph_lineage.services.lineage.walker import DatasetWalker, Direction, Walker

Node = FieldView | DatasetView
"""A dataset stands for all of it, where nothing says which of its fields count."""


def rows_of(view: DatasetView) -> FieldView:
    """Stands for its rows: a change of the whole dataset bears on it, and that of a column does not."""
    return view.field(EVERY_FIELD)


def column_of(node: Node) -> FieldView | None:
    return node if isinstance(node, FieldView) and node.key != EVERY_FIELD else None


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
            found.append(Step(dataset_of(route.node), column_of(route.node), job))
            job, route = route.job, route.onward
        return found


class Upstream:
    def __init__(
        self, session: ReadSession, view: DatasetView, field: FieldView | None, window: Window, limit: int | None
    ) -> None:
        self._session, self._window, self._limit = session, window, limit
        times: list[When] = [window] if window.start == DAWN else [At(window.start - 1), window]
        self._walkers = [Walker(session, when, deep=when is times[0]) for when in times]
        self._dataset_walkers = [DatasetWalker(session, when, deep=when is times[0]) for when in times]
        self._whole: set[DatasetView] = set()
        self.truncated: Truncation | None = None
        self.links: dict[Node, list[Link]] = {}
        """By the node downstream."""
        fields = [field] if field else [*map(view.field, view.catalog.names), rows_of(view)]
        self._starts: list[Node] = [*fields]
        self._explore(fields, self._field_links)
        # A whole dataset leads to no field, so these come second, and the gaps are found in one go.
        crossed = [] if self.truncated is Truncation.TIMEOUT else list(self._gap_links())
        self._add(crossed)
        self._explore(list(dict.fromkeys(link.far for link in crossed)), self._dataset_links)
        self.routes = self._best_routes()

    def _explore(self, starts: list[Any], links_of: Callable[[list[Any]], Iterable[Link]]) -> None:
        reach, time_left = Reach(limit=self._limit), self._session.time_left
        explored = explore(starts, reach, lambda frontier, _: links_of(frontier), time_left, plain)
        self.truncated = self.truncated or explored.truncated
        self._add(explored.links[Direction.BACKWARD])

    def _add(self, links: Iterable[Link]) -> None:
        for link in links:
            self.links.setdefault(plain(link.near), []).append(link)

    def _frontiers(self, nodes: list[Any]) -> list[list[Any]]:
        """For each walker. The window adds to what was in force before it only where a mapping came into force."""
        if len(self._walkers) == 1:
            return [nodes]
        session, start = self._session, self._window.start
        intervals = history(session, History.LINEAGE, map(dataset_of, nodes), self._window.end)
        # A write through a virtual table comes into force on that table, and not on the one under it.
        anywhere = has_any(session, "writable")
        renewed = (it for it in nodes if anywhere or any(held.start >= start for held in intervals[dataset_of(it)]))
        return [nodes, list(dict.fromkeys(map(plain, renewed)))]

    def _field_links(self, frontier: list[Any]) -> Iterator[Link]:
        sourceless = dict.fromkeys(map(plain, frontier))
        for walker, fields in zip(self._walkers, self._frontiers(frontier), strict=True):
            for near, far, mapping, flow in walker.step(fields, Direction.BACKWARD) if fields else ():
                sourceless.pop(plain(near), None)
                yield Link(near, far, mapping.job, mapping, bool(flow.target) and is_direct(flow.transformations))
        yield from self._row_links(list(sourceless))

    def _row_links(self, fields: list[FieldView]) -> Iterator[Link]:
        """A field that comes from no column, such as a count, still depends on its inputs' rows."""
        intervals = history(self._session, History.LINEAGE, map(dataset_of, fields), self._window.end)
        written = by_dataset(field for field in fields if intervals[field.dataset])
        for hop in self._dataset_hops([view for view, _ in written]):
            for field in written.get((plain(hop.near), None), ()):
                yield Link(field, rows_of(plain(hop.far)), hop.mapping.job, hop.mapping, False)

    def _dataset_hops(self, nodes: list[Any]) -> Iterator[DatasetHop]:
        for walker, views in zip(self._dataset_walkers, self._frontiers(nodes), strict=True):
            yield from walker.step(views, Direction.BACKWARD) if views else ()

    def _gap_links(self) -> Iterator[Link]:
        for walker in self._walkers:
            visited = by_dataset(walker.visited(Direction.BACKWARD))
            for gap, fields in gaps_upstream(self._session, visited, walker.when):
                hidden = (it for it in fields if gap.source and gap.hides(it, backward=True, indirect=True))
                yield from (Link(it, gap.source, gap.mapping.job, gap.mapping) for it in hidden)
        yield from self._failure_links(self._walkers[0].visited(Direction.BACKWARD))

    def _dataset_links(self, frontier: list[Any]) -> Iterator[Link]:
        self._whole.update(map(plain, frontier))
        yield from (Link(hop.near, hop.far, hop.mapping.job, hop.mapping) for hop in self._dataset_hops(frontier))
        yield from self._failure_links(frontier)

    def _failure_links(self, nodes: list[Any]) -> Iterator[Link]:
        """A job that has only failed left no lineage, but it did list its inputs."""
        session, end, views = self._session, self._window.end, {dataset_of(each) for each in nodes}
        intervals = history(session, History.LINEAGE, views, end)
        writers = sorted(writing_jobs(session, (it for it in views if not intervals[it])), key=lambda pair: pair[1])
        jobs = session.jobs(job for _, job in writers)
        links = job_links(session, (jobs[job] for _, job in writers))
        inputs = session.datasets(each for _, job in writers for each in links[job].inputs)
        sources: dict[DatasetView, list[tuple[DatasetView, str]]] = {view: [] for view in views}
        for view, job in writers:
            sources[view] += ((inputs[it], job) for it in sorted(links[job].inputs) if jobs[job].first_seen < end)
        for view, source, job in self._new_inputs([it for it in views if intervals[it]]):
            sources[view].append((source, job))
        for node in nodes:
            yield from (Link(node, source, job, None) for source, job in sources[dataset_of(node)])

    def _new_inputs(self, views: list[DatasetView]) -> Iterator[tuple[DatasetView, DatasetView, str]]:
        """Each dataset with what a run that failed to write it in the window read, and none of its lineage names."""
        session, window = self._session, self._window
        named = {member: view for view in views for member in view.members}
        failed = [(named[it], job) for job, ids in self._failed_jobs.items() for it in ids & named.keys()]
        outcomes = run_outcomes(session, {job for _, job in failed}, window)
        runs = {
            job: [it.run for it in outcomes.get(job, ()) if it.failed and it.time >= window.start] for _, job in failed
        }
        keys = [run for each in runs.values() for run in each]
        inputs, outputs = (listed_by_runs(session, keys, outputs=side) for side in (False, True))
        intervals = history(session, History.LINEAGE, views, window.end)
        mappings = session.find_mappings({held.content for view, _ in failed for held in intervals[view]})
        for view, job in sorted(failed, key=lambda pair: pair[1]):
            known = {it for held in intervals[view] if held.content in mappings for it in mappings[held.content].inputs}
            read = dict.fromkeys(it for run in runs[job] if view in outputs[run] for it in inputs[run])
            yield from ((view, it, job) for it in read if it is not view and known.isdisjoint(it.members))

    @cached_property
    def _failed_jobs(self) -> dict[str, set[str]]:
        return failed_jobs(self._session, self._window)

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
                    certain, direct = route.certain and column_of(far) is not None, route.direct and link.direct
                    longer = Route(far, until, certain, direct, route.depth + 1, link.job, route)
                    heappush(waiting, ((not certain, not direct, longer.depth), next(order), longer))
        return found

    def _ends_of_mappings(self) -> dict[str, int]:
        ids = {link.mapping.output for links in self.links.values() for link in links if link.mapping}
        views = self._session.datasets(ids)
        intervals = history(self._session, History.LINEAGE, {views[each] for each in ids}, self._window.end)
        ends: dict[str, int] = {}
        emptied = self._left_empty({views[each]: intervals[views[each]] for each in ids})
        for view in {views[each] for each in ids}:
            for held in intervals[view]:
                end = FOREVER if held.end == emptied.get(view) else held.end
                ends[held.content] = max(end, ends.get(held.content, DAWN))
        return ends

    def _left_empty(self, intervals: dict[DatasetView, list[StoredInterval]]) -> dict[DatasetView, int]:
        """When each was truncated or dropped, if nothing has filled it since. It still waits for what last did."""
        ends = {view: max((held.end for held in each), default=FOREVER) for view, each in intervals.items()}
        emptied = {view: end for view, end in ends.items() if end < self._window.end}
        named = {member: view for view in emptied for member in view.members}
        for mapping in applied_mappings(self._session, list(emptied)):
            view, runs = named[mapping.output], mapping.runs
            is_other = all(held.content != mapping.id for held in intervals[view])
            if is_other and runs.first_started < self._window.end and runs.last_ended >= ends[view]:
                emptied.pop(view, None)
        return emptied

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

    def _never_written(self) -> Iterator[BlindSpot]:
        """Writes that first failed within the window. They brought no lineage into force, so no walker met them."""
        failed = {member for outputs in self._failed_jobs.values() for member in outputs}
        views = {view for view in map(dataset_of, self.routes) if not failed.isdisjoint(view.members)}
        found = dead_ends(self._session, views, At(self._window.end - 1), Direction.BACKWARD)
        return (spot for _, spot in found if spot.kind is BlindSpotKind.ONLY_FAILED_RUNS)

    @cached_property
    def blind_spots(self) -> list[BlindSpot]:
        """A removed field is a change and hides nothing. Nor do failures, where earlier runs left lineage."""
        session, whole = self._session, {Direction.BACKWARD: self._whole}
        spots = [spot for walker in self._walkers for spot in blind_spots(session, walker)]
        crossed = [link.mapping for view in self._whole for link in self.links.get(view, ()) if link.mapping]
        for walker in self._walkers if self._whole else ():
            spots += dataset_blind_spots(session, whole, crossed, walker.when)
        spots += self._never_written()
        intervals = history(session, History.LINEAGE, (spot.dataset for spot in spots), self._window.end)
        needs_no_lineage = (BlindSpotKind.ONLY_FAILED_RUNS, BlindSpotKind.LIKELY_ALIAS)
        return in_order(
            spot
            for spot in spots
            if spot.kind is not BlindSpotKind.FIELD_REMOVED
            and not (spot.kind in needs_no_lineage and intervals[spot.dataset])
        )
