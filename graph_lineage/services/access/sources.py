"""Which sources are attached, and which one a dataset belongs to."""

from collections.abc import Iterable, Iterator

from graph_lineage.graph.read_catalog import sources_by_namespace
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.catalog import Source, host_rank
from graph_lineage.model.dataset import DatasetView
from graph_lineage.model.time import At, When
from graph_lineage.services.lineage.notices import Notice, dataset_notices, field_notices, some_names
from graph_lineage.services.lineage.traces import DatasetTrace, FieldTrace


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


def field_trace_notices(session: ReadSession, trace: FieldTrace) -> Iterator[Notice]:
    yield from field_notices(session, trace)
    yield from _detached(session, {field.dataset for field in trace.explored.depths}, trace.when)


def dataset_trace_notices(session: ReadSession, trace: DatasetTrace) -> Iterator[Notice]:
    yield from dataset_notices(session, trace)
    yield from _detached(session, trace.explored.depths, trace.when)


def _detached(session: ReadSession, views: Iterable[DatasetView], when: When) -> Iterator[Notice]:
    """One notice for each source that is detached at the instant, or by the end of the window."""
    instant = when.instant if isinstance(when, At) else when.end - 1
    gone = {source for source in sources_known_at(session, instant) if not source.is_attached(instant)}
    reached: dict[Source, list[str]] = {}
    for view in views if gone else ():
        if (source := source_of(session, view, instant)) and source in gone:
            reached.setdefault(source, []).append(view.name.name)
    for source, names in reached.items():
        yield Notice(
            "SOURCE_DETACHED",
            f"This lineage reaches {some_names(names)} in the source {source.name} ({source.namespace}), "
            "which is detached.",
        )
