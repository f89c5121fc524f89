"""How lineage has changed."""

from typing import Annotated, Any

import strawberry

from graph_lineage.api.graphql import inputs
from graph_lineage.api.graphql.blind_spots import BlindSpot, blind_spots_of
from graph_lineage.api.graphql.context import Context, Root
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
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.time import NOW, When
from graph_lineage.services.lineage.diff import Diff, diff_dataset_lineage, diff_lineage
from graph_lineage.services.lineage.traversal import Reach, Truncation
from graph_lineage.services.lineage.walker import Direction

_RULES = (
    "An edge is its source, target and job, unless many one-off jobs give it. Each that either trace reaches is "
    "looked up at both times. A window has the writes within it, and all that is in force at its end."
)
_TRUNCATED = "Null only when neither side left anything out. What is listed is exact."

Before = Annotated[inputs.When, strawberry.argument(description="The time to compare from.")]
After = Annotated[inputs.When | None, strawberry.argument(description="The time to compare to, or now.")]
Limit = Annotated[
    int | None, strawberry.argument(description="The most nodes in each trace. Without it, all that an answer holds.")
]


def _complete(self: "LineageDiff | DatasetLineageDiff") -> bool:
    """Whether nothing was cut, no event was still on its way into the graph, and neither side has a blind spot."""
    return not (self.diff.truncated or self.session.stale or self.diff.blind_spots())


def _blind_spots(self: "LineageDiff | DatasetLineageDiff") -> list[BlindSpot]:
    """Those of either side. A change may be hidden there, or only be one in what was reported."""
    return blind_spots_of(self.session, self.diff.blind_spots(), self.after)


@strawberry.type(description=f"How a field's lineage differs between two times. {_RULES}")
class LineageDiff:
    added: list[FieldEdge] = described("Edges that only `after` has.")
    removed: list[FieldEdge] = described("Edges that only `before` has.")
    changed: list[FieldEdge] = described("Edges whose transformations differ, as they are in `after`.")
    changed_from: list[FieldEdge] = described("The same edges in the same order, as they were in `before`.")
    truncated: Truncation | None = described(_TRUNCATED)
    session: strawberry.Private[ReadSession]
    diff: strawberry.Private[Diff[Any, Any]]
    after: strawberry.Private[When]

    complete = resolver()(_complete)
    blind_spots = resolver()(_blind_spots)

    @resolver()
    def unchanged(self) -> list[FieldEdge]:
        """The other edges that either trace reached, as they are in `after`."""
        return [field_edge(self.session, *each) for each in self.diff.unchanged]

    @resolver()
    def nodes(self) -> list[FieldNode]:
        """The fields of both traces, as of `after`: each once, nearest first, beginning with the start."""
        return field_nodes(self.session, self.diff.depths, self.diff.has_more, self.after)


@strawberry.type(description=f"How a dataset's lineage differs between two times. {_RULES}")
class DatasetLineageDiff:
    added: list[DatasetEdge] = described("Edges that only `after` has.")
    removed: list[DatasetEdge] = described("Edges that only `before` has.")
    truncated: Truncation | None = described(_TRUNCATED)
    session: strawberry.Private[ReadSession]
    diff: strawberry.Private[Diff[Any, Any]]
    after: strawberry.Private[When]

    complete = resolver()(_complete)
    blind_spots = resolver()(_blind_spots)

    @resolver()
    def unchanged(self) -> list[DatasetEdge]:
        """The other edges that either trace reached, as they are in `after`."""
        return [dataset_edge(self.session, *each) for each in self.diff.unchanged]

    @resolver()
    def nodes(self) -> list[DatasetNode]:
        """The datasets of both traces, as of `after`: each once, nearest first, beginning with the start."""
        return dataset_nodes(self.session, self.diff.depths, self.diff.has_more, self.after)


def _times(before: inputs.When, after: inputs.When | None) -> tuple[When, When]:
    return inputs.when(before.window, before.at), inputs.when(after.window, after.at) if after else NOW


def _reach(context: Context, direction: Direction, depth: int | None, limit: int | None) -> Reach:
    most = context.service.settings.max_answer_fields
    return inputs.reach(context, direction, depth, most if limit is None else limit)


@strawberry.type
class Query(Root):
    @resolver()
    def lineage_diff(
        self,
        field: Annotated[inputs.FieldRef, strawberry.argument(description="The field to start from.")],
        before: Before,
        after: After = None,
        direction: inputs.DirectionArgument = Direction.BACKWARD,
        depth: inputs.DepthArgument = None,
        indirect: inputs.IndirectArgument = True,
        limit: Limit = None,
    ) -> LineageDiff:
        """The edges that a field's lineage gained, lost or changed between two instants or windows."""
        old, new = _times(before, after)
        session, start = self.context.session, field.require(self.context)
        diff = diff_lineage(session, start, _reach(self.context, direction, depth, limit), old, new, indirect=indirect)
        return LineageDiff(
            added=[field_edge(session, *each) for each in diff.added],
            removed=[field_edge(session, *each) for each in diff.removed],
            changed=[field_edge(session, *each) for each in diff.changed],
            changed_from=[field_edge(session, *each) for each in diff.changed_from],
            truncated=diff.truncated,
            session=session,
            diff=diff,
            after=new,
        )

    @resolver()
    def dataset_lineage_diff(
        self,
        dataset: Annotated[inputs.DatasetRef, strawberry.argument(description="The dataset to start from.")],
        before: Before,
        after: After = None,
        direction: inputs.DirectionArgument = Direction.BACKWARD,
        depth: inputs.DepthArgument = None,
        limit: Limit = None,
    ) -> DatasetLineageDiff:
        """The edges that a dataset's lineage gained or lost between two instants or windows."""
        old, new = _times(before, after)
        session, start = self.context.session, dataset.require(self.context)
        diff = diff_dataset_lineage(session, start, _reach(self.context, direction, depth, limit), old, new)
        return DatasetLineageDiff(
            added=[dataset_edge(session, *each) for each in diff.added],
            removed=[dataset_edge(session, *each) for each in diff.removed],
            truncated=diff.truncated,
            session=session,
            diff=diff,
            after=new,
        )
