"""Lists for callers that page by offset and want a total, where the rest of the product uses cursors."""

from collections.abc import Collection

from graph_lineage.graph.paging import LARGEST_PAGE
from graph_lineage.graph.read_runs import RunFilter, list_runs
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.catalog import Job, Run
from graph_lineage.model.dataset import DatasetView


def dataset_ids(session: ReadSession, namespace: str) -> list[str]:
    """By name. A dataset with several names in the namespace is listed once."""
    rows = session.read("read/list_dataset_ids", namespace=namespace)
    joined = session.datasets(dataset_id for dataset_id, _, links in rows if links)
    return list(dict.fromkeys(joined[dataset_id].id if links else dataset_id for dataset_id, _, links in rows))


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
