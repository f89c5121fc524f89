"""The fields of a dataset that lead to jobs and runs. Those lead back to datasets, so they are imported late."""

from collections.abc import Callable
from datetime import datetime
from typing import TYPE_CHECKING, Annotated

import strawberry

from graph_lineage.api.graphql import inputs
from graph_lineage.api.graphql.loaders import by_instant
from graph_lineage.api.graphql.pages import Paged, text_filter
from graph_lineage.api.graphql.resolving import described, resolver
from graph_lineage.graph.paging import page_of
from graph_lineage.graph.read_listings import partitions
from graph_lineage.graph.read_run_pages import runs_of_datasets
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model import time
from graph_lineage.model.dataset import DatasetView
from graph_lineage.model.words import Words
from graph_lineage.services.catalog import Side, jobs_of_dataset, load_dataset_jobs
from graph_lineage.services.changes.health import load_health

if TYPE_CHECKING:
    from graph_lineage.api.graphql.changes import Health
    from graph_lineage.api.graphql.jobs import Job, Run

_JOBS = strawberry.lazy("graph_lineage.api.graphql.jobs")


@strawberry.type(description="A part of a dataset that a run named: a partition, or one of its files.")
class Partition:
    name: str = described("Such as `dt=2026-03-01/region=eu`.")
    last_written_at: datetime | None = described("Of the last run that wrote it and did not fail.")
    last_read_at: datetime | None = described("Of the last run that read it.")


@strawberry.type(description="A page of partitions.")
class PartitionPage(Paged):
    items: list[Partition] = described("The partitions, the last to be written or read first.")


def _load_jobs(side: Side) -> Callable[..., None]:
    def load(each: "list[DatasetUse]", at: datetime | None = None) -> None:
        for instant, views in by_instant(((it.view, it.as_of) for it in each), at).items():
            load_dataset_jobs(each[0].session, views, instant, side)

    return load


def _span(window: inputs.Window | None, as_of: int) -> time.Window:
    return inputs.span(window) if window else time.Window(time.DAWN, min(as_of + 1, time.FOREVER))


def _load_runs(each: "list[DatasetUse]", window: inputs.Window | None = None, first: int = 10) -> None:
    for instant, views in by_instant(((it.view, it.as_of) for it in each), None).items():
        runs_of_datasets(each[0].session, views, _span(window, instant), first)


def _load_partitions(each: "list[DatasetUse]", at: datetime | None = None, **_: object) -> None:
    for instant, views in by_instant(((it.view, it.as_of) for it in each), at).items():
        partitions(each[0].session, views, instant)


def _load_health(each: "list[DatasetUse]", at: datetime | None = None) -> None:
    for instant, views in by_instant(((it.view, it.as_of) for it in each), at).items():
        load_health(each[0].session, views, instant)


@strawberry.type
class DatasetUse:
    session: strawberry.Private[ReadSession]
    view: strawberry.Private[DatasetView]
    as_of: strawberry.Private[int] = time.FOREVER
    """The time of the question that led to it."""

    @resolver(_load_jobs("outputs"))
    def writers(self, at: inputs.AsOfArgument = None) -> list[Annotated["Job", _JOBS]]:
        """The jobs whose write of it is in force, and those that write it and read nothing. By name."""
        return self._jobs(at, "outputs")

    @resolver(_load_jobs("inputs"))
    def readers(self, at: inputs.AsOfArgument = None) -> list[Annotated["Job", _JOBS]]:
        """The jobs that read it for a write in force, and those that read it and write nothing. By name."""
        return self._jobs(at, "inputs")

    def _jobs(self, at: datetime | None, side: Side) -> "list[Job]":
        from graph_lineage.api.graphql.jobs import Job

        found = jobs_of_dataset(self.session, self.view, inputs.instant(at, self.as_of), side)
        return [Job(session=self.session, node=each) for each in found]

    @resolver(_load_runs)
    def runs(
        self, window: inputs.WindowArgument = None, first: inputs.FirstArgument = 10
    ) -> list[Annotated["Run", _JOBS]]:
        """The newest that read or wrote it and overlap the window. Without one, up to the time that led here."""
        from graph_lineage.api.graphql.jobs import Run

        found = runs_of_datasets(self.session, [self.view], _span(window, self.as_of), first)[self.view]
        return [Run(session=self.session, node=each, as_of=self.as_of) for each in found]

    @resolver(_load_health)
    def health(
        self, at: inputs.AsOfArgument = None
    ) -> Annotated["Health", strawberry.lazy("graph_lineage.api.graphql.changes")]:
        """Its failed write, failing assertions, lateness and odd volume that had not been put right."""
        from graph_lineage.api.graphql.changes import Health

        standing = load_health(self.session, [self.view], inputs.instant(at, self.as_of))[self.view]
        return Health(session=self.session, standing=standing)

    @resolver(_load_partitions)
    def partitions(
        self,
        at: inputs.AsOfArgument = None,
        text: Annotated[str | None, text_filter("its name")] = None,
        first: inputs.FirstArgument = 100,
        after: inputs.AfterArgument = None,
    ) -> PartitionPage:
        """The partitions that runs have written or read."""
        words, known = Words.of(text), partitions(self.session, [self.view], inputs.instant(at, self.as_of))[self.view]
        matching = [each for each in known if words.match(each.name)]
        page = page_of(matching, lambda each: each.position, first, after, (0, ""))
        items = [
            Partition(name=name, last_written_at=_datetime(written), last_read_at=_datetime(read))
            for name, written, read in page.items
        ]
        return PartitionPage(items=items, next=page.next, count=lambda: len(matching))


def _datetime(instant: int | None) -> datetime | None:
    return None if instant is None else time.to_datetime(instant)
