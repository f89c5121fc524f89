"""The edges of a namespace as flat rows, in each of their formats."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain

from graph_lineage.api.export.tables import Row, as_csv, as_json_array
from graph_lineage.services.lineage.edges import Edge
from graph_lineage.services.lineage.namespace_edges import JobEdge

DATASET_COLUMNS = ("source_namespace", "source_dataset", "target_namespace", "target_dataset", "job_namespace", "job")
FIELD_COLUMNS = (
    *("source_namespace", "source_dataset", "source_field", "target_namespace", "target_dataset", "target_field"),
    *("job_namespace", "job", "direct", "masking", "inferred", "approximate", "kinds"),
)


def rows(edges: Iterable[JobEdge]) -> Iterator[Row]:
    for edge, job in edges:
        by = (job.namespace, job.name) if job else (None, None)
        if isinstance(edge, Edge):
            ends = (*edge.source.dataset.name, edge.source.name, *edge.target.dataset.name, edge.target.name)
            kinds = sorted({step.subtype or step.type for step in edge.transformations})
            yield (*ends, *by, edge.direct, edge.masking, edge.inferred, edge.approximate, kinds)
        else:
            yield (*edge.source.name, *edge.target.name, *by)


def _objects(header: Sequence[str], rows: Iterable[Row]) -> Iterator[dict[str, object]]:
    return (dict(zip(header, row, strict=True)) for row in rows)


FORMATS: dict[str, Callable[[Sequence[str], Iterable[Row]], Iterator[str]]] = {
    "json": lambda header, rows: chain(as_json_array(_objects(header, rows)), "\n"),
    "ndjson": lambda header, rows: (json.dumps(each) + "\n" for each in _objects(header, rows)),
    "csv": as_csv,
}
