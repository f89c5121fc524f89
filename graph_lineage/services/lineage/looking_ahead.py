"""Fetches what a trace is likely to need in a few round trips, rather than in a few for each hop."""

from collections.abc import Callable, Iterable

from graph_lineage.graph.reader import ReadSession
from graph_lineage.graph.timing import mappings_in_force
from graph_lineage.model.dataset import DatasetView
from graph_lineage.model.time import When
from graph_lineage.services.lineage.traversal import Reach
from graph_lineage.services.lineage.walker import Direction

_FEWEST_HOPS = 3
_MOST_DATASETS = 200

_Neighbours = Callable[[DatasetView], Iterable[str] | None]
"""The ids one hop on, or None if even those are not cached."""


def look_ahead(session: ReadSession, start: DatasetView, reach: Reach, when: When, *, fields: bool) -> None:
    """Only a matter of speed: the trace reads whatever this left out."""
    shallow = reach.depth is not None and reach.depth < _FEWEST_HOPS
    if not session.remote or shallow or start.derived.get("looked ahead") == (reach.direction, when, fields):
        return
    views = []
    if reach.direction is not Direction.FORWARD:
        views += _fetched(session, start, _sources, session.fetch_upstream)
    if reach.direction is not Direction.BACKWARD:
        views += _fetched(session, start, session.cached_readers, session.fetch_downstream)
    in_force = mappings_in_force(session, views, when)
    if fields:
        lineages = {each.mapping.lineage for found in in_force.values() for each in found.fields}
        schemas = {each for view in views for each in view.schema_ids[:1]}
        session.documents.fetch_ahead((lineages | schemas) - {""})
    start.derived["looked ahead"] = (reach.direction, when, fields)


def _sources(view: DatasetView) -> Iterable[str]:
    return (source for each in view.record.mappings.values() for source in each.mapping.inputs)


def _fetched(
    session: ReadSession, start: DatasetView, neighbours: _Neighbours, fetch: Callable[[set[str], int], None]
) -> list[DatasetView]:
    views, missing = _cached(session, start, neighbours)
    if missing:
        fetch(missing, _MOST_DATASETS)
        views, _ = _cached(session, start, neighbours)
    return views


def _cached(session: ReadSession, start: DatasetView, neighbours: _Neighbours) -> tuple[list[DatasetView], set[str]]:
    views, frontier = {start: None}, [start]
    missing: set[str] = set()
    while frontier and len(views) < _MOST_DATASETS:
        following: set[str] = set()
        for view in frontier:
            if (ids := neighbours(view)) is None:
                missing.update(view.members)
            else:
                following.update(ids)
        held = session.cached_datasets(following)
        missing.update(each for each in following if each not in held)
        frontier = list({held[each] for each in following if each in held} - views.keys())
        views.update(dict.fromkeys(frontier))
    return list(views)[:_MOST_DATASETS], missing
