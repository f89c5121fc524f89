"""An impact in each of its formats."""

from collections.abc import Callable, Iterator
from typing import Any

from graph_lineage.api.export.diagrams import Arrow, Box, as_dot, as_mermaid
from graph_lineage.api.export.tables import Row, as_csv, as_json_array, as_table
from graph_lineage.graph.describer import FacetOwner
from graph_lineage.model.catalog import Job
from graph_lineage.model.dataset import FieldView
from graph_lineage.services.access.impact import Impact, Node, dataset_of
from graph_lineage.services.facets import owners
from graph_lineage.util.text import printable

_COLUMNS = ("depth", "namespace", "dataset", "field", "jobs", "owners", "roles")


def _job_name(job: Job | None) -> dict[str, str] | None:
    return {"namespace": job.namespace, "name": job.name} if job else None


def _nodes(impact: Impact) -> Iterator[dict[str, Any]]:
    for node, depth in impact.depths.items():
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
        }


def _rows(impact: Impact, columns: tuple[str, ...]) -> Iterator[Row]:
    for node in _nodes(impact):
        node["jobs"] = [job["name"] for job in node["jobs"]]
        yield [node[column] for column in columns]


def _table(impact: Impact) -> Iterator[str]:
    of_fields = isinstance(next(iter(impact.depths)), FieldView)
    columns = tuple(column for column in _COLUMNS if of_fields or column != "field")
    yield from as_table(columns, _rows(impact, columns))
    yield from (f"\n{printable(notice.message)}\n" for notice in impact.notices)


def _json(impact: Impact) -> Iterator[str]:
    yield '{"nodes": '
    yield from as_json_array(_nodes(impact))
    yield ',\n"edges": '
    yield from as_json_array(
        {"source": link.source.id, "target": link.target.id, "job": _job_name(impact.job(link)), "direct": link.direct}
        for link in impact.links
    )
    yield ',\n"notices": '
    yield from as_json_array(notice._asdict() for notice in impact.notices)
    yield "}\n"


def _label(node: Node) -> tuple[str, ...]:
    return (node.dataset.name.name, node.name) if isinstance(node, FieldView) else (node.name.name,)


def _parts(impact: Impact) -> Iterator[Box | Arrow]:
    yield from (Box(node.id, _label(node)) for node in impact.depths)
    for link in impact.links:
        job = impact.job(link)
        yield Arrow(link.source.id, link.target.id, job.name if job else "", dashed=not link.direct)


FORMATS: dict[str, Callable[[Impact], Iterator[str]]] = {
    "table": _table,
    "json": _json,
    "csv": lambda impact: as_csv(_COLUMNS, _rows(impact, _COLUMNS)),
    "mermaid": lambda impact: as_mermaid(_parts(impact)),
    "dot": lambda impact: as_dot(_parts(impact)),
}
