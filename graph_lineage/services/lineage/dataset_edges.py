"""The edges of an answer about datasets: one for each source, target and job."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from graph_lineage.model.dataset import DatasetView
from graph_lineage.model.mappings import StoredMapping
from graph_lineage.model.time import When
from graph_lineage.services.lineage.nodes import DatasetHop, plain, time_of
from graph_lineage.services.lineage.walker import Direction


class DatasetEdge(NamedTuple):
    source: DatasetView
    target: DatasetView
    job: str
    written: list[tuple[StoredMapping, DatasetView]]
    """Each mapping, with the version of the target that it wrote."""
    meaning: tuple[()] = ()

    @property
    def mappings(self) -> list[StoredMapping]:
        return list(dict.fromkeys(stored for stored, _ in self.written))

    def writes(self, when: When) -> list[tuple[StoredMapping, When]]:
        return [(stored, time_of(version, when)) for stored, version in self.written]


def dataset_edges_of(hops: Mapping[Direction, Iterable[DatasetHop]]) -> list[DatasetEdge]:
    written: dict[tuple[DatasetView, DatasetView, str], list[tuple[StoredMapping, DatasetView]]] = {}
    for direction, taken in hops.items():
        for near, far, stored in taken:
            source, target = (far, near) if direction is Direction.BACKWARD else (near, far)
            written.setdefault((plain(source), plain(target), stored.job), []).append((stored, target))
    return [DatasetEdge(*key, each) for key, each in written.items()]
