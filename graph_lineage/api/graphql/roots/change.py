"""How lineage has changed."""

from collections.abc import Iterable
from typing import Annotated

import strawberry

from graph_lineage.api.graphql import inputs
from graph_lineage.api.graphql.context import Root
from graph_lineage.api.graphql.edges import FieldEdge
from graph_lineage.api.graphql.resolving import described, resolver
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.time import NOW, When
from graph_lineage.services.lineage.diff import diff_traces
from graph_lineage.services.lineage.edges import Edge
from graph_lineage.services.lineage.traces import trace_field
from graph_lineage.services.lineage.traversal import Reach, Truncation
from graph_lineage.services.lineage.walker import Direction


@strawberry.type(description="How a field's lineage differs between two times. An edge is its source, target and job.")
class LineageDiff:
    added: list[FieldEdge] = described("Edges that only `after` has.")
    removed: list[FieldEdge] = described("Edges that only `before` has.")
    changed: list[FieldEdge] = described("Edges whose transformations differ, as they are in `after`.")
    changed_from: list[FieldEdge] = described("The same edges in the same order, as they were in `before`.")
    truncated: Truncation | None = described("Null only when neither side left anything out.")


def _shown(session: ReadSession, edges: Iterable[Edge], when: When) -> list[FieldEdge]:
    return [FieldEdge(session=session, edge=edge, when=when) for edge in edges]


@strawberry.type
class Query(Root):
    @resolver()
    def lineage_diff(
        self,
        field: Annotated[inputs.FieldRef, strawberry.argument(description="The field to start from.")],
        before: Annotated[inputs.When, strawberry.argument(description="The time to compare from.")],
        after: Annotated[inputs.When | None, strawberry.argument(description="The time to compare to, or now.")] = None,
        direction: inputs.DirectionArgument = Direction.BACKWARD,
        depth: inputs.DepthArgument = None,
        indirect: inputs.IndirectArgument = True,
    ) -> LineageDiff:
        """The edges that a field's lineage gained, lost or changed between two instants or windows."""
        old, new = inputs.when(before.window, before.at), inputs.when(after.window, after.at) if after else NOW
        session, start = self.context.session, field.require(self.context)
        reach = Reach(direction, depth, self.context.service.settings.max_answer_fields)
        diff = diff_traces(*(trace_field(session, start, reach, when, indirect=indirect) for when in (old, new)))
        return LineageDiff(
            added=_shown(session, diff.added, new),
            removed=_shown(session, diff.removed, old),
            changed=_shown(session, (became for _, became in diff.changed), new),
            changed_from=_shown(session, (was for was, _ in diff.changed), old),
            truncated=diff.truncated,
        )
