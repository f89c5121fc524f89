"""One query's reads of the graph, and the copy of what was read that queries share until the next write."""

import time
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple, TypeVar

from graph_lineage.graph import meta, read_nodes
from graph_lineage.graph.describer import Describer
from graph_lineage.graph.engine import Engine, Rows, until_visible
from graph_lineage.graph.read_names import find_names
from graph_lineage.graph.timed_reads import Reads, TimedReads
from graph_lineage.model.catalog import Job
from graph_lineage.model.dataset import DatasetView
from graph_lineage.model.mappings import StoredMapping
from graph_lineage.model.names import DatasetName

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")

CACHE_BYTES = 260_000_000
_BYTES_FOR_EACH_ITEM = 700
_SETTLING_SECONDS = 0.25
"""Neo4j makes a commit visible piece by piece, so what is read just after one is not shared."""


@dataclass
class _Cache:
    """It pays on the benchmark's row for a trace with one run a job, which is several times slower without it."""

    token: str = ""
    since: float = field(default_factory=time.monotonic)
    tables: dict[Hashable, dict[Any, Any]] = field(default_factory=dict)
    items: int = 0


class Revision(NamedTuple):
    """A session sees every write up to this version whole."""

    epoch: str
    version: int


class Reader:
    def __init__(self, engine: Engine, cache_bytes: int = CACHE_BYTES) -> None:
        self._engine = engine
        self._most_items = cache_bytes // _BYTES_FOR_EACH_ITEM
        self._cache = _Cache()
        self._views: dict[Hashable, Any] = {}

    def session(self, timeout: float | None = None, *, light: bool = False, views: bool = True) -> "ReadSession":
        """For one query. It sees every write that was committed before this call.

        Without `views`, a query that needs a materialized view is left to the process that keeps them.
        """
        return self._session(TimedReads(self._engine, timeout, light=light), views=views)

    def background_session(self, go_on: Callable[[], bool]) -> "ReadSession":
        """It has no time limit, but times out once it may not `go_on`."""
        return self._session(TimedReads(self._engine, None, go_on=go_on), views=True)

    def _session(self, reads: Reads, *, views: bool) -> "ReadSession":
        found, cache = meta.require(meta.checked(reads.read("read/meta"))), self._cache
        if found.token != cache.token:
            cache = self._cache = _Cache(found.token)
        elif cache.items > self._most_items:
            cache = self._cache = _Cache(found.token, cache.since)
        settling = self._engine.remote and time.monotonic() < cache.since + _SETTLING_SECONDS
        revision = Revision(found.epoch, found.version - 1 if settling else found.version)
        kept = self._views if views else None
        return ReadSession(reads, _Cache() if settling else cache, revision, kept, scans=not self._engine.remote)


class ReadSession:
    """For one thread. Each dataset, field, job and mapping is one object throughout, so they compare by identity."""

    def __init__(
        self, reads: Reads, cache: _Cache, revision: Revision, views: dict[Hashable, Any] | None, *, scans: bool
    ) -> None:
        self._reads, self._cache, self.revision = reads, cache, revision
        self.views = views
        """Those of `graph.materialized`, which outlast writes."""
        self.time_left = reads.time_left
        self.scans = scans
        """Whether a read costs about as much for a few nodes as for many, as on the embedded engine."""
        self.stale = False
        """Whether events acknowledged before the query were still on their way into the graph."""
        self._own_tables: dict[Hashable, dict[Any, Any]] = {}
        self.describer = Describer(self)

    def read(self, statement: str, /, **parameters: Any) -> Rows:
        rows = self._reads.read(statement, **parameters)
        self.count(len(rows))
        return rows

    def through(self, wrap: Callable[[Reads], Reads] = lambda reads: reads) -> "ReadSession":
        """Another session within the same time limit, for a view of the graph. It shares nothing that was read."""
        session = ReadSession(wrap(self._reads), _Cache(), self.revision, {}, scans=self.scans)
        session.stale = self.stale
        return session

    def count(self, items: int) -> None:
        """Towards the cache's limit, for what a row holds many of."""
        self._cache.items += items

    def cached(
        self, table: Hashable, keys: Iterable[Key], load: Callable[[list[Key]], Mapping[Key, Value]]
    ) -> Mapping[Key, Value]:
        """Load those that are missing, and give the whole table. Other threads add to it, so do not iterate over it."""
        held: dict[Key, Value] = self._cache.tables.get(table) or self._cache.tables.setdefault(table, {})
        if missing := [key for key in keys if key not in held]:
            self.count(len(missing))
            for key, value in load(list(dict.fromkeys(missing))).items():
                held.setdefault(key, value)
        return held

    def has_cached(self, table: Hashable) -> bool:
        return bool(self._cache.tables.get(table))

    def cached_for_query(
        self, table: Hashable, keys: Iterable[Key], load: Callable[[list[Key]], Mapping[Key, Value]]
    ) -> Mapping[Key, Value]:
        """Like `cached`, for what is not worth sharing with other queries."""
        held: dict[Key, Value] = self._own_tables.setdefault(table, {})
        if missing := [key for key in keys if key not in held]:
            held.update(load(list(dict.fromkeys(missing))))
        return held

    def once(self, name: Hashable, load: Callable[[], Value]) -> Value:
        return self.cached(name, [name], lambda _: {name: load()})[name]

    def datasets(self, ids: Iterable[str]) -> Mapping[str, DatasetView]:
        """By the id of any of their names. These ids came from the graph, so one that is missing is only late."""
        return _all_found(self.find_datasets, ids)

    def find_datasets(self, ids: Iterable[str]) -> Mapping[str, DatasetView]:
        return self.cached("datasets", ids, partial(read_nodes.load_datasets, self))

    def dataset(self, name: DatasetName) -> DatasetView | None:
        found = find_names(self, [name]).get(name)
        return self.find_datasets([found])[found] if found else None

    def jobs(self, ids: Iterable[str]) -> Mapping[str, Job]:
        return _all_found(self.find_jobs, ids)

    def find_jobs(self, ids: Iterable[str]) -> Mapping[str, Job]:
        return self.cached("jobs", ids, partial(read_nodes.load_jobs, self))

    def find_mappings(self, ids: Iterable[str]) -> Mapping[str, StoredMapping]:
        return self.cached("mappings", ids, partial(read_nodes.load_mappings, self))


def _all_found(find: Callable[[list[str]], Mapping[str, Value]], ids: Iterable[str]) -> Mapping[str, Value]:
    wanted, tries = list(ids), until_visible()
    while True:
        next(tries)
        found = find(wanted)
        if all(each in found for each in wanted):
            return found
