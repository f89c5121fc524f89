"""Incidents: one cause upstream of a column, its effects on the way down, and decoys around it.

A domain has an incident in each week from the second, which lasts two days. All of it is put right afterwards.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from random import Random

from bench.causes.job_profiles import domain_of, rests_at_weekends
from bench.warehouse import HOPS, Column, Job, Warehouse

KINDS = (
    "FIELD_ADDED", "FIELD_REMOVED", "TYPE_CHANGED", "LINEAGE_CHANGED", "SQL_CHANGED", "DATASET_DROPPED",
    "SOURCE_DETACHED", "RUN_FAILED", "ASSERTION_FAILED", "VOLUME_CHANGED", "OVERDUE", "GRANT_CHANGED",
)  # fmt: skip
"""Every kind that can be a cause."""
DAYS = 2
NEW_FIELD = "added_later"
_WIDER = {"INTEGER": "BIGINT", "DECIMAL(18,2)": "DECIMAL(28,2)"}


@dataclass
class Trouble:
    """How one table, and the job that writes it, differ from the usual on one day."""

    types: dict[str, str | None] = field(default_factory=dict)
    """None removes the column."""
    sources: dict[str, list[Column]] = field(default_factory=dict)
    clause: str = ""
    volume: float = 1
    failing: set[str] = field(default_factory=set)
    """The columns whose assertion fails."""
    fails: bool = False
    retried: bool = False
    skipped: bool = False
    dropped: bool = False
    revoked: bool = False
    shared: bool = False

    @property
    def is_healthy(self) -> bool:
        """Whether an alarm about its volume or its time would be false."""
        return self.volume == 1 and not (self.fails or self.skipped)


@dataclass(frozen=True)
class Incident:
    asked: Column
    day: int
    kind: str
    table: str
    """Where the cause is. For a source, the prefix of its tables' names."""
    column: str | None
    unrelated: frozenset[tuple[str, str | None]]
    """The tables and columns of decoys that do not reach the one asked about."""


class Plan:
    def __init__(self, warehouse: Warehouse, days: int) -> None:
        self.warehouse = warehouse
        self.troubles: defaultdict[tuple[str, int], Trouble] = defaultdict(Trouble)
        self.detached: set[tuple[str, int]] = set()
        self.writers = {job.output.name: job for job in warehouse.jobs}
        self.tables = {table.name: table for table in warehouse.tables}
        self.domains: defaultdict[str, list[Job]] = defaultdict(list)
        for job in warehouse.jobs:
            self.domains[domain_of(job.output)].append(job)
        self.incidents = list(self._incidents(days))

    def _incidents(self, days: int) -> Iterator[Incident]:
        seed, number = self.warehouse.seed, 0
        for domain, jobs in self.domains.items():
            reports = [job.output for job in jobs if job.layer == HOPS]
            for monday in range(7, days - 6, 7) if reports else ():
                random = Random(f"{seed}/incident/{domain}/{monday}")
                day = monday + random.randrange(4 if rests_at_weekends(seed, domain) else 6)
                asked = random.choice(random.choice(reports).columns)
                yield _Planter(self, random, asked, day).plant(KINDS[(number := number + 1) % len(KINDS)])


