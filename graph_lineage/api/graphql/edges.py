"""The edges of a lineage answer."""

from collections.abc import Sequence
from typing import Protocol

import strawberry

from graph_lineage.api.graphql.datasets import Dataset, Field
from graph_lineage.api.graphql.inputs import FirstArgument
from graph_lineage.api.graphql.jobs import Job, Run
from graph_lineage.api.graphql.resolving import described, resolver
from graph_lineage.api.graphql.steps import Operation
from graph_lineage.graph.paging import check_page_size
from graph_lineage.graph.read_runs import mapping_runs
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.mappings import StoredMapping
from graph_lineage.model.time import When, last_instant
from graph_lineage.services.catalog import last_runs, latest_mappings
from graph_lineage.services.edge_sql import Writes, last_sql, load_sql, writes_behind
from graph_lineage.services.lineage import dataset_edges
from graph_lineage.services.lineage.edges import Edge
from graph_lineage.services.lineage.steps import edge_steps, operation_sets


@strawberry.type(description="How a source bears on a target, in OpenLineage's words.")
class Transformation:
    type: str = described(
        "DIRECT if the value derives from the source, INDIRECT if the source only chose or ordered rows."
    )
    subtype: str | None = described("Such as IDENTITY, AGGREGATION, JOIN or FILTER.")
    description: str | None = described("The producer's own words, often the expression.")
    masking: bool = described("Whether it hides the source's value.")


def _load_jobs(each: "list[FieldEdge] | list[DatasetEdge]") -> None:
    each[0].session.jobs(it.edge.job for it in each if it.edge.job)


class _Applied(Protocol):
    session: ReadSession
    when: When

    @property
    def mappings(self) -> list[StoredMapping]: ...


def load_runs(each: Sequence[_Applied], first: int = 10) -> None:
    for when in {it.when for it in each}:
        mapping_runs(
            each[0].session,
            (stored for it in each if it.when == when for stored in latest_mappings(it.mappings, when, first)),
            when,
            first,
        )


def _job(self: "FieldEdge | DatasetEdge") -> Job | None:
    """The job that ran or declared it, or the latest of its `jobs`. Null for a dataset's own definition."""
    return Job.of(self.session, self.edge.job)


def _load_all_jobs(each: "list[FieldEdge] | list[DatasetEdge]", first: int = 10) -> None:
    each[0].session.jobs(job for it in each for job in _job_ids(it, first))


def _job_ids(edge: "FieldEdge | DatasetEdge", first: int) -> list[str]:
    return [each.job for each in (edge.equal or [edge.edge])[: check_page_size(first)] if each.job]


def _jobs(self: "FieldEdge | DatasetEdge", first: FirstArgument = 10) -> list[Job]:
    """The jobs behind it, the latest first. It has several where many one-off jobs give the same edge."""
    return [job for each in _job_ids(self, first) if (job := Job.of(self.session, each))]


def _job_count(self: "FieldEdge | DatasetEdge") -> int:
    """How many jobs are behind it. 0 for a dataset's own definition."""
    return len(self.equal or [self.edge]) if self.edge.job else 0


def runs_of(self: _Applied, first: FirstArgument = 10) -> list[Run]:
    """The runs that stated it, within the query's window or up to its instant, newest first."""
    runs = last_runs(self.session, self.mappings, self.when, first)
    return [Run(session=self.session, node=run, as_of=last_instant(self.when)) for run in runs]


def _load_sql(each: "list[FieldEdge] | list[DatasetEdge]") -> None:
    load_sql(each[0].session, (write for it in each for write in it.writes))


def _sql(self: "FieldEdge | DatasetEdge") -> str | None:
    """The SQL of the last run or definition that made it, at the time asked for. Null if that one reported none."""
    return last_sql(self.session, self.writes)


