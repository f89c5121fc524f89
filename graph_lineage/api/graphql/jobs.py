"""Jobs and their runs."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from datetime import datetime

import strawberry
from strawberry.scalars import JSON

from graph_lineage.api.graphql.datasets import Dataset
from graph_lineage.api.graphql.facets import facet_text, owners
from graph_lineage.api.graphql.resolving import described, resolver
from graph_lineage.graph.read_runs import latest_runs, runs_by_key
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.merging import claimed
from graph_lineage.model.names import JobName, run_key
from graph_lineage.model.records import JobRecord
from graph_lineage.model.runs import Detail, RunRecord, RunState
from graph_lineage.model.time import to_datetime


def _datasets(session: ReadSession, ids: Iterable[str]) -> list[Dataset]:
    views = session.datasets(ids)
    return [
        Dataset(session=session, view=view)
        for view in sorted({views[each] for each in ids}, key=lambda view: view.name)
    ]


def _job_facets(name: str | None) -> Callable[[list[Job]], None]:
    return lambda each: each[0].session.describer.load_facets((it.record.facets for it in each), name)


def _job_datasets(side: str) -> Callable[[list[Job]], object]:
    return lambda each: each[0].session.datasets(key for it in each for key in claimed(it.record.links, side) or ())


@strawberry.type(description="A process that reads and writes datasets.")
class Job:
    session: strawberry.Private[ReadSession]
    record: strawberry.Private[JobRecord]

    @staticmethod
    def of(session: ReadSession, job_id: str | None) -> Job | None:
        record = session.jobs((job_id,)).get(job_id) if job_id else None
        return Job(session=session, record=record) if record else None

    @property
    def key(self) -> str:
        return JobName(self.record.namespace, self.record.name).id

    @resolver()
    def id(self) -> strawberry.ID:
        """A hash of its namespace and name."""
        return strawberry.ID(self.key)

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
        return facet_text(self.session, self.record.facets, "sql", "query")

    @resolver(_job_facets("documentation"))
    def description(self) -> str | None:
        """From its documentation facet."""
        return facet_text(self.session, self.record.facets, "documentation", "description")

    @resolver(_job_facets("ownership"))
    def owners(self) -> list[str]:
        """From its ownership facet."""
        return owners(self.session, self.record.facets)

    @resolver(lambda each: each[0].session.jobs(filter(None, (claimed(it.record.links, "parent") for it in each))))
    def parent(self) -> Job | None:
        """The job that it last ran under."""
        return Job.of(self.session, claimed(self.record.links, "parent"))

    @resolver(_job_datasets("inputs"))
    def inputs(self) -> list[Dataset]:
        """What it reads, by the last event that listed inputs."""
        return _datasets(self.session, claimed(self.record.links, "inputs") or ())

    @resolver(_job_datasets("outputs"))
    def outputs(self) -> list[Dataset]:
        """What it writes, by the last event that listed outputs."""
        return _datasets(self.session, claimed(self.record.links, "outputs") or ())

    @resolver(lambda each: latest_runs(each[0].session, (it.key for it in each)))
    def latest_run(self) -> Run | None:
        """The run that started last, in whatever state."""
        runs = latest_runs(self.session, [self.key])[self.key]
        return Run(session=self.session, record=runs[0]) if runs else None

    @resolver(_job_facets(None))
    def facets(self) -> JSON:
        """The latest of each facet, as it was sent but for its secrets."""
        return JSON(self.session.describer.facets(self.record.facets))


def _load_related(detail: Detail) -> Callable[[list[Run]], object]:
    return lambda each: runs_by_key(
        each[0].session, (run_key(*named) for it in each if (named := it.record.detail(detail)))
    )


@strawberry.type(description="One run of a job: the sum of its events.")
class Run:
    session: strawberry.Private[ReadSession]
    record: strawberry.Private[RunRecord]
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
        return to_datetime(self.record.ended) if self.record.terminal else None

    @resolver(_load_related(Detail.PARENT))
    def parent(self) -> Run | None:
        """The run that started it."""
        return self._related(Detail.PARENT)

    @resolver(_load_related(Detail.ROOT))
    def root(self) -> Run | None:
        """The run at the top of its parents, where the producer names one."""
        return self._related(Detail.ROOT)

    def _related(self, detail: Detail) -> Run | None:
        job, run_id = self.record.detail(detail) or ("", "")
        if not run_id:
            return None
        key = run_key(job, run_id)
        if record := runs_by_key(self.session, [key])[key]:
            return Run(session=self.session, record=record)
        return Run(session=self.session, record=RunRecord(job, run_id, self.record.started), reported=False)

    @resolver(lambda each: each[0].session.datasets(key for it in each for key in it.record.inputs))
    def inputs(self) -> list[Dataset]:
        """Every dataset that one of its events listed as an input."""
        return _datasets(self.session, self.record.inputs)

    @resolver(lambda each: each[0].session.datasets(key for it in each for key in it.record.outputs))
    def outputs(self) -> list[Dataset]:
        """Every dataset that one of its events listed as an output."""
        return _datasets(self.session, self.record.outputs)

    @resolver()
    def error(self) -> str | None:
        """From its errorMessage facet."""
        return self.record.detail(Detail.ERROR) or None

    @resolver()
    def problems(self) -> list[str]:
        """What could not be read from its events, such as a set of operations with a cycle."""
        return list(self.record.detail(Detail.PROBLEMS) or ())

    @resolver()
    def subject(self) -> str | None:
        """The user or service that it ran for."""
        return self.record.subject or None

    @resolver()
    def roles(self) -> list[str]:
        """The roles that it ran with."""
        return self.record.roles

    @resolver()
    def approximate(self) -> bool:
        """Whether its producer said that edges were left out."""
        return self.record.approximate

    @resolver(lambda each: each[0].session.describer.load_facets(it.record.facets for it in each))
    def facets(self) -> JSON:
        """The latest of each facet, as it was sent but for its secrets."""
        return JSON(self.session.describer.facets(self.record.facets))


@strawberry.type(description="A page of jobs.")
class JobPage:
    items: list[Job] = described("The jobs, by namespace and name.")
    next: str | None = described("Pass this as `after` for the next page. Null on the last.")


@strawberry.type(description="A page of runs.")
class RunPage:
    items: list[Run] = described("The runs, newest first.")
    next: str | None = described("Pass this as `after` for the next page. Null on the last.")
