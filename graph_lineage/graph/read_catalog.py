"""Lists of namespaces, datasets, jobs, sources and roles."""

from collections.abc import Iterable, Iterator, Mapping

from graph_lineage.graph.datetimes import bounds, from_text, interval_from
from graph_lineage.graph.engine import Rows
from graph_lineage.graph.paging import LARGEST_PAGE, Page, check_page_size, read_cursor, write_cursor
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.catalog import Job, JobLinks, Source, SourceDetails
from graph_lineage.model.dataset import DatasetView, FieldView
from graph_lineage.model.names import DatasetName, role_id, tag_id
from graph_lineage.model.time import At


def list_namespaces(session: ReadSession) -> list[str]:
    return sorted({row[0] for row in session.read("read/list_namespaces")})


def _names_after(session: ReadSession, statement: str, namespace: str, name: str, after: list[str], first: int) -> Rows:
    cursor = {"afterNamespace": after[0], "afterName": after[1]}
    return session.read(statement, namespace=namespace, name=name, first=first, **cursor)


def list_datasets(
    session: ReadSession, namespace: str, name: str, first: int, after: str | None = None
) -> Page[DatasetView]:
    """An empty `namespace` or `name` matches all. A dataset with several names is listed once."""
    position = read_cursor(after, "", "")
    found: list[tuple[DatasetName, DatasetView]] = []
    while len(found) <= check_page_size(first):
        rows = _names_after(session, "read/list_datasets", namespace, name, position, first + 1)
        views = session.datasets(row[0] for row in rows)
        for dataset_id, *position in rows:
            view = views[dataset_id]
            matching = (
                each
                for each in (view.name, *view.aliases)
                if namespace in ("", each.namespace) and name in ("", each.name)
            )
            if next(matching, None) == (listed := DatasetName(*position)):
                found.append((listed, view))
        if len(rows) <= first:
            break
    more = 0 < first < len(found)
    return Page([view for _, view in found[:first]], write_cursor(*found[first - 1][0]) if more else None)


def every_dataset(session: ReadSession, namespace: str = "", at_once: int = LARGEST_PAGE) -> Iterator[DatasetView]:
    page = list_datasets(session, namespace, "", at_once)
    yield from page.items
    while page.next:
        page = list_datasets(session, namespace, "", at_once, page.next)
        yield from page.items


def list_unfed_views(session: ReadSession, namespaces: set[str], at: At) -> set[DatasetView]:
    return _in_namespaces(session, "read/list_unfed_views", namespaces, at)


def list_unread_outputs(session: ReadSession, namespaces: set[str], at: At) -> set[DatasetView]:
    return _in_namespaces(session, "read/list_unread_outputs", namespaces, at)


def _in_namespaces(session: ReadSession, statement: str, namespaces: set[str], at: At) -> set[DatasetView]:
    rows = session.read(statement, namespaces=sorted(namespaces), **bounds(at)) if namespaces else []
    views = session.datasets(row[0] for row in rows)
    return {views[row[0]] for row in rows}


def list_jobs(session: ReadSession, namespace: str, first: int, after: str | None = None) -> Page[Job]:
    rows = _names_after(
        session, "read/list_jobs", namespace, "", read_cursor(after, "", ""), check_page_size(first) + 1
    )
    jobs = session.jobs(row[0] for row in rows[:first])
    more = 0 < first < len(rows)
    return Page([jobs[row[0]] for row in rows[:first]], write_cursor(*rows[first - 1][1:]) if more else None)


def job_links(session: ReadSession, jobs: Iterable[Job]) -> Mapping[str, JobLinks]:
    """By the job's id."""

    def load(missing: list[str]) -> dict[str, JobLinks]:
        links = {each: JobLinks([], [], []) for each in missing}
        for job_id, side, other in session.read("read/job_links", ids=missing):
            links[job_id][side].append(other)
        return links

    return session.cached("job links", (job.id for job in jobs), load)


def sources_by_namespace(session: ReadSession) -> Mapping[str, list[Source]]:
    """Every source of any time, by name."""
    return session.once("sources", lambda: _sources(session))


def _sources(session: ReadSession) -> dict[str, list[Source]]:
    sources: dict[tuple[str, str], Source] = {}
    for namespace, name, uri, kind, seen, declared, since, until, *then in session.read("read/list_sources"):
        latest, times = (
            SourceDetails(uri or "", kind or ""),
            (from_text(seen), from_text(declared) if declared else None),
        )
        source = sources.setdefault((namespace, name), Source(namespace, name, latest, *times, {}))
        if since:
            source.attachments[interval_from(since, until)] = SourceDetails(*(each or "" for each in then))
    grouped: dict[str, list[Source]] = {}
    for (namespace, _), source in sorted(sources.items()):
        grouped.setdefault(namespace, []).append(source)
    return grouped


def list_tag_keys(session: ReadSession) -> list[str]:
    return session.once("tag keys", lambda: sorted(row[0] for row in session.read("read/list_tag_keys")))


def fields_tagged(session: ReadSession, key: str, value: str | None, at: At) -> list[FieldView]:
    rows = [
        row
        for row in session.read("read/tagged_fields", tag=tag_id(key), **bounds(at))
        if value in (None, row[2] or "")
    ]
    views = session.datasets(row[0] for row in rows)
    return [views[dataset_id].field(name) for dataset_id, name, _ in rows]


def list_roles(session: ReadSession, instant: int) -> dict[str, bool]:
    """Every role that ever held a grant, with whether it holds one at the instant."""
    return {name: bool(holds) for name, holds in sorted(map(tuple, session.read("read/list_roles", instant=instant)))}


def role_datasets(session: ReadSession, roles: Iterable[str]) -> Mapping[str, list[DatasetView]]:
    """By role, the datasets on which it holds or held a grant."""
    held: dict[str, list[DatasetView]] = session.held.setdefault("role datasets", {})
    missing = {role for role in roles if role not in held}
    rows = session.read("read/role_datasets", ids=[role_id(role) for role in missing])
    views = session.datasets(each for _, ids in rows for each in ids)
    held.update((role, []) for role in missing)
    held.update((role, sorted({views[each] for each in ids}, key=lambda view: view.name)) for role, ids in rows)
    return held
