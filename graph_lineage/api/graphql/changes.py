"""Changes, and a dataset's health."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import datetime

import strawberry

from graph_lineage.api.graphql.datasets import Dataset, Field
from graph_lineage.api.graphql.jobs import Job, Run
from graph_lineage.api.graphql.resolving import resolver
from graph_lineage.graph.read_runs import runs_by_key
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.dataset import FieldView
from graph_lineage.model.time import to_datetime
from graph_lineage.services.changes import change
from graph_lineage.services.changes.change import ChangeKind as ChangeKind

strawberry.enum(
    ChangeKind,
    description="What changed. VOLUME_CHANGED and OVERDUE are judged against the dataset's own history. "
    "DATASET_DROPPED is also for a name that was renamed away, and RUN_FAILED for a run that was aborted.",
)


@strawberry.type(description="Something that changed, as it was known at the end of the window asked for.")
class Change:
    session: strawberry.Private[ReadSession]
    node: strawberry.Private[change.Change]

    @staticmethod
    def each_of(session: ReadSession, changes: Iterable[change.Change]) -> list[Change]:
        return [Change(session=session, node=each) for each in changes]

    @resolver()
    def id(self) -> strawberry.ID:
        """The same in every window, in any order of events, and as it repeats."""
        return strawberry.ID(self.node.id)

    @resolver()
    def kind(self) -> ChangeKind:
        """What changed."""
        return self.node.kind

    @resolver()
    def time(self) -> datetime:
        """When it happened. For one that repeats, the first time, which may be before the window."""
        return to_datetime(self.node.time)

    @resolver()
    def message(self) -> str:
        """For people."""
        return self.node.message

    @resolver()
    def dataset(self) -> Dataset | None:
        """Where it happened. Null for a failed job with no output, and for a source in the feed of everything."""
        return Dataset(session=self.session, view=self.node.dataset) if self.node.dataset else None

    @resolver()
    def datasets(self) -> list[Dataset]:
        """All that it concerns: each output of a failed job, or both ends of an exposure."""
        return [Dataset(session=self.session, view=view) for view in self.node.datasets]

    @resolver()
    def field(self) -> Field | None:
        """The field of `dataset`, if it concerns just one. For an exposure, the exposed one."""
        return self._field(self.node.field)

    @resolver(lambda each: each[0].session.find_jobs(it.node.job for it in each if it.node.job))
    def job(self) -> Job | None:
        """The job that failed, wrote or tested."""
        return Job.of(self.session, self.node.job)

    @resolver(lambda each: runs_by_key(each[0].session, (it.node.run for it in each if it.node.run)))
    def run(self) -> Run | None:
        """The run that showed it first."""
        run = runs_by_key(self.session, [self.node.run])[self.node.run] if self.node.run else None
        return Run(session=self.session, node=run) if run else None

    @resolver()
    def before(self) -> str | None:
        """The type, sources, SQL, usual volume or grant until then."""
        return self.node.before

    @resolver()
    def after(self) -> str | None:
        """The same from then on. For a failure, its error."""
        return self.node.after

    @resolver()
    def count(self) -> int:
        """How many times in a row it happened."""
        return self.node.count

    @resolver()
    def last_time(self) -> datetime:
        """The last of those times."""
        return to_datetime(self.node.last_time)

    @resolver()
    def ended_at(self) -> datetime | None:
        """When it was put right, as by a run that succeeded. Null until then, and for kinds that do not last."""
        return None if self.node.ended is None else to_datetime(self.node.ended)

    @resolver()
    def role(self) -> str | None:
        """Of a grant or an exposure."""
        return self.node.role or None

    @resolver()
    def restricted(self) -> Field | None:
        """Of an exposure, the field that is kept from the role."""
        return self._field(self.node.restricted)

    def _field(self, view: FieldView | None) -> Field | None:
        return Field(session=self.session, view=view) if view else None


@strawberry.type(description="What is wrong with a dataset at an instant. Too short a history gives no mark.")
class Health:
    session: strawberry.Private[ReadSession]
    standing: strawberry.Private[list[change.Change]]

    @resolver()
    def ok(self) -> bool:
        """Whether nothing is known to be wrong."""
        return not self.standing

    @resolver()
    def last_write_failed(self) -> bool:
        """Whether the last run of a job that writes it failed."""
        return bool(self._count(ChangeKind.RUN_FAILED))

    @resolver()
    def failing_assertions(self) -> int:
        """How many of its assertions failed when they last ran."""
        return self._count(ChangeKind.ASSERTION_FAILED)

    @resolver()
    def overdue(self) -> bool:
        """Whether its next write is late."""
        return bool(self._count(ChangeKind.OVERDUE))

    @resolver()
    def odd_volume(self) -> bool:
        """Whether its last write was much smaller or larger than usual."""
        return bool(self._count(ChangeKind.VOLUME_CHANGED))

    @resolver()
    def changes(self) -> list[Change]:
        """The changes behind these marks, newest first."""
        return Change.each_of(self.session, self.standing)

    def _count(self, kind: ChangeKind) -> int:
        return sum(each.kind is kind for each in self.standing)
