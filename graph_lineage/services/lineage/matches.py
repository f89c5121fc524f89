"""Finding nodes in a trace that is too large to list, each with a shortest way to it from the start."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Generic

from graph_lineage.model.dataset import DatasetView, FieldView
from graph_lineage.model.words import Words
from graph_lineage.services.lineage.dataset_edges import DatasetEdge, dataset_edges_of
from graph_lineage.services.lineage.edges import Edge, edges_of
from graph_lineage.services.lineage.nesting import shown
from graph_lineage.services.lineage.nodes import AnyHop, Node, dataset_of, plain
from graph_lineage.services.lineage.parallel_edges import bundled
from graph_lineage.services.lineage.traces import DatasetTrace, FieldTrace
from graph_lineage.services.lineage.traversal import Explored


@dataclass(frozen=True)
class Matches(Generic[Node]):
    first: list[Node]
    """Nearest first, then by name."""
    total: int
    paths: Explored[Node, AnyHop]
    """The part of the trace that leads to `first`."""


def find_fields(
    trace: FieldTrace, words: Words, ids: Collection[str] | None, first: int
) -> tuple[Matches[FieldView], list[list[Edge]]]:
    """The matches, and the edges that lead to them as an answer lists them."""
    found = _matches(trace.explored, shown, words, ids, first)
    return found, bundled(edges_of(found.paths.links)).edges


def find_datasets(
    trace: DatasetTrace, words: Words, ids: Collection[str] | None, first: int
) -> tuple[Matches[DatasetView], list[list[DatasetEdge]]]:
    found = _matches(trace.explored, plain, words, ids, first)
    return found, bundled(dataset_edges_of(found.paths.links)).edges


def _matches(
    explored: Explored[Node, AnyHop],
    in_answer: Callable[[Node], Node],
    words: Words,
    ids: Collection[str] | None,
    first: int,
) -> Matches[Node]:
    """A node matches if its name has every word, and its id is among any that are given."""
    wanted = None if ids is None else set(ids)
    among = (node for node, depth in explored.depths.items() if depth and (wanted is None or node.id in wanted))
    names = {node: name for node in among for name in [_name(node)] if words.match(name)}
    found = sorted(names, key=lambda node: (explored.depths[node], names[node], node.id))[:first]
    return Matches(found, len(names), _paths_to(set(found), explored, in_answer))


def _name(node: Node) -> str:
    namespace, name = dataset_of(node).name.namespace, dataset_of(node).name.name
    return f"{name}.{node.name} {namespace}" if isinstance(node, FieldView) else f"{name} {namespace}"


def _paths_to(
    wanted: set[Node], explored: Explored[Node, AnyHop], in_answer: Callable[[Node], Node]
) -> Explored[Node, AnyHop]:
    start = next(iter(explored.depths))
    paths: Explored[Node, AnyHop] = Explored({}, {}, set(explored.has_more), explored.truncated)
    for direction, hops in explored.links.items():
        # The hops are in breadth-first order, so the first one to a node ends a shortest way to it.
        reached_from = {start: start}
        for hop in hops:
            reached_from.setdefault(hop.far, hop.near)
        steps: set[tuple[Node, Node]] = set()
        for node in (each for each in reached_from if in_answer(each) in wanted):
            while node is not start and (reached_from[node], node) not in steps:
                steps.add((reached_from[node], node))
                node = reached_from[node]
        paths.links[direction] = [hop for hop in hops if (hop.near, hop.far) in steps]
        paths.has_more.update(in_answer(hop.near) for hop in hops if (hop.near, hop.far) not in steps)
    kept = {start, *(in_answer(hop.far) for hops in paths.links.values() for hop in hops)}
    paths.depths = {node: depth for node, depth in explored.depths.items() if node in kept}
    return paths
