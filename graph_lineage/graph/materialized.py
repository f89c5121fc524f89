"""Materialized views: a value for each dataset, which is brought up to date with the writes since it was last used.

Without them, each figure about the whole graph on the benchmark's dashboard takes seconds or minutes after every event.
"""

from collections.abc import Callable, Collection, Hashable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

from graph_lineage.graph import meta
from graph_lineage.graph.dependencies import Dependencies, Recorder, written_since
from graph_lineage.graph.reader import ReadSession
from graph_lineage.graph.timed_reads import TooHeavy
from graph_lineage.model.names import id_prefix
from graph_lineage.util.runtime import collect_between_parts

Value = TypeVar("Value")

MOST_VIEWS = 16
_DATASETS_AT_ONCE = 2_000
_SMALLEST_GROUP, _SMALLEST_GROUP_OF_SCANS, _LARGEST_GROUP = 8, 64, 512
_MUCH_OVERLAP = 0.7


class NeedsView(TooHeavy):
    """For the process that keeps the views."""


def every_dataset(session: ReadSession, among: Collection[str] | None) -> list[str]:
    return [row[0] for row in session.read("read/list_every_dataset_id")] if among is None else list(among)


@dataclass(frozen=True)
class View(Generic[Value]):
    """It outlasts the query that defined it, so its functions must use only the session that they are given."""

    name: Hashable | None
    """None for one that is not worth keeping, such as that of a past instant."""
    load: Callable[[ReadSession, list[str]], Mapping[str, Value]]
    """The values of those of these datasets that have one."""
    starts: Callable[[ReadSession, Collection[str] | None], list[str]] = every_dataset
    """The dataset names to load, with any that are near each other together. Given some, it may leave out the rest."""
    searches: bool = True
    """False if a value rests only on its own dataset and the adjacent ones."""


class _Part(NamedTuple):
    ids: Collection[str]
    values: Mapping[str, Any]
    dependencies: Dependencies | None = None


class _State(NamedTuple):
    """Never changed once stored, since threads share it."""

    view: View[Any]
    epoch: str
    version: int
    values: dict[str, Any]
    dependencies: dict[str, Dependencies]
    outdated: set[str]


def materialized(session: ReadSession, view: View[Value]) -> Mapping[str, Value]:
    """A query that runs out of time leaves its finished parts to the next."""
    if view.name is None:
        parts = _parts(session, view, view.starts(session, None))
        return {each: value for part in parts for each, value in part.values.items()}
    if session.views is None:
        raise NeedsView
    try:
        return _updated(session, session.views, view)
    except TooHeavy as error:
        raise NeedsView from error


def update_all(session: ReadSession) -> None:
    """For a process with nothing else to do, so that the next query need not. The smallest come first."""
    for state in sorted((session.views or {}).values(), key=_size):
        if state.outdated or (state.epoch, state.version) != session.revision:
            materialized(session, state.view)


def _updated(session: ReadSession, views: dict[Hashable, Any], view: View[Value]) -> Mapping[str, Value]:
    values: dict[str, Value] = {}
    dependencies: dict[str, Dependencies] = {}
    old: _State | None = views.get(view.name)
    if old and _can_follow(session, old):
        outdated = _outdated(session, old)
        starts = [each for each in view.starts(session, outdated) if each in outdated] if outdated else []
        values, dependencies = dict(old.values), dict(old.dependencies)
        for each in outdated:
            values.pop(each, None)
            dependencies.pop(each, None)
    else:
        starts = view.starts(session, None)
    left = set(starts)
    try:
        for part in _parts(session, view, starts):
            values.update(part.values)
            dependencies.update((each, part.dependencies) for each in part.ids if part.dependencies)
            left.difference_update(part.ids)
    finally:
        views[view.name] = _State(view, *session.revision, values, dependencies, left)
        if len(views) > MOST_VIEWS:
            views.pop(min(list(views.values()), key=_size).view.name, None)
    return values


def _size(state: _State) -> int:
    return len(state.values) + len(state.dependencies) + len(state.outdated)


def _can_follow(session: ReadSession, old: _State) -> bool:
    """A view is ahead of this query if a later query made it, or else if the graph was restored."""
    epoch, version = session.revision
    return old.epoch == epoch and (
        old.version <= version or old.version <= meta.require(meta.checked(session.read("read/meta"))).version
    )


def _outdated(session: ReadSession, old: _State) -> set[str]:
    written = written_since(session, old.version)
    touched, changed = (set(map(id_prefix, ids)) for ids in written)
    return old.outdated.union(
        written.touched.difference(old.dependencies),
        (
            each
            for each, (reached, timed) in old.dependencies.items()
            if not (reached.isdisjoint(changed) and timed.isdisjoint(touched))
        ),
    )


def _parts(session: ReadSession, view: View[Any], ids: list[str]) -> Iterator[_Part]:
    """Each is read through a session of its own, so that what it read is freed.

    A group's datasets are searched from again together, so groups are small. They grow only while each reaches mostly
    what the last did, which they would read again.
    """
    smallest = _SMALLEST_GROUP_OF_SCANS if session.scans else _SMALLEST_GROUP
    if not view.searches:
        smallest = _DATASETS_AT_ONCE
    elif view.name is None:
        smallest = _LARGEST_GROUP
    records = view.searches and view.name is not None
    start, size, last = 0, smallest, frozenset[str]()
    while some := ids[start : start + size]:
        part = _searched(session, some, view) if records else _Part(some, view.load(session.through(), some))
        yield part
        collect_between_parts()
        reached = part.dependencies.reached if part.dependencies else frozenset()
        overlaps = len(reached & last) > _MUCH_OVERLAP * len(reached)
        start, size, last = start + size, min(4 * size, _LARGEST_GROUP) if overlaps else smallest, reached


def _searched(session: ReadSession, ids: list[str], view: View[Any]) -> _Part:
    recorder = Recorder(session)
    values, datasets = view.load(recorder.session, ids), recorder.session.datasets(ids)
    names = {name for each in ids for name in datasets[each].members}
    return _Part(names, values, recorder.dependencies(names))
