"""Failures in a row."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from graph_lineage.graph.read_outcomes import Outcome


class Streak(NamedTuple):
    failures: list[Outcome]
    ended: int | None
    """The time of the success that followed."""

    @property
    def repeated(self) -> int | None:
        return max(each.time for each in self.failures) if self.failures[1:] else None

    @property
    def how_often(self) -> str:
        """To follow "failed"."""
        return f" {len(self.failures):,} times in a row" if self.failures[1:] else ""


def streaks(outcomes: Iterable[Outcome]) -> Iterator[Streak]:
    failures: list[Outcome] = []
    for outcome in outcomes:
        if outcome.failed:
            failures.append(outcome)
        elif failures:
            yield Streak(failures, outcome.time)
            failures = []
    if failures:
        yield Streak(failures, None)
