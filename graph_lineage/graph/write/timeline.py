"""A timeline in the graph: small pages that tile time, each with the state in which it starts.

A new entry changes one page. The next page is folded again only if the state at its start has changed.
"""

from bisect import bisect_left, bisect_right, insort
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, groupby, islice, pairwise
from typing import Any, NamedTuple

import msgspec

from graph_lineage.model.statements import Topic
from graph_lineage.model.time import DAWN, FOREVER
from graph_lineage.model.timelines import Entry, Interval, Rule, Statement, entry_of, fold, merged
from graph_lineage.model.validity import Flag
from graph_lineage.model.validity.lanes import Lane

_MOST_ENTRIES = 56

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
    """Each as its distance from the one before."""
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
    invalidated: bool = False
    """What follows from it may have changed even if its entries have not."""
    steps: Steps | None = None
    """Kept from `refold`, after which nothing changes."""


class Timeline:
    def __init__(
        self, owner: str, name: str, rule: Rule[Any], state_type: type, fetch: "Callable[[Timeline, int], None]"
    ) -> None:
        """`fetch` has to add the page that holds an instant."""
        self.owner, self.name, self.id, self.topic = owner, name, f"{owner} {name}", name.partition("/")[0]
        self._rule, self._state_type = rule, state_type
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
                for stamp, run in zip(accumulate(each.stamps), each.runs, strict=True)
            )
            state: Any = msgspec.json.decode(row.state, type=self._state_type)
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

    def invalidate(self, span: Interval) -> None:
        for page in self._pages_in(span):
            page.changed_from, page.invalidated = min(page.changed_from, max(span.start, page.since)), True

    def changed_entries(self) -> list[Entry]:
        changed = (set(page.entries) ^ set(page.stored_entries) for page in self._pages if page.changed_from < FOREVER)
        return sorted(each for entries in changed for each in entries)

    def refold(self, outcome: Callable[[Any], object] = lambda state: state) -> list[Interval]:
        """Carry the changes forward until they make no difference, and give the spans in which the outcome changes."""
        spans, place = [], 0
        while place < len(self._pages):
            page, place = self._pages[place], place + 1
            if page.changed_from == FOREVER:
                continue
            steps = page.steps = self._fold(page.state, page.entries, Interval(page.since, page.until))
            if page.invalidated or self._differs(page, steps, outcome):
                # One instant more, so that what held just before is known too.
                spans.append(Interval(max(DAWN, page.changed_from - 1), page.until))
            if page.until < FOREVER and (following := self._page_at(page.until)).state != steps[-1][1]:
                following.state = steps[-1][1]
                self.invalidate(Interval(page.until, page.until + 1))
        return merged(spans)

    def _differs(self, page: _Page, steps: Steps, outcome: Callable[[Any], object]) -> bool:
        """From what the stored entries gave. Before the first change the two are the same."""
        rest = Interval(page.changed_from, page.until)
        kept = bisect_left(steps, rest.start, lo=1, key=lambda step: step[0])
        entries = page.stored_entries[bisect_left(page.stored_entries, (rest.start,)) :]
        before = self._fold(steps[kept - 1][1], entries, rest)
        old, new = (
            [(next(alike)[0], shown) for shown, alike in groupby(each, lambda step: outcome(step[1]))]
            for each in (before, [before[0], *steps[kept:]])
        )
        return old != new

    def steps(self, span: Interval) -> Steps:
        """The state at the span's start, and each change within it."""
        steps = [step for page in self._pages_in(span) for step in self._steps(page)]
        first = bisect_right(steps, span.start, key=lambda step: step[0])
        return [(span.start, steps[first - 1][1]), *(step for step in steps[first:] if step[0] < span.end)]

    def page_span(self, instant: int) -> Interval:
        page = self._page_at(instant)
        return Interval(page.since, page.until)

    def changes_in_pages(self, span: Interval) -> Iterator[int]:
        """The instants at which the state changes, in every page that the span touches."""
        return (instant for page in self._pages_in(span) for instant, _ in self._steps(page)[1:])

    def loaded_steps(self) -> Steps:
        """All its steps, if the pages that are not loaded change nothing."""
        return [(DAWN, self._state_type()), *(step for page in self._pages for step in self._steps(page))]

    def _steps(self, page: _Page) -> Steps:
        return page.steps or self._fold(page.state, page.entries, Interval(page.since, page.until))

    def _fold(self, state: Any, entries: list[Entry], span: Interval) -> Steps:
        steps = [(span.start, state)]
        if state == self._state_type():
            span = Interval(entries[0].instant if entries else span.end, span.end)
        barriers = [each for each in self.barriers if next(each.entries(span), None)]
        if not barriers:
            return [*steps, *fold(self._rule, state, entries)]
        own = {instant: list(together) for instant, together in groupby(entries, lambda entry: entry.instant)}
        since = span.start
        for instant in (*own, span.end):
            # Only while the lane holds something, or an old job's lane would read every later barrier.
            while cuts := _first_cuts([it for it in barriers if _can_cut(it, steps[-1][1])], Interval(since, instant)):
                steps += fold(self._rule, steps[-1][1], cuts)
                since = cuts[0].instant + 1
            if instant in own:
                since = instant + 1
                together = sorted((*own[instant], *_first_cuts(barriers, Interval(instant, since))))
                steps += fold(self._rule, steps[-1][1], together)
        return steps

    def changed_pages(self) -> Iterator[tuple[PageRow, bool, bool]]:
        """Each with whether it is new, and whether the state changes in it. A page that has grown too long is split."""
        for page in self._pages:
            if page.entries == page.stored_entries and (self.is_new or not page.invalidated):
                continue
            parts = [page.entries]
            if len(page.entries) > _MOST_ENTRIES:
                # Entries mostly come in order, and then nothing more is added to the pages that the last one leaves.
                parts = _split(page.entries, _MOST_ENTRIES if page.until == FOREVER else _MOST_ENTRIES * 3 // 4)
            bounds = [page.since, *(part[0].instant for part in parts[1:]), page.until]
            steps = self._steps(page)
            for since, until, part in zip(bounds, bounds[1:], parts, strict=False):
                earlier = bisect_left(steps, since, key=lambda step: step[0])
                state = msgspec.json.encode(steps[earlier - 1][1] if earlier else page.state).decode()
                changes = any(since <= instant < until for instant, _ in steps[1:])
                yield PageRow(since, until, state, _encoded(part)), self.is_new or until != page.until, changes


def _can_cut(barrier: Timeline, lane: Lane) -> bool:
    return any(barrier.topic != Topic.TRUNCATIONS or Flag.OPEN not in each.flags for each in lane.writes)


def _first_cuts(barriers: list[Timeline], span: Interval) -> list[Entry]:
    """Their entries at the first instant that has any."""
    first = min((entry.instant for each in barriers for entry in islice(each.entries(span), 1)), default=span.end)
    return sorted(entry for each in barriers for entry in each.entries(Interval(first, min(first + 1, span.end))))


def _split(entries: list[Entry], size: int) -> list[list[Entry]]:
    """Never within an instant."""
    parts: list[list[Entry]] = [[]]
    for _, together in groupby(entries, lambda entry: entry.instant):
        if len(parts[-1]) >= size:
            parts.append([])
        parts[-1] += together
    return parts


def _encoded(entries: list[Entry]) -> str:
    repeated: dict[Statement, _Repeated] = {}
    for _, stamp, statement, run in entries:
        alike = repeated.get(statement) or repeated.setdefault(statement, _Repeated(statement, [], []))
        alike.stamps.append(stamp)
        alike.runs.append(run)
    for alike in repeated.values():
        alike.stamps = [later - earlier for earlier, later in pairwise((0, *alike.stamps))]
    return msgspec.json.encode(list(repeated.values())).decode()
