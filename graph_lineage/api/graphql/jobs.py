"""Jobs and their runs."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from datetime import datetime

import strawberry
from strawberry.scalars import JSON

from graph_lineage.api.graphql.datasets import Dataset
from graph_lineage.api.graphql.resolving import described, resolver
from graph_lineage.graph.read_runs import latest_runs, runs_by_key
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model import catalog
from graph_lineage.model.catalog import RunName, RunState
from graph_lineage.model.dataset import DatasetView
from graph_lineage.model.time import to_datetime
from graph_lineage.services.catalog import (
    datasets_of_job,
    datasets_of_run,
    load_job_links,
    load_run_datasets,
    parent_job,
)
from graph_lineage.services.facets import facet_text, owners


def _datasets(session: ReadSession, views: Iterable[DatasetView]) -> list[Dataset]:
    return [Dataset(session=session, view=view) for view in views]


def _job_facets(name: str | None) -> Callable[[list[Job]], None]:
    return lambda each: each[0].session.describer.load_facets((it.record for it in each), name)


def _load_links(each: list[Job]) -> None:
    load_job_links(each[0].session, [it.record for it in each])


@strawberry.type(description="A process that reads and writes datasets.")
class Job:
    session: strawberry.Private[ReadSession]
    record: strawberry.Private[catalog.Job]

    @staticmethod
    def of(session: ReadSession, job_id: str | None) -> Job | None:
        record = session.find_jobs((job_id,)).get(job_id) if job_id else None
        return Job(session=session, record=record) if record else None

    @resolver()
    def id(self) -> strawberry.ID:
        """A hash of its namespace and name."""
        return strawberry.ID(self.record.id)

    @resolver()
    def namespace(self) -> str:
        """The namespace, as its producer sends it."""
        return self.record.namespace

    @resolver()
    def name(self) -> str:
        """The name within that namespace."""
        return self.record.name

    @resolver(_job_facets("sql"))
    def sql(self) -> str | None:
        """The last statement that it reported."""
        return facet_text(self.session, self.record, "sql", "query")

    @resolver()
    def description(self) -> str | None:
        """From its documentation facet."""
        return self.record.description or None

    @resolver(_job_facets("ownership"))
    def owners(self) -> list[str]:
        """From its ownership facet."""
        return owners(self.session, self.record)

    @resolver(_load_links)
    def parent(self) -> Job | None:
        """The job that it last ran under."""
        parent = parent_job(self.session, self.record)
        return Job(session=self.session, record=parent) if parent else None

    @resolver(_load_links)
    def inputs(self) -> list[Dataset]:
        """What it reads, by the last event that listed inputs."""
        return _datasets(self.session, datasets_of_job(self.session, self.record, "inputs"))

    @resolver(_load_links)
    def outputs(self) -> list[Dataset]:
        """What it writes, by the last event that listed outputs."""
        return _datasets(self.session, datasets_of_job(self.session, self.record, "outputs"))

    @resolver(lambda each: latest_runs(each[0].session, (it.record.id for it in each)))
    def latest_run(self) -> Run | None:
        """The run that started last, in whatever state."""
        runs = latest_runs(self.session, [self.record.id])[self.record.id]
        return Run(session=self.session, record=runs[0]) if runs else None

    @resolver(_job_facets(None))
    def facets(self) -> JSON:
        """The latest of each facet, as it was sent but for its secrets."""
        return JSON(self.session.describer.facets(self.record))


def _load_related(each: list[Run]) -> None:
    runs_by_key(each[0].session, (name.key for it in each for name in (it.record.parent, it.record.root) if name))


def _load_datasets(each: list[Run]) -> None:
    load_run_datasets(each[0].session, [it.record for it in each])


@strawberry.type(description="One run of a job: the sum of its events.")
class Run:
    session: strawberry.Private[ReadSession]
    record: strawberry.Private[catalog.Run]
    reported: bool = described(
        "False for a parent that sent no event itself. Its start is then its child's, and its end is unknown.",
        default=True,
    )

    @resolver()
    def id(self) -> str:
        """The producer's run id."""
        return self.record.run_id

    @resolver(lambda each: each[0].session.jobs(it.record.job for it in each))
    def job(self) -> Job:
        """The job that ran."""
        return Job(session=self.session, record=self.session.jobs([self.record.job])[self.record.job])

    @resolver()
    def state(self) -> RunState:
        """By its last terminal event."""
        return self.record.state

    @resolver()
    def started_at(self) -> datetime:
        """The time of its first event."""
        return to_datetime(self.record.started)

    @resolver()
    def ended_at(self) -> datetime | None:
        """The time of its last event. Null while it runs."""
        return to_datetime(self.record.ended) if self.record.finished else None

    @resolver(_load_related)
    def parent(self) -> Run | None:
        """The run that started it."""
        return self._related(self.record.parent)

    @resolver(_load_related)
    def root(self) -> Run | None:
        """The run at the top of its parents, where the producer names one."""
        return self._related(self.record.root)

    def _related(self, name: RunName | None) -> Run | None:
        if not name or not name.run_id:
            return None
        if record := runs_by_key(self.session, [name.key])[name.key]:
            return Run(session=self.session, record=record)
        started = self.record.started
        return Run(session=self.session, record=catalog.Run(name.key, *name, started, started), reported=False)

    @resolver(_load_datasets)
    def inputs(self) -> list[Dataset]:
        """Every dataset that one of its events listed as an input."""
        return _datasets(self.session, datasets_of_run(self.session, self.record, "inputs"))

    @resolver(_load_datasets)
    def outputs(self) -> list[Dataset]:
        """Every dataset that one of its events listed as an output."""
        return _datasets(self.session, datasets_of_run(self.session, self.record, "outputs"))

    @resolver()
    def error(self) -> str | None:
        """From its errorMessage facet."""
        return self.record.error or None

    @resolver()
    def problems(self) -> list[str]:
        """What could not be read from its events, such as a set of operations with a cycle."""
        return list(self.record.problems)

    @resolver()
    def subject(self) -> str | None:
        """The user or service that it ran for."""
        return self.record.subject or None

    @resolver()
    def roles(self) -> list[str]:
        """The roles that it ran with."""
        return list(self.record.roles)

    @resolver()
    def approximate(self) -> bool:
        """Whether its producer said that edges were left out."""
        return self.record.approximate

    @resolver(lambda each: each[0].session.describer.load_facets(it.record for it in each))
    def facets(self) -> JSON:
        """The latest of each facet, as it was sent but for its secrets."""
        return JSON(self.session.describer.facets(self.record))


@strawberry.type(description="A page of jobs.")
class JobPage:
    items: list[Job] = described("The jobs, by namespace and name.")
    next: str | None = described("Pass this as `after` for the next page. Null on the last.")


@strawberry.type(description="A page of runs.")
class RunPage:
    items: list[Run] = described("The runs, newest first.")
    next: str | None = described("Pass this as `after` for the next page. Null on the last.")
