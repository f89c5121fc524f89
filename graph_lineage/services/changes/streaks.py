"""What repeats: failures in a row, and states that are taken in turn."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from graph_lineage.graph.read_outcomes import Outcome

STEPS_REMEMBERED = 20


class Streak(NamedTuple):
    failures: list[Outcome]
    ended: int | None
    """The time of the success that followed."""

    @staticmethod
    def ended_by(failures: list[Outcome], success: Outcome) -> "Streak":
        """A run that started later may have succeeded while the failing one went on."""
        return Streak(failures, max(each.time for each in (*failures, success)))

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
            yield Streak.ended_by(failures, outcome)
            failures = []
    if failures:
        yield Streak(failures, None)


def is_in_turn(steps: Sequence[object], place: int) -> bool:
    """Whether this step from one state to another was taken twice before, not long ago."""
    return steps[max(0, place - STEPS_REMEMBERED) : place].count(steps[place]) >= 2
