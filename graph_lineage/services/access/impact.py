"""Everything downstream of a dataset or a field, with the jobs, owners and roles that would notice a change."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.catalog import Job
from graph_lineage.model.dataset import FieldView
from graph_lineage.model.time import At, When
from graph_lineage.services.access.possible_impact import Link as Link
from graph_lineage.services.access.possible_impact import Node as Node
from graph_lineage.services.access.possible_impact import Reached, beyond_blind_spots
from graph_lineage.services.access.visibility import access, load_visibility
from graph_lineage.services.lineage.blind_spots import BlindSpot
from graph_lineage.services.lineage.nodes import dataset_of as dataset_of
from graph_lineage.services.lineage.notices import Notice, dataset_notices, field_notices
from graph_lineage.services.lineage.references import referring_writes
from graph_lineage.services.lineage.traces import DatasetTrace, FieldTrace, trace_dataset, trace_field
from graph_lineage.services.lineage.traversal import Reach
from graph_lineage.services.lineage.walker import Direction


@dataclass
class Impact:
    session: ReadSession
    instant: int
    """When roles are judged: at the instant asked for, or at the end of the window."""
    depths: dict[Node, int]
    """Nearest first, beginning with the start."""
    links: list[Link]
    notices: list[Notice]
    blind_spots: list[BlindSpot]
    possible: Reached
    """What may be affected beyond the blind spots. None of it is in `depths` or `links`."""
    truncated: bool

    @property
    def complete(self) -> bool:
        return not (self.truncated or self.session.stale or self.blind_spots)

    def __post_init__(self) -> None:
        links = [*self.links, *self.possible.links]
        self._jobs = self.session.jobs(filter(None, [it.job for it in links] + [it.job for it in self.blind_spots]))
        self._writers: dict[Node, set[str]] = {}
        for link in (*self.links, *(it for it in self.possible.links if it.target not in self.depths)):
            if link.job:
                self._writers.setdefault(link.target, set()).add(link.job)
        views = set(map(dataset_of, (*self.depths, *self.possible.depths)))
        load_visibility(self.session, views, self.instant)
        jobs = {job for writers in self._writers.values() for job in writers}
        self.session.describer.load_facets([*views, *(self._jobs[job] for job in jobs)], "ownership")

    def job(self, of: Link | BlindSpot) -> Job | None:
        return self._jobs[of.job] if of.job else None

    def is_reference(self, node: Node) -> bool:
        """A dataset in a field's impact: its SQL names a column that is affected, and takes nothing from it."""
        return (
            node in self.depths and isinstance(next(iter(self.depths)), FieldView) and not isinstance(node, FieldView)
        )

    def jobs(self, node: Node) -> list[Job]:
        """Those that carry the change into it."""
        return sorted((self._jobs[job] for job in self._writers.get(node, ())), key=lambda it: (it.namespace, it.name))

    def roles(self, node: Node) -> list[str]:
        """Those that can read it whole, in part or masked."""
        if isinstance(node, FieldView):
            return [each.role for each in access(self.session, node, self.instant)]
        return [grant.role for grant in self.session.describer.grants(node, self.instant) if grant.reads]


def impact_of(session: ReadSession, start: Node, when: When, *, depth: int | None, indirect: bool) -> Impact:
    """A field's impact follows column lineage. A dataset's follows dataset lineage, which needs none."""
    reach = Reach(Direction.FORWARD, depth)
    trace: FieldTrace | DatasetTrace
    if isinstance(start, FieldView):
        trace = trace_field(session, start, reach, when, indirect=indirect)
        links = [Link(edge.source, edge.target, edge.job, edge.direct) for edge in trace.edges]
        notices = field_notices(session, trace)
    else:
        trace = trace_dataset(session, start, reach, when)
        links, notices = [Link(*edge[:3]) for edge in trace.edges], dataset_notices(session, trace)
    depths = _in_order(trace.explored.depths)
    known = Reached(dict(depths), links)
    possible = (
        beyond_blind_spots(session, known, reach, when, indirect=indirect) if trace.blind_spots else Reached({}, [])
    )
    if isinstance(trace, FieldTrace) and indirect:
        named = _references(session, trace)
        for link in sorted(named, key=lambda each: depths[each.source]):
            depths.setdefault(link.target, depths[link.source] + 1)
        known = Reached(_in_order(depths), links + named)
    possible = possible._replace(depths=_in_order({it: at for it, at in possible.depths.items() if it not in depths}))
    instant = when.instant if isinstance(when, At) else when.end - 1
    return Impact(session, instant, *known, [*notices], trace.blind_spots, possible, bool(trace.explored.truncated))


def _references(session: ReadSession, trace: FieldTrace) -> list[Link]:
    """To each dataset whose SQL names a field of the trace, where no lineage of that job shows it already."""
    depth = trace.reach.depth
    fields = [field for field, at in trace.explored.depths.items() if depth is None or at < depth]
    found = list(referring_writes(session, fields, trace.when))
    outputs = session.datasets(mapping.output for _, mapping in found)
    shown = {(edge.source, edge.target.dataset, edge.job) for edge in trace.edges}
    named = dict.fromkeys((field, outputs[mapping.output], mapping.job) for field, mapping in found)
    return [Link(*each, direct=False) for each in named if each not in shown]


def _in_order(depths: Mapping[Any, int]) -> dict[Node, int]:
    def place(node: Node) -> tuple[object, ...]:
        return depths[node], dataset_of(node).name, node.name if isinstance(node, FieldView) else ""

    return {node: depths[node] for node in sorted(depths, key=place)}
