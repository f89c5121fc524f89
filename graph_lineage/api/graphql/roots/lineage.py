"""Lineage queries."""

from typing import Annotated

import strawberry

from graph_lineage.api.graphql import inputs
from graph_lineage.api.graphql.context import Root
from graph_lineage.api.graphql.lineage import DatasetLineage, FieldLineage
from graph_lineage.api.graphql.resolving import resolver
from graph_lineage.services.lineage.causal import trace_causally
from graph_lineage.services.lineage.traces import trace_dataset, trace_field
from graph_lineage.services.lineage.walker import Direction


@strawberry.type
class Query(Root):
    @resolver()
    def field_lineage(
        self,
        field: Annotated[inputs.FieldRef, strawberry.argument(description="The field to start from.")],
        direction: inputs.DirectionArgument = Direction.BACKWARD,
        depth: inputs.DepthArgument = None,
        window: inputs.WindowArgument = None,
        at: inputs.AtArgument = None,
        indirect: inputs.IndirectArgument = True,
        causal: Annotated[
            bool, strawberry.argument(description="Only paths whose runs came in an order that data could follow.")
        ] = False,
        limit: inputs.LimitArgument = 5000,
        guess: inputs.GuessArgument = False,
    ) -> FieldLineage:
        """Where a field comes from or goes: in a window, at an instant, or now. An unknown start is NOT_FOUND."""
        reach, when = inputs.reach(self.context, direction, depth, limit), inputs.when(window, at)
        session = self.context.session
        follow = trace_causally if causal else trace_field
        trace = follow(session, field.require(self.context), reach, when, indirect=indirect, guess=guess)
        return FieldLineage(session=session, trace=trace)

    @resolver()
    def dataset_lineage(
        self,
        dataset: Annotated[inputs.DatasetRef, strawberry.argument(description="The dataset to start from.")],
        direction: inputs.DirectionArgument = Direction.BACKWARD,
        depth: inputs.DepthArgument = None,
        window: inputs.WindowArgument = None,
        at: inputs.AtArgument = None,
        limit: inputs.LimitArgument = 5000,
    ) -> DatasetLineage:
        """Where a dataset comes from or goes: in a window, at an instant, or now. An unknown start is NOT_FOUND."""
        reach, when = inputs.reach(self.context, direction, depth, limit), inputs.when(window, at)
        session = self.context.session
        return DatasetLineage(session=session, trace=trace_dataset(session, dataset.require(self.context), reach, when))
