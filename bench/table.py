"""The figures as Markdown tables, each beside its target. A row is judged on Neo4j, and a hard shape on each engine."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

from bench.parts.compared import CLIENTS
from bench.parts.shapes import CASES, SCALES
from bench.plan import Figures

SYSTEMS = {"marquez": "Marquez", "neo4j": "Neo4j", "embedded": "Embedded"}
_VERDICTS = {True: "yes", False: "**no**", None: ""}
_MOST_GROWTH = 1.5

Cell = Callable[[Figures, Figures], tuple[str, bool | None]]
"""From a system's figures and Marquez's: the text, and whether the target holds. KeyError if it was not measured."""


class Row(NamedTuple):
    work: str
    cell: Cell
    target: str = ""


def number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def _rate(value: float) -> str:
    return f"{number(value)}/s"


def _time(seconds: float) -> str:
    return f"{number(seconds * 1000)} ms"


def _size(size: float) -> str:
    return f"{number(size / 1e6)} MB" if size >= 1e6 else f"{number(size / 1e3)} kB"


def _shown(text: Callable[[Figures], str]) -> Cell:
    return lambda own, _: (text(own), None)


def _against_marquez(names: list[str], show: Callable[[float], str], least: float | None = None) -> Cell:
    """A rate is better when it is higher; a time or a size, when it is lower."""

    def cell(own: Figures, marquez: Figures) -> tuple[str, bool | None]:
        text = " / ".join(show(own[name]) for name in names)
        if own is marquez or not all(name in marquez for name in names):
            return text, None
        ratios = [own[name] / marquez[name] if show is _rate else marquez[name] / own[name] for name in names]
        met = None if least is None else min(ratios) >= least
        return f"{text} (**{' / '.join(f'{number(ratio)}x' for ratio in ratios)}**)", met

    return cell


def _slowdown(before: str, after: str, show: Callable[[float], str], most: float | None) -> Cell:
    def cell(own: Figures, _: Figures) -> tuple[str, bool | None]:
        ratio = own[before] / own[after] if show is _rate else own[after] / own[before]
        return f"{show(own[before])} → {show(own[after])} (**{ratio:.2f}x**)", None if most is None else ratio <= most

    return cell


def _latency(work: str, name: str, least: int) -> Iterator[Row]:
    for state in ("warm", "cold"):
        cell = _against_marquez([f"{name}.{state}_median", f"{name}.{state}_p95"], _time, least)
        yield Row(f"{work}, {state}: median / p95", cell, f"{least}x faster")


def _forward(own: Figures, _: Figures) -> tuple[str, bool | None]:
    traces = [
        (own[f"forward.{n}.fields"], own[f"forward.{n}.seconds"]) for n in range(9) if f"forward.{n}.fields" in own
    ]
    text = ", ".join(f"{fields:,} in {number(seconds)} s" for fields, seconds in traces)
    # The memory figure is taken last, so without it one of the traces failed.
    text += f"; the largest, cold, {number(own['forward.cold'])} s; peak memory {_size(own['forward.memory'])}"
    costs = [seconds / fields for fields, seconds in traces]
    return text, costs[-1] <= 1.5 * min(costs) if traces[-1][0] >= 50_000 else None


def _memory(own: Figures, _: Figures) -> tuple[str, bool | None]:
    early, late, flood = own["large.memory_early"], own["large.memory_late"], own["flood.memory"]
    text = f"{_size(own['large.memory_peak'])}; {_size(early)} → {_size(late)}; {_size(flood)}"
    return text, max(own["large.memory_peak"], flood) < 500e6 and late <= 1.1 * early


def _repeated_run(own: Figures, _: Figures) -> tuple[str, bool | None]:
    text = f"{own['disk.new_edges']} new edges; {_size(own['disk.run'])} for {_size(own['disk.event_bytes'])}"
    return text, own["disk.new_edges"] == 0 and own["disk.run"] < 2_000


def _acknowledged(own: Figures) -> str:
    times = " / ".join(_time(own[f"repeated.acknowledgement_{name}"]) for name in ("median", "p99"))
    return f"{_rate(own['repeated.acknowledged_rate'])}; {times}; {own['repeated.clients']} clients"


def _loaded(size: str, wanted: tuple[int, int, int]) -> Row:
    def cell(own: Figures, _: Figures) -> tuple[str, bool | None]:
        counts = [own[f"{size}.{name}"] for name in ("datasets", "fields", "runs")]
        return " / ".join(map(number, counts)), all(count >= least for count, least in zip(counts, wanted, strict=True))

    return Row(f"Loaded at the {size} size: datasets / fields / runs", cell, " / ".join(map(number, wanted)))


def _rows(history: int) -> Iterator[Row]:
    yield Row("Ingest of repeated runs, until visible", _against_marquez(["repeated.rate"], _rate, 40), "40x")
    yield Row("The same, until acknowledged: rate; median / p99", _shown(_acknowledged))
    yield Row("The same for ten times the history, until visible", _shown(lambda own: _rate(own["sustained.rate"])))
    yield Row("The same through the batch route, until visible", _against_marquez(["batch.rate"], _rate))
    yield Row("Ingest of lineage never seen before, until visible", _against_marquez(["new.rate"], _rate, 8), "8x")
    yield from _latency(f"Backward trace of 10 hops, {history} runs a job", f"trace.{history}", 20)
    yield from _latency("Backward trace of 10 hops, 1 run a job", "trace.1", 3)
    yield from _latency(f"Dataset lineage of 5 hops through a hub, {history} runs a job", "hub", 10)
    yield Row("Bytes on disk for that history", _against_marquez(["disk.history"], _size, 3), "3x smaller")
    for name, when in (("trace", "now"), ("window", "a window")):
        cell = _slowdown(f"{name}.1.warm_median", f"{name}.{history}.warm_median", _time, 1.3)
        yield Row(f"Trace for {when}, 1 → {history} runs a job", cell, "at most 1.3x slower")
    for direction in ("backward", "forward"):
        for state in ("warm", "cold"):
            cell = _slowdown(f"blind.{direction}.{state}.without", f"blind.{direction}.{state}.with", _time, 1.2)
            yield Row(f"A {direction} trace, {state}, without → with blind spots", cell, "at most 1.2x slower")
    yield _loaded("usual", (5_000, 100_000, 100_000))
    yield _loaded("large", (50_000, 1_000_000, 1_000_000))
    for work, name, show in (
        ("Ingest of repeated runs", "repeated.rate", _rate),
        ("Ingest of new lineage", "new.rate", _rate),
        ("Trace, warm", "trace.warm_median", _time),
        ("Trace, cold", "trace.cold_median", _time),
    ):
        yield Row(
            f"{work}, usual → large", _slowdown(f"usual.{name}", f"large.{name}", show, 1.5), "at most 1.5x slower"
        )
    hub = _shown(lambda own: f"{own['usual.hub.answer_edges']:,} edges in {_time(own['usual.hub.warm_median'])}")
    yield Row("Dataset lineage through the busiest hub at the usual size", hub)
    yield Row("Forward traces: fields reached, and time", _forward, "50,000 fields, complete and linear")
    cell = _slowdown("acknowledgement.idle_p99", "acknowledgement.busy_p99", _time, 3)
    yield Row("Acknowledgement p99, idle → during the largest of them", cell, "at most 3x")
    cell = _slowdown("acknowledgement.idle_p99", "acknowledgement.export_p99", _time, 3)
    yield Row("The same, during its export as CSV", cell, "at most 3x")
    yield Row("Server memory at the large size: peak; as runs repeat; in a flood", _memory, "under 500 MB, flat")
    yield Row("A repeated identical run", _repeated_run, "no new edge, under 2 kB for 20 kB")


def render(figures: dict[str, Figures]) -> str:
    """Rows that no system was measured for are left out."""
    return "\n\n".join(filter(None, [_main_table(figures), " ".join(_notes(figures)), _shapes_table(figures)]))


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
            verdict = _VERDICTS[cells.get("neo4j", ("", None))[1]]
            lines.append([row.work, *(cells.get(system, ("",))[0] for system in systems), row.target, verdict])
    return _markdown(["Work", *(SYSTEMS[system] for system in systems), "Target", "Met on Neo4j"], lines)


def _shapes_table(figures: dict[str, Figures]) -> str:
    """One line for each shape on each engine. Both its CPU time and its wall time have to meet the target."""
    lines = []
    for shape, case in CASES.items():
        small, large = (f"shapes.{shape}.{scale}" for scale in SCALES)
        for system, engine in SYSTEMS.items():
            own = figures.get(system, {})
            if f"{large}.events" in own:
                events = f"{own[f'{small}.events']:,} → {own[f'{large}.events']:,}"
                cpu, cpu_met = _slowdown(f"{small}.cpu", f"{large}.cpu", _time, _MOST_GROWTH)(own, {})
                wall, wall_met = _slowdown(f"{small}.wall", f"{large}.wall", _time, _MOST_GROWTH)(own, {})
                target, verdict = f"at most {_MOST_GROWTH}x", _VERDICTS[cpu_met and wall_met]
                lines.append([case.title, events, engine, cpu, wall, target, verdict])
    return _markdown(["One more event after", "Events", "Engine", "CPU time", "Wall time", "Target", "Met"], lines)


def _markdown(head: list[str], lines: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(line)} |" for line in (head, ["---"] * len(head), *lines)) if lines else ""


def _notes(figures: dict[str, Figures]) -> Iterator[str]:
    own = next((own for own in figures.values() if "repeated.rate" in own), {})
    with suppress(KeyError):
        jobs, size = own["compared.jobs"], _size(own["repeated.event_bytes"])
        yield f"The compared warehouse has {jobs} jobs, with events of {size} on average."
        starts, edges = own["trace.1.starts"], own["trace.1.answer_edges"]
        yield f"A trace starts from each of {starts} fields, and the median answer has {edges:.0f} edges."
    with suppress(KeyError):
        yield f"The median answer through its hub has {own['hub.answer_edges']:.0f} edges."
    if floor := figures.get("floor"):
        yield (
            f"The floor, parsing and fsync alone, is {_rate(floor['floor.single'])} with one fsync an event, "
            f"and {_rate(floor['floor.grouped'])} with one for every {max(CLIENTS)}."
        )
