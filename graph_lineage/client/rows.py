"""What `Client` answers with: lists of flat rows, which `pandas.DataFrame` takes as they are."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Any, Generic, TypeVar

Row = TypeVar("Row")


class IncompleteAnswer(UserWarning):
    """The truth may go on beyond these rows. A DataFrame made from them no longer says so, hence a warning."""


@dataclass(frozen=True, kw_only=True)
class BlindSpot:
    kind: str
    namespace: str
    dataset: str
    field: str | None
    job: str | None
    message: str


class Rows(list[Row], Generic[Row]):
    def __init__(self, rows: Iterable[Row], complete: bool = True, blind_spots: Iterable[BlindSpot] = ()) -> None:
        super().__init__(rows)
        self.complete = complete
        """False if the answer was cut, has a blind spot, or came from a graph that was behind."""
        self.blind_spots = list(blind_spots)


@dataclass(frozen=True, kw_only=True)
class Node:
    id: str
    """`namespace/dataset`, with `:field` for a field. An edge's `source` and `target` are such ids."""
    namespace: str
    dataset: str
    field: str | None
    depth: int
    has_more: bool


@dataclass(frozen=True, kw_only=True)
class Edge:
    source: str
    target: str
    source_dataset: str
    source_field: str | None
    target_dataset: str
    target_field: str | None
    job: str | None
    direct: bool = True
    masking: bool = False
    approximate: bool = False
    guessed: bool = False
    kinds: tuple[str, ...] = ()


class Trace(Rows[Edge]):
    def __init__(
        self, edges: Iterable[Edge], nodes: Iterable[Node], complete: bool, blind_spots: Iterable[BlindSpot]
    ) -> None:
        super().__init__(edges, complete, blind_spots)
        self.nodes = list(nodes)
        """Nearest first, beginning with the start."""

    @property
    def edge_list(self) -> list[tuple[str, str, dict[str, Any]]]:
        """For `networkx.MultiDiGraph` and `networkx.DiGraph`."""
        return [(edge.source, edge.target, asdict(edge)) for edge in self]


@dataclass(frozen=True, kw_only=True)
class Access:
    namespace: str
    dataset: str
    field: str
    role: str
    visibility: str
    row_filtered: bool


@dataclass(frozen=True, kw_only=True)
class Exposure:
    role: str
    kind: str
    certain: bool
    restricted_namespace: str
    restricted_dataset: str
    restricted_field: str
    exposed_namespace: str
    exposed_dataset: str
    exposed_field: str
    jobs: tuple[str, ...]
    """Those on the path between the two."""


@dataclass(frozen=True, kw_only=True)
class Change:
    id: str
    kind: str
    time: datetime
    message: str
    namespace: str | None
    dataset: str | None
    field: str | None
    job: str | None
    run: str | None
    role: str | None
    before: str | None
    after: str | None
    count: int


@dataclass(frozen=True, kw_only=True)
class Cause(Change):
    depth: int
    reason: str
    certain: bool
    owners: tuple[str, ...]
    path: tuple[str, ...]
    """Node ids, from the change down to what was asked about."""


@dataclass(frozen=True, kw_only=True)
class Break:
    """`needed_by` needs a field that goes."""

    namespace: str
    dataset: str
    field: str
    needed_by_namespace: str
    needed_by: str
    job: str | None
    message: str


@dataclass(frozen=True, kw_only=True)
class AffectedField:
    namespace: str
    dataset: str
    field: str


@dataclass(frozen=True, kw_only=True)
class Check:
    passed: bool
    """Nothing breaks and no exposure opens, as far as the check can see."""
    complete: bool
    breaks: list[Break]
    affected: list[AffectedField]
    new_exposures: list[Exposure]
    closed_exposures: list[Exposure]
    blind_spots: list[BlindSpot]
