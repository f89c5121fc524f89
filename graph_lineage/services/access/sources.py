"""Which sources are attached, and which one a dataset belongs to."""

from graph_lineage.graph.read_catalog import sources_by_namespace
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.catalog import Source, database_of, host_of, host_rank
from graph_lineage.model.dataset import DatasetView


def sources_known_at(session: ReadSession, instant: int) -> list[Source]:
    return [
        each for sources in sources_by_namespace(session).values() for each in sources if each.first_seen <= instant
    ]


def source_of(session: ReadSession, view: DatasetView, instant: int) -> Source | None:
    """Of the sources that host its names, one that a name starts with, and then an attached one."""
    hosts = []
    for namespace, name in (view.name, *view.aliases):
        sources = {each.name: each for each in sources_by_namespace(session).get(namespace, ())}
        attached = {alias: each.is_attached(instant) for alias, each in sources.items()}
        databases = {alias: database_of(each.uri) for alias, each in sources.items()}
        if (host := host_of(attached, databases, name)) is not None:
            hosts.append((host_rank(host, attached[host], name, databases[host]), sources[host]))
    return max(hosts, key=lambda each: each[0])[1] if hosts else None
