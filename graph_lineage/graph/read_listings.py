"""Lists by name, and for callers that page by offset and want a total."""

from collections.abc import Collection

from graph_lineage.graph.paging import LARGEST_PAGE, Page, read_cursor, write_cursor
from graph_lineage.graph.read_catalog import list_namespaces
from graph_lineage.graph.read_names import find_names
from graph_lineage.graph.read_runs import RunFilter, list_runs
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.catalog import Job, Run
from graph_lineage.model.dataset import DatasetView
from graph_lineage.model.names import DatasetName


def dataset_ids(session: ReadSession, namespace: str) -> list[str]:
    """By name. A dataset with several names in the namespace is listed once."""
    rows = session.read("read/list_dataset_ids", namespace=namespace)
    joined = session.datasets(dataset_id for dataset_id, _, links in rows if links)
    return list(dict.fromkeys(joined[dataset_id].id if links else dataset_id for dataset_id, _, links in rows))


def datasets_spelled(
    session: ReadSession, namespace: str, name: str, first: int, after: str | None
) -> Page[DatasetView]:
    """Those that the name would find, in the namespace or in any."""
    found = find_names(
        session, (DatasetName(it, name) for it in ([namespace] if namespace else list_namespaces(session)))
    )
    views = session.datasets(found.values())
    asked_as = {views[found[each]]: each for each in sorted(found, reverse=True)}
    position = DatasetName(*read_cursor(after, "", ""))
    rest = sorted((view for view, each in asked_as.items() if each > position), key=asked_as.__getitem__)
    return Page(rest[:first], write_cursor(*asked_as[rest[first - 1]]) if 0 < first < len(rest) else None)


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
