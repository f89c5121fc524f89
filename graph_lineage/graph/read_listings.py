"""Lists by name, and for callers that page by offset and want a total."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

from graph_lineage.graph.paging import LARGEST_PAGE, Page, page_of
from graph_lineage.graph.read_catalog import list_namespaces
from graph_lineage.graph.read_names import find_names
from graph_lineage.graph.read_pages import DatasetFilter
from graph_lineage.graph.read_run_pages import RunFilter, list_runs
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.catalog import Job, Run
from graph_lineage.model.dataset import DatasetView
from graph_lineage.model.names import DatasetName
from graph_lineage.model.time import DAWN, FOREVER


def dataset_ids(session: ReadSession, namespace: str) -> list[str]:
    """By name. A dataset with several names in the namespace is listed once."""
    rows = session.read("read/list_dataset_ids", namespace=namespace)
    joined = session.datasets(dataset_id for dataset_id, _, links in rows if links)
    return list(dict.fromkeys(joined[dataset_id].id if links else dataset_id for dataset_id, _, links in rows))


def datasets_called(
    session: ReadSession, wanted: DatasetFilter, name: str, first: int, after: str | None
) -> tuple[Page[DatasetView], int]:
    """Those with exactly this name or, if there is none, those that it would find. With how many there are."""
    names = [DatasetName(it, name) for it in ([wanted.namespace] if wanted.namespace else list_namespaces(session))]
    stored = session.find_datasets(each.id for each in names)
    found = {each: each.id for each in names if each.id in stored} or find_names(session, names)
    views = session.datasets(found.values())
    asked_as = {views[found[each]]: each for each in sorted(found, reverse=True)}
    anywhere = replace(wanted, namespace="")
    listed = sorted(filter(anywhere.listed_as, asked_as), key=asked_as.__getitem__)
    return page_of(listed, asked_as.__getitem__, first, after, ("", "")), len(listed)


def job_ids(session: ReadSession, namespace: str) -> list[str]:
    return [row[0] for row in session.read("read/list_job_ids", namespace=namespace)]


def datasets_named_like(session: ReadSession, text: str, namespace: str, first: int) -> list[DatasetView]:
    rows = session.read("read/search_datasets_by_name", text=text.casefold(), namespace=namespace, first=first)
    views = session.datasets(row[0] for row in rows)
    return list(dict.fromkeys(views[row[0]] for row in rows))


def jobs_named_like(session: ReadSession, text: str, namespace: str, first: int) -> list[Job]:
    rows = session.read("read/search_jobs_by_name", text=text.casefold(), namespace=namespace, first=first)
    jobs = session.jobs(row[0] for row in rows)
    return [jobs[row[0]] for row in rows]


def run_count(session: ReadSession, job_id: str) -> int:
    return sum(row[0] for row in session.read("read/job_run_count", job=job_id))


def runs_from(session: ReadSession, job_id: str, offset: int, limit: int) -> list[Run]:
    """Newest first."""
    wanted, cursor = RunFilter(job=job_id), None
    while offset:
        skipped = list_runs(session, wanted, min(offset, LARGEST_PAGE), cursor)
        if not skipped.next:
            return []
        offset, cursor = offset - len(skipped.items), skipped.next
    return list_runs(session, wanted, limit, cursor).items


def jobs_ever_near(session: ReadSession, views: Collection[DatasetView]) -> set[str]:
    """Ids of the jobs that at some time read or wrote one of these, or were declared to."""
    members = [member for view in views for member in view.members]
    rows = session.read("read/dataset_jobs", ids=members)
    return {row[0] for row in (*rows, *session.read("read/declaring_jobs", ids=members))}


def jobs_without_lineage(
    session: ReadSession, views: Collection[DatasetView], instant: int, *, writing: bool
) -> set[tuple[DatasetView, str]]:
    """The ids of the jobs that write each and read nothing, or else read it and write nothing.

    No mapping stands for them. They count by their last event or, at a past instant, by any run until then.
    """
    if instant == FOREVER:
        statement = "read/list_loaders" if writing else "read/jobs_without_outputs"
    else:
        statement = "read/list_past_loaders" if writing else "read/list_past_readers"
    owners = {member: view for view in views for member in view.members}
    return {(owners[member], job) for member, job in session.read(statement, ids=list(owners), instant=instant)}


class Partition(NamedTuple):
    name: str
    written: int | None
    """When the last run that wrote it, and did not fail, ended."""
    read: int | None

    @property
    def position(self) -> tuple[int, str]:
        return -max(it for it in (self.written, self.read) if it is not None), self.name


def partitions(
    session: ReadSession, views: Iterable[DatasetView], instant: int
) -> Mapping[DatasetView, list[Partition]]:
    """Those that runs had written or read by then, the latest first."""

    def load(missing: list[DatasetView]) -> dict[DatasetView, list[Partition]]:
        owners = {member: view for view in missing for member in view.members}
        times: dict[DatasetView, dict[str, dict[bool, int]]] = {view: {} for view in missing}
        for member, name, wrote, ended in session.read("read/list_partitions", ids=list(owners), instant=instant):
            last = times[owners[member]].setdefault(name, {})
            last[wrote] = max(last.get(wrote, DAWN), ended)
        found = {
            view: [Partition(name, last.get(True), last.get(False)) for name, last in named.items()]
            for view, named in times.items()
        }
        return {view: sorted(each, key=lambda it: it.position) for view, each in found.items()}

    return session.cached(("partitions", instant), views, load)
