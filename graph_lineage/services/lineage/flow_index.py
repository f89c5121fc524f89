"""A lineage document, indexed for walking in either direction."""

from collections import defaultdict
from sys import intern

from graph_lineage.model.lineage import Flow, Lineage, is_direct

Located = tuple[str, Flow, bool]
"""The id of a flow's source dataset, the flow, and whether it is direct."""


class FlowIndex:
    __slots__ = ("by_source", "by_target", "lineage", "targets")

    def __init__(self, lineage: Lineage) -> None:
        self.lineage = lineage
        self.targets = frozenset(intern(target.casefold()) for target in lineage.targets)
        by_target: defaultdict[str, list[Located]] = defaultdict(list)
        by_source: dict[str, defaultdict[str, list[Located]]] = {}
        ids = {name: name.id for name in {flow.dataset for flow in lineage.flows}}
        direct = {steps: is_direct(steps) for steps in {flow.transformations for flow in lineage.flows}}
        for flow in lineage.flows:
            source = ids[flow.dataset]
            located = (source, flow, direct[flow.transformations])
            by_target[intern(flow.target.casefold())].append(located)
            if source not in by_source:
                by_source[source] = defaultdict(list)
            by_source[source][intern(flow.field.casefold())].append(located)
        self.by_target = dict(by_target)
        """By folded target. Keys of the whole write stand under the empty name."""
        self.by_source = {source: dict(flows) for source, flows in by_source.items()}
        """By source dataset, then by folded field."""


def decode_flow_index(content: bytes) -> FlowIndex:
    return FlowIndex(Lineage.decode(content))
