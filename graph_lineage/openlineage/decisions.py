"""An admin's word that two names are one dataset, or two. Like a note, it travels as a DatasetEvent."""

from typing import Any

from graph_lineage.model.facts import Decision
from graph_lineage.model.names import DatasetName
from graph_lineage.model.time import format_instant
from graph_lineage.openlineage.naming import Naming
from graph_lineage.util.lenient import members, text

FACET = "graphLineage_identity"


def decision_event(decision: Decision, instant: int) -> dict[str, Any]:
    facet = {**decision.other._asdict(), "same": decision.same}
    return {
        "eventTime": format_instant(instant),
        "producer": "graph-lineage",
        "dataset": {**decision.one._asdict(), "facets": {FACET: facet}},
    }


def read_decision(facet: Any, own: DatasetName, naming: Naming) -> Decision | None:
    entry = members(facet)
    namespace, name, same = text(entry.get("namespace")), text(entry.get("name")), entry.get("same")
    other = naming.dataset(namespace, name)
    return Decision(own, other, same) if namespace and name and isinstance(same, bool) and other != own else None