class _Planter:
    def __init__(self, plan: Plan, random: Random, asked: Column, day: int) -> None:
        self._plan, self._random, self._asked, self._day = plan, random, asked, day
        self._jobs = plan.domains[domain_of(asked.table)]
        own = domain_of(asked.table)
        self._values = sorted(it for it in self._behind(asked, keys=False) if domain_of(it.table) == own)
        self._reaching = self._behind(asked, keys=True)
        self._taken: set[str] = set()

    def _behind(self, start: Column, *, keys: bool) -> set[Column]:
        found, waiting = {start}, [start]
        while waiting:
            column = waiting.pop()
            if job := self._plan.writers.get(column.table):
                version = job.version(self._day + DAYS if keys else self._day - 1)
                new = {*job.sources_in(version)[column.name], *(job.join_keys if keys else ())} - found
                found |= new
                waiting += new
        return found

    def _set(self, table: str, **trouble: object) -> None:
        for day in range(self._day, self._day + DAYS):
            for name, value in trouble.items():
                held = getattr(self._plan.troubles[table, day], name)
                setattr(self._plan.troubles[table, day], name, held | value if isinstance(held, dict | set) else value)

    def _pick(self, columns: list[Column], *, written: bool | None = None) -> Column | None:
        """From a table that nothing has been planted in yet."""
        free = [
            it for it in columns if it.table not in self._taken and written in (None, it.table in self._plan.writers)
        ]
        if not free:
            return None
        self._taken.add((column := self._random.choice(free)).table)
        return column

    def _below(self, table: str) -> list[Job]:
        reached, found = {table}, []
        for job in self._jobs:
            if any(each.name in reached for each in job.inputs):
                reached.add(job.output.name)
                found.append(job)
        return found

    def plant(self, kind: str) -> Incident:
        of_sources = kind in ("FIELD_ADDED", "FIELD_REMOVED", "DATASET_DROPPED", "GRANT_CHANGED", "SOURCE_DETACHED")
        column = self._pick(self._values, written=None if kind == "TYPE_CHANGED" else not of_sources)
        assert column
        name = self._cause(kind, column)
        table = domain_of(column.table) if kind == "SOURCE_DETACHED" else column.table
        return Incident(self._asked, self._day, kind, table, name, self._decoys())

    def _cause(self, kind: str, column: Column) -> str | None:
        """Gives the column that the change is to name."""
        table, random = column.table, self._random
        readers = [job for job in self._jobs if any(each.name == table for each in job.inputs)]
        match kind:
            case "FIELD_ADDED":
                target = next(it for it in self._values if column in self._sources(it))
                self._set(table, types={NEW_FIELD: "VARCHAR"})
                self._set(target.table, sources={target.name: [Column(table, NEW_FIELD), *self._sources(target)]})
                self._bad_values(target)
                return NEW_FIELD
            case "FIELD_REMOVED":
                self._set(table, types={column.name: None})
                self._stop([job for job in readers if any(column in self._sources(it) for it in job.output.columns)])
            case "TYPE_CHANGED":
                was_text = self._plan.tables[table].types[column.name] == "VARCHAR"
                self._set(table, types={column.name: "INTEGER" if was_text else "VARCHAR"})
                self._bad_values(column)
            case "LINEAGE_CHANGED":
                others = [it for it in self._plan.writers[table].inputs[0].columns if it not in self._sources(column)]
                self._set(table, sources={column.name: [other := random.choice(others)]})
                self._reaching |= self._behind(other, keys=True)
                self._bad_values(column)
            case "ASSERTION_FAILED":
                self._set(table, failing={column.name})
                self._bad_values(column)
            case _:
                self._whole_table(kind, table, readers)
                return None
        return column.name

    def _whole_table(self, kind: str, table: str, readers: list[Job]) -> None:
        match kind:
            case "SQL_CHANGED":
                self._set(table, clause=" WHERE t0.id % 10 = 0")
                self._volume(table, self._random.choice((1, 0.1)))
            case "VOLUME_CHANGED":
                self._volume(table, self._random.choice((0, 0.02, 0.1, 0.2, 5, 10)))
            case "RUN_FAILED":
                self._stop([self._plan.writers[table]])
            case "OVERDUE":
                self._set(table, skipped=True)
                self._starve(table)
            case "DATASET_DROPPED" | "GRANT_CHANGED":
                self._set(table, **{"dropped" if kind == "DATASET_DROPPED" else "revoked": True})
                self._stop(readers)
            case "SOURCE_DETACHED":
                self._plan.detached.update((domain_of(table), day) for day in range(self._day, self._day + DAYS))
                self._stop([job for job in self._jobs if job.layer == 1])

    def _sources(self, column: Column) -> list[Column]:
        job = self._plan.writers.get(column.table)
        return job.sources_in(job.version(self._day - 1))[column.name] if job else []

    def _bad_values(self, column: Column) -> None:
        """A third of the columns that it reaches on the way have an assertion, which fails."""
        reached = {column}
        for each in (it for job in self._jobs for it in job.output.columns):
            if not reached.isdisjoint(self._sources(each)):
                reached.add(each)
                if each in self._values and self._random.random() < 1 / 3:
                    self._set(each.table, failing={each.name})

    def _volume(self, table: str, factor: float) -> None:
        for name in (table, *(job.output.name for job in self._below(table))):
            self._set(name, volume=factor)

    def _stop(self, jobs: list[Job]) -> None:
        for job in jobs:
            self._set(job.output.name, fails=True)
            self._starve(job.output.name)

    def _starve(self, table: str) -> None:
        """Downstream, the jobs wait for it, or run and find few new rows, or run on the old ones."""
        effect = self._random.choice(({"skipped": True}, {"volume": 0.02}, {}))
        for job in self._below(table):
            self._set(job.output.name, **effect)

    def _decoys(self) -> frozenset[tuple[str, str | None]]:
        random, tables = self._random, self._plan.tables
        reaching = sorted(it for it in self._reaching if domain_of(it.table) == domain_of(self._asked.table))
        # Harmless, on the way.
        if column := self._pick([it for it in reaching if tables[it.table].types[it.name] in _WIDER]):
            self._set(column.table, types={column.name: _WIDER[tables[column.table].types[column.name]]})
        for trouble in ({"retried": True}, {"retried": True}, {"clause": "\n  -- reviewed"}):
            if column := self._pick(reaching, written=True):
                self._set(column.table, **trouble)
        if column := self._pick(reaching, written=False):
            self._set(column.table, shared=True)
        # Rivals: on the way, and nothing in the events says that they did no harm.
        for _ in range(random.choice((0, 1, 1, 2))):
            if column := self._pick(reaching, written=True):
                rivals = ({"clause": " WHERE t0.id IS NOT NULL"}, {"failing": {column.name}}, {"volume": 4})
                self._set(column.table, **random.choice(rivals))
        # Grave, but beside the way.
        upstream, unrelated = {it.table for it in self._reaching}, set[tuple[str, str | None]]()
        beside = [it for job in self._jobs for it in job.output.columns if it not in self._reaching]
        for place, column in enumerate(random.sample(beside, min(6, len(beside)))):
            name = f"unread_{self._day}" if place % 3 == 2 else column.name
            self._set(column.table, **({"types": {name: "BLOB"}} if place % 3 else {"failing": {name}}))
            unrelated.add((column.table, name))
        for trouble in ({"fails": True}, {"volume": 0.01}):
            if column := self._pick([it for it in beside if it.table not in upstream]):
                self._set(column.table, **trouble)
                unrelated.add((column.table, None))
        return frozenset(unrelated)
