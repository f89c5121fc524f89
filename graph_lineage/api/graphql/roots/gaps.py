"""The writes that lack column lineage, across the whole graph."""

from typing import Annotated

import strawberry

from graph_lineage.api.graphql import inputs
from graph_lineage.api.graphql.blind_spots import BlindSpotKind
from graph_lineage.api.graphql.context import Root
from graph_lineage.api.graphql.datasets import Dataset
from graph_lineage.api.graphql.jobs import Job
from graph_lineage.api.graphql.pages import text_filter
from graph_lineage.api.graphql.resolving import described, resolver
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.words import Words
from graph_lineage.services.lineage.gap_ranking import RankedGap, rank_gaps
from graph_lineage.services.producers import load_producers, producer_of


@strawberry.type(description="A job, or a definition, that writes a dataset with no column lineage or only part.")
class Gap:
    session: strawberry.Private[ReadSession]
    gap: strawberry.Private[RankedGap]

    @resolver()
    def kind(self) -> BlindSpotKind:
        """NO_COLUMN_LINEAGE or SQL_NOT_READ."""
        return self.gap.spot.kind

    @resolver()
    def dataset(self) -> Dataset:
        """The dataset that it writes."""
        return Dataset(session=self.session, view=self.gap.spot.dataset)

    @resolver()
    def sources(self) -> list[Dataset]:
        """The inputs whose column lineage is missing."""
        return [Dataset(session=self.session, view=view) for view in self.gap.sources]

    @resolver()
    def job(self) -> Job | None:
        """Null for a dataset's own definition."""
        return Job.of(self.session, self.gap.spot.job)

    @resolver(lambda each: load_producers(each[0].session, {it.gap.spot.job for it in each} - {""}))
    def producer(self) -> str | None:
        """The tool that reports it, as the facets of the job and its last run name it. Null if they have none."""
        return producer_of(self.session, self.gap.spot.job, self.gap.spot.dataset)

    @resolver()
    def message(self) -> str:
        """What is missing, for people."""
        return self.gap.spot.message

    @resolver()
    def datasets_behind(self) -> int:
        """Its dataset and all those downstream. Where only some fields lack lineage, those that these reach."""
        return self.gap.datasets

    @resolver()
    def fields_behind(self) -> int:
        """The fields of those datasets. Where only some fields lack lineage, these and all that they reach."""
        return self.gap.fields


@strawberry.type(description="A page of gaps.")
class GapPage:
    items: list[Gap] = described("Those with the most datasets behind them first, then the most fields.")
    next: str | None = described("Pass it as `after` for the next page. Null on the last.")
    total_count: int = described("How many there are on all pages.")


@strawberry.type
class Query(Root):
    @resolver()
    def gaps(
        self,
        namespace: inputs.NamespaceFilter = None,
        window: inputs.WindowArgument = None,
        at: inputs.AtArgument = None,
        text: Annotated[str | None, text_filter("its dataset, its sources or its job")] = None,
        first: inputs.FirstArgument = 100,
        after: inputs.AfterArgument = None,
    ) -> GapPage:
        """The writes that lack column lineage, by how much lies behind them: which producer to mend first."""
        session = self.context.session
        wanted = self.context.service.naming.namespace(namespace) if namespace else None
        page, total = rank_gaps(session, inputs.when(window, at), wanted, Words.of(text), first, after)
        return GapPage(items=[Gap(session=session, gap=it) for it in page.items], next=page.next, total_count=total)
