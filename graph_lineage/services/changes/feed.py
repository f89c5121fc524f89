"""The changes in a window, for some datasets or for all.

Kinds that are not asked for cost nothing. Exposures cost two audits for each instant at which something changed, and
OVERDUE reads the recent writes of every dataset. The feed of everything also passes once over all intervals.
"""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace
from datetime import UTC, datetime
from functools import cached_property

from graph_lineage.graph.paging import Page, check_page_size, read_cursor, write_cursor
from graph_lineage.graph.read_history import recorded_span
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.dataset import DatasetView
from graph_lineage.model.time import DAWN, FOREVER, Window, to_instant
from graph_lineage.model.words import Words
from graph_lineage.services.changes.assertions import assertion_failures
from graph_lineage.services.changes.change import CONDITIONS, Change, ChangeKind
from graph_lineage.services.changes.exposures import exposure_changes
from graph_lineage.services.changes.failures import run_failures
from graph_lineage.services.changes.grants import grant_changes
from graph_lineage.services.changes.lineage import lineage_changes
from graph_lineage.services.changes.removals import detachments, drops
from graph_lineage.services.changes.schemas import schema_changes
from graph_lineage.services.changes.scope import Scope
from graph_lineage.services.changes.writes import write_changes
from graph_lineage.util.clock import DAY

_FINDERS: dict[Callable[[Scope], Iterable[Change]], set[ChangeKind]] = {
    schema_changes: {ChangeKind.FIELD_ADDED, ChangeKind.FIELD_REMOVED, ChangeKind.TYPE_CHANGED},
    lineage_changes: {ChangeKind.LINEAGE_CHANGED, ChangeKind.SQL_CHANGED},
    drops: {ChangeKind.DATASET_DROPPED},
    detachments: {ChangeKind.SOURCE_DETACHED},
    run_failures: {ChangeKind.RUN_FAILED},
    assertion_failures: {ChangeKind.ASSERTION_FAILED},
    write_changes: {ChangeKind.SQL_CHANGED, ChangeKind.VOLUME_CHANGED, ChangeKind.OVERDUE},
    grant_changes: {ChangeKind.GRANT_CHANGED},
    exposure_changes: {ChangeKind.EXPOSURE_OPENED, ChangeKind.EXPOSURE_CLOSED},
}
_WIDENING = 8


def scope_of(
    session: ReadSession,
    window: Window,
    *,
    datasets: Iterable[DatasetView] | None = None,
    kinds: Iterable[ChangeKind] | None = None,
    sensitive_tags: Collection[str] = (),
    now: int | None = None,
    standing: bool = False,
) -> Scope:
    """None stands for all datasets, all kinds, and the clock's time."""
    views = None if datasets is None else frozenset(datasets)
    now = to_instant(datetime.now(UTC)) if now is None else now
    wanted = frozenset(ChangeKind if kinds is None else kinds)
    return Scope(session, window, views, wanted, now, sensitive_tags, standing)


def find(scope: Scope) -> list[Change]:
    """Newest first. One that repeats is in every window that it reaches into, with the same id and time."""
    if scope.window.start == scope.window.end or scope.datasets == frozenset():
        return []
    found = (change for finder, kinds in _FINDERS.items() if kinds & scope.kinds for change in finder(scope))
    wanted = (it for it in found if scope.datasets is None or not scope.datasets.isdisjoint(it.datasets))
    return sorted(filter(scope.takes, wanted), key=_position, reverse=True)


def _position(change: Change) -> tuple[int, str]:
    return change.time, change.id


class Feed:
    """Pages of the changes whose message, kind and names hold every word of a text."""

    def __init__(self, scope: Scope, text: str = "") -> None:
        self._scope, self._words = scope, Words.of(text)

    @cached_property
    def total(self) -> int:
        return len(self._matching(self._scope))

    def page(self, first: int, after: str | None) -> Page[Change]:
        cursor = tuple(read_cursor(after, FOREVER, ""))
        found: list[Change] = []
        for change in self._from(cursor[0]) if check_page_size(first) else ():
            if _position(change) < cursor:
                found.append(change)
            if len(found) > first:
                return Page(found[:first], write_cursor(*_position(found[first - 1])))
        return Page(found)

    def _from(self, latest: int) -> Iterator[Change]:
        """Newest first, from ever longer slices of the window, so that a page does not pay for all of history."""
        scope, window = self._scope, self._scope.window
        if views := scope.datasets:
            earliest, newest = min(it.first_seen for it in views), max(it.last_seen for it in views)
        else:
            earliest, newest = recorded_span(scope.session)
        # What began before the window comes with the first slice of it.
        end, length = min(window.end, max(window.start, latest) + 1), DAY
        while end > window.start:
            start = min(end, newest) - length
            start = window.start if start <= max(window.start, earliest, DAWN) else start
            # What repeats or lasts is counted up to the end of the whole window.
            found = [
                *self._matching(replace(scope, window=Window(start, end), kinds=scope.kinds - CONDITIONS)),
                *self._matching(replace(scope, window=Window(start, window.end), kinds=scope.kinds & CONDITIONS)),
            ]
            begun = (it for it in found if it.time < end and (it.time >= start or start == window.start))
            yield from sorted(begun, key=_position, reverse=True)
            end, length = start, length * _WIDENING

    def _matching(self, scope: Scope) -> list[Change]:
        found = find(scope)
        if not self._words:
            return found
        jobs = scope.session.jobs(each.job for each in found if each.job)
        return [it for it in found if self._words.match(*_searched(it), jobs[it.job].name if it.job else "")]


def _searched(change: Change) -> list[str]:
    members = (member.name for view in change.datasets for member in view.members.values())
    names = (part for each in members for part in (each.namespace, each.name))
    return [change.message, change.kind.value, *names, *(it.label for it in change.fields)]
