"""Input types, enums, and the arguments that many fields share."""

from datetime import datetime
from typing import Annotated

import strawberry

from graph_lineage.api.graphql.context import Context
from graph_lineage.api.graphql.resolving import described
from graph_lineage.model import time
from graph_lineage.model.catalog import RunState
from graph_lineage.model.dataset import DatasetView, FieldView
from graph_lineage.model.errors import BadInput, TooLarge
from graph_lineage.model.visibility import Visibility
from graph_lineage.services.lineage.lookup import require_dataset, require_field
from graph_lineage.services.lineage.traversal import Reach, Truncation
from graph_lineage.services.lineage.walker import Direction

strawberry.enum(Direction, description="Which way to follow edges. BOTH is ancestors and descendants, never siblings.")
strawberry.enum(Truncation, description="What cut an answer short: the depth, the limit of nodes, or the time limit.")
strawberry.enum(RunState, description="How a run ended. RUNNING until a terminal event has arrived.")
strawberry.enum(
    Visibility,
    description="What a role can read of a field. PARTIAL: its children differ. UNKNOWN: no role tag says.",
)


@strawberry.input(description="A dataset, by any of its names.")
class DatasetRef:
    namespace: str = described("The namespace, as producers send it.")
    name: str = described("The name within that namespace.")

    def require(self, context: Context) -> DatasetView:
        return require_dataset(context.session, context.service.naming.dataset(self.namespace, self.name))


@strawberry.input(description="A field of a dataset.")
class FieldRef:
    namespace: str = described("The dataset's namespace.")
    dataset: str = described("Any of the dataset's names.")
    field: str = described("The field's name in any letter case, or the path of a nested field.")

    def require(self, context: Context) -> FieldView:
        return require_field(context.session, context.service.naming.dataset(self.namespace, self.dataset), self.field)


@strawberry.input(description="A job.")
class JobRef:
    namespace: str = described("The job's namespace.")
    name: str = described("The name within that namespace.")


@strawberry.input(description="A span of time. A side that is left out is open, so `{}` is all time.")
class Window:
    start: datetime | None = described("The first instant inside it.", default=None)
    end: datetime | None = described("The first instant after it.", default=None)


@strawberry.input(description="A window or an instant, not both. With neither, now.")
class When:
    window: Window | None = described("Everything that held at some time in it.", default=None)
    at: datetime | None = described("What was current at this instant.", default=None)


def instant(at: datetime | None, default: int = time.FOREVER) -> int:
    return default if at is None else time.to_instant(at)


def span(window: Window | None) -> time.Window:
    if window is None:
        return time.ALL_TIME
    return time.Window(time.DAWN if window.start is None else time.to_instant(window.start), instant(window.end))


def when(window: Window | None, at: datetime | None) -> time.When:
    if window is not None and at is not None:
        raise BadInput("give `window` or `at`, not both")
    return time.At(instant(at)) if window is None else span(window)


def reach(context: Context, direction: Direction, depth: int | None, limit: int) -> Reach:
    most = context.service.settings.max_answer_fields
    if limit > most:
        raise TooLarge(f"limit is above {most:,}, the most that one answer holds; the impact export has no cap")
    return Reach(direction, depth, limit)


def _about(description: str) -> object:
    return strawberry.argument(description=description)


AtArgument = Annotated[datetime | None, _about("Answer as of this instant. Without it, as of now.")]
AsOfArgument = Annotated[
    datetime | None,
    _about("Answer as of this instant. Without it, as of the instant or the window's end that led here, or else now."),
]
WindowArgument = Annotated[Window | None, _about("Answer for this span of time.")]
DirectionArgument = Annotated[Direction, _about("Which way to follow the edges.")]
DepthArgument = Annotated[int | None, _about("The most hops to follow. Without it, every hop.")]
IndirectArgument = Annotated[bool, _about("Whether to follow join, filter, group and sort keys too.")]
GuessArgument = Annotated[bool, _about("Also cross writes without column lineage, to the fields of the same name.")]
LimitArgument = Annotated[int, _about("The most nodes to return, the start included.")]
FirstArgument = Annotated[int, _about("The most items to return.")]
AfterArgument = Annotated[str | None, _about("The `next` of the page before.")]
NamespaceArgument = Annotated[str, _about("The namespace, as producers send it.")]
NamespaceFilter = Annotated[str | None, _about("Only those in this namespace.")]
NameArgument = Annotated[str, _about("The exact name.")]
