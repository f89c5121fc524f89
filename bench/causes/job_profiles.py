"""How a healthy job behaves: its volume with noise, growth and a weekly rhythm, and when it ends."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from math import exp, log, sqrt
from random import Random

from bench.warehouse import Job, Table

FIRST_DAY = datetime(2015, 1, 5, tzinfo=UTC)
"""A Monday."""
_WORKDAYS_ONLY = 0.15
_DELAYED = 0.01


def midnight(day: int) -> datetime:
    return FIRST_DAY + timedelta(days=day)


def domain_of(table: Table | str) -> str:
    return (table if isinstance(table, str) else table.name).rpartition(".")[0]


def rests_at_weekends(seed: int, domain: str) -> bool:
    return Random(f"{seed}/rests/{domain}").random() < _WORKDAYS_ONLY


@dataclass(frozen=True)
class JobProfile:
    rows: float
    noise: float
    growth: float
    week: tuple[float, ...]
    """A factor for each day from Monday."""
    rests: bool

    @classmethod
    def of(cls, seed: int, job: Job) -> "JobProfile":
        random = Random(f"{seed}/habit/{job.name}")
        quiet, busy, backlog = random.uniform(0.05, 0.6), random.uniform(1.5, 3), random.uniform(2, 4)
        weeks = [(1,) * 7, (*[1] * 5, quiet, quiet * 0.8), (*[1] * 5, busy, busy), (backlog, *[1] * 6)]
        return cls(
            exp(random.uniform(log(50), log(5e6))),
            random.choice((0.01, 0.03, 0.05, 0.1, 0.15, 0.25)),
            random.choice((0, 0.002, 0.005, 0.01, 0.03)),
            random.choices(weeks, (35, 40, 15, 10))[0],
            rests_at_weekends(seed, domain_of(job.output)),
        )

    def runs_on(self, day: int) -> bool:
        return not self.rests or day % 7 < 5

    def rows_on(self, day: int, random: Random) -> float:
        mean = self.rows * self.week[day % 7] * exp(self.growth * day + random.gauss(0, self.noise))
        return max(0, random.gauss(mean, sqrt(mean)))


def end_of_run(job: Job, day: int, random: Random) -> datetime:
    """A layer an hour, give or take some minutes. Now and then a run is hours late."""
    delay = random.uniform(1, 4) if random.random() < _DELAYED else 0
    return midnight(day) + timedelta(hours=2 + job.layer + delay, minutes=random.gauss(0, 8))
