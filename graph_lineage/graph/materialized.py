"""Materialized views: a value for each dataset, which a query brings up to date with the writes since the last one.

Without them, each figure about the whole graph on the benchmark's dashboard takes seconds or minutes after every event.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from typing import Any, Generic, NamedTuple, TypeVar

from graph_lineage.graph import meta
from graph_lineage.graph.engine import Rows
from graph_lineage.graph.reader import ReadSession
from graph_lineage.graph.timed_reads import Reads
from graph_lineage.model.names import id_prefix
from graph_lineage.util.runtime import collect_between_parts

Value = TypeVar("Value")
_Load = Callable[[ReadSession, list[str]], Mapping[str, Value]]

_DATASETS_AT_ONCE = 2_000
_SMALLEST_GROUP, _SMALLEST_GROUP_OF_SCANS, _LARGEST_GROUP = 8, 64, 512
_MUCH_OVERLAP = 0.7
_LOADS_OF_NAMES = ("read/datasets", "read/members", "read/claims")


class Part(NamedTuple, Generic[Value]):
    """What was worked out for some dataset names."""

    ids: Iterable[str]
    values: Mapping[str, Value]
    """For those of them that have one."""
    reached: frozenset[str] = frozenset()
    """The `id_prefix` of each dataset that they rest on, unless those are only their own and the adjacent ones."""


class _View(NamedTuple):
    """Never changed once stored, since threads share it."""

    epoch: str
    version: int
    values: dict[str, Any]
    reached: dict[str, frozenset[str]]
    outdated: set[str]


def materialized(
    session: ReadSession, name: Hashable | None, work_out: Callable[[list[str]], Iterable[Part[Value]]]
) -> Mapping[str, Value]:
    """`work_out` gets all the names of each dataset that may have another value now. With no `name`, nothing is kept.

    A query that runs out of time leaves its finished parts to the next.
    """
    (epoch, version), old = session.revision, session.views.get(name)
    # A view is ahead of this query if a later query made it, or else if the graph was restored.
    if old and old.epoch == epoch and (old.version <= version or old.version <= _latest_version(session)):
        touched = _touched_since(session, old.version)
        prefixes = set(map(id_prefix, touched))
        outdated = old.outdated | touched | {each for each, it in old.reached.items() if not it.isdisjoint(prefixes)}
        values, reached = dict(old.values), dict(old.reached)
        for each in outdated:
            values.pop(each, None)
            reached.pop(each, None)
    else:
        outdated, values, reached = {row[0] for row in session.read("read/list_every_dataset_id")}, {}, {}
    try:
        for part in work_out(list(outdated)):
            values.update(part.values)
            reached.update((each, part.reached) for each in part.ids if part.reached)
            outdated.difference_update(part.ids)
            collect_between_parts()
        outdated = set()
    finally:
        if name is not None:
            session.views[name] = _View(epoch, version, values, reached, outdated)
    return values


def in_parts(
    load: Callable[[list[str]], Iterable[tuple[str, Value]]],
) -> Callable[[list[str]], Iterator[Part[Value]]]:
    """For values that rest only on their own dataset and the adjacent ones."""

    def work_out(ids: list[str]) -> Iterator[Part[Value]]:
        for start in range(0, len(ids), _DATASETS_AT_ONCE):
            some = ids[start : start + _DATASETS_AT_ONCE]
            yield Part(some, dict(load(some)))

    return work_out


def in_groups(session: ReadSession, ids: list[str], load: _Load[Value]) -> Iterator[Part[Value]]:
    """For values that rest on whatever `load` asks about. The datasets of a group are worked out again together.

    So groups are small. They grow only while each reaches mostly what the last did, which they would read again.
    """
    smallest = _SMALLEST_GROUP_OF_SCANS if session.scans else _SMALLEST_GROUP
    start, size, last = 0, smallest, frozenset[str]()
    while some := ids[start : start + size]:
        yield (part := _recorded(session, some, load))
        overlaps = len(part.reached & last) > _MUCH_OVERLAP * len(part.reached)
        start, size, last = start + size, min(4 * size, _LARGEST_GROUP) if overlaps else smallest, part.reached


def _recorded(session: ReadSession, ids: list[str], load: _Load[Value]) -> Part[Value]:
    recorder = _Recorder(session)
    own = session.through(lambda _: recorder)
    values, views = load(own, ids), own.datasets(ids)
    names = {name for each in ids for name in views[each].members}
    return Part(names, values, recorder.reached.union(map(id_prefix, names)))


def _latest_version(session: ReadSession) -> int:
    return meta.require(meta.checked(session.read("read/meta"))).version


def _touched_since(session: ReadSession, version: int) -> set[str]:
    """With the neighbours of those that changed: a new edge or field can give them a new way on."""
    rows = session.read("read/list_touched", version=version)
    changed = _with_aliases(session, [row for row in rows if row[2]])
    return _with_aliases(session, [*rows, *session.read("read/adjacent_datasets", ids=list(changed))])


def _with_aliases(session: ReadSession, rows: Rows) -> set[str]:
    members = session.read("read/members", ids=list({row[1] for row in rows if row[1]}))
    return {*(row[0] for row in rows), *(member for _, member in members)}


class _Recorder:
    """Reads that note the datasets that are asked about, or whose fields are.

    To load a dataset's names and fields does not count, or every search would rest on the tables that all jobs join.
    """

    def __init__(self, reads: Reads) -> None:
        self._reads = reads
        self.time_left = reads.time_left
        self._loaded: set[str] = set()
        self._asked: set[str] = set()

    def read(self, statement: str, /, **parameters: Any) -> Rows:
        noted = self._loaded if statement in _LOADS_OF_NAMES else self._asked
        noted.update(map(id_prefix, parameters.get("ids", ())))
        return self._reads.read(statement, **parameters)

    @property
    def reached(self) -> frozenset[str]:
        return frozenset(self._asked & self._loaded)
