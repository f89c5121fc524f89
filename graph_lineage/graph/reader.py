"""Reads the graph through a bounded cache, which stays right whichever server writes."""

import threading
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeVar
from weakref import WeakMethod

from graph_lineage.graph import meta
from graph_lineage.graph.describing import Describer
from graph_lineage.graph.documents import DocumentCache, Documents
from graph_lineage.graph.engine import Engine, Rows, until_visible
from graph_lineage.graph.lease import LEASE_SECONDS
from graph_lineage.graph.packing import unpack
from graph_lineage.graph.timed_reads import TimedReads
from graph_lineage.model.dataset import DatasetView, views_of
from graph_lineage.model.memo import Memo
from graph_lineage.model.names import DatasetName
from graph_lineage.model.records import DatasetRecord, JobRecord

Held = TypeVar("Held")

CACHE_BYTES = 260_000_000
_SETTLING_SECONDS = 0.25
_BYTES_IN_MEMORY_PER_BYTE = 10


class _InUse:
    """Held by the cache and by each query that has the view. The last to let go frees it, with no collection."""

    __slots__ = ("view",)

    def __init__(self, view: DatasetView) -> None:
        self.view = view

    def __del__(self) -> None:
        self.view.release()


class Reader:
    def __init__(self, engine: Engine, role_prefix: str, journal_id: str = "", cache_bytes: int = CACHE_BYTES) -> None:
        self.engine = engine
        self._journal_id = journal_id
        self._lease = (0, 0.0)
        """The engine's count of commits when it was taken, and when it ends."""
        self.role_prefix = role_prefix
        self.views: Memo[str, _InUse] = Memo(cache_bytes * 4 // 10)
        self.jobs: Memo[str, JobRecord] = Memo(cache_bytes // 20)
        self.readers: Memo[str, list[str]] = Memo(cache_bytes // 20)
        self.documents: DocumentCache = Memo(cache_bytes // 2)
        self.lock = threading.Lock()
        self.generation = 0
        """Grows with every eviction. What was loaded across one may be stale, and is not cached."""
        self._seen = meta.Meta(0, "")
        self._look_again_at: float | None = None

    def session(self, timeout: float | None = None, *, light: bool = False) -> "ReadSession":
        """For one query. It sees every write that was committed before this call."""
        session = ReadSession(self, TimedReads(self.engine, timeout, light=light))
        commits, now = self.engine.commits, time.monotonic()
        leased_at, lease_ends = self._lease
        if commits == leased_at and now < lease_ends:
            return session
        rows = session.read("read/freshness")
        latest = meta.require(meta.checked([row[:3] for row in rows]))
        seen, due = self._seen, self._look_again_at
        if latest != seen or (due is not None and now >= due):
            self._catch_up(session, seen, latest)
        if rows[0][3] == self._journal_id:
            self._lease = (commits, now + LEASE_SECONDS)
        return session

    def _catch_up(self, session: "ReadSession", seen: meta.Meta, latest: meta.Meta) -> None:
        # Neo4j makes a commit visible record by record, so the last change seen is evicted once more, a little later.
        versions = range(seen.version, latest.version + 1)
        slots = (
            [meta.change_slot(each) for each in versions] if seen.token and len(versions) <= meta.CHANGE_SLOTS else []
        )
        changes = {row[0]: row[1:] for row in session.read("read/changes", ids=slots)}
        unbroken = bool(slots) and changes.keys() == set(versions) and changes[seen.version][0] == seen.token
        with self.lock:
            self.generation += 1
            caches: tuple[Memo[str, Any], ...] = (self.views, self.jobs, self.readers)
            for position, cache in enumerate(caches, start=1):
                if not unbroken:
                    cache.clear()
                for change in changes.values():
                    for changed in change[position] or ():
                        cache.discard(changed)
            self._look_again_at = time.monotonic() + _SETTLING_SECONDS if latest != seen else None
            self._seen = latest


class _Expected(dict[str, Held]):
    """Subscripting is for an id that the graph gave, so one that is missing is only late in coming into view."""

    def __init__(self, load: Callable[[list[str]], object]) -> None:
        self._load = WeakMethod(load)

    def __missing__(self, key: str) -> Held:
        for _ in until_visible():
            if load := self._load():
                load([key])
            if key in self:
                break
        return self[key]


class ReadSession:
    """One query's reading of the graph, for one thread. It holds what it loads, so objects keep their identity."""

    def __init__(self, reader: Reader, reads: TimedReads) -> None:
        self._reader = reader
        # Not methods: a session that its own parts pointed back to would stay in memory until the next collection.
        self.read, self.time_left, self.deadline = reads.read, reads.time_left, reads.deadline
        self.documents = Documents(reader.documents, self.read)
        self.describer = Describer(self.documents, self.read, reader.role_prefix)
        self.role_prefix = reader.role_prefix
        self.stale = False
        """Whether events acknowledged before the query were still on their way into the graph."""
        self.remote = reader.engine.remote
        self._views: dict[str, DatasetView] = _Expected(self.datasets)
        self._in_use: list[_InUse] = []
        self._jobs: dict[str, JobRecord] = _Expected(self.jobs)
        self.held: dict[Any, Any] = {}
        """For anything else that is loaded once for a whole query."""

    def datasets(self, ids: Iterable[str]) -> Mapping[str, DatasetView]:
        """Load these, and give every view that this query holds, by the id of any of its names."""
        held = self._views
        if missing := {each for each in ids if each not in held}:
            generation = self._reader.generation
            self.cached_datasets(missing)
            self._load_views([each for each in missing if each not in held], generation, {})
        return held

    def cached_datasets(self, ids: Iterable[str]) -> Mapping[str, DatasetView]:
        """Like `datasets`, but reads nothing."""
        held, cache = self._views, self._reader.views
        with self._reader.lock:
            for dataset_id in ids:
                cached = None if dataset_id in held else cache.get(dataset_id)
                if cached is None:
                    continue
                members = cached.view.members
                # A change to one name evicts only that name, and the whole view is stale.
                if len(members) == 1 or all(cache.get(each) is cached for each in members):
                    self._in_use.append(cached)
                    for member in members:
                        held.setdefault(member, cached.view)
        return held

    def cached_readers(self, view: DatasetView) -> list[str] | None:
        known = [self._reader.readers.get(member) for member in view.members]
        return None if None in known else [each for outputs in known for each in outputs or ()]

    def fetch_upstream(self, ids: Iterable[str], most: int) -> None:
        generation = self._reader.generation
        self._take_records(self.read("read/upstream", ids=list(ids)[:most], first=most), generation)

    def fetch_downstream(self, ids: Iterable[str], most: int) -> None:
        generation = self._reader.generation
        rows = self.read("read/downstream", ids=list(ids)[:most], first=most)
        self._cache_readers({row[0]: sorted(row[2]) for row in rows}, generation)
        self._take_records(rows, generation)

    def _take_records(self, rows: Rows, generation: int) -> None:
        fetched = {row[0]: row[1] for row in rows}
        held = self.cached_datasets(fetched)
        self._load_views([each for each in fetched if each not in held], generation, fetched)

    def _cache_readers(self, outputs: dict[str, list[str]], generation: int) -> None:
        self._cache(self._reader.readers, generation, [(key, ids, 250 + 90 * len(ids)) for key, ids in outputs.items()])

    def _load_views(self, ids: list[str], generation: int, fetched: dict[str, bytes]) -> None:
        weights: dict[str, int] = {}

        def load(wanted: Sequence[str]) -> dict[str, DatasetRecord]:
            rows = self.read("read/datasets", ids=[each for each in wanted if each not in fetched])
            fetched.update((row[0], row[1]) for row in rows)
            contents = {each: unpack(fetched[each]) for each in wanted if each in fetched}
            weights.update((each, 3000 + _BYTES_IN_MEMORY_PER_BYTE * len(text)) for each, text in contents.items())
            return {each: DatasetRecord.decode(text) for each, text in contents.items()}

        if views := views_of(ids, load):
            for dataset_id, view in views.items():
                self._views.setdefault(dataset_id, view)
            in_use = {view: _InUse(view) for view in set(views.values())}
            self._in_use += in_use.values()
            entries = [(key, in_use[view], weights[key]) for key, view in views.items()]
            self._cache(self._reader.views, generation, entries)

    def _cache(self, cache: Memo[str, Any], generation: int, entries: Iterable[tuple[str, Any, int]]) -> None:
        with self._reader.lock:
            if generation == self._reader.generation:
                for entry in entries:
                    cache.put(*entry)

    def dataset(self, name: DatasetName) -> DatasetView | None:
        if found := self.datasets([name.id]).get(name.id):
            return found
        lowered = DatasetName(name.namespace, name.name.lower()).id
        found = self.datasets([lowered]).get(lowered) if lowered != name.id else None
        return found if found and found.record.ignores_case else None

    def readers(self, views: Iterable[DatasetView]) -> dict[DatasetView, list[DatasetView]]:
        """The datasets that each of these feeds, or ever fed."""
        reader, wanted = self._reader, list(views)
        with reader.lock:
            generation = reader.generation
            known = {member: reader.readers.get(member) for view in wanted for member in view.members}
        loaded: dict[str, list[str]] = {member: [] for member, outputs in known.items() if outputs is None}
        if loaded:
            loaded.update((member, sorted(outputs)) for member, outputs in self.read("read/readers", ids=list(loaded)))
            self._cache_readers(loaded, generation)
        fed = {member: outputs or loaded.get(member, []) for member, outputs in known.items()}
        held = self.datasets(output for outputs in fed.values() for output in outputs)
        return {
            view: list(dict.fromkeys(held[each] for member in view.members for each in fed[member] if each in held))
            for view in wanted
        }

    def jobs(self, ids: Iterable[str]) -> Mapping[str, JobRecord]:
        """Load these, and give every job that this query holds."""
        held, reader = self._jobs, self._reader
        missing = {each for each in ids if each not in held}
        if missing:
            with reader.lock:
                generation = reader.generation
                held.update((each, record) for each in missing if (record := reader.jobs.get(each)))
            contents = {
                each: unpack(packed) for each, packed in self.read("read/jobs", ids=list(missing - held.keys()))
            }
            held.update((each, JobRecord.decode(content)) for each, content in contents.items())
            self._cache(
                reader.jobs, generation, [(key, held[key], 1000 + 5 * len(each)) for key, each in contents.items()]
            )
        return held
