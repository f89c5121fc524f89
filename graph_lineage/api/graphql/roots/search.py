"""Search, by names, tags, notes and run ids."""

from typing import Annotated

import strawberry

from graph_lineage.api.graphql import inputs
from graph_lineage.api.graphql.context import Root
from graph_lineage.api.graphql.datasets import Dataset, Field
from graph_lineage.api.graphql.jobs import Job, Run
from graph_lineage.api.graphql.resolving import described, resolver
from graph_lineage.graph import search
from graph_lineage.graph.paging import check_page_size
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model import catalog
from graph_lineage.model.dataset import DatasetView, FieldView

SearchHit = Annotated[
    Dataset | Field | Job, strawberry.union("SearchHit", description="Something that a search found.")
]
SearchSubject = Annotated[
    Dataset | Field | Job | Run, strawberry.union("SearchSubject", description="What a search result is about.")
]
TextArgument = Annotated[
    str, strawberry.argument(description="Words from names, tags or notes, in any order and any letter case.")
]

strawberry.enum(
    search.MatchKind,
    description="NAME: its own name, or a run's job's. ALIAS: another name of the dataset. "
    "DATASET: the name of a field's dataset. "
    "TAG: a tag's key or value. PROPERTY: what a person noted about a field. RUN_ID: a run's whole id.",
)


@strawberry.type(description="Where a word of a search was found.")
class SearchMatch:
    kind: search.MatchKind = described("What holds the word.")
    text: str = described("The name, the id, a tag as `key=value`, or a property's key.")


@strawberry.type(description="Something that a search found, and why.")
class SearchResult:
    hit: SearchSubject = described("The dataset, field, job or run.")
    matches: list[SearchMatch] = described("Where the words are.")


@strawberry.type(description="The best results of a search.")
class SearchResults:
    items: list[SearchResult] = described("Matches by name first, then those by a tag or a note.")
    has_more: bool = described("Whether `first` left some out.")


def _shown(session: ReadSession, hit: search.Hit) -> Dataset | Field | Job:
    if isinstance(hit, DatasetView):
        return Dataset(session=session, view=hit)
    return Field(session=session, view=hit) if isinstance(hit, FieldView) else Job(session=session, node=hit)


@strawberry.type
class Query(Root):
    @resolver()
    def search(self, text: TextArgument, first: inputs.FirstArgument = 20) -> list[SearchHit]:
        """Datasets, fields and jobs, best match first. `orders.amount` finds a field by its dataset too."""
        session = self.context.session
        return [_shown(session, hit) for hit in search.search(session, text, check_page_size(first))]

    @resolver()
    def search_results(self, text: TextArgument, first: inputs.FirstArgument = 20) -> SearchResults:
        """As `search`, with runs by their id or a tag, why each matched, and whether there are more."""
        session, naming = self.context.session, self.context.service.naming
        found = search.results(session, text, check_page_size(first) + 1, naming.identifier(text.strip()))
        items = [
            SearchResult(
                hit=Run(session=session, node=hit) if isinstance(hit, catalog.Run) else _shown(session, hit),
                matches=[SearchMatch(kind=kind, text=matched) for kind, matched in matches],
            )
            for hit, matches in found[:first]
        ]
        return SearchResults(items=items, has_more=len(found) > first)
