"""What field traces and dataset traces share: hops, and nodes that stand for a table's rows at one instant."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple, TypeVar

from graph_lineage.model.dataset import DatasetView, FieldView
from graph_lineage.model.lineage import Flow
from graph_lineage.model.mappings import StoredMapping
from graph_lineage.model.time import At, When


class GuessedFlow(Flow):
    """Between fields of the same name, across a write that states no lineage for them. It is never stored."""

    __slots__ = ()


class Hop(NamedTuple):
    near: FieldView
    far: FieldView
    mapping: StoredMapping
    flow: Flow

    @property
    def guessed(self) -> bool:
        return type(self.flow) is GuessedFlow


class DatasetHop(NamedTuple):
    near: DatasetView
    far: DatasetView
    mapping: StoredMapping


Node = TypeVar("Node", FieldView, DatasetView)
AnyHop = Any
"""A `Hop` between fields, or a `DatasetHop` between datasets."""
Step = Callable[[list[Any], bool], Iterable[AnyHop]]
"""The hops from some fields, or some datasets: backward if the flag is set."""


class Version:
    """A field or a dataset as of an instant. It has the attributes of the plain one, and an identity of its own."""

    def __init__(self, of: Any, instant: int, *, past: bool) -> None:
        self.of, self.instant, self.past = of, instant, past

    def __getattr__(self, name: str) -> Any:
        return getattr(self.of, name)


def plain(node: Node) -> Node:
    held: Any = node
    return held.of if type(held) is Version else node


def is_past(node: object) -> bool:
    """Whether it stands for rows that are gone."""
    return isinstance(node, Version) and node.past


def time_of(node: object, asked: When) -> When:
    """When the writes into it count. A staging table stands for the rows that it had, not for later ones."""
    return At(node.instant) if isinstance(node, Version) and node.past else asked


def dataset_of(node: FieldView | DatasetView) -> DatasetView:
    found = node.of if isinstance(node, Version) else node
    return found.dataset if isinstance(found, FieldView) else found


def spread(
    starts: Iterable[Node], beyond: Callable[[list[Node]], Mapping[Node, Iterable[Node]]]
) -> dict[Node, list[Node]]:
    """For each start, the other nodes that it reaches, nearest first. `beyond` is asked once for each level."""
    starts = list(dict.fromkeys(starts))
    following: dict[Node, list[Node]] = {}
    level = starts
    while level:
        found = beyond(level)
        following.update((node, list(found.get(node, ()))) for node in level)
        level = list(dict.fromkeys(far for node in level for far in following[node] if far not in following))

    def reached(start: Node) -> list[Node]:
        nodes, seen = [start], {start}
        for node in nodes:
            nodes += (far for far in dict.fromkeys(following[node]) if far not in seen)
            seen.update(following[node])
        return nodes[1:]

    return {start: reached(start) for start in starts}
