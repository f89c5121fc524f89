"""Lineage answers."""

from collections.abc import Collection, Iterable, Mapping

import strawberry

from graph_lineage.api.graphql.blind_spots import BlindSpot, blind_spots_of
from graph_lineage.api.graphql.datasets import Dataset, Field
from graph_lineage.api.graphql.edges import DatasetEdge, FieldEdge
from graph_lineage.api.graphql.resolving import described, resolver
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.dataset import DatasetView, FieldView
from graph_lineage.model.time import When, last_instant
from graph_lineage.services.lineage import dataset_edges, notices
from graph_lineage.services.lineage.edges import Edge
from graph_lineage.services.lineage.traces import DatasetTrace, FieldTrace
from graph_lineage.services.lineage.traversal import Truncation


@strawberry.type(description="Why an answer is empty or partial.")
class Notice:
    code: str = described(
        "For programs, such as BLIND_SPOT, NO_COLUMN_LINEAGE, OUTSIDE_WINDOW, APPROXIMATE, SOURCE_DETACHED or STALE."
    )
    message: str = described("For people.")


def notices_of(session: ReadSession, found: Iterable[notices.Notice]) -> list[Notice]:
    return [Notice(code=code, message=message) for code, message in (*found, *[notices.STALE] * session.stale)]


@strawberry.type(description="A field that a trace reached.")
class FieldNode:
    field: Field = described("The field.")
    depth: int = described("The fewest hops from the start, in either direction.")
    has_more: bool = described("Whether the trace was cut here, leaving out some of its edges.")


@strawberry.type(description="Where a field comes from, or where it goes.")
class FieldLineage:
    session: strawberry.Private[ReadSession]
    trace: strawberry.Private[FieldTrace]

    def __post_init__(self) -> None:
        self._bundles = self.trace.bundle_edges()

    @resolver()
    def start(self) -> Field:
        """The field that was asked about."""
        return Field(session=self.session, view=self.trace.start, as_of=last_instant(self.trace.when))

    @resolver()
    def nodes(self) -> list[FieldNode]:
        """Each field once, nearest first, beginning with the start."""
        explored = self.trace.explored
        return field_nodes(self.session, explored.depths, explored.has_more, self.trace.when)

    @resolver()
    def edges(self) -> list[FieldEdge]:
        """The edges followed, each between two of the nodes."""
        return [field_edge(self.session, each, self.trace.when) for each in self._bundles]

    @resolver()
    def truncated(self) -> Truncation | None:
        """Null only when nothing was left out."""
        return self.trace.explored.truncated

    @resolver()
    def complete(self) -> bool:
        """Whether nothing was cut, no event was still on its way into the graph, and there is no blind spot."""
        return not (self.trace.explored.truncated or self.session.stale or self.trace.blind_spots)

    @resolver()
    def blind_spots(self) -> list[BlindSpot]:
        """Where the lineage may go on without this answer."""
        return blind_spots_of(self.session, self.trace.blind_spots, self.trace.when)

    @resolver()
    def notices(self) -> list[Notice]:
        """Why the answer is empty or partial."""
        return notices_of(self.session, notices.field_notices(self.session, self.trace))


@strawberry.type(description="A dataset that a trace reached.")
class DatasetNode:
    dataset: Dataset = described("The dataset.")
    depth: int = described("The fewest hops from the start, in either direction.")
    has_more: bool = described("Whether the trace was cut here, leaving out some of its edges.")


@strawberry.type(description="Where a dataset comes from, or where it goes.")
class DatasetLineage:
    session: strawberry.Private[ReadSession]
    trace: strawberry.Private[DatasetTrace]

    def __post_init__(self) -> None:
        self._bundles = self.trace.bundle_edges()

    @resolver()
    def start(self) -> Dataset:
        """The dataset that was asked about."""
        return Dataset(session=self.session, view=self.trace.start, as_of=last_instant(self.trace.when))

    @resolver()
    def nodes(self) -> list[DatasetNode]:
        """Each dataset once, nearest first, beginning with the start."""
        explored = self.trace.explored
        return dataset_nodes(self.session, explored.depths, explored.has_more, self.trace.when)

    @resolver()
    def edges(self) -> list[DatasetEdge]:
        """The edges followed, each between two of the nodes."""
        return [dataset_edge(self.session, each, self.trace.when) for each in self._bundles]

    @resolver()
    def truncated(self) -> Truncation | None:
        """Null only when nothing was left out."""
        return self.trace.explored.truncated

    @resolver()
    def complete(self) -> bool:
        """Whether nothing was cut, no event was still on its way into the graph, and there is no blind spot."""
        return not (self.trace.explored.truncated or self.session.stale or self.trace.blind_spots)

    @resolver()
    def blind_spots(self) -> list[BlindSpot]:
        """Where the lineage may go on without this answer. A write without column lineage is none here."""
        return blind_spots_of(self.session, self.trace.blind_spots, self.trace.when)

    @resolver()
    def notices(self) -> list[Notice]:
        """Why the answer is empty or partial."""
        return notices_of(self.session, notices.dataset_notices(self.session, self.trace))


def field_nodes(
    session: ReadSession, depths: Mapping[FieldView, int], has_more: Collection[FieldView], when: When
) -> list[FieldNode]:
    as_of = last_instant(when)
    return [
        FieldNode(field=Field(session=session, view=view, as_of=as_of), depth=depth, has_more=view in has_more)
        for view, depth in depths.items()
    ]


def dataset_nodes(
    session: ReadSession, depths: Mapping[DatasetView, int], has_more: Collection[DatasetView], when: When
) -> list[DatasetNode]:
    as_of = last_instant(when)
    return [
        DatasetNode(dataset=Dataset(session=session, view=view, as_of=as_of), depth=depth, has_more=view in has_more)
        for view, depth in depths.items()
    ]


def field_edge(session: ReadSession, equal: list[Edge], when: When) -> FieldEdge:
    return FieldEdge(session=session, edge=equal[0], when=when, equal=equal)


def dataset_edge(session: ReadSession, equal: list[dataset_edges.DatasetEdge], when: When) -> DatasetEdge:
    return DatasetEdge(session=session, edge=equal[0], when=when, equal=equal)
