"""Which sources are attached, and which one a dataset belongs to."""

from graph_lineage.graph.paging import Page
from graph_lineage.graph.read_catalog import sources_by_namespace
from graph_lineage.graph.read_pages import DatasetFilter, count_datasets, every_dataset, list_datasets
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.catalog import Source, database_of, host_of, host_rank
from graph_lineage.model.dataset import DatasetView
from graph_lineage.model.names import DatasetName
from graph_lineage.model.words import Words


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


class SourceDatasets:
    """Those that were known by then, and whose names in the source's namespace belong to it."""

    def __init__(self, session: ReadSession, namespace: str, alias: str, instant: int, words: Words) -> None:
        self._session, self._alias = session, alias
        self._wanted = DatasetFilter(namespace=namespace, words=words, instant=instant)

    def page(self, first: int, after: str | None = None) -> Page[DatasetView]:
        return list_datasets(self._session, self._wanted, first, after, self._belongs)

    def count(self) -> int:
        session, wanted = self._session, self._wanted
        if [each.name for each in _sources_in(session, wanted.namespace, wanted.instant)] == [self._alias]:
            return count_datasets(session, wanted)
        return sum(map(self._belongs, every_dataset(session, wanted)))

    def _belongs(self, view: DatasetView) -> bool:
        names = (each for each in (view.name, *view.aliases) if each.namespace == self._wanted.namespace)
        hosts = [host for name in names if (host := _host(self._session, name, self._wanted.instant))]
        return bool(hosts) and max(hosts, key=lambda each: each[0])[1].name == self._alias
