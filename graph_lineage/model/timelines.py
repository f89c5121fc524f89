"""Timelines: what was stated about one thing, in order of time, and the intervals that follow from it.

A rule folds a timeline into a state for each instant. Entries are a set, so neither arrival nor repeats matter.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple, TypeVar

import msgspec

from graph_lineage.model.time import DAWN, FOREVER, Rank, instant_of, stamp

State = TypeVar("State")
Fact = TypeVar("Fact", bound=Hashable)

LAST_INSTANT = FOREVER - 2
"""Later entries are moved here, since the graph's last datetime stands for an open end."""


class Statement(msgspec.Struct, frozen=True, order=True, omit_defaults=True, cache_hash=True):
    kind: str
    content: str = ""
    """The id of a mapping or a document."""
    dataset: str = ""
    """The id of the name under which it was stated."""
    author: str = ""
    flags: tuple[str, ...] = ()
    runs: tuple[str, ...] = ()
    """Hashes of the ids of its run's parent and root."""


class Entry(NamedTuple):
    instant: int
    stamp: int
    statement: Statement
    run: str
    """Tells apart runs that said the same at one instant, since either may be withdrawn."""


def entry_of(stamped: int, statement: Statement, run: str = "") -> Entry:
    return Entry(min(instant_of(stamped), LAST_INSTANT), stamped, statement, run)


def entry_at(instant: int, statement: Statement, run: str = "") -> Entry:
    return entry_of(stamp(instant, Rank.DEFINITION), statement, run)


class Interval(NamedTuple):
    """The start is inclusive and the end exclusive."""

    start: int = DAWN
    end: int = FOREVER

    def holds_at(self, instant: int) -> bool:
        return self.start <= min(instant, LAST_INSTANT) < self.end


Rule = Callable[[State, int, Sequence[Statement]], State]
"""From the state before an instant, and what was stated at it in order of precedence, to the state from then on."""


def fold(rule: Rule[State], state: State, entries: Iterable[Entry]) -> Iterator[tuple[int, State]]:
    """Each instant at which these sorted entries change the state, with the new state."""
    without_effect: list[list[Statement]] = []
    for instant, together in groupby(entries, attrgetter("instant")):
        statements = [entry.statement for entry in together]
        if statements in without_effect:  # Most entries repeat the one before.
            continue
        following = rule(state, instant, statements)
        if following == state:
            without_effect.append(statements)
        else:
            state, without_effect = following, []
            yield instant, state


def intervals_of(steps: Iterable[tuple[int, Iterable[Fact]]], end: int) -> dict[Fact, list[Interval]]:
    """When each fact holds, given all that hold from each instant on."""
    found: dict[Fact, list[Interval]] = {}
    since: dict[Fact, int] = {}
    for instant, facts in (*steps, (end, ())):
        holding = {fact: since.pop(fact, instant) for fact in facts}
        for fact, start in since.items():
            found.setdefault(fact, []).append(Interval(start, instant))
        since = holding
    return found


def merged(intervals: Iterable[Interval]) -> list[Interval]:
    """In order, with those that touch made one."""
    result: list[Interval] = []
    for start, end in sorted(intervals):
        if result and start <= result[-1].end:
            result[-1] = Interval(result[-1].start, max(end, result[-1].end))
        else:
            result.append(Interval(start, end))
    return result


def spliced(stored: Iterable[Interval], span: Interval, inside: Iterable[Interval]) -> list[Interval]:
    """The stored intervals, with whatever lay within the span replaced."""
    kept = list(inside)
    for start, end in stored:
        if start < span.start:
            kept.append(Interval(start, min(end, span.start)))
        if end > span.end or start >= span.end:
            kept.append(Interval(max(start, span.end), end))
    return merged(kept)
