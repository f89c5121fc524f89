"""The OpenLineage event that reports worked-out operations to a server."""

from collections.abc import Iterable
from typing import Any
from uuid import NAMESPACE_URL, uuid5

from graph_lineage.facets.field_operations import PRODUCER, FieldOperations
from graph_lineage.model.names import JobName, identity
from graph_lineage.model.operations import Operation, OperationSet

_RUN_EVENT = "https://openlineage.io/spec/2-0-2/OpenLineage.json#/$defs/RunEvent"


def run_event(operations: OperationSet, job: JobName, time: str) -> dict[str, Any]:
    """One completed run. The same operations, job and time give the same event, so sending twice changes nothing."""
    facet = FieldOperations(operations).facet()
    return {
        "eventType": "COMPLETE",
        "eventTime": time,
        "producer": PRODUCER,
        "schemaURL": _RUN_EVENT,
        "run": {
            "runId": str(uuid5(NAMESPACE_URL, identity(*job, time, facet))),
            "facets": {FieldOperations.KEY: facet},
        },
        "job": job._asdict(),
        "inputs": _datasets(operations.reads),
        "outputs": _datasets(operations.writes),
    }


def _datasets(operations: Iterable[Operation]) -> list[dict[str, str]]:
    return [dataset._asdict() for dataset in dict.fromkeys(operation.dataset for operation in operations)]
