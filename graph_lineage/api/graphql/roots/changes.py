"""What changed, and which changes upstream can explain a wrong value."""

from functools import cached_property
from typing import Annotated

import strawberry

from graph_lineage.api.graphql import inputs
from graph_lineage.api.graphql.blind_spots import BlindSpot, blind_spots_of
from graph_lineage.api.graphql.changes import Change, ChangeKind
from graph_lineage.api.graphql.context import Context, Root
from graph_lineage.api.graphql.datasets import Dataset, Field
from graph_lineage.api.graphql.jobs import Job
from graph_lineage.api.graphql.resolving import resolver
from graph_lineage.graph.paging import Page, check_page_size
from graph_lineage.graph.reader import ReadSession
from graph_lineage.services.changes import causes, change, upstream
from graph_lineage.services.changes.feed import Feed, scope_of
from graph_lineage.services.lineage.lookup import require_field
from graph_lineage.services.lineage.traversal import Truncation

DatasetFilter = Annotated[inputs.DatasetRef | None, strawberry.argument(description="Only those of this dataset.")]
KindsFilter = Annotated[list[ChangeKind] | None, strawberry.argument(description="Only those of these kinds.")]
TextFilter = Annotated[
    str | None,
    strawberry.argument(description="Only those with each word in their message, kind or names, in any letter case."),
]
WrongDataset = Annotated[inputs.DatasetRef, strawberry.argument(description="The dataset that is wrong.")]
WrongField = Annotated[str | None, strawberry.argument(description="Only what can bear on this field of it.")]
SinceWindow = Annotated[inputs.Window, strawberry.argument(description="From when it was last known to be right.")]


@strawberry.type(description="A page of changes.")
class ChangePage:
    session: strawberry.Private[ReadSession]
    feed: strawberry.Private[Feed]
    first: strawberry.Private[int]
    after: strawberry.Private[str | None]

    @cached_property
    def _page(self) -> Page[change.Change]:
        return self.feed.page(self.first, self.after)

    @resolver()
    def items(self) -> list[Change]:
        """Newest first."""
        return Change.each_of(self.session, self._page.items)

    @resolver()
    def next(self) -> str | None:
        """Pass it as `after` for the next page. Null on the last."""
        return self._page.next

    @resolver()
    def total_count(self) -> int:
        """How many there are on all pages. It takes a look at the whole window."""
        return self.feed.total


@strawberry.type(description="One dataset on the way from a cause to what was asked about.")
class CauseStep:
    session: strawberry.Private[ReadSession]
    step: strawberry.Private[upstream.Step]

    @resolver()
    def dataset(self) -> Dataset:
        """The dataset."""
        return Dataset(session=self.session, view=self.step.dataset)

    @resolver()
    def field(self) -> Field | None:
        """Its field on the way. Null where column lineage is missing."""
        return Field(session=self.session, view=self.step.field) if self.step.field else None

    @resolver(lambda each: each[0].session.find_jobs(it.step.job for it in each if it.step.job))
    def job(self) -> Job | None:
        """The job that writes it from the step before. Null for the first step, and for a view."""
        return Job.of(self.session, self.step.job)


@strawberry.type(description="A change upstream that can bear on what was asked about.")
class Cause:
    session: strawberry.Private[ReadSession]
    cause: strawberry.Private[causes.Cause]

    @resolver()
    def change(self) -> Change:
        """What changed."""
        return Change(session=self.session, node=self.cause.change)

    @resolver()
    def depth(self) -> int:
        """How many hops upstream it is. 0 for the dataset itself."""
        return self.cause.depth

    @resolver()
    def owners(self) -> list[str]:
        """Whom to ask: the owners of its dataset, and of its job or else of the jobs that write the dataset."""
        return self.cause.owners

    @resolver()
    def reason(self) -> str:
        """What changed and why it is listed, for people."""
        return self.cause.reason

    @resolver()
    def path(self) -> list[CauseStep]:
        """From the change's dataset down to the one asked about."""
        return [CauseStep(session=self.session, step=each) for each in self.cause.path]

    @resolver()
    def certain(self) -> bool:
        """Whether column lineage states every step of the path."""
        return self.cause.certain

    @resolver()
    def effect_of(self) -> list[Change]:
        """The causes above it that may have led to it, likeliest first."""
        return Change.each_of(self.session, self.cause.effect_of)


@strawberry.type(description="The causes that were found, and where others may be hidden.")
class RootCauseSearch:
    session: strawberry.Private[ReadSession]
    search: strawberry.Private[causes.CauseSearch]
    first: strawberry.Private[int]

    @resolver()
    def causes(self) -> list[Cause]:
        """Likeliest first."""
        return _listed(self.session, self.search, self.first)

    @resolver()
    def total_count(self) -> int:
        """How many were found."""
        return self.search.total

    @resolver()
    def has_more(self) -> bool:
        """Whether `first` left some out."""
        return self.search.total > self.first

    @resolver()
    def truncated(self) -> Truncation | None:
        """What cut the search short, if anything."""
        return self.search.truncated

    @resolver()
    def complete(self) -> bool:
        """Whether none was left out, no event was still on its way into the graph, and there is no blind spot."""
        search = self.search
        return not (search.total > self.first or search.truncated or self.session.stale or search.blind_spots)

    @resolver()
    def blind_spots(self) -> list[BlindSpot]:
        """The places upstream where lineage is missing."""
        return blind_spots_of(self.session, self.search.blind_spots)


def _listed(session: ReadSession, search: causes.CauseSearch, first: int) -> list[Cause]:
    return [Cause(session=session, cause=each) for each in search.causes(first)]


def _search(
    context: Context, dataset: inputs.DatasetRef, name: str | None, window: inputs.Window
) -> causes.CauseSearch:
    context.expect_large()
    session, view = context.session, dataset.require(context)
    field = None if name is None else require_field(session, view.name, name)
    return causes.CauseSearch(
        session, view, field, inputs.span(window), limit=context.service.settings.max_answer_fields
    )


@strawberry.type
class Query(Root):
    @resolver()
    def changes(
        self,
        dataset: DatasetFilter = None,
        kinds: KindsFilter = None,
        window: inputs.WindowArgument = None,
        text: TextFilter = None,
        first: inputs.FirstArgument = 100,
        after: inputs.AfterArgument = None,
    ) -> ChangePage:
        """What changed, newest first. A failure that repeats is one change, in every window that it reaches into."""
        context = self.context
        scope = scope_of(
            context.session,
            inputs.span(window),
            datasets=[dataset.require(context)] if dataset else None,
            kinds=kinds,
            sensitive_tags=context.service.settings.sensitive_tags,
        )
        return ChangePage(
            session=context.session, feed=Feed(scope, text or ""), first=check_page_size(first), after=after
        )

    @resolver()
    def root_causes(
        self, dataset: WrongDataset, window: SinceWindow, field: WrongField = None, first: inputs.FirstArgument = 20
    ) -> list[Cause]:
        """What changed upstream in the window, likeliest first. With `field`, only what can bear on that column."""
        return _listed(self.context.session, _search(self.context, dataset, field, window), first)

    @resolver()
    def root_cause_search(
        self, dataset: WrongDataset, window: SinceWindow, field: WrongField = None, first: inputs.FirstArgument = 20
    ) -> RootCauseSearch:
        """The same causes as `rootCauses`, and whether they are all that there are."""
        search = _search(self.context, dataset, field, window)
        return RootCauseSearch(session=self.context.session, search=search, first=check_page_size(first))
