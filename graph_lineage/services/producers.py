"""Which tool reports a job or a dataset. The graph keeps no event's `producer`, but every facet names one."""

from collections import Counter
from collections.abc import Collection

from graph_lineage.graph.describer import FacetOwner
from graph_lineage.graph.read_runs import latest_runs
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.dataset import DatasetView
from graph_lineage.util.lenient import members, text


def load_producers(session: ReadSession, jobs: Collection[str]) -> None:
    named, runs = session.jobs(jobs), latest_runs(session, jobs)
    owners: list[FacetOwner] = [named[job] for job in jobs]
    session.describer.load_facets([*owners, *(run for job in jobs for run in runs[job])])


def producer_of(session: ReadSession, job: str, output: DatasetView) -> str | None:
    """The one that most facets of the job and of its last run name. Without a job, those of the dataset."""
    owners: list[FacetOwner] = [session.jobs([job])[job], *latest_runs(session, [job])[job]] if job else [output]
    facets = (facet for owner in owners for facet in session.describer.facets(owner).values())
    counts = Counter(name for facet in facets if (name := text(members(facet).get("_producer"))))
    return min(counts, key=lambda name: (-counts[name], name), default=None)
