"""Which runs read and wrote which datasets in a period, outwards from some datasets."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from graph_lineage.graph.read_runs import run_datasets
from graph_lineage.model.catalog import Run
from graph_lineage.model.dataset import DatasetView
from graph_lineage.services.lineage.period import Period
from graph_lineage.services.lineage.walker import Direction


class _Activity(NamedTuple):
    job: str
    run: Run | None
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]


class Access(NamedTuple):
    dataset: DatasetView
    kind: str
    """`read` or `write`."""
    by: str | DatasetView
    """A job's id, or the dataset whose own definition it is."""
    run_id: str


def accesses_around(period: Period, frontier: list[DatasetView], levels: int, *, rolled_up: bool) -> Iterator[Access]:
    """A level goes from datasets to the runs that touched them, and on to all that those touched.

    With `rolled_up`, a run counts as its root or its parent.
    """
    seen, done = set(frontier), set[_Activity]()
    while frontier and levels:
        activities = set(_activities(period, frontier)) - done
        done |= activities
        ids = {each for it in activities for each in (*it.inputs, *it.outputs)}
        views = period.session.datasets(ids)
        for job, run, inputs, outputs in activities:
            period.session.time_left()
            run_id = run.run_id if run else ""
            if rolled_up and run:
                job, run_id = run.root or run.parent or (job, run_id)
            for kind, side in (("read", inputs), ("write", outputs)):
                yield from (Access(views[each], kind, job or views[outputs[0]], run_id) for each in side)
        frontier, levels = list({views[each] for each in ids} - seen), levels - 1
        seen.update(frontier)


def _activities(period: Period, views: list[DatasetView]) -> Iterable[_Activity]:
    touching = period.accesses(views)
    # Lineage may name a dataset that no run lists, and a definition has no run.
    for stored, runs in period.runs(period.writes(views, Direction.BOTH, fields=False)).items():
        if stored.defined:
            yield _Activity(stored.job, None, tuple(stored.inputs), (stored.output,))
        yield from (_Activity(run.job, run, tuple(stored.inputs), ()) for run in runs)
        touching.update(runs)
    listed = run_datasets(period.session, touching)
    yield from (_Activity(run.job, run, tuple(listed[run].inputs), tuple(listed[run].outputs)) for run in touching)
