"""The edges of an answer: one for each source, target and job."""

from collections.abc import Hashable, Iterable, Mapping

from graph_lineage.model.dataset import FieldView
from graph_lineage.model.lineage import Transformation, is_direct, is_masking
from graph_lineage.model.mappings import StoredMapping
from graph_lineage.services.lineage.nesting import shown
from graph_lineage.services.lineage.walker import Direction, Hop


class Edge:
    """It may stand for several hops: in a window the job's lineage may have changed, and a source may be a key too."""

    __slots__ = ("hops", "job", "source", "target")

    def __init__(self, source: FieldView, target: FieldView, job: str, hops: list[Hop]) -> None:
        self.source = source
        self.target = target
        self.job = job
        """The job's id, or nothing for a dataset's own definition."""
        self.hops = hops

    @property
    def mappings(self) -> list[StoredMapping]:
        return list(dict.fromkeys(hop.mapping for hop in self.hops))

    @property
    def transformations(self) -> tuple[Transformation, ...]:
        if len(self.hops) == 1:
            return self.hops[0].flow.transformations
        return tuple(sorted({step for hop in self.hops for step in hop.flow.transformations}))

    @property
    def direct(self) -> bool:
        return any(is_direct(hop.flow.transformations) for hop in self.hops)

    @property
    def masking(self) -> bool:
        return is_masking(self.transformations)

    @property
    def whole_dataset(self) -> bool:
        return any(not hop.flow.target for hop in self.hops)

    @property
    def approximate(self) -> bool:
        return any(hop.flow.approximate or hop.mapping.approximate for hop in self.hops)

    @property
    def guessed(self) -> bool:
        return all(hop.guessed for hop in self.hops)

    @property
    def meaning(self) -> Hashable:
        """All that an answer says of it, but for its ends and its job."""
        return self.transformations, self.direct, self.whole_dataset, self.approximate, self.inferred, self.guessed

    @property
    def inferred(self) -> bool:
        return all(hop.flow.inferred or hop.mapping.inferred for hop in self.hops)


def edges_of(hops: Mapping[Direction, Iterable[Hop]]) -> list[Edge]:
    edges: dict[tuple[FieldView, FieldView, str], Edge] = {}
    for direction, taken in hops.items():
        backward = direction is Direction.BACKWARD
        for hop in taken:
            near, far, stored, _ = hop
            job = stored.job
            near, far = shown(near), shown(far)
            key = (far, near, job) if backward else (near, far, job)
            if (edge := edges.get(key)) is None:
                edges[key] = Edge(*key, [hop])
            else:
                edge.hops.append(hop)
    return list(edges.values())
