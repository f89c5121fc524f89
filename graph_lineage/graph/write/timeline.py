"""A timeline in the graph: small pages that tile time, each with the state in which it starts.

A new entry changes one page. The next page is folded again only if the state at its start has changed.
"""

from bisect import bisect_left, bisect_right, insort
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, NamedTuple

import msgspec

from graph_lineage.model import validity
from graph_lineage.model.statements import Topic
from graph_lineage.model.time import DAWN, FOREVER
from graph_lineage.model.timelines import Entry, Interval, Rule, Statement, entry_of, fold, merged

_MOST_ENTRIES = 32

_RULES: dict[str, tuple[Rule[Any], type[msgspec.Struct]]] = {
    Topic.SCHEMA: (validity.schema_rule, validity.Described),
    Topic.TAGS: (validity.tags_rule, validity.Described),
    Topic.ROLES: (validity.roles_rule, validity.Described),
    Topic.LIFECYCLE: (validity.lifecycle_rule, validity.Lifecycle),
    Topic.LANE: (validity.lane_rule, validity.Lane),
}

Steps = list[tuple[int, Any]]
"""Instants, each with the state from then on."""


class PageRow(NamedTuple):
    since: int = DAWN
    until: int = FOREVER
    state: str = "{}"
    entries: str = "[]"


class _Repeated(msgspec.Struct):
    statement: Statement
    stamps: list[int]
    runs: list[str]


_decode_entries = msgspec.json.Decoder(list[_Repeated]).decode


@dataclass(slots=True)
class _Page:
    since: int
    until: int
    state: Any
    entries: list[Entry]
    stored_entries: list[Entry]
    changed_from: int = FOREVER
    forced: bool = False
    """What follows from it may have changed even if its entries have not."""
    steps: Steps | None = None
    """Kept from `refold`, after which nothing changes."""


