"""One run of the benchmark: one system works at a time, so that none competes with another for the cores."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from bench.client import BenchError
from bench.parts import blind_spots, catalogue, compared, disk, floor, forward, recorded, shape_queries, shapes
from bench.parts.scale import Scale
from bench.plan import Figures, Sizes
from bench.processes import Bolt, Server
from bench.results import Results
from bench.systems import Marquez, Ours, System
from bench.timing import say
from graph_lineage.local_neo4j import LocalNeo4j

_COMPARED = {"ingest", "trace", "hub"}
_SCALED = {"usual", "catalogue", "forward", "large"}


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

    async def measure(self, engines: Sequence[str], marquez: Marquez | None) -> None:
        with ExitStack() as running:
            served = engines if self.parts & (_COMPARED | _SCALED | {"blind", "recorded"}) else ()
            ours = [self._serve(engine, running) for engine in served]
            await self._measure_compared(ours, marquez)
            if "recorded" in self.parts:  # Afterwards, since that part weighs Marquez's database.
                for system in filter(None, (*ours, marquez)):
                    with self._part(system.name, "recorded") as figures:
                        await recorded.measure(system, self.sizes, figures)
            for each in ours:
                await self._measure_alone(each.name, each)
        for engine in engines:
            if "disk" in self.parts:
                with self._part(engine, "disk") as figures:
                    await disk.measure(*self._own_server(engine, "disk"), self.sizes, figures)
            if self.parts & {"shapes", "queries"}:
                with self._part(engine, "shapes" if "shapes" in self.parts else "queries"):
                    await self._measure_shapes(engine)

    def _serve(self, engine: str, running: ExitStack) -> Ours:
        bolt = None
        if engine == "neo4j":
            bolt = self.running_neo4j or Bolt.of(running.enter_context(self._neo4j("neo4j-store")))
        server = running.enter_context(Server(self.folder / engine, bolt, self.serve_flags))
        say(f"{engine}: serving at {server.url}, log in {self.folder / engine}")
        return Ours(server)

    async def _measure_compared(self, ours: list[Ours], marquez: Marquez | None) -> None:
        systems: list[System] = [*ours] if self.parts & _COMPARED else []
        if marquez and self.parts & (_COMPARED | {"disk"}):
            systems.append(marquez)
        if systems:
            with self._shared_part([each.name for each in systems], "compared") as figures:
                await compared.measure({each: figures[each.name] for each in systems}, self.sizes, self.parts)

    async def _measure_shapes(self, engine: str) -> None:
        deployments = [
            shapes.Deployment(scale, *self._own_server(engine, scale, shapes.JAVA_OPTIONS)) for scale in shapes.SCALES
        ]
        with ExitStack() as running:
            for deployment in deployments:
                running.enter_context(deployment.running())
                await shapes.load(
                    deployment, self.sizes, shapes.CASES if "shapes" in self.parts else shape_queries.SHAPES
                )
            if "shapes" in self.parts:
                await shapes.warm_up(deployments, self.sizes)
                for shape in shapes.CASES:
                    with self._part(engine, f"shapes.{shape}") as figures:
                        await shapes.measure(shape, deployments, self.sizes, figures)
            if "queries" in self.parts:
                for deployment in deployments:
                    await shape_queries.load(deployment, self.sizes)
                for name in shape_queries.CASES:
                    with self._part(engine, f"queries.{name}") as figures:
                        await shape_queries.measure(name, deployments, self.sizes, figures)

    async def _measure_alone(self, engine: str, ours: Ours) -> None:
        sizes = self.sizes
        if "blind" in self.parts:
            with self._part(engine, "blind") as figures:
                await blind_spots.measure(ours, sizes, figures)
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
        await self._measure_catalogue(engine, scale, "usual")
        if "large" in self.parts and engine == "neo4j":  # The embedded engine is meant for the usual size at most.
            with self._part(engine, "large") as scale.figures:
                ours.empty_caches()  # The memory that queries took has rows of its own.
                await scale.load("large", sizes.large_datasets, sizes.large_runs)
                await scale.flood()
                await scale.probe("large")
            await self._measure_catalogue(engine, scale, "large")

    async def _measure_catalogue(self, engine: str, scale: Scale, size: str) -> None:
        if "catalogue" in self.parts:
            with self._part(engine, f"catalogue.{size}") as figures:
                await catalogue.measure(scale, size, figures)

    def _own_server(
        self, engine: str, name: str, java_options: tuple[str, ...] = ()
    ) -> tuple[Server, LocalNeo4j | None]:
        """For a part that starts and stops them itself."""
        neo4j = self._neo4j(f"neo4j-{name}-store", java_options) if engine == "neo4j" else None
        return Server(self.folder / f"{engine}-{name}", Bolt.of(neo4j) if neo4j else None, self.serve_flags), neo4j

    def _neo4j(self, name: str, java_options: tuple[str, ...] = ()) -> LocalNeo4j:
        memory = self.neo4j_memory
        options = (f"-Xms{memory}", *java_options)  # Neo4j's manual asks for a heap that starts at its full size.
        return LocalNeo4j(self.folder / name, heap=memory, page_cache=memory, progress=True, java_options=options)

    @contextmanager
    def _part(self, system: str, part: str) -> Iterator[Figures]:
        with self._shared_part([system], part) as figures:
            yield figures[system]

    @contextmanager
    def _shared_part(self, systems: list[str], part: str) -> Iterator[dict[str, Figures]]:
        """A part that fails is reported with its reason, and costs none of the others their figures."""
        say(f"{', '.join(systems)}: {part}")
        figures: dict[str, Figures] = {system: {} for system in systems}
        failure = None
        try:
            yield figures
        except (BenchError, OSError, EOFError) as error:
            failure = str(error) or type(error).__name__
            say(f"  FAILED: {failure}")
        for system, own in figures.items():
            self.results.record(system, part, own, failure)
