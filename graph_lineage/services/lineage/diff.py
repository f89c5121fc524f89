"""How a field's lineage differs between two times."""

from typing import NamedTuple

from graph_lineage.services.lineage.edges import Edge
from graph_lineage.services.lineage.traces import FieldTrace
from graph_lineage.services.lineage.traversal import Truncation

_WORST_FIRST = (Truncation.TIMEOUT, Truncation.LIMIT, Truncation.DEPTH)


class Diff(NamedTuple):
    added: list[Edge]
    removed: list[Edge]
    changed: list[tuple[Edge, Edge]]
    """Each as it was, and as it became."""
    truncated: Truncation | None


def diff_traces(before: FieldTrace, after: FieldTrace) -> Diff:
    old, new = ({(edge.source, edge.target, edge.job): edge for edge in trace.edges} for trace in (before, after))
    cuts = (before.explored.truncated, after.explored.truncated)
    return Diff(
        [edge for key, edge in new.items() if key not in old],
        [edge for key, edge in old.items() if key not in new],
        [(old[key], edge) for key, edge in new.items() if key in old and _meaning(old[key]) != _meaning(edge)],
        next((cut for cut in _WORST_FIRST if cut in cuts), None),
    )


def _meaning(edge: Edge) -> object:
    return frozenset(edge.transformations), edge.direct, edge.whole_dataset
