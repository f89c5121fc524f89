"""The figures as Markdown tables, each beside its target. A row is judged on Neo4j, and a hard shape on each engine."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from bench.cells import (
    VERDICTS,
    Cell,
    Show,
    against_marquez,
    figure,
    markdown,
    number,
    rate,
    shown,
    size,
    slowdown,
    time,
)
from bench.parts import catalogue
from bench.parts.compared import CLIENTS
from bench.parts.shapes import CASES, SCALES
from bench.plan import Figures
from bench.query_tables import ENGINES, MOST_GROWTH, catalogue_table, engines_table, shape_queries_table

SYSTEMS = {"marquez": "Marquez", **ENGINES}
_FLOOR_OF_GROWTH = 1.5


class Row(NamedTuple):
    work: str
    cell: Cell
    target: str = ""
    floor: tuple[str, Cell] | None = None
    """The least that is acceptable, where the target is higher."""


def _row(work: str, cell: Callable[[float], Cell], wording: str, target: float, floor: float | None = None) -> Row:
    return Row(work, cell(target), wording.format(target), (wording.format(floor), cell(floor)) if floor else None)


def _times_marquez(work: str, name: str, target: int, floor: int | None = None) -> Row:
    return _row(work, partial(against_marquez, [name], rate), "{}x", target, floor)


def _growth(work: str, before: str, after: str, show: Show, target: float, floor: float | None = None) -> Row:
    return _row(work, partial(slowdown, before, after, show), "at most {}x slower", target, floor)


def _latency(work: str, name: str, target: int, floor: int | None = None) -> Iterator[Row]:
    for state in ("warm", "cold"):
        cell = partial(against_marquez, [f"{name}.{state}_median", f"{name}.{state}_p95"], time)
        yield _row(f"{work}, {state}: median / p95", cell, "{}x faster", target, floor)


def _forward(own: Figures, _: Figures) -> tuple[str, bool | None]:
    traces = [
        (own[f"forward.{n}.fields"], own[f"forward.{n}.seconds"]) for n in range(9) if f"forward.{n}.fields" in own
    ]
    text = ", ".join(f"{fields:,} in {number(seconds)} s" for fields, seconds in traces)
    # The memory figure is taken last, so without it one of the traces failed.
    text += f"; the largest, cold, {number(own['forward.cold'])} s; peak memory {size(own['forward.memory'])}"
    costs = [seconds / fields for fields, seconds in traces]
    return text, costs[-1] <= 1.5 * min(costs) if traces[-1][0] >= 50_000 else None


def _memory(own: Figures, _: Figures) -> tuple[str, bool | None]:
    early, late, flood = own["large.memory_early"], own["large.memory_late"], own["flood.memory"]
    text = f"{size(own['large.memory_peak'])}; {size(early)} → {size(late)}; {size(flood)}"
    return text, max(own["large.memory_peak"], flood) < 500e6 and late <= 1.1 * early


def _memory_of_queries(own: Figures, _: Figures) -> tuple[str, bool | None]:
    return size(own["catalogue.large.memory"]), own["catalogue.large.memory"] < 500e6


def _repeated_run(own: Figures, _: Figures) -> tuple[str, bool | None]:
    text = f"{own['disk.new_edges']} new edges; {size(own['disk.run'])} for {size(own['disk.event_bytes'])}"
    return text, own["disk.new_edges"] == 0 and own["disk.run"] < 2_500


def _acknowledged(own: Figures) -> str:
    times = " / ".join(time(own[f"repeated.acknowledgement_{name}"]) for name in ("median", "p99"))
    return f"{rate(own['repeated.acknowledged_rate'])}; {times}; {own['repeated.clients']} clients"


def _loaded(at: str, wanted: tuple[int, int, int]) -> Row:
    def cell(own: Figures, _: Figures) -> tuple[str, bool | None]:
        counts = [own[f"{at}.{name}"] for name in ("datasets", "fields", "runs")]
        return " / ".join(map(number, counts)), all(count >= least for count, least in zip(counts, wanted, strict=True))

    return Row(f"Loaded at the {at} size: datasets / fields / runs", cell, " / ".join(map(number, wanted)))


def _rows(history: int) -> Iterator[Row]:
    yield _times_marquez("Ingest of recorded Spark, dbt and Airflow events, until visible", "recorded.rate", 50)
    yield _times_marquez("Ingest of repeated runs, until visible", "repeated.rate", 100, 40)
    yield Row("The same, until acknowledged: rate; median / p99", shown(_acknowledged))
    yield Row(
        "The same for ten times the history, until visible", shown(lambda own: figure(own, "sustained.rate", rate))
    )
    yield Row("The same through the batch route, until visible", against_marquez(["batch.rate"], rate))
    yield _times_marquez("Ingest of lineage never seen before, until visible", "new.rate", 25, 8)
    yield from _latency(f"Backward trace of 10 hops, {history} runs a job", f"trace.{history}", 50, 20)
    yield from _latency("Backward trace of 10 hops, 1 run a job", "trace.1", 10, 3)
    for runs, state in ((runs, state) for runs in (history, 1) for state in ("warm", "cold")):
        work = f"The bare Cypher statement → that trace, {state}, {runs} run{'s' * (runs != 1)} a job"
        yield _growth(work, f"trace.{runs}.bare", f"trace.{runs}.{state}_median", time, 3)
    yield from _latency(f"Dataset lineage of 5 hops through a hub, {history} runs a job", "hub", 10)
    yield _row("Bytes on disk for that history", partial(against_marquez, ["disk.history"], size), "{}x smaller", 5, 3)
    for name, when in (("trace", "now"), ("window", "a window")):
        medians = (f"{name}.{runs}.warm_median" for runs in (1, history))
        yield _growth(f"Trace for {when}, 1 → {history} runs a job", *medians, time, 1.3)
    for direction in ("backward", "forward"):
        for state in ("warm", "cold"):
            cell = slowdown(f"blind.{direction}.{state}.without", f"blind.{direction}.{state}.with", time, 1.2)
            yield Row(f"A {direction} trace, {state}, without → with blind spots", cell, "at most 1.2x slower")
    yield _loaded("usual", (5_000, 100_000, 100_000))
    yield _loaded("large", (50_000, 1_000_000, 1_000_000))
    for work, name, show in (
        ("Ingest of repeated runs", "repeated.rate", rate),
        ("Ingest of new lineage", "new.rate", rate),
        ("Trace, warm", "trace.warm_median", time),
        ("Trace, cold", "trace.cold_median", time),
    ):
        yield _growth(f"{work}, usual → large", f"usual.{name}", f"large.{name}", show, MOST_GROWTH, _FLOOR_OF_GROWTH)
    hub = shown(lambda own: f"{own['usual.hub.answer_edges']:,} edges in {time(own['usual.hub.warm_median'])}")
    yield Row("Dataset lineage through the busiest hub at the usual size", hub)
    yield Row("Forward traces: fields reached, and time", _forward, "50,000 fields, complete and linear")
    cell = slowdown("acknowledgement.idle_p99", "acknowledgement.busy_p99", time, 3)
    yield Row("Acknowledgement p99, idle → during the largest of them", cell, "at most 3x")
    cell = slowdown("acknowledgement.idle_p99", "acknowledgement.export_p99", time, 3)
    yield Row("The same, during its export as CSV", cell, "at most 3x")
    yield Row("Server memory at the large size: peak; as runs repeat; in a flood", _memory, "under 500 MB, flat")
    yield Row("The same, at its peak over the questions about the catalogue", _memory_of_queries, "under 500 MB")
    yield from _beside_dashboards()
    yield Row("A repeated identical run", _repeated_run, "no new edge, under 2.5 kB for 20 kB")


def _beside_dashboards() -> Iterator[Row]:
    for at, mode, how in (
        ("usual", "dashboards", "with `max-stale`"),
        ("usual", "exact_dashboards", "without `max-stale`"),
        ("large", "dashboards", "with `max-stale`"),
        ("large", "exact_dashboards", "without `max-stale`"),
    ):
        for work, name in (("`{ status }`", "status"), ("Acknowledgement", "acknowledgement")):
            title = f"{work} p99 at the {at} size, idle → {catalogue.CLIENTS} dashboards {how}"
            yield _growth(title, f"catalogue.{at}.idle.{name}", f"catalogue.{at}.{mode}.{name}", time, 3)


def render(figures: dict[str, Figures]) -> str:
    """Rows that no system was measured for are left out."""
    blocks = [
        _main_table(figures),
        " ".join(_notes(figures)),
        catalogue_table(figures.get("neo4j", {})),
        engines_table(figures),
        _shapes_table(figures),
        shape_queries_table(figures),
    ]
    return "\n\n".join(filter(None, blocks))


def _verdict(met: bool | None, floor_met: bool | None) -> str:
    return VERDICTS[met] + (", floor met" if met is False and floor_met else "")


def _main_table(figures: dict[str, Figures]) -> str:
    marquez = figures.get("marquez", {})
    history = next((int(own["compared.history"]) for own in figures.values() if "compared.history" in own), 0)
    systems = [system for system in SYSTEMS if figures.get(system)]
    lines = []
    for row in _rows(history):
        cells = {}
        for system in systems:
            with suppress(KeyError):
                cells[system] = row.cell(figures[system], marquez)
        if cells:
            floor, judge = row.floor or ("", None)
            floor_met = judge(figures["neo4j"], marquez)[1] if judge and "neo4j" in cells else None
            verdict = _verdict(cells.get("neo4j", ("", None))[1], floor_met)
            lines.append([row.work, *(cells.get(system, ("",))[0] for system in systems), row.target, floor, verdict])
    return markdown(["Work", *(SYSTEMS[system] for system in systems), "Target", "Floor", "Met on Neo4j"], lines)


def _shapes_table(figures: dict[str, Figures]) -> str:
    """One line for each shape on each engine. Both its CPU time and its wall time have to meet the target."""
    lines = []
    for shape, case in CASES.items():
        small, large = (f"shapes.{shape}.{scale}" for scale in SCALES)
        for system, engine in SYSTEMS.items():
            own = figures.get(system, {})
            if f"{large}.events" in own:
                events = f"{own[f'{small}.events']:,} → {own[f'{large}.events']:,}"
                names = [(f"{small}.{clock}", f"{large}.{clock}") for clock in ("cpu", "wall")]
                times = [slowdown(*pair, time, None)(own, {})[0] for pair in names]
                growth = max(own[after] / own[before] for before, after in names)
                goals = [f"at most {most}x" for most in (MOST_GROWTH, _FLOOR_OF_GROWTH)]
                verdict = _verdict(growth <= MOST_GROWTH, growth <= _FLOOR_OF_GROWTH)
                lines.append([case.title, events, engine, *times, *goals, verdict])
    head = ["One more event after", "Events", "Engine", "CPU time", "Wall time", "Target", "Floor", "Met"]
    return markdown(head, lines)


def _notes(figures: dict[str, Figures]) -> Iterator[str]:
    if any(name.endswith(".low") for own in figures.values() for name in own):
        yield "A figure with a range in brackets is the median of three timings, and one without was taken once."
    own = next((own for own in figures.values() if "repeated.rate" in own), {})
    with suppress(KeyError):
        jobs, mean = own["compared.jobs"], size(own["repeated.event_bytes"])
        yield f"The compared warehouse has {jobs} jobs, with events of {mean} on average."
        starts, edges = own["trace.1.starts"], own["trace.1.answer_edges"]
        yield f"A trace starts from each of {starts} fields, and the median answer has {edges:.0f} edges."
    with suppress(KeyError):
        yield f"The median answer through its hub has {own['hub.answer_edges']:.0f} edges."
    if floor := figures.get("floor"):
        yield (
            f"The floor, parsing and fsync alone, is {rate(floor['floor.single'])} with one fsync an event, "
            f"and {rate(floor['floor.grouped'])} with one for every {max(CLIENTS)}."
        )
