"""Nodes and edges for answers that are made of traces, such as a diff."""

from collections.abc import Collection, Mapping

from graph_lineage.api.graphql.datasets import Dataset, Field
from graph_lineage.api.graphql.edges import DatasetEdge, FieldEdge
from graph_lineage.api.graphql.lineage import DatasetNode, FieldNode
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.dataset import DatasetView, FieldView
from graph_lineage.model.time import When, last_instant
from graph_lineage.services.lineage import traces
from graph_lineage.services.lineage.dataset_edges import DatasetHops
from graph_lineage.services.lineage.edges import Edge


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


def dataset_edge(session: ReadSession, equal: list[DatasetHops], when: When) -> DatasetEdge:
    stated = {traces.DatasetEdge(each.source, each.target, each.job): each.writes(when) for each in equal}
    return DatasetEdge(session=session, edge=next(iter(stated)), stated=stated, when=when, equal=list(stated))
