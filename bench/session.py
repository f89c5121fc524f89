"""One run of the benchmark: each system in turn, so that none competes with another for the cores."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from bench.client import BenchError
from bench.parts import compared, disk, floor, forward
from bench.parts.scale import Scale
from bench.plan import Figures, Sizes
from bench.processes import Bolt, Server
from bench.results import Results
from bench.systems import Marquez, Ours
from bench.timing import say
from graph_lineage.local_neo4j import LocalNeo4j

_COMPARED = {"ingest", "trace", "hub"}
_SCALED = {"usual", "forward", "large"}


@dataclass
class Session:
    folder: Path
    sizes: Sizes
    parts: frozenset[str]
    results: Results
    running_neo4j: Bolt | None = None
    neo4j_memory: str = "2g"
    serve_flags: tuple[str, ...] = ()

    def measure_floor(self) -> None:
        if "floor" in self.parts:
            with self._part("floor", "floor") as figures:
                floor.measure(self.folder, self.sizes, figures)

    async def measure_marquez(self, marquez: Marquez) -> None:
        if self.parts & (_COMPARED | {"disk"}):
            with self._part("marquez", "compared") as figures:
                await compared.measure(marquez, self.sizes, self.parts, figures)

    async def measure_ours(self, engine: str) -> None:
        if self.parts & (_COMPARED | _SCALED):
            with ExitStack() as running:
                bolt = None
                if engine == "neo4j":
                    bolt = self.running_neo4j or Bolt.of(running.enter_context(self._neo4j("neo4j-store")))
                server = running.enter_context(Server(self.folder / engine, bolt, self.serve_flags))
                say(f"{engine}: serving at {server.url}, log in {self.folder / engine}")
                await self._measure_running(engine, Ours(server))
        if "disk" in self.parts:
            with self._part(engine, "disk") as figures:
                neo4j = self._neo4j("neo4j-disk-store") if engine == "neo4j" else None
                server = Server(self.folder / f"{engine}-disk", Bolt.of(neo4j) if neo4j else None, self.serve_flags)
                await disk.measure(server, neo4j, self.sizes, figures)

    async def _measure_running(self, engine: str, ours: Ours) -> None:
        sizes = self.sizes
        if self.parts & _COMPARED:
            with self._part(engine, "compared") as figures:
                await compared.measure(ours, sizes, self.parts, figures)
        if not self.parts & _SCALED:
            return
        scale = Scale(ours, sizes, {})
        with self._part(engine, "usual") as scale.figures:
            await scale.load("usual", sizes.datasets, sizes.runs)
            if self.parts & {"usual", "large"}:
                await scale.probe("usual")
        if "forward" in self.parts:
            with self._part(engine, "forward") as scale.figures:
                await scale.hub()
                await forward.measure(scale)
        if "large" in self.parts:
            with self._part(engine, "large") as scale.figures:
                ours.empty_caches()  # The memory that the forward traces took has a row of its own.
                await scale.load("large", sizes.large_datasets, sizes.large_runs)
                await scale.flood()
                await scale.probe("large")

    def _neo4j(self, name: str) -> LocalNeo4j:
        return LocalNeo4j(self.folder / name, heap=self.neo4j_memory, page_cache=self.neo4j_memory, progress=True)

    @contextmanager
    def _part(self, system: str, part: str) -> Iterator[Figures]:
        """A part that fails is reported with its reason, and costs none of the others their figures."""
        say(f"{system}: {part}")
        figures: Figures = {}
        failure = None
        try:
            yield figures
        except (BenchError, OSError, EOFError) as error:
            failure = str(error) or type(error).__name__
            say(f"  FAILED: {failure}")
        self.results.record(system, part, figures, failure)
