"""The tables of questions about a whole catalogue, of queries on hard shapes, and of one engine against the other."""

from collections.abc import Iterator
from contextlib import suppress

from bench.cells import VERDICTS, Show, figure, markdown, rate, slowdown, time
from bench.parts import shape_queries
from bench.parts.catalogue import CLIENTS
from bench.parts.shapes import SCALES
from bench.plan import Figures
from bench.questions import QUESTIONS, Goal

ENGINES = {"neo4j": "Neo4j", "embedded": "Embedded"}
MOST_GROWTH = 1.3
MILLION_FIELDS = 1_000_000
_MOST_FOR_EMBEDDED = 3


def catalogue_table(own: Figures) -> str:
    """Of Neo4j. A time is judged only at the number of fields that its target names."""
    lines = []
    for name, question in QUESTIONS.items():
        usual, large = (f"catalogue.{size}.{name}" for size in ("usual", "large"))
        if f"{usual}.alone" not in own:
            continue
        alone, met = figure(own, f"{usual}.alone", time), None
        with suppress(KeyError):
            alone, met = slowdown(f"{usual}.alone", f"{large}.alone", time, MOST_GROWTH)(own, {})
        first, crowd = (_at_both_sizes(own, name, each) for each in ("first", "crowd"))
        if question.goal is Goal.FLAT:
            grown = own.get("large.fields", 0) >= 9.5 * own.get("usual.fields", 0)
            target, verdict = f"at most {MOST_GROWTH}x slower", VERDICTS[met if grown or not met else None]
        else:
            target, verdict = "under 1 s at a million fields", _under_a_second(own, large)
        lines.append([question.title, first, alone, crowd, target, verdict])
    head = [
        "Question, on Neo4j, usual → large",
        "First answer",
        "Alone, after events",
        f"Slowest of {CLIENTS} during ingest",
    ]
    return markdown([*head, "Target", "Met"], lines)


def _at_both_sizes(own: Figures, question: str, name: str) -> str:
    names = (f"catalogue.{size}.{question}.{name}" for size in ("usual", "large"))
    return " → ".join(figure(own, each, time) for each in names if each in own)


def _under_a_second(own: Figures, prefix: str) -> str:
    if f"{prefix}.crowd" not in own:
        return ""
    if max(own[f"{prefix}.crowd"], own[f"{prefix}.alone"]) >= 1:
        return VERDICTS[False]
    return VERDICTS[own.get("large.fields", 0) >= MILLION_FIELDS or None]


def shape_queries_table(figures: dict[str, Figures]) -> str:
    lines = []
    for name, case in shape_queries.CASES.items():
        small, large = (f"queries.{name}.{scale}" for scale in SCALES)
        for system, engine in ENGINES.items():
            if f"{large}.events" in (own := figures.get(system, {})):
                wall, met = slowdown(f"{small}.wall", f"{large}.wall", time, MOST_GROWTH)(own, {})
                events = f"{own[f'{small}.events']:,} → {own[f'{large}.events']:,}"
                lines.append([case.title, events, engine, wall, f"at most {MOST_GROWTH}x", VERDICTS[met]])
    return markdown(["Query on a hard shape", "Events", "Engine", "Time", "Target", "Met"], lines)


def _at_the_usual_size() -> Iterator[tuple[str, str, Show]]:
    yield "Ingest of repeated runs", "usual.repeated.rate", rate
    yield "Ingest of new lineage", "usual.new.rate", rate
    yield "Trace, warm", "usual.trace.warm_median", time
    yield "Trace, cold", "usual.trace.cold_median", time
    for name, question in QUESTIONS.items():
        yield question.title, f"catalogue.usual.{name}.alone", time


def engines_table(figures: dict[str, Figures]) -> str:
    neo4j, embedded, lines = figures.get("neo4j", {}), figures.get("embedded", {}), []
    alike = neo4j.get("usual.fields") == embedded.get("usual.fields")
    for work, name, show in _at_the_usual_size():
        if name in embedded:
            ratio, met = "", None
            if name in neo4j and alike:
                slower = neo4j[name] / embedded[name] if show is rate else embedded[name] / neo4j[name]
                ratio, met = f" (**{slower:.2f}x**)", slower <= _MOST_FOR_EMBEDDED
            cells = [figure(neo4j, name, show) if name in neo4j else "", figure(embedded, name, show) + ratio]
            lines.append([work, *cells, f"at most {_MOST_FOR_EMBEDDED}x slower", VERDICTS[met]])
    return markdown(["At the usual size", *ENGINES.values(), "Target", "Met"], lines)
