"""How two fields are connected."""

from typing import Annotated

import strawberry

from graph_lineage.api.graphql import inputs
from graph_lineage.api.graphql.blind_spots import BlindSpot, blind_spots_of
from graph_lineage.api.graphql.context import Context, Root
from graph_lineage.api.graphql.edges import FieldEdge
from graph_lineage.api.graphql.resolving import described, resolver
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.time import When
from graph_lineage.services.lineage.paths import Paths, field_paths

SourceArgument = Annotated[inputs.FieldRef, strawberry.argument(description="The field upstream.")]
TargetArgument = Annotated[inputs.FieldRef, strawberry.argument(description="The field downstream.")]


@strawberry.type(description="One way from a field to another.")
class FieldPath:
    edges: list[FieldEdge] = described("From the source to the target.")


@strawberry.type(description="The ways from one field to another, and where others may be hidden.")
class FieldPathSearch:
    session: strawberry.Private[ReadSession]
    search: strawberry.Private[Paths]

    @resolver()
    def paths(self) -> list[FieldPath]:
        """Shortest first. None visits a field twice."""
        return _listed(self.search)

    @resolver()
    def has_more(self) -> bool:
        """Whether `first` left some out."""
        return self.search.has_more

    @resolver()
    def complete(self) -> bool:
        """Whether none was left out, no event was still on its way into the graph, and there is no blind spot."""
        return not (self.search.has_more or self.session.stale or self.search.blind_spots)

    @resolver()
    def blind_spots(self) -> list[BlindSpot]:
        """Those downstream of the source from which the target's dataset may be reached."""
        return blind_spots_of(self.session, self.search.blind_spots, self.search.walker.when)


def _listed(search: Paths) -> list[FieldPath]:
    session, when = search.walker.session, search.walker.when
    return [FieldPath(edges=[FieldEdge(session=session, edge=it, when=when) for it in path]) for path in search.found]


def _search(
    context: Context, ends: tuple[inputs.FieldRef, ...], when: When, indirect: bool, first: int, guess: bool
) -> Paths:
    source, target = (each.require(context) for each in ends)
    return field_paths(context.session, source, target, when, indirect=indirect, first=first, guess=guess)


@strawberry.type
class Query(Root):
    @resolver()
    def field_paths(
        self,
        source: SourceArgument,
        target: TargetArgument,
        window: inputs.WindowArgument = None,
        at: inputs.AtArgument = None,
        indirect: inputs.IndirectArgument = True,
        first: inputs.FirstArgument = 10,
        guess: inputs.GuessArgument = False,
    ) -> list[FieldPath]:
        """The ways from one field to another, shortest first. None visits a field twice."""
        return _listed(_search(self.context, (source, target), inputs.when(window, at), indirect, first, guess))

    @resolver()
    def field_path_search(
        self,
        source: SourceArgument,
        target: TargetArgument,
        window: inputs.WindowArgument = None,
        at: inputs.AtArgument = None,
        indirect: inputs.IndirectArgument = True,
        first: inputs.FirstArgument = 10,
        guess: inputs.GuessArgument = False,
    ) -> FieldPathSearch:
        """The same paths as `fieldPaths`, and whether they are all that there are."""
        search = _search(self.context, (source, target), inputs.when(window, at), indirect, first, guess)
        return FieldPathSearch(session=self.context.session, search=search)
