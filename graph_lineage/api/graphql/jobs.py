"""Jobs and their runs."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from datetime import datetime
from typing import Annotated

import strawberry
from strawberry.scalars import JSON

from graph_lineage.api.graphql.arrivals import Arrival
from graph_lineage.api.graphql.datasets import Dataset, Tag
from graph_lineage.api.graphql.inputs import AtArgument, FirstArgument, instant
from graph_lineage.api.graphql.resolving import described, resolver
from graph_lineage.api.graphql.run_facts import Assertion, RunDataset
from graph_lineage.graph.read_reports import child_runs, job_tags, run_tags
from graph_lineage.graph.read_runs import latest_runs, runs_by_key
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model import catalog
from graph_lineage.model.catalog import RunName, RunState
from graph_lineage.model.dataset import DatasetView
from graph_lineage.model.runs import SQL_FACET
from graph_lineage.model.time import FOREVER, to_datetime
from graph_lineage.services.catalog import (
    datasets_of_job,
    datasets_of_run,
    load_job_links,
    load_run_datasets,
    parent_job,
)
from graph_lineage.services.facets import facet_text, owners
from graph_lineage.services.run_facts import assertions_of, children_of, load_assertions, load_uses, uses_of

_StateArgument = Annotated[RunState | None, strawberry.argument(description="Only those in this state.")]


def _datasets(session: ReadSession, views: Iterable[DatasetView], as_of: int = FOREVER) -> list[Dataset]:
    return [Dataset(session=session, view=view, as_of=as_of) for view in views]


def _job_facets(name: str | None) -> Callable[[list[Job]], None]:
    return lambda each: each[0].session.describer.load_facets((it.node for it in each), name)


def _load_links(each: list[Job]) -> None:
    load_job_links(each[0].session, [it.node for it in each])


@strawberry.type(description="A process that reads and writes datasets.")
class Job:
    session: strawberry.Private[ReadSession]
    node: strawberry.Private[catalog.Job]

    @staticmethod
    def of(session: ReadSession, job_id: str | None) -> Job | None:
        node = session.find_jobs((job_id,)).get(job_id) if job_id else None
        return Job(session=session, node=node) if node else None

    @resolver()
    def id(self) -> strawberry.ID:
        """A hash of its namespace and name."""
        return strawberry.ID(self.node.id)

    @resolver()
    def namespace(self) -> str:
        """The namespace, as its producer sends it."""
        return self.node.namespace

    @resolver()
    def name(self) -> str:
        """The name within that namespace."""
        return self.node.name

    @resolver()
    def first_seen(self) -> datetime:
        """The time of the first event that named it."""
        return to_datetime(self.node.first_seen)

    @resolver(_job_facets("sql"))
    def sql(self) -> str | None:
        """The last statement that it reported. An edge and a run each have their own."""
        return facet_text(self.session, self.node, "sql", "query")

    @resolver()
    def description(self) -> str | None:
        """From its documentation facet."""
        return self.node.description or None

    @resolver(_job_facets("ownership"))
    def owners(self) -> list[str]:
        """From its ownership facet."""
        return owners(self.session, self.node)

    @resolver(lambda each, at=None: job_tags(each[0].session, (it.node for it in each), instant(at)))
    def tags(self, at: AtArgument = None) -> list[Tag]:
        """From its latest tags facet."""
        return [Tag.of(tag) for tag in sorted(set(job_tags(self.session, [self.node], instant(at))[self.node.id]))]

    @resolver(_load_links)
    def parent(self) -> Job | None:
        """The job that it last ran under."""
        parent = parent_job(self.session, self.node)
        return Job(session=self.session, node=parent) if parent else None

    @resolver(_load_links)
    def inputs(self) -> list[Dataset]:
        """What it reads, by the last event that listed inputs."""
        return _datasets(self.session, datasets_of_job(self.session, self.node, "inputs"))

    @resolver(_load_links)
    def outputs(self) -> list[Dataset]:
        """What it writes, by the last event that listed outputs."""
        return _datasets(self.session, datasets_of_job(self.session, self.node, "outputs"))

    @resolver(lambda each, at=None: latest_runs(each[0].session, (it.node.id for it in each), instant=instant(at)))
    def latest_run(self, at: AtArgument = None) -> Run | None:
        """The run that started last, in whatever state."""
        runs = latest_runs(self.session, [self.node.id], instant=instant(at))[self.node.id]
        return Run(session=self.session, node=runs[0], as_of=instant(at)) if runs else None

    @resolver(_job_facets(None))
    def facets(self) -> JSON:
        """The latest of each facet, as it was sent but for its secrets."""
        return JSON(self.session.describer.facets(self.node))


def _load_related(each: list[Run]) -> None:
    runs_by_key(each[0].session, (name.key for it in each for name in (it.node.parent, it.node.root) if name))


def _load_datasets(each: list[Run]) -> None:
    load_run_datasets(each[0].session, [it.node for it in each])


def _load_uses(each: list[Run]) -> None:
    load_uses(each[0].session, [it.node for it in each])


@strawberry.type(description="One run of a job: the sum of its events.")
class Run:
    session: strawberry.Private[ReadSession]
    node: strawberry.Private[catalog.Run]
    as_of: strawberry.Private[int] = FOREVER
    """The time of the question that led to it, as of which its datasets are described."""
    reported: bool = described(
        "False for a parent that sent no event itself. Its start is then its child's, and its end is unknown.",
        default=True,
    )

    @resolver()
    def id(self) -> str:
        """The producer's run id."""
        return self.node.run_id

    @resolver(lambda each: each[0].session.jobs(it.node.job for it in each))
    def job(self) -> Job:
        """The job that ran."""
        return Job(session=self.session, node=self.session.jobs([self.node.job])[self.node.job])

    @resolver()
    def state(self, at: AtArgument = None) -> RunState:
        """By its last terminal event. RUNNING at any instant before `endedAt`."""
        return self.node.state_at(instant(at))

    @resolver()
    def started_at(self) -> datetime:
        """The time of its first event."""
        return to_datetime(self.node.started)

    @resolver()
    def ended_at(self, at: AtArgument = None) -> datetime | None:
        """The time of its last event. Null while it runs."""
        return None if self.node.state_at(instant(at)) is RunState.RUNNING else to_datetime(self.node.ended)

    @resolver()
    def nominal_start_time(self) -> datetime | None:
        """The start of the period that it was scheduled for."""
        return None if self.node.nominal_start is None else to_datetime(self.node.nominal_start)

    @resolver()
    def nominal_end_time(self) -> datetime | None:
        """The end of that period."""
        return None if self.node.nominal_end is None else to_datetime(self.node.nominal_end)

    @resolver()
    def arrival(self) -> Arrival | None:
        """Of its last event to arrive or, if any was late, of the last late one. Null if it is not `reported`."""
        return Arrival.of(self.node.arrival) if self.node.arrival else None

    @resolver(_load_related)
    def parent(self) -> Run | None:
        """The run that started it."""
        return self._related(self.node.parent)

    @resolver(_load_related)
    def root(self) -> Run | None:
        """The run at the top of its parents, where the producer names one."""
        return self._related(self.node.root)

    @resolver(lambda each, state=None, first=100: children_of(each[0].session, [it.node for it in each], state, first))
    def children(self, state: _StateArgument = None, first: FirstArgument = 100) -> list[Run]:
        """The runs that name it as their parent, oldest first. `childCount` says whether there are more."""
        children = children_of(self.session, [self.node], state, first)[self.node]
        return [Run(session=self.session, node=each, as_of=self.as_of) for each in children]

    @resolver(lambda each: child_runs(each[0].session, (it.node for it in each)))
    def child_count(self) -> int:
        """How many runs name it as their parent."""
        return len(child_runs(self.session, [self.node])[self.node.id])

    def _related(self, name: RunName | None) -> Run | None:
        if not name or not name.run_id:
            return None
        if node := runs_by_key(self.session, [name.key])[name.key]:
            return Run(session=self.session, node=node, as_of=self.as_of)
        started = self.node.started
        return Run(session=self.session, node=catalog.Run(name.key, *name, started, started), reported=False)

    @resolver(_load_datasets)
    def inputs(self) -> list[Dataset]:
        """Every dataset that one of its events listed as an input."""
        return _datasets(self.session, datasets_of_run(self.session, self.node, "inputs"), self.as_of)

    @resolver(_load_datasets)
    def outputs(self) -> list[Dataset]:
        """Every dataset that one of its events listed as an output."""
        return _datasets(self.session, datasets_of_run(self.session, self.node, "outputs"), self.as_of)

    @resolver(_load_uses)
    def reads(self) -> list[RunDataset]:
        """Its inputs, each with what this run reported of it."""
        return self._uses(output=False)

    @resolver(_load_uses)
    def writes(self) -> list[RunDataset]:
        """Its outputs, each with what this run reported of it, also if it failed."""
        return self._uses(output=True)

    def _uses(self, *, output: bool) -> list[RunDataset]:
        uses = uses_of(self.session, self.node, output=output)
        return [RunDataset(session=self.session, use=each, as_of=self.as_of) for each in uses]

    @resolver(lambda each: load_assertions(each[0].session, [it.node for it in each]))
    def assertions(self) -> list[Assertion]:
        """Its last result of each data quality test, by dataset and name."""
        results = assertions_of(self.session, self.node)
        return [Assertion(session=self.session, result=each, as_of=self.as_of) for each in results]

    @resolver(lambda each: run_tags(each[0].session, (it.node for it in each)))
    def tags(self) -> list[Tag]:
        """From its latest tags facet."""
        return [Tag.of(tag) for tag in sorted(run_tags(self.session, [self.node])[self.node.id])]

    @resolver(lambda each: each[0].session.describer.load_facets((it.node for it in each), SQL_FACET))
    def sql(self) -> str | None:
        """The statement that it reported."""
        return facet_text(self.session, self.node, SQL_FACET, "query")

    @resolver()
    def error(self, at: AtArgument = None) -> str | None:
        """From its errorMessage facet. Null at any instant before its last event."""
        return (self.node.error or None) if self.node.ended <= instant(at) else None

    @resolver(lambda each: each[0].session.describer.load_facets((it.node for it in each), "errorMessage"))
    def stack_trace(self) -> str | None:
        """From its errorMessage facet, whole but for its secrets."""
        return facet_text(self.session, self.node, "errorMessage", "stackTrace")

    @resolver()
    def problems(self) -> list[str]:
        """What could not be read from its events, such as a set of operations with a cycle."""
        return list(self.node.problems)

    @resolver()
    def subject(self) -> str | None:
        """The user or service that it ran for."""
        return self.node.subject or None

    @resolver()
    def roles(self) -> list[str]:
        """The roles that it ran with."""
        return list(self.node.roles)

    @resolver()
    def approximate(self) -> bool:
        """Whether its producer said that edges were left out."""
        return self.node.approximate

    @resolver(lambda each: each[0].session.describer.load_facets(it.node for it in each))
    def facets(self) -> JSON:
        """The latest of each facet, as it was sent but for its secrets."""
        return JSON(self.session.describer.facets(self.node))
