"""When an event reached the journal and who sent it. A producer chooses the event's time, but neither of these."""

from collections.abc import Iterable
from typing import NamedTuple

from msgspec import Struct

LATE_AFTER = 3600 * 10**6
"""Microseconds from the time that an event claims to its arrival."""
SHORT_ID = 12
"""The graph keeps this many characters of an event's id."""
_EVENTS_KEPT = 8


class Arrival(NamedTuple):
    """Of several, the greatest is shown: the last to arrive, and a late one before any other."""

    late: bool
    received: int
    sender: str
    event: str


def arrival_of(digest: bytes, claimed: int, received: int, sender: str) -> Arrival:
    return Arrival(received - claimed > LATE_AFTER, received, sender, digest.hex()[:SHORT_ID])


def first_copies(arrivals: Iterable[Arrival]) -> list[Arrival]:
    """An event that reached several journals counts from its first arrival, as it does in one."""
    return list({each.event: each for each in sorted(arrivals, reverse=True)}.values())


class RunArrivals(Struct, array_like=True, omit_defaults=True):
    """Of a bounded size, and the same in any order: which events it keeps apart depends on their ids alone."""

    kept: list[Arrival] = []
    rest: Arrival | None = None
    """The greatest of the others, among which every copy counts."""

    def add(self, arrival: Arrival) -> None:
        self.kept = sorted({*self.kept, arrival})
        if len(events := {each.event for each in self.kept}) > _EVENTS_KEPT:
            leaving = [each for each in self.kept if each.event == max(events)]
            self.kept = [each for each in self.kept if each not in leaving]
            self.rest = max(filter(None, (self.rest, *leaving)))

    @property
    def shown(self) -> Arrival | None:
        return max(filter(None, (self.rest, *first_copies(self.kept))), default=None)


class GrantEvent(NamedTuple):
    """An event that changed a dataset's grants or who may state them, or contested them at one instant."""

    instant: int
    arrival: Arrival
    roles: tuple[str, ...]
    """Those that it gave a grant."""