class Timeline:
    def __init__(self, owner: str, name: str, fetch: "Callable[[Timeline, int], None]") -> None:
        """`fetch` has to add the page that holds an instant."""
        self.owner, self.name, self.id, self.topic = owner, name, f"{owner} {name}", name.partition("/")[0]
        self._rule, self._state_type = _RULES.get(self.topic, (validity.latest_rule, validity.Latest))
        self._fetch = fetch
        self._pages: list[_Page] = []
        self.is_new = False
        self.barriers: Sequence[Timeline] = ()
        """Timelines whose entries count as this one's own."""

    def page_id(self, until: int = FOREVER) -> str:
        return self.id if until == FOREVER else f"{self.id} {until}"

    def add_page(self, row: PageRow) -> None:
        if not self.holds(row.since):
            entries = sorted(
                entry_of(stamp, each.statement, run)
                for each in _decode_entries(row.entries)
                for stamp, run in zip(each.stamps, each.runs, strict=True)
            )
            state = msgspec.json.decode(row.state, type=self._state_type)
            insort(self._pages, _Page(row.since, row.until, state, entries, entries[:]), key=lambda page: page.until)

    def holds(self, instant: int) -> _Page | None:
        place = bisect_right(self._pages, instant, key=lambda page: page.until)
        return self._pages[place] if place < len(self._pages) and self._pages[place].since <= instant else None

    def _page_at(self, instant: int) -> _Page:
        if (page := self.holds(instant)) is None:
            self._fetch(self, instant)
            if (page := self.holds(instant)) is None:
                raise KeyError(f"the graph lacks a page of the timeline {self.id}")
        return page

    def _pages_in(self, span: Interval) -> Iterator[_Page]:
        instant = span.start
        while instant < span.end:
            page = self._page_at(instant)
            yield page
            instant = page.until

    def entries(self, span: Interval) -> Iterator[Entry]:
        return (each for page in self._pages_in(span) for each in page.entries if span.start <= each.instant < span.end)

    def set(self, entry: Entry, present: bool) -> None:
        page = self._page_at(entry.instant)
        place = bisect_left(page.entries, entry)
        if present != (page.entries[place : place + 1] == [entry]):
            page.entries[place : place + (not present)] = [entry] * present
            page.changed_from = min(page.changed_from, entry.instant)

    def force(self, span: Interval) -> None:
        for page in self._pages_in(span):
            page.changed_from, page.forced = min(page.changed_from, max(span.start, page.since)), True

    def changed_instants(self) -> list[int]:
        changed = (set(page.entries) ^ set(page.stored_entries) for page in self._pages if page.changed_from < FOREVER)
        return sorted({each.instant for entries in changed for each in entries})

    def refold(self) -> list[Interval]:
        """Carry the changes forward until they make no difference, and give the spans in which they make one."""
        spans, place = [], 0
        while place < len(self._pages):
            page, place = self._pages[place], place + 1
            if page.changed_from == FOREVER:
                continue
            steps = page.steps = self._fold(page, page.entries)
            if page.forced or steps != self._fold(page, page.stored_entries):
                # One instant more, so that what held just before is known too.
                spans.append(Interval(max(DAWN, page.changed_from - 1), page.until))
                if page.until < FOREVER and (following := self._page_at(page.until)).state != steps[-1][1]:
                    following.state = steps[-1][1]
                    self.force(Interval(page.until, page.until + 1))
        return merged(spans)

    def steps(self, span: Interval) -> Steps:
        """The state at the span's start, and each change within it."""
        steps = [step for page in self._pages_in(span) for step in self._steps(page)]
        first = bisect_right(steps, span.start, key=lambda step: step[0])
        return [(span.start, steps[first - 1][1]), *(step for step in steps[first:] if step[0] < span.end)]

    def loaded_steps(self) -> Steps:
        """All its steps, if the pages that are not loaded change nothing."""
        return [(DAWN, self._state_type()), *(step for page in self._pages for step in self._steps(page))]

    def _steps(self, page: _Page) -> Steps:
        return page.steps or self._fold(page, page.entries)

    def _fold(self, page: _Page, entries: list[Entry]) -> Steps:
        if self.barriers:
            entries = sorted(
                (*entries, *(each for barrier in self.barriers for each in self._cuts(page, entries, barrier)))
            )
        return [(page.since, page.state), *fold(self._rule, page.state, entries)]

    def _cuts(self, page: _Page, entries: list[Entry], barrier: "Timeline") -> Iterator[Entry]:
        """The barrier's first entry after each of these. Its later ones would find nothing left to end."""
        instants = [each.instant for each in entries]
        since = page.since if page.state != self._state_type() else min(instants, default=FOREVER)
        while cut := next(barrier.entries(Interval(since, page.until)), None):
            yield cut
            following = bisect_left(instants, cut.instant)
            since = instants[following] + 1 if following < len(instants) else FOREVER

    def changed_pages(self) -> Iterator[tuple[PageRow, bool, bool]]:
        """Each with whether it is new, and whether the state changes in it. A page that has grown too long is split."""
        for page in self._pages:
            if page.entries == page.stored_entries and (self.is_new or not page.forced):
                continue
            parts: list[list[Entry]] = [page.entries] if len(page.entries) <= _MOST_ENTRIES else _split(page.entries)
            bounds = [page.since, *(part[0].instant for part in parts[1:]), page.until]
            steps = self._steps(page)
            for since, until, part in zip(bounds, bounds[1:], parts, strict=False):
                earlier = bisect_left(steps, since, key=lambda step: step[0])
                state = msgspec.json.encode(steps[earlier - 1][1] if earlier else page.state).decode()
                changes = any(since <= instant < until for instant, _ in steps[1:])
                yield PageRow(since, until, state, _encoded(part)), self.is_new or until != page.until, changes


def _split(entries: list[Entry]) -> list[list[Entry]]:
    """Into half-full parts, and never within an instant."""
    parts: list[list[Entry]] = [[]]
    for _, together in groupby(entries, lambda entry: entry.instant):
        if len(parts[-1]) >= _MOST_ENTRIES // 2:
            parts.append([])
        parts[-1] += together
    return parts


def _encoded(entries: list[Entry]) -> str:
    repeated: dict[Statement, _Repeated] = {}
    for _, stamp, statement, run in entries:
        alike = repeated.get(statement) or repeated.setdefault(statement, _Repeated(statement, [], []))
        alike.stamps.append(stamp)
        alike.runs.append(run)
    return msgspec.json.encode(list(repeated.values())).decode()
