"""Breadth-first search that reports where it was cut. Cycles end, and diamonds do not multiply."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from enum import Enum
from typing import Any, Generic, TypeVar

from graph_lineage.model.errors import BadInput, TimedOut
from graph_lineage.services.lineage.walker import Direction

Node = TypeVar("Node", bound=Hashable)
Link = TypeVar("Link", bound=Sequence[Any])
"""Starts with the near node and the far one."""

_SHARE_OF_TIME = 0.6
"""The rest of a query's time is kept for building its answer."""
_LINKS_BETWEEN_CLOCK_CHECKS = 2_000
_SMALL_LIMIT = 1_000
_FEWEST_NEIGHBOURS = 100


class Truncation(Enum):
    DEPTH = "DEPTH"
    LIMIT = "LIMIT"
    TIMEOUT = "TIMEOUT"


@dataclass(frozen=True, slots=True)
class Reach:
    direction: Direction = Direction.BACKWARD
    depth: int | None = None
    limit: int | None = None
    """The most nodes, the starts included."""

    def __post_init__(self) -> None:
        if self.depth is not None and self.depth < 0:
            raise BadInput("depth must be 0 or more")
        if self.limit is not None and self.limit < 1:
            raise BadInput("limit must be 1 or more")

    @property
    def deep(self) -> bool:
        """Whether it pays to read several hops at once."""
        return self.depth is None or self.depth > 2

    @property
    def widest(self) -> int:
        """How many neighbours of one node are enough to fill a small limit. Under a large one, 0: all are read."""
        return max(_FEWEST_NEIGHBOURS, 2 * self.limit) if self.limit and self.limit <= _SMALL_LIMIT else 0


@dataclass(slots=True)
class Explored(Generic[Node, Link]):
    depths: dict[Node, int]
    """Nearest first."""
    links: dict[Direction, list[Link]] = field(default_factory=dict)
    has_more: set[Node] = field(default_factory=set)
    truncated: Truncation | None = None


def explore(
    starts: Sequence[Node],
    reach: Reach,
    step: Callable[[list[Node], Direction], Iterable[Link]],
    time_left: Callable[[], float | None],
    shown: Callable[[Node], Node] = lambda node: node,
) -> Explored[Node, Link]:
    """BOTH is two searches that advance in step, so they share the limit fairly and never reach a sibling."""
    reserve = (time_left() or 0) * (1 - _SHARE_OF_TIME)
    directions = [Direction.BACKWARD, Direction.FORWARD] if reach.direction is Direction.BOTH else [reach.direction]
    found: Explored[Node, Link] = Explored({}, {direction: [] for direction in directions})
    if reach.limit and len(starts) > reach.limit:
        starts, found.truncated = starts[: reach.limit], Truncation.LIMIT
    found.depths = dict.fromkeys(starts, 0)
    visited = {direction: set(starts) for direction in directions}
    frontiers = {direction: list(starts) for direction in directions}
    depth = 0
    while any(frontiers.values()):
        depth += 1
        too_deep = reach.depth is not None and depth > reach.depth
        for direction in directions:
            frontier, seen, links, following = frontiers[direction], visited[direction], found.links[direction], []
            try:
                for count, link in enumerate(step(frontier, direction) if frontier else ()):
                    if reserve and not count % _LINKS_BETWEEN_CLOCK_CHECKS and (time_left() or 0) < reserve:
                        raise TimedOut
                    far = link[1]
                    if too_deep:
                        found.has_more.add(shown(link[0]))
                        found.truncated = found.truncated or Truncation.DEPTH
                        continue
                    if far not in seen:
                        if (node := shown(far)) not in found.depths:
                            if len(found.depths) == reach.limit:
                                found.has_more.add(shown(link[0]))
                                found.truncated = Truncation.LIMIT
                                continue
                            found.depths[node] = depth
                        seen.add(far)
                        following.append(far)
                    links.append(link)
            except TimedOut:
                found.has_more.update(shown(node) for nodes in (*frontiers.values(), following) for node in nodes)
                found.truncated = Truncation.TIMEOUT
                return found
            frontiers[direction] = following
    return found
