"""Everything downstream of a dataset or a field, with the jobs, owners and roles that would notice a change."""

from dataclasses import dataclass
from typing import NamedTuple

from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.catalog import Job
from graph_lineage.model.dataset import DatasetView, FieldView
from graph_lineage.model.time import At, When
from graph_lineage.services.access.visibility import access, load_visibility
from graph_lineage.services.lineage.nodes import dataset_of as dataset_of
from graph_lineage.services.lineage.notices import Notice, dataset_notices, field_notices
from graph_lineage.services.lineage.traces import trace_dataset, trace_field
from graph_lineage.services.lineage.traversal import Reach
from graph_lineage.services.lineage.walker import Direction

Node = DatasetView | FieldView


class Link(NamedTuple):
    source: Node
    target: Node
    job: str
    direct: bool = True


@dataclass
class Impact:
    session: ReadSession
    instant: int
    """When roles are judged: at the instant asked for, or at the end of the window."""
    depths: dict[Node, int]
    """Nearest first, beginning with the start."""
    links: list[Link]
    notices: list[Notice]

    def __post_init__(self) -> None:
        self._jobs = self.session.jobs(link.job for link in self.links if link.job)
        self._writers: dict[Node, set[str]] = {}
        for link in self.links:
            if link.job:
                self._writers.setdefault(link.target, set()).add(link.job)
        views = set(map(dataset_of, self.depths))
        load_visibility(self.session, views, self.instant)
        jobs = {job for writers in self._writers.values() for job in writers}
        self.session.describer.load_facets([*views, *(self._jobs[job] for job in jobs)], "ownership")

    def job(self, link: Link) -> Job | None:
        return self._jobs[link.job] if link.job else None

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
    depths: list[tuple[Node, int]]
    if isinstance(start, FieldView):
        fields = trace_field(session, start, reach, when, indirect=indirect)
        depths, notices = [*fields.explored.depths.items()], field_notices(session, fields)
        links = [Link(edge.source, edge.target, edge.job, edge.direct) for edge in fields.edges]
    else:
        datasets = trace_dataset(session, start, reach, when)
        depths, notices = [*datasets.explored.depths.items()], dataset_notices(session, datasets)
        links = [Link(*edge) for edge in datasets.edges]
    depths.sort(key=lambda each: (each[1], dataset_of(each[0]).name, each[0].name))
    return Impact(session, when.instant if isinstance(when, At) else when.end - 1, dict(depths), links, [*notices])
