"""How lineage has changed."""

from typing import Annotated

import strawberry

from graph_lineage.api.graphql import inputs
from graph_lineage.api.graphql.blind_spots import BlindSpot, blind_spots_of
from graph_lineage.api.graphql.context import Root
from graph_lineage.api.graphql.edges import FieldEdge
from graph_lineage.api.graphql.resolving import described, resolver
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.time import NOW
from graph_lineage.services.lineage.diff import Bundle, Diff, diff_lineage
from graph_lineage.services.lineage.traversal import Reach, Truncation
from graph_lineage.services.lineage.walker import Direction


@strawberry.type(
    description="How a field's lineage differs between two times. An edge is its source, target and job, unless "
    "many one-off jobs give it. Each that either trace reaches is looked up at both times. "
    "A window has the writes within it, and all that is in force at its end."
)
class LineageDiff:
    added: list[FieldEdge] = described("Edges that only `after` has.")
    removed: list[FieldEdge] = described("Edges that only `before` has.")
    changed: list[FieldEdge] = described("Edges whose transformations differ, as they are in `after`.")
    changed_from: list[FieldEdge] = described("The same edges in the same order, as they were in `before`.")
    truncated: Truncation | None = described("Null only when neither side left anything out. What is listed is exact.")
    session: strawberry.Private[ReadSession]
    diff: strawberry.Private[Diff]

    @resolver()
    def complete(self) -> bool:
        """Whether nothing was cut, no event was still on its way into the graph, and neither side has a blind spot."""
        return not (self.diff.truncated or self.session.stale or self.diff.blind_spots())

    @resolver()
    def blind_spots(self) -> list[BlindSpot]:
        """Those of either side. A change may be hidden there, or only be one in what was reported."""
        return blind_spots_of(self.session, self.diff.blind_spots())


def _bundled(session: ReadSession, bundles: list[Bundle]) -> list[FieldEdge]:
    return [FieldEdge(session=session, edge=edges[0], when=when, equal=edges) for edges, when in bundles]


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
        diff = diff_lineage(session, start, reach, old, new, indirect=indirect)
        return LineageDiff(
            added=_bundled(session, diff.added),
            removed=_bundled(session, diff.removed),
            changed=_bundled(session, diff.changed),
            changed_from=_bundled(session, diff.changed_from),
            truncated=diff.truncated,
            session=session,
            diff=diff,
        )
