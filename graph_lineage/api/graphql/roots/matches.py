"""Searching within a trace."""

from typing import Annotated

import strawberry

from graph_lineage.api.graphql import inputs
from graph_lineage.api.graphql.context import Root
from graph_lineage.api.graphql.edges import DatasetEdge, FieldEdge
from graph_lineage.api.graphql.lineage import (
    DatasetNode,
    FieldNode,
    dataset_edge,
    dataset_nodes,
    field_edge,
    field_nodes,
)
from graph_lineage.api.graphql.resolving import described, resolver
from graph_lineage.graph.paging import check_page_size
from graph_lineage.model.words import Words
from graph_lineage.services.lineage.matches import find_datasets, find_fields
from graph_lineage.services.lineage.traces import trace_dataset, trace_field
from graph_lineage.services.lineage.traversal import Reach, Truncation
from graph_lineage.services.lineage.walker import Direction

Text = Annotated[str, strawberry.argument(description="Words that the name or namespace has, in any order and case.")]
Ids = Annotated[list[strawberry.ID] | None, strawberry.argument(description="Only those with one of these ids.")]

_MATCHES = "The ids of the first matches, nearest first. The start is never one."
_TOTAL = "How many match in all."
_NODES = "The start, the matches, and what lies between."
_EDGES = "A shortest way from the start to each match."
_TRUNCATED = "What cut the trace that was searched. With LIMIT or TIMEOUT there may be more matches."


@strawberry.type(description="The fields of a trace that match a search.")
class FieldLineageSearch:
    matches: list[strawberry.ID] = described(_MATCHES)
    total_count: int = described(_TOTAL)
    nodes: list[FieldNode] = described(_NODES)
    edges: list[FieldEdge] = described(_EDGES)
    truncated: Truncation | None = described(_TRUNCATED)


@strawberry.type(description="The datasets of a trace that match a search.")
class DatasetLineageSearch:
    matches: list[strawberry.ID] = described(_MATCHES)
    total_count: int = described(_TOTAL)
    nodes: list[DatasetNode] = described(_NODES)
    edges: list[DatasetEdge] = described(_EDGES)
    truncated: Truncation | None = described(_TRUNCATED)


@strawberry.type
class Query(Root):
    @resolver()
    def field_lineage_search(
        self,
        field: Annotated[inputs.FieldRef, strawberry.argument(description="The field to start from.")],
        text: Text = "",
        ids: Ids = None,
        direction: inputs.DirectionArgument = Direction.BACKWARD,
        depth: inputs.DepthArgument = None,
        window: inputs.WindowArgument = None,
        at: inputs.AtArgument = None,
        indirect: inputs.IndirectArgument = True,
        guess: inputs.GuessArgument = False,
        first: inputs.FirstArgument = 100,
    ) -> FieldLineageSearch:
        """Finds fields in a field's lineage without listing all of it, as at a hub."""
        session, when = self.context.session, inputs.when(window, at)
        words, most = Words.of(text), check_page_size(first)
        reach = Reach(direction, depth, self.context.service.settings.max_answer_fields)
        trace = trace_field(session, field.require(self.context), reach, when, indirect=indirect, guess=guess)
        found, edges = find_fields(trace, words, ids, most)
        return FieldLineageSearch(
            matches=[strawberry.ID(each.id) for each in found.first],
            total_count=found.total,
            nodes=field_nodes(session, found.paths.depths, found.paths.has_more, when),
            edges=[field_edge(session, each, when) for each in edges],
            truncated=found.paths.truncated,
        )

    @resolver()
    def dataset_lineage_search(
        self,
        dataset: Annotated[inputs.DatasetRef, strawberry.argument(description="The dataset to start from.")],
        text: Text = "",
        ids: Ids = None,
        direction: inputs.DirectionArgument = Direction.BACKWARD,
        depth: inputs.DepthArgument = None,
        window: inputs.WindowArgument = None,
        at: inputs.AtArgument = None,
        first: inputs.FirstArgument = 100,
    ) -> DatasetLineageSearch:
        """Finds datasets in a dataset's lineage without listing all of it, as at a hub."""
        session, when = self.context.session, inputs.when(window, at)
        words, most = Words.of(text), check_page_size(first)
        reach = Reach(direction, depth, self.context.service.settings.max_answer_fields)
        found, edges = find_datasets(
            trace_dataset(session, dataset.require(self.context), reach, when), words, ids, most
        )
        return DatasetLineageSearch(
            matches=[strawberry.ID(each.id) for each in found.first],
            total_count=found.total,
            nodes=dataset_nodes(session, found.paths.depths, found.paths.has_more, when),
            edges=[dataset_edge(session, each, when) for each in edges],
            truncated=found.paths.truncated,
        )
