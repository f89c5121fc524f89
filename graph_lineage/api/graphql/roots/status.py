"""How the server is doing."""

import strawberry

from graph_lineage import __version__
from graph_lineage.api.graphql.context import Root
from graph_lineage.api.graphql.resolving import described, resolver


@strawberry.type(description="How this server is doing.")
class Status:
    version: str = described("The release of graph-lineage.")
    engine: str = described("`neo4j`, or `ladybug` for the embedded engine.")
    pending_events: int = described("Events that are on disk, but not in the graph yet.")
    failed_events: int = described("Events that could not be projected, and were set aside.")
    problem: str | None = described("Why events are refused or the graph cannot answer in full. Null when all is well.")


@strawberry.type
class Query(Root):
    @resolver()
    def status(self) -> Status:
        """Answers at once, even while the graph is behind or out of reach."""
        service = self.context.server
        return Status(
            version=__version__,
            engine=service.engine.name,
            pending_events=service.pending_events,
            failed_events=service.set_aside_events,
            problem=service.problem,
        )
