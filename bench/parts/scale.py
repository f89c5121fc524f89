"""The usual and the large size, which Marquez cannot load. The large warehouse grows out of the usual one."""

from collections.abc import Iterator
from itertools import cycle, islice
from time import perf_counter

from bench.events import History, Run
from bench.plan import Figures, Sizes
from bench.systems import Ours
from bench.timing import hub_walks, ingest, ingest_batches, ingest_in_parts, latency, named, say, traces
from bench.warehouse import Job, Warehouse

FLOOD_CLIENTS = 256
_PROBE_CLIENTS = 64
_STARTS = 100
_CHUNK_RUNS = 10_000


class Scale:
    def __init__(self, ours: Ours, sizes: Sizes, figures: Figures) -> None:
        self.ours, self.sizes, self.figures = ours, sizes, figures
        self.warehouse = Warehouse("warehouse", sizes.seed)
        self.history = History(self.warehouse)
        self.usual_jobs = self.warehouse.grow(sizes.datasets)
        self._turns: Iterator[Job] = cycle(self.usual_jobs)

    def repeats(self, count: int) -> list[Run]:
        """The next runs of jobs that have run before."""
        return [self.history.next_run(job) for job in islice(self._turns, count)]

    async def load(self, size: str, datasets: int, runs: int) -> None:
        """First one run of each new job, then repeats, until the size is reached or the time is up."""
        deadline = perf_counter() + self.sizes.load_seconds
        self.warehouse.grow(datasets)
        waiting = (job for job in self.warehouse.jobs if job not in self.history.runs_of)
        with self.ours.server.memory_samples() as while_new:
            while perf_counter() < deadline and (jobs := list(islice(waiting, _CHUNK_RUNS // 4))):
                await self._load(list(self.history.rounds(jobs)))
        # Repeats always get some time, or there would be no growing history to watch the memory over.
        deadline = max(deadline, perf_counter() + self.sizes.load_seconds / 4)
        self._turns = cycle(list(self.history.runs_of))
        with self.ours.server.memory_samples() as resident:
            while perf_counter() < deadline and (missing := runs - self.history.run_count) > 0:
                await self._load(self.repeats(min(missing, _CHUNK_RUNS)))
        tables = {table for job in self.history.runs_of for table in (*job.inputs, job.output)}
        loaded = {
            "datasets": len(tables),
            "fields": sum(len(table.types) for table in tables),
            "runs": self.history.run_count,
            "memory_peak": max(*while_new, *resident),
            "memory_early": max(resident[: len(resident) // 2 + 1]),
            "memory_late": max(resident[len(resident) // 2 :]),
        }
        self.figures |= named(size, loaded)

    async def probe(self, size: str) -> None:
        """The same work at each size: repeated runs, new lineage, and traces of the same fields."""
        repeated = await ingest_in_parts(self.ours, self.repeats(self.sizes.probe_runs), _PROBE_CLIENTS)
        beside = Warehouse(f"beside-{size}", self.sizes.seed)
        new = await ingest_in_parts(
            self.ours, list(History(beside).rounds(beside.grow(self.sizes.new_datasets))), _PROBE_CLIENTS
        )
        self.figures |= named(f"{size}.repeated", repeated) | named(f"{size}.new", new)
        questions = traces(self.ours, self.warehouse, self.warehouse.deepest_columns(_STARTS), await self.level())
        trace = await latency(self.ours, questions, self.sizes.passes, self.sizes.settle_seconds)
        self.figures |= named(f"{size}.trace", trace)
        say(
            f"  {size}: {repeated['rate']:,.0f} repeated and {new['rate']:,.0f} new events/s, "
            f"trace {trace['warm_median'] * 1000:.1f} ms warm, {trace['cold_median'] * 1000:.1f} ms cold"
        )

    async def hub(self) -> None:
        await self.level()
        self.figures |= named(
            "usual.hub", await latency(self.ours, hub_walks(self.ours, self.warehouse), 1, self.sizes.settle_seconds)
        )

    async def flood(self) -> None:
        runs = self.repeats(self.sizes.probe_runs * 3)
        with self.ours.server.memory_samples() as resident:
            self.figures |= named("flood", await ingest(self.ours, runs, FLOOD_CLIENTS))
        self.figures["flood.memory"] = max(resident)

    async def level(self) -> int:
        """Brings the usual jobs to one run number, at which the generator can say what the lineage is."""
        counts = [self.history.runs_of.get(job, 0) for job in self.usual_jobs]
        latest = max(counts) - 1
        behind = [
            job
            for job, count in zip(self.usual_jobs, counts, strict=True)
            if not count or job.version(count - 1) != job.version(latest)
        ]
        runs = [
            run for job in behind for run in self.history.rounds([job], latest + 1 - self.history.runs_of.get(job, 0))
        ]
        if runs:
            await ingest_batches(self.ours, runs)
        return latest

    async def _load(self, runs: list[Run]) -> None:
        rate = (await ingest_batches(self.ours, runs))["rate"]
        if self.history.run_count // 10_000 > (self.history.run_count - len(runs)) // 10_000:
            say(f"  {self.history.run_count:,} runs of {len(self.history.runs_of):,} jobs; {rate:,.0f} events/s")
