"""Exposures, counted by role."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field

from graph_lineage.graph.read_catalog import list_roles
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.dataset import FieldView
from graph_lineage.model.time import At
from graph_lineage.services.access.exposures import ExposureKind, ExposureSearch


@dataclass(slots=True)
class ExposureCount:
    kinds: Counter[ExposureKind] = field(default_factory=Counter)
    restricted: set[FieldView] = field(default_factory=set)


def exposures_by_role(session: ReadSession, at: At, sensitive_tags: Collection[str]) -> dict[str, ExposureCount]:
    """Every role that holds a grant, the most exposed first."""
    counts = {role: ExposureCount() for role, holds in list_roles(session, at.instant).items() if holds}
    for exposure in ExposureSearch(session, at, sensitive_tags).after():
        counts[exposure.role].kinds[exposure.kind] += 1
        counts[exposure.role].restricted.add(exposure.restricted)
    return dict(sorted(counts.items(), key=lambda item: (-item[1].kinds.total(), item[0])))
