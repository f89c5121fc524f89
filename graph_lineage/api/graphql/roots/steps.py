"""The query for the steps that touch one field."""

from typing import Annotated

import strawberry

from graph_lineage.api.graphql import inputs
from graph_lineage.api.graphql.context import Root
from graph_lineage.api.graphql.edges import load_runs, runs_of
from graph_lineage.api.graphql.jobs import Job, Run
from graph_lineage.api.graphql.resolving import described, resolver
from graph_lineage.api.graphql.steps import Operation
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.mappings import StoredMapping
from graph_lineage.model.time import When, last_instant
from graph_lineage.services.lineage.lookup import require_dataset
from graph_lineage.services.lineage.steps import field_uses, group_by_steps
from graph_lineage.services.lineage.walker import Direction


@strawberry.type(description="One way in which a field was made or used, with the runs that shared it.")
class OperationSlice:
    session: strawberry.Private[ReadSession]
    mappings: strawberry.Private[list[StoredMapping]]
    when: strawberry.Private[When]
    direction: Direction = described("BACKWARD if these steps made the field, FORWARD if they used it.")
    operations: list[Operation] = described("The steps that touch the field, producers first.")

    @resolver()
    def jobs(self) -> list[Job]:
        """The jobs that ran or declared these steps. None for a dataset's own definition."""
        ids = dict.fromkeys(stored.job for stored in self.mappings)
        return [job for each in ids if (job := Job.of(self.session, each))]

    @resolver(load_runs)
    def runs(self, first: inputs.FirstArgument = 10) -> list[Run]:
        """The runs that took these steps, within the query's window or up to its instant, newest first."""
        return runs_of(self, first)


@strawberry.type
class Query(Root):
    @resolver()
    def field_operations(
        self,
        field: Annotated[inputs.FieldRef, strawberry.argument(description="The field whose steps are wanted.")],
        direction: inputs.DirectionArgument = Direction.BACKWARD,
        window: inputs.WindowArgument = None,
        at: inputs.AtArgument = None,
        indirect: inputs.IndirectArgument = True,
    ) -> list[OperationSlice]:
        """The steps inside the jobs that write or read a field, the latest first. An unknown field is NOT_FOUND."""
        session, when = self.context.session, inputs.when(window, at)
        view = require_dataset(session, self.context.service.naming.dataset(field.namespace, field.dataset))
        shared = group_by_steps(
            field_uses(session, [view.asked_field(field.field)], direction, when, indirect=indirect)
        )
        if not shared:
            # Only now, because a field that is read and then dropped is known to the steps alone.
            field.require(self.context)
        return [
            OperationSlice(
                session=session,
                mappings=mappings,
                when=when,
                direction=side,
                operations=[Operation.of(session, step, last_instant(when)) for step in steps],
            )
            for (side, steps), mappings in shared.items()
        ]