@strawberry.type(
    description="One source field bearing on one target field, through one job or definition, or many equal jobs."
)
class FieldEdge:
    session: strawberry.Private[ReadSession]
    edge: strawberry.Private[Edge]
    when: strawberry.Private[When]
    equal: strawberry.Private[Sequence[Edge]] = ()
    """The edges of all the jobs that it stands for."""

    @property
    def mappings(self) -> list[StoredMapping]:
        return [stored for each in self.equal or [self.edge] for stored in each.mappings]

    @property
    def writes(self) -> Writes:
        return writes_behind(self.equal or [self.edge], self.when)

    @resolver()
    def source(self) -> Field:
        """Where the data comes from."""
        return Field(session=self.session, view=self.edge.source, as_of=last_instant(self.when))

    @resolver()
    def target(self) -> Field:
        """Where it goes."""
        return Field(session=self.session, view=self.edge.target, as_of=last_instant(self.when))

    @resolver()
    def source_id(self) -> strawberry.ID:
        """The source's id, so that a large answer need not repeat its fields."""
        return strawberry.ID(self.edge.source.id)

    @resolver()
    def target_id(self) -> strawberry.ID:
        """The target's id."""
        return strawberry.ID(self.edge.target.id)

    @resolver()
    def direct(self) -> bool:
        """Whether any of its transformations is DIRECT, or it lists none."""
        return self.edge.direct

    @resolver()
    def whole_dataset(self) -> bool:
        """Whether the source is a join, filter, group or sort key of the whole write."""
        return self.edge.whole_dataset

    @resolver()
    def masking(self) -> bool:
        """Whether the value is masked here, for everyone."""
        return self.edge.masking

    @resolver()
    def approximate(self) -> bool:
        """Whether it was reported as uncertain, or belongs to a write whose producer left edges out."""
        return self.edge.approximate

    @resolver()
    def guessed(self) -> bool:
        """Whether `guess` made it, between fields of the same name, across a write without column lineage."""
        return self.edge.guessed

    @resolver()
    def inferred(self) -> bool:
        """Whether the server worked it out from SQL, rather than a producer stating it."""
        return self.edge.inferred

    @resolver()
    def transformations(self) -> list[Transformation]:
        """What the producer said happens on the way."""
        return [
            Transformation(type=kind, subtype=subtype or None, description=description or None, masking=masking)
            for kind, subtype, description, masking in self.edge.transformations
        ]

    job = resolver(_load_jobs)(_job)
    jobs = resolver(_load_all_jobs)(_jobs)
    job_count = resolver()(_job_count)
    runs = resolver(load_runs)(runs_of)
    sql = resolver(_load_sql)(_sql)

    @resolver(lambda each: operation_sets(each[0].session, {stored for it in each for stored in it.edge.mappings}))
    def operations(self) -> list[Operation]:
        """The steps from source to target in its latest write. For plain column lineage, its transformation."""
        steps = edge_steps(self.session, self.edge)
        return [Operation.of(self.session, step, last_instant(self.when)) for step in steps]


@strawberry.type(description="One dataset feeding another, through one job or definition, or many equal jobs.")
class DatasetEdge:
    session: strawberry.Private[ReadSession]
    edge: strawberry.Private[dataset_edges.DatasetEdge]
    when: strawberry.Private[When]
    equal: strawberry.Private[Sequence[dataset_edges.DatasetEdge]]

    @property
    def mappings(self) -> list[StoredMapping]:
        return list(dict.fromkeys(stored for stored, _ in self.writes))

    @property
    def writes(self) -> Writes:
        return (write for each in self.equal for write in each.writes(self.when))

    @resolver()
    def source(self) -> Dataset:
        """The dataset that is read."""
        return Dataset(session=self.session, view=self.edge.source, as_of=last_instant(self.when))

    @resolver()
    def target(self) -> Dataset:
        """The dataset that is written."""
        return Dataset(session=self.session, view=self.edge.target, as_of=last_instant(self.when))

    @resolver()
    def source_id(self) -> strawberry.ID:
        """The source's id, so that a large answer need not repeat its datasets."""
        return strawberry.ID(self.edge.source.id)

    @resolver()
    def target_id(self) -> strawberry.ID:
        """The target's id."""
        return strawberry.ID(self.edge.target.id)

    job = resolver(_load_jobs)(_job)
    jobs = resolver(_load_all_jobs)(_jobs)
    job_count = resolver()(_job_count)
    runs = resolver(load_runs)(runs_of)
    sql = resolver(_load_sql)(_sql)
