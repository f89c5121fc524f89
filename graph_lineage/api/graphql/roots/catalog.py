"""Lookups and lists. A lookup of something unknown gives null."""

from typing import Annotated

import strawberry

from graph_lineage.api.graphql import inputs
from graph_lineage.api.graphql.context import Root
from graph_lineage.api.graphql.datasets import Dataset, DatasetPage, Field, Source
from graph_lineage.api.graphql.jobs import Job, JobPage, Run, RunPage
from graph_lineage.api.graphql.resolving import resolver
from graph_lineage.graph import read_catalog
from graph_lineage.graph.read_listings import datasets_spelled
from graph_lineage.graph.read_runs import RunFilter, list_runs, runs_with_id
from graph_lineage.graph.search import search
from graph_lineage.model.catalog import RunState
from graph_lineage.model.dataset import DatasetView, FieldView
from graph_lineage.services.access.sources import sources_known_at
from graph_lineage.services.lineage.lookup import find_field

SearchHit = Annotated[
    Dataset | Field | Job, strawberry.union("SearchHit", description="Something that a search found.")
]
_NAME_FILTER = "Only those with exactly this name or, if there is none, those of which it is a spelling or a partition."


@strawberry.type
class Query(Root):
    @resolver()
    def search(
        self,
        text: Annotated[str, strawberry.argument(description="Part of a name or a note, in any letter case.")],
        first: inputs.FirstArgument = 20,
    ) -> list[SearchHit]:
        """Datasets, fields and jobs, best match first. `orders.amount` finds a field by its dataset too."""
        session = self.context.session
        return [
            Dataset(session=session, view=hit)
            if isinstance(hit, DatasetView)
            else Field(session=session, view=hit)
            if isinstance(hit, FieldView)
            else Job(session=session, node=hit)
            for hit in search(session, text, first)
        ]

    @resolver()
    def namespaces(self) -> list[str]:
        """Every namespace that holds a dataset, a job or a source."""
        return read_catalog.list_namespaces(self.context.session)

    @resolver()
    def dataset(self, namespace: inputs.NamespaceArgument, name: inputs.NameArgument) -> Dataset | None:
        """A dataset, by any of its names."""
        view = self.context.session.dataset(self.context.service.naming.dataset(namespace, name))
        return Dataset(session=self.context.session, view=view) if view else None

    @resolver()
    def datasets(
        self,
        namespace: inputs.NamespaceFilter = None,
        name: Annotated[str | None, strawberry.argument(description=_NAME_FILTER)] = None,
        first: inputs.FirstArgument = 100,
        after: inputs.AfterArgument = None,
    ) -> DatasetPage:
        """The datasets, dropped ones too. One with several names is listed once."""
        session = self.context.session
        wanted = self.context.service.naming.dataset(namespace or "", name or "")
        page = read_catalog.list_datasets(session, *wanted, first, after)
        if name and not page.items:
            page = datasets_spelled(session, *wanted, first, after)
        return DatasetPage(items=[Dataset(session=session, view=each) for each in page.items], next=page.next)

    @resolver()
    def field(
        self,
        namespace: inputs.NamespaceArgument,
        dataset: Annotated[str, strawberry.argument(description="Any of the dataset's names.")],
        field: Annotated[str, strawberry.argument(description="The field's name or path, in any letter case.")],
    ) -> Field | None:
        """A field that any event has named, even if its schema has since left it out."""
        view = find_field(self.context.session, self.context.service.naming.dataset(namespace, dataset), field)
        return Field(session=self.context.session, view=view) if view else None

    @resolver()
    def job(self, namespace: inputs.NamespaceArgument, name: inputs.NameArgument) -> Job | None:
        """A job, by name."""
        return Job.of(self.context.session, self.context.service.naming.job(namespace, name).id)

    @resolver()
    def jobs(
        self,
        namespace: inputs.NamespaceFilter = None,
        first: inputs.FirstArgument = 100,
        after: inputs.AfterArgument = None,
    ) -> JobPage:
        """The jobs, with those known only as a parent."""
        session = self.context.session
        page = read_catalog.list_jobs(
            session, self.context.service.naming.job(namespace or "", "").namespace, first, after
        )
        return JobPage(items=[Job(session=session, node=each) for each in page.items], next=page.next)

    @resolver()
    def run(self, id: Annotated[str, strawberry.argument(description="The producer's run id.")]) -> Run | None:
        """A run. If several jobs used the id, the one that started last."""
        found = runs_with_id(self.context.session, self.context.service.naming.identifier(id))
        return Run(session=self.context.session, node=found[0]) if found else None

    @resolver()
    def runs(
        self,
        job: Annotated[inputs.JobRef | None, strawberry.argument(description="Only this job's.")] = None,
        dataset: Annotated[
            inputs.DatasetRef | None, strawberry.argument(description="Only those that read or wrote this.")
        ] = None,
        role: Annotated[str | None, strawberry.argument(description="Only those that ran with this role.")] = None,
        subject: Annotated[
            str | None, strawberry.argument(description="Only those run for this user or service.")
        ] = None,
        state: Annotated[RunState | None, strawberry.argument(description="Only those in this state.")] = None,
        window: inputs.WindowArgument = None,
        first: inputs.FirstArgument = 100,
        after: inputs.AfterArgument = None,
    ) -> RunPage:
        """The runs that match every filter given, newest first."""
        session, naming = self.context.session, self.context.service.naming
        view = session.dataset(naming.dataset(dataset.namespace, dataset.name)) if dataset else None
        if dataset and not view:
            return RunPage(items=[], next=None)
        job_id = naming.job(job.namespace, job.name).id if job else ""
        wanted = RunFilter(
            job=job_id, dataset=view, role=role or "", subject=subject or "", state=state, window=inputs.span(window)
        )
        page = list_runs(session, wanted, first, after)
        return RunPage(items=[Run(session=session, node=each) for each in page.items], next=page.next)

    @resolver()
    def sources(self, at: inputs.AtArgument = None) -> list[Source]:
        """The sources known by then, attached or not."""
        session, instant = self.context.session, inputs.instant(at)
        return [Source.of(session, each, instant) for each in sources_known_at(session, instant)]
