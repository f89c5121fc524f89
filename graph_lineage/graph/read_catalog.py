"""Lists of namespaces, sources, tags and roles."""

from collections.abc import Iterable, Mapping

from graph_lineage.graph.datetimes import bounds, from_text, interval_from
from graph_lineage.graph.engine import Rows
from graph_lineage.graph.paging import Page, page_of
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.catalog import Job, JobLinks, Source, SourceDetails
from graph_lineage.model.dataset import DatasetView, FieldView
from graph_lineage.model.names import DatasetName, role_id, tag_id
from graph_lineage.model.time import At
from graph_lineage.model.words import Words


def list_namespaces(session: ReadSession) -> list[str]:
    return sorted({row[0] for row in session.read("read/list_namespaces")})


def list_unfed_views(session: ReadSession, namespaces: set[str], at: At) -> set[DatasetView]:
    return _in_namespaces(session, "read/list_unfed_views", namespaces, at)


def list_unread_outputs(session: ReadSession, namespaces: set[str], at: At) -> set[DatasetView]:
    return _in_namespaces(session, "read/list_unread_outputs", namespaces, at)


def _in_namespaces(session: ReadSession, statement: str, namespaces: set[str], at: At) -> set[DatasetView]:
    rows = session.read(statement, namespaces=sorted(namespaces), **bounds(at)) if namespaces else []
    views = session.datasets(row[0] for row in rows)
    return {views[row[0]] for row in rows}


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


def fields_tagged(session: ReadSession, key: str, at: At) -> list[FieldView]:
    rows = session.read("read/tagged_fields", tag=tag_id(key), **bounds(at))
    views = session.datasets(row[0] for row in rows)
    return [views[dataset_id].field(name) for dataset_id, name in rows]


def tagged_datasets(session: ReadSession, key: str, value: str | None, at: At) -> list[str]:
    """In the order of their names, the ids of those with a field that has the tag."""
    rows = session.read("read/tagged_datasets", tag=tag_id(key), **bounds(at))
    return [each for _, each in _by_shown_name(session, [row[1:] for row in rows if value in (None, row[0])])]


def list_roles(session: ReadSession, instant: int) -> dict[str, bool]:
    """Every role that ever held a grant, with whether it holds one at the instant."""

    def load() -> dict[str, bool]:
        rows = session.read("read/list_roles", instant=instant)
        return {name: bool(holds) for name, holds in sorted(map(tuple, rows))}

    return session.once(f"roles at {instant}", load)


def revoked_roles(session: ReadSession, instant: int) -> set[str]:
    """Those that had held a grant by then, and hold none."""

    def load() -> set[str]:
        known = {row[0] for row in session.read("read/list_known_roles", instant=instant)}
        return {role for role, holds in list_roles(session, instant).items() if role in known and not holds}

    return session.once(f"revoked roles at {instant}", load)


def granted_datasets(
    session: ReadSession, role: str, instant: int, words: Words, first: int, after: str | None
) -> tuple[Page[DatasetView], int]:
    """A page of those on which the role holds a grant then, and how many there are."""
    named = _by_shown_name(session, session.read("read/list_granted", role=role_id(role), instant=instant))
    matching = [each for each in named if words.match(*each[0])]
    page = page_of(matching, lambda each: each[0], first, after, ("", ""))
    views = session.datasets(each for _, each in page.items)
    return Page([views[each] for _, each in page.items], page.next), len(matching)


def governed_datasets(session: ReadSession, at: At) -> list[tuple[DatasetName, str]]:
    """In order, the name and the id of each that had carried a role tag by then."""
    return session.once(
        f"governed at {at.instant}", lambda: _by_shown_name(session, session.read("read/list_governed", **bounds(at)))
    )


def _by_shown_name(session: ReadSession, rows: Rows) -> list[tuple[DatasetName, str]]:
    """Each dataset once, with its id. Only those with several names have to be loaded for that."""
    joined = session.datasets(each for each, group, *_ in rows if group)
    return sorted(
        {(joined[each].name, joined[each].id) if group else (DatasetName(*name), each) for each, group, *name in rows}
    )


def role_datasets(session: ReadSession, roles: Iterable[str]) -> Mapping[str, list[DatasetView]]:
    """By role, the datasets on which it holds or held a grant."""

    def load(missing: list[str]) -> dict[str, list[DatasetView]]:
        rows = session.read("read/role_datasets", ids=list(map(role_id, missing)))
        views = session.datasets(each for _, ids in rows for each in ids)
        found = {role: sorted({views[each] for each in ids}, key=lambda view: view.name) for role, ids in rows}
        return {role: found.get(role, []) for role in missing}

    return session.cached_for_query("role datasets", roles, load)
