"""Which sources are attached, and which one a dataset belongs to."""

from graph_lineage.graph.read_catalog import sources_by_namespace
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.catalog import Source, host_rank
from graph_lineage.model.dataset import DatasetView


def sources_known_at(session: ReadSession, instant: int) -> list[Source]:
    return [
        each for sources in sources_by_namespace(session).values() for each in sources if each.first_seen <= instant
    ]


def source_of(session: ReadSession, view: DatasetView, instant: int) -> Source | None:
    """The source that shares its namespace. Of several, an attached one, and then one that its name starts with."""
    by_namespace = sources_by_namespace(session)
    candidates = [
        (source, name.name) for name in (view.name, *view.aliases) for source in by_namespace.get(name.namespace, ())
    ]
    best = max(
        candidates,
        key=lambda each: host_rank(each[0].name, each[0].is_attached(instant), each[1]),
        default=None,
    )
    return best[0] if best else None
