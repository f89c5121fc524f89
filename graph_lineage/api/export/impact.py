"""An impact in each of its formats. What may be affected beyond a blind spot comes last, and is not `certain`."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain
from typing import Any

from graph_lineage.api.export.diagrams import Arrow, Box, as_dot, as_mermaid
from graph_lineage.api.export.tables import Row, as_csv, as_json_array, as_table
from graph_lineage.graph.describer import FacetOwner
from graph_lineage.model.catalog import Job
from graph_lineage.model.dataset import FieldView
from graph_lineage.services.access.impact import Impact, Link, Node, dataset_of
from graph_lineage.services.facets import owners
from graph_lineage.services.lineage.blind_spots import BlindSpot
from graph_lineage.services.lineage.notices import BLIND_SPOT
from graph_lineage.util.text import printable

_COLUMNS = ("depth", "namespace", "dataset", "field", "jobs", "owners", "roles")


def _job_name(job: Job | None) -> dict[str, str] | None:
    return {"namespace": job.namespace, "name": job.name} if job else None


def _nodes(impact: Impact, depths: Mapping[Node, int]) -> Iterator[dict[str, Any]]:
    for node, depth in depths.items():
        view, jobs = dataset_of(node), impact.jobs(node)
        owned: list[FacetOwner] = [view, *jobs]
        yield {
            "id": node.id,
            "depth": depth,
            "namespace": view.name.namespace,
            "dataset": view.name.name,
            "field": node.name if isinstance(node, FieldView) else None,
            "jobs": [_job_name(job) for job in jobs],
            "owners": sorted({name for each in owned for name in owners(impact.session, each)}),
            "roles": impact.roles(node),
            "certain": node in impact.depths,
            "reference": impact.is_reference(node),
        }


def _rows(impact: Impact, columns: tuple[str, ...]) -> Iterator[Row]:
    for node in chain(_nodes(impact, impact.depths), _nodes(impact, impact.possible.depths)):
        node["jobs"] = [job["name"] for job in node["jobs"]]
        yield [node[column] for column in columns]


def _said(spot: BlindSpot) -> str:
    return f"{spot.kind.value}: {spot.message}"


def _table(impact: Impact) -> Iterator[str]:
    of_fields = isinstance(next(iter(impact.depths)), FieldView)
    columns = tuple(column for column in _COLUMNS if of_fields or column != "field")
    columns += ("certain",) if impact.possible.depths else ()
    columns += ("reference",) if any(map(impact.is_reference, impact.depths)) else ()
    yield from as_table(columns, _rows(impact, columns))
    yield from (f"\n{printable(notice.message)}\n" for notice in impact.notices if notice.code != BLIND_SPOT)
    if impact.blind_spots:
        yield "\nThe answer may be incomplete. Its blind spots:\n"
        yield from (f"  {printable(_said(spot))}\n" for spot in impact.blind_spots)


def _csv(impact: Impact) -> Iterator[str]:
    """A blind spot is on the first row of its dataset, or else on the start's."""
    nodes = [*impact.depths, *impact.possible.depths]
    first = {dataset_of(node): node for node in reversed(nodes)} if impact.blind_spots else {}
    spots: dict[Node, list[str]] = {}
    for spot in impact.blind_spots:
        spots.setdefault(first.get(spot.dataset, nodes[0]), []).append(_said(spot))
    rows = zip(_rows(impact, (*_COLUMNS, "certain")), nodes, strict=True)
    marked = ((*row, impact.complete, " ".join(spots.get(node, ())), impact.is_reference(node)) for row, node in rows)
    return as_csv((*_COLUMNS, "certain", "complete", "blind_spots", "reference"), marked)


def _json(impact: Impact) -> Iterator[str]:
    def edges(links: list[Link]) -> Iterator[dict[str, Any]]:
        for it in links:
            yield {
                "source": it.source.id,
                "target": it.target.id,
                "job": _job_name(impact.job(it)),
                "direct": it.direct,
            }

    lists: dict[str, Iterable[object]] = {
        "nodes": _nodes(impact, impact.depths),
        "edges": edges(impact.links),
        "possibleNodes": _nodes(impact, impact.possible.depths),
        "possibleEdges": edges(impact.possible.links),
        "notices": (notice._asdict() for notice in impact.notices),
        "blindSpots": (
            {
                "kind": spot.kind.value,
                "dataset": spot.dataset.name._asdict(),
                "field": {"name": spot.field.name} if spot.field else None,
                "job": _job_name(impact.job(spot)),
                "message": spot.message,
            }
            for spot in impact.blind_spots
        ),
    }
    yield "{"
    for key, items in lists.items():
        yield f'"{key}": '
        yield from as_json_array(items)
        yield ",\n"
    yield f'"complete": {str(impact.complete).lower()}}}\n'


def _label(node: Node) -> tuple[str, ...]:
    return (node.dataset.name.name, node.name) if isinstance(node, FieldView) else (node.name.name,)


def _parts(impact: Impact) -> Iterator[Box | Arrow]:
    yield from (Box(node.id, _label(node)) for node in impact.depths)
    yield from (Box(node.id, (*_label(node), "(possibly)"), dashed=True) for node in impact.possible.depths)
    for link in impact.links:
        job = impact.job(link)
        yield Arrow(link.source.id, link.target.id, job.name if job else "", dashed=not link.direct)
    for link in impact.possible.links:
        job = impact.job(link)
        yield Arrow(link.source.id, link.target.id, f"{job.name if job else ''} (possibly)".lstrip(), dashed=True)
    if not impact.complete:
        cuts = (notice.message for notice in impact.notices if notice.code in ("TRUNCATED", "STALE"))
        yield Box("", ("The answer may be incomplete.", *cuts, *map(_said, impact.blind_spots)), dashed=True)


FORMATS: dict[str, Callable[[Impact], Iterator[str]]] = {
    "table": _table,
    "json": _json,
    "csv": _csv,
    "mermaid": lambda impact: as_mermaid(_parts(impact)),
    "dot": lambda impact: as_dot(_parts(impact)),
}
