"""What a change may reach beyond the blind spots of its trace."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.dataset import DatasetView, FieldView
from graph_lineage.model.lineage import is_direct
from graph_lineage.model.time import When
from graph_lineage.services.lineage.blind_spots import dead_ends
from graph_lineage.services.lineage.crossed_gaps import by_dataset, gaps_downstream
from graph_lineage.services.lineage.gaps import Cause
from graph_lineage.services.lineage.nesting import shown
from graph_lineage.services.lineage.nodes import dataset_of, plain
from graph_lineage.services.lineage.traversal import Reach, explore
from graph_lineage.services.lineage.walker import DatasetWalker, Direction, Walker

Node = DatasetView | FieldView


class Link(NamedTuple):
    source: Node
    target: Node
    job: str
    direct: bool = True


class Reached(NamedTuple):
    depths: dict[Node, int]
    """Nearest first."""
    links: list[Link]


def beyond_blind_spots(session: ReadSession, known: Reached, reach: Reach, when: When, *, indirect: bool) -> Reached:
    """All that the known trace lacks. A dataset stands for any of its fields."""
    step = _Stepper(session, when, indirect).step
    explored = explore([next(iter(known.depths))], reach, step, session.time_left, _shown)
    depths = {node: depth for node, depth in explored.depths.items() if node not in known.depths}
    stated = {link[:3] for link in known.links}
    links: dict[tuple[Node, Node, str], Link] = {}
    for source, target, job, direct in explored.links[Direction.FORWARD]:
        key = _shown(source), _shown(target), job
        if key not in stated and key[0] is not key[1] and key[0] in explored.depths:
            links[key] = Link(*key, direct or (key in links and links[key].direct))
    return Reached(depths, list(links.values()))


def _is_field(node: Any) -> bool:
    return isinstance(plain(node), FieldView)


def _shown(node: Any) -> Any:
    return shown(node) if _is_field(node) else plain(node)


class _Stepper:
    """Follows column lineage where there is some, and dataset lineage from each gap on."""

    def __init__(self, session: ReadSession, when: When, indirect: bool) -> None:
        self._session, self._when, self._indirect = session, when, indirect
        self._fields = Walker(session, when, indirect=indirect, deep=True, guess=True)
        self._datasets = DatasetWalker(session, when, deep=True)
        self._looked_at: set[FieldView] = set()

    def step(self, frontier: list[Any], direction: Direction) -> Iterator[Link]:
        for near, far, mapping, flow in self._fields.step(filter(_is_field, frontier), direction):
            yield Link(near, far, mapping.job, is_direct(flow.transformations))
        for hop in self._datasets.step((node for node in frontier if not _is_field(node)), direction):
            yield Link(hop.near, hop.far, hop.mapping.job)
        yield from self._across_gaps()
        nodes = {dataset_of(node): node for node in reversed(frontier)}
        for view, spot in dead_ends(self._session, nodes, self._when, direction):
            yield Link(nodes[view], spot.dataset, spot.job)

    def _across_gaps(self) -> Iterator[Link]:
        """The walker also knows the fields of staging tables that it left out, since nothing led on from them."""
        fields = [it for it in self._fields.visited(Direction.FORWARD) if it not in self._looked_at]
        self._looked_at.update(fields)
        for gap, near in gaps_downstream(self._session, by_dataset(fields), self._when):
            targets: list[Node] = [gap.output]
            if gap.cause is Cause.FIELDS_LEFT_OUT:
                targets = [*sorted(gap.left_out or (), key=lambda field: field.name)]
            for field in near:
                if gap.hides(field, backward=False, indirect=self._indirect):
                    yield from (Link(field, target, gap.mapping.job) for target in targets)
