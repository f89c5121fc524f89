"""Exposures, counted by role."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field

from graph_lineage.graph.read_catalog import list_roles
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.time import At
from graph_lineage.services.access.audit import Audit
from graph_lineage.services.access.exposures import ExposureKind


@dataclass(slots=True)
class ExposureCount:
    kinds: Counter[ExposureKind] = field(default_factory=Counter)
    restricted: set[str] = field(default_factory=set)
    """The fields' ids."""


def exposures_by_role(session: ReadSession, at: At, sensitive_tags: Collection[str]) -> dict[str, ExposureCount]:
    """Every role that holds a grant, the most exposed first. Queries share it until the next write."""

    def load() -> dict[str, ExposureCount]:
        counts = {role: ExposureCount() for role, holds in list_roles(session, at.instant).items() if holds}
        for exposure in Audit(session, at, sensitive_tags).every():
            count = counts.setdefault(exposure.role, ExposureCount())  # A role may be granted while this runs.
            count.kinds[exposure.kind] += 1
            count.restricted.add(exposure.restricted.id)
        return dict(sorted(counts.items(), key=lambda item: (-item[1].kinds.total(), item[0])))

    question = (at, tuple(sensitive_tags))
    return session.cached("exposures by role", [question], lambda _: {question: load()})[question]
