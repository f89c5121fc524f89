"""One query's reads of the graph, and the copy of what was read that queries share until the next write."""

import time
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

import msgspec

from graph_lineage.graph import meta
from graph_lineage.graph.datetimes import from_text
from graph_lineage.graph.describer import Describer
from graph_lineage.graph.engine import Engine, Rows, until_visible
from graph_lineage.graph.read_names import find_names
from graph_lineage.graph.timed_reads import Reads, TimedReads
from graph_lineage.model.catalog import Job
from graph_lineage.model.claims import DatasetClaims
from graph_lineage.model.dataset import DatasetView, Member
from graph_lineage.model.errors import GraphChanged
from graph_lineage.model.mappings import Runs, StoredMapping
from graph_lineage.model.names import DatasetName
from graph_lineage.model.time import DAWN, FOREVER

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

    epoch: str = ""
    version: int = 0


class Reader:
    def __init__(self, engine: Engine, cache_bytes: int = CACHE_BYTES) -> None:
        self._engine = engine
        self._most_items = cache_bytes // _BYTES_FOR_EACH_ITEM
        self._cache = _Cache()
        self._views: dict[Hashable, Any] = {}

    def session(self, timeout: float | None = None, *, light: bool = False) -> "ReadSession":
        """For one query. It sees every write that was committed before this call."""
        reads = TimedReads(self._engine, timeout, light=light)
        found, cache = meta.require(meta.checked(reads.read("read/meta"))), self._cache
        if found.token != cache.token:
            cache = self._cache = _Cache(found.token)
        elif cache.items > self._most_items:
            cache = self._cache = _Cache(found.token, cache.since)
        settling = self._engine.remote and time.monotonic() < cache.since + _SETTLING_SECONDS
        revision = Revision(found.epoch, found.version - 1 if settling else found.version)
        session = ReadSession(reads, _Cache() if settling else cache, revision, self._views)
        session.scans = not self._engine.remote
        return session


class ReadSession:
    """For one thread. Each dataset, field, job and mapping is one object throughout, so they compare by identity."""

    def __init__(self, reads: Reads, cache: _Cache, revision: Revision, views: dict[Hashable, Any]) -> None:
        self._reads, self._cache, self.revision = reads, cache, revision
        self.views = views
        """Those of `graph.materialized`, which outlast writes."""
        self.time_left = reads.time_left
        self.scans = False
        """Whether a read costs about as much for a few nodes as for many, as on the embedded engine."""
        self.stale = False
        """Whether events acknowledged before the query were still on their way into the graph."""
        self._own_tables: dict[Hashable, dict[Any, Any]] = {}
        self.describer = Describer(self)

    def read(self, statement: str, /, **parameters: Any) -> Rows:
        rows = self._reads.read(statement, **parameters)
        self.count(len(rows))
        return rows

    def through(self, wrap: Callable[[Reads], Reads]) -> "ReadSession":
        """Another session within the same time limit, for a view of the graph. It shares nothing that was read."""
        session = ReadSession(wrap(self._reads), _Cache(), Revision(), {})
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
        return self.cached("datasets", ids, self._load_datasets)

    def dataset(self, name: DatasetName) -> DatasetView | None:
        found = find_names(self, [name]).get(name)
        return self.find_datasets([found])[found] if found else None

    def _load_datasets(self, ids: list[str]) -> dict[str, DatasetView]:
        rows = list(self.read("read/datasets", ids=ids))
        joined = [member for _, member in self.read("read/members", ids=list({row[1] for row in rows if row[1]}))]
        rows += self.read("read/datasets", ids=list(set(joined).difference(ids)))
        claims = {
            each: msgspec.json.decode(text, type=DatasetClaims) for each, text in self.read("read/claims", ids=joined)
        }
        groups: dict[str, dict[str, Member]] = {}
        for dataset_id, group, *details in sorted(rows, key=lambda row: row[0]):
            member = groups.setdefault(group or dataset_id, {})[dataset_id] = _member(*details)
            self.count(len(member.fields))

        def view_of(group: str) -> DatasetView:
            return DatasetView(groups[group], {each: claims[each] for each in groups[group] if each in claims})

        # By group first, so that two threads which load one dataset under two names agree on its view.
        views = self.cached("groups", groups, lambda missing: {group: view_of(group) for group in missing})
        if any(not members.keys() <= views[group].members.keys() for group, members in groups.items()):
            raise GraphChanged
        return {member: views[group] for group, members in groups.items() for member in members}

    def jobs(self, ids: Iterable[str]) -> Mapping[str, Job]:
        return _all_found(self.find_jobs, ids)

    def find_jobs(self, ids: Iterable[str]) -> Mapping[str, Job]:
        return self.cached(
            "jobs", ids, lambda missing: {row[0]: _job(*row) for row in self.read("read/jobs", ids=missing)}
        )

    def find_mappings(self, ids: Iterable[str]) -> Mapping[str, StoredMapping]:
        return self.cached(
            "mappings", ids, lambda missing: {row[0]: _mapping(row) for row in self.read("read/mappings", ids=missing)}
        )


def _all_found(find: Callable[[list[str]], Mapping[str, Value]], ids: Iterable[str]) -> Mapping[str, Value]:
    wanted, tries = list(ids), until_visible()
    while True:
        next(tries)
        found = find(wanted)
        if all(each in found for each in wanted):
            return found


def _member(namespace: str, name: str, first: str, last: str, annotated: str | None, *rest: Any) -> Member:
    kind, sub_type, description, preferred, ignores_case, renamed, case_collisions, flat, names, *described = rest
    times = (from_text(first), from_text(last), from_text(annotated) if annotated else DAWN)
    texts = (kind or "", sub_type or "", description or "")
    lists = (case_collisions or [], flat or [])
    fields = dict(zip(names or (), zip(*described, strict=True), strict=False))
    return Member(DatasetName(namespace, name), *times, *texts, preferred, ignores_case, renamed, *lists, fields)


def _job(job_id: str, namespace: str, name: str, first: str, last: str, description: str | None) -> Job:
    return Job(job_id, namespace, name, from_text(first), from_text(last), description or "")


def _mapping(row: Sequence[Any]) -> StoredMapping:
    details, (started, stated, ended, longest, open_since) = row[:-5], row[-5:]
    times = (from_text(started), from_text(stated), from_text(ended))
    return StoredMapping(Runs(*times, longest, from_text(open_since) if open_since else FOREVER), *details)
