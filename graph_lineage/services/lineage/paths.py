"""The shortest paths between two fields, by Yen's method: the work grows with the paths asked for, not with all."""

import heapq
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import count, islice
from typing import NamedTuple

from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.dataset import FieldView
from graph_lineage.model.errors import BadInput
from graph_lineage.model.time import When
from graph_lineage.services.lineage.blind_spots import BlindSpot, BlindSpotKind, blind_spots
from graph_lineage.services.lineage.closure import Closure, Closures, edge_of, feeders
from graph_lineage.services.lineage.edges import Edge
from graph_lineage.services.lineage.nesting import relatives, shown
from graph_lineage.services.lineage.nodes import is_past, plain
from graph_lineage.services.lineage.traces import trace_dataset
from graph_lineage.services.lineage.traversal import Reach
from graph_lineage.services.lineage.walker import Direction, Hop, Walker

MOST_PATHS = 1000


class _Step(NamedTuple):
    far: FieldView
    job: str


_Path = tuple[_Step, ...]


@dataclass
class Paths:
    found: list[list[Edge]]
    has_more: bool
    target: FieldView
    walker: Walker

    @cached_property
    def blind_spots(self) -> list[BlindSpot]:
        """Those downstream of the source from which the target's dataset may be reached."""
        session, when = self.walker.session, self.walker.when
        if not (spots := blind_spots(session, self.walker)):
            return []
        upstream = trace_dataset(session, self.target.dataset, Reach(), when)
        if upstream.explored.truncated:
            return spots
        if any(spot.kind is not BlindSpotKind.APPROXIMATE for spot in upstream.blind_spots):
            return spots
        return [spot for spot in spots if spot.dataset in upstream.explored.depths]


def field_paths(
    session: ReadSession,
    source: FieldView,
    target: FieldView,
    when: When,
    *,
    indirect: bool,
    first: int,
    guess: bool = False,
) -> Paths:
    """No path visits a field twice, unless it was emptied in between.

    One that ends at a parent or a child of a nested target counts.
    """
    if not 0 <= first <= MOST_PATHS:
        raise BadInput(f"first must be from 0 to {MOST_PATHS}")
    closures = Closures(session, when, indirect=indirect, guess=guess)
    closure = closures.of([source], Direction.FORWARD, lambda hop: plain(hop.far) is not source)
    parents, children = relatives(target)
    goals = {
        field
        for field in closure
        if field is not source
        and not is_past(field)
        and (plain(field) in parents or shown(field) is target or shown(field) in children)
    }
    search = _Search(session, closure, source, goals)
    found = list(islice(_distinct(map(search.edges, search.paths())), first + 1))
    return Paths(found[:first], len(found) > first, target, closures.walker)


def _distinct(paths: Iterator[list[Edge]]) -> Iterator[list[Edge]]:
    """Two paths look the same if they differ only in when they passed a staging table."""
    seen = set()
    for path in paths:
        if (key := tuple((edge.target, edge.job) for edge in path)) not in seen:
            seen.add(key)
            yield path


class _Search:
    def __init__(self, session: ReadSession, closure: Closure, source: FieldView, goals: set[FieldView]) -> None:
        self._session, self._source = session, source
        self._left = dict.fromkeys(goals, 0)
        """The fewest hops from each field to a goal."""
        before, waiting = feeders(closure), list(goals)
        for field in waiting:
            for near in before.get(field, ()):
                if near not in self._left:
                    self._left[near] = self._left[field] + 1
                    waiting.append(near)
        self._steps: defaultdict[FieldView, dict[_Step, list[Hop]]] = defaultdict(dict)
        for field in self._left:
            for hop in closure[field]:
                if hop.far in self._left:
                    self._steps[field].setdefault(_Step(hop.far, hop.mapping.job), []).append(hop)

    def edges(self, path: _Path) -> list[Edge]:
        nears = (self._source, *(step.far for step in path))
        return [edge_of(self._steps[near][step]) for near, step in zip(nears, path, strict=False)]

    def paths(self) -> Iterator[_Path]:
        """Each entry stands for the paths that share a path's first steps, and then take none of some next steps."""
        order = count()
        waiting: list[tuple[int, bool, int, _Path, int, frozenset[_Step]]] = [(0, True, 0, (), 0, frozenset())]
        while waiting:
            length, unsolved, _, path, shared, barred = heapq.heappop(waiting)
            if unsolved:
                if best := self._shortest(path[:shared], barred):
                    heapq.heappush(waiting, (len(best), False, next(order), best, shared, barred))
                continue
            yield path
            for fork in range(shared, len(path)):
                others = (barred if fork == shared else frozenset()) | {path[fork]}
                if len(others) < len(self._steps[path[fork - 1].far if fork else self._source]):
                    heapq.heappush(waiting, (length, True, next(order), path, fork, others))

    def _shortest(self, start: _Path, barred: frozenset[_Step]) -> _Path | None:
        """A*, which the distances to the goal lead straight there unless the start of the path is in the way."""
        self._session.time_left()
        fork = start[-1].far if start else self._source
        closed = {self._source, *(step.far for step in start)}
        came: dict[FieldView, tuple[FieldView, _Step]] = {}
        order = count()
        waiting: list[tuple[int, int, int, FieldView, _Step]] = []
        field, depth = fork, 0
        while self._left.get(field) != 0:
            for step in self._steps[field]:
                if step.far not in closed and not (field is fork and step in barred):
                    heapq.heappush(waiting, (depth + 1 + self._left[step.far], -depth - 1, next(order), field, step))
            while waiting and waiting[0][4].far in closed:
                heapq.heappop(waiting)
            if not waiting:
                return None
            _, negated_depth, _, near, step = heapq.heappop(waiting)
            field, depth = step.far, -negated_depth
            closed.add(field)
            came[field] = (near, step)
        rest = []
        while field is not fork:
            field, step = came[field]
            rest.append(step)
        return (*start, *reversed(rest))
