"""Which sources are attached, and which one a dataset belongs to."""

from itertools import islice

from graph_lineage.graph.paging import check_page_size
from graph_lineage.graph.read_catalog import every_dataset, sources_by_namespace
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.catalog import Source, database_of, host_of, host_rank
from graph_lineage.model.dataset import DatasetView
from graph_lineage.model.names import DatasetName

_SMALLEST_PAGE = 500


def _sources_in(session: ReadSession, namespace: str, instant: int) -> list[Source]:
    """Once a source has been attached by name, those that facets merely mention are left out."""
    known = [each for each in sources_by_namespace(session).get(namespace, ()) if each.first_seen <= instant]
    return [each for each in known if each.is_declared(instant)] or known


def sources_known_at(session: ReadSession, instant: int) -> list[Source]:
    return [each for namespace in sources_by_namespace(session) for each in _sources_in(session, namespace, instant)]


def _host(session: ReadSession, name: DatasetName, instant: int) -> tuple[tuple[int, ...], Source] | None:
    """The source of one name, with how well it fits."""
    sources = {each.name: each for each in _sources_in(session, name.namespace, instant)}
    attached = {alias: each.attached_until(instant) for alias, each in sources.items()}
    databases = {alias: database_of(each.details_at(instant).uri) for alias, each in sources.items()}
    host = host_of(attached, databases, name.name)
    return None if host is None else (host_rank(host, attached[host], name.name, databases[host]), sources[host])


def source_of(session: ReadSession, view: DatasetView, instant: int) -> Source | None:
    """Of the sources that host its names, one that a name starts with, and then the one attached last."""
    hosts = [host for name in (view.name, *view.aliases) if (host := _host(session, name, instant))]
    return max(hosts, key=lambda each: each[0])[1] if hosts else None


def datasets_of(session: ReadSession, namespace: str, alias: str, instant: int, first: int) -> list[DatasetView]:
    """Those that were known by then, and whose names in the namespace belong to this source."""

    def belongs(view: DatasetView) -> bool:
        names = (each for each in (view.name, *view.aliases) if each.namespace == namespace)
        hosts = [host for name in names if (host := _host(session, name, instant))]
        return bool(hosts) and max(hosts, key=lambda each: each[0])[1].name == alias

    listed = every_dataset(session, namespace, max(check_page_size(first), _SMALLEST_PAGE))
    return list(islice((view for view in listed if view.first_seen <= instant and belongs(view)), first))
