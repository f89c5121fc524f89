"""The SQL behind an edge: that of the last run or definition that made it, at the time asked for."""

from collections.abc import Iterable, Iterator

from graph_lineage.graph.read_sql import stated_sql
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.mappings import StoredMapping
from graph_lineage.model.time import When
from graph_lineage.services.lineage.edges import Edge
from graph_lineage.services.lineage.nesting import shown
from graph_lineage.services.lineage.nodes import time_of

Writes = Iterable[tuple[StoredMapping, When]]
"""Mappings, each with the time at which it counts."""


def writes_behind(edges: Iterable[Edge], when: When) -> Iterator[tuple[StoredMapping, When]]:
    for edge in edges:
        for hop in edge.hops:
            yield hop.mapping, time_of(hop.near if shown(hop.near) is edge.target else hop.far, when)


def load_sql(session: ReadSession, writes: Writes) -> None:
    by_time: dict[When, list[StoredMapping]] = {}
    for mapping, when in writes:
        by_time.setdefault(when, []).append(mapping)
    for when, mappings in by_time.items():
        stated_sql(session, mappings, when)


def last_sql(session: ReadSession, writes: Writes) -> str | None:
    return max(stated_sql(session, [mapping], when)[mapping] for mapping, when in writes).query or None
