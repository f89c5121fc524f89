"""Lookups and lists. A lookup of something unknown gives null."""

from datetime import datetime
from typing import Annotated

import strawberry

from graph_lineage.api.graphql import inputs
from graph_lineage.api.graphql.context import Root
from graph_lineage.api.graphql.datasets import Dataset, DatasetPage, Field, Source
from graph_lineage.api.graphql.jobs import Job, Run
from graph_lineage.api.graphql.pages import DatasetText, Paged, text_filter
from graph_lineage.api.graphql.resolving import described, resolver
from graph_lineage.graph import read_catalog, read_pages
from graph_lineage.graph.read_listings import datasets_called
from graph_lineage.graph.read_run_pages import RunFilter, count_runs, list_runs
from graph_lineage.graph.read_runs import runs_with_id
from graph_lineage.model.catalog import RunState
from graph_lineage.model.errors import BadInput
from graph_lineage.model.words import Words
from graph_lineage.services.access.sources import sources_known_at
from graph_lineage.services.lineage.lookup import find_field

_NAME_FILTER = "Only those with exactly this name or, if there is none, those of which it is a spelling or a partition."
_RUNS_AT = "Only those begun by this instant. `state` then means the state that they were in at it."


@strawberry.type(description="A page of jobs.")
class JobPage(Paged):
    items: list[Job] = described("The jobs, by namespace and name.")


@strawberry.type(description="A page of runs.")
class RunPage(Paged):
    items: list[Run] = described("The runs, newest first.")


@strawberry.type
class Query(Root):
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
        text: DatasetText = None,
        at: Annotated[
            datetime | None, strawberry.argument(description="Only those known by this instant, as they were then.")
        ] = None,
        first: inputs.FirstArgument = 100,
        after: inputs.AfterArgument = None,
    ) -> DatasetPage:
        """The datasets, dropped ones too. One with several names is listed once."""
        session, instant = self.context.session, inputs.instant(at)
        named = self.context.service.naming.dataset(namespace or "", name or "")
        wanted = read_pages.DatasetFilter(namespace=named.namespace, words=Words.of(text), instant=instant)
        if not name:
            page = read_pages.list_datasets(session, wanted, first, after)
            return DatasetPage.of(session, page, lambda: read_pages.count_datasets(session, wanted), instant)
        page, total = datasets_called(session, wanted, named.name, first, after)
        return DatasetPage.of(session, page, lambda: total, instant)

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
        text: Annotated[str | None, text_filter("its namespace or name")] = None,
        at: Annotated[datetime | None, strawberry.argument(description="Only those known by this instant.")] = None,
        first: inputs.FirstArgument = 100,
        after: inputs.AfterArgument = None,
    ) -> JobPage:
        """The jobs, with those known only as a parent."""
        session, words, instant = self.context.session, Words.of(text), inputs.instant(at)
        wanted = self.context.service.naming.job(namespace or "", "").namespace
        page = read_pages.list_jobs(session, wanted, words, instant, first, after)
        items = [Job(session=session, node=each) for each in page.items]
        return JobPage(
            items=items, next=page.next, count=lambda: read_pages.count_jobs(session, wanted, words, instant)
        )

    @resolver()
    def run(
        self,
        id: Annotated[str, strawberry.argument(description="The producer's run id.")],
        job: Annotated[inputs.JobRef | None, strawberry.argument(description="The job whose run it is.")] = None,
    ) -> Run | None:
        """A run. If several jobs used the id and `job` does not say which, the one that started last."""
        session, naming = self.context.session, self.context.service.naming
        job_id = naming.job(job.namespace, job.name).id if job else None
        found = (each for each in runs_with_id(session, naming.identifier(id)) if job_id in (None, each.job))
        return next((Run(session=session, node=each) for each in found), None)

    @resolver()
    def runs(
        self,
        job: Annotated[inputs.JobRef | None, strawberry.argument(description="Only this job's.")] = None,
        dataset: Annotated[
            inputs.DatasetRef | None, strawberry.argument(description="Only those that read or wrote this.")
        ] = None,
        wrote: Annotated[
            bool, strawberry.argument(description="With `dataset`, only those that wrote it, or were to.")
        ] = False,
        role: Annotated[str | None, strawberry.argument(description="Only those that ran with this role.")] = None,
        subject: Annotated[
            str | None, strawberry.argument(description="Only those run for this user or service.")
        ] = None,
        state: Annotated[RunState | None, strawberry.argument(description="Only those in this state.")] = None,
        window: inputs.WindowArgument = None,
        at: Annotated[datetime | None, strawberry.argument(description=_RUNS_AT)] = None,
        text: Annotated[str | None, text_filter("its job's namespace or name or, if no job has them, its id")] = None,
        first: inputs.FirstArgument = 100,
        after: inputs.AfterArgument = None,
    ) -> RunPage:
        """The runs that match every filter given, newest first."""
        session, naming = self.context.session, self.context.service.naming
        if wrote and not dataset:
            raise BadInput("`wrote` needs a `dataset`")
        view = session.dataset(naming.dataset(dataset.namespace, dataset.name)) if dataset else None
        if dataset and not view:
            return RunPage(items=[], next=None, count=lambda: 0)
        job_id = naming.job(job.namespace, job.name).id if job else ""
        wanted = RunFilter(
            job=job_id,
            dataset=view,
            wrote=wrote,
            role=role or "",
            subject=subject or "",
            state=state,
            window=inputs.span(window),
            instant=inputs.instant(at),
            words=Words.of(text),
        )
        page = list_runs(session, wanted, first, after)
        items = [Run(session=session, node=each) for each in page.items]
        return RunPage(items=items, next=page.next, count=lambda: count_runs(session, wanted))

    @resolver()
    def sources(self, at: inputs.AtArgument = None) -> list[Source]:
        """The sources known by then, attached or not."""
        session, instant = self.context.session, inputs.instant(at)
        return [Source.of(session, each, instant) for each in sources_known_at(session, instant)]

    @resolver()
    def source(
        self,
        namespace: inputs.NamespaceArgument,
        alias: Annotated[str, strawberry.argument(description="The name that it was attached by.")],
        at: inputs.AtArgument = None,
    ) -> Source | None:
        """One of `sources`."""
        session, instant = self.context.session, inputs.instant(at)
        wanted = (self.context.service.naming.namespace(namespace), alias)
        known = (each for each in sources_known_at(session, instant) if (each.namespace, each.name) == wanted)
        return next((Source.of(session, each, instant) for each in known), None)
