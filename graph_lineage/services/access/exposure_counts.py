"""Exposures, counted by role."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from graph_lineage.graph.materialized import View, materialized
from graph_lineage.graph.read_catalog import governed_datasets, list_roles
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.time import NOW, At
from graph_lineage.model.words import NO_WORDS, Words
from graph_lineage.services.access.exposures import Exposure, ExposureKind, ExposureSearch


@dataclass(slots=True)
class ExposureCount:
    kinds: Counter[ExposureKind] = field(default_factory=Counter)
    restricted_fields: int = 0


_ByRole = dict[str, ExposureCount]


def exposures_by_role(
    session: ReadSession, at: At, sensitive_tags: Collection[str], words: Words = NO_WORDS, role: str | None = None
) -> _ByRole:
    """Every role that holds a grant, the most exposed first. Given a `role`, the others' counts may be left at 0."""
    is_kept = at == NOW and not words
    role = None if is_kept else role
    question = ("exposures by role", at, tuple(sensitive_tags), words, role)

    def search(own: ReadSession, ids: list[str]) -> dict[str, _ByRole]:
        found = ExposureSearch.starting_from(own, ids, at, sensitive_tags, role).after()
        return _by_dataset(each for each in found if each.matches(words))

    def governed(own: ReadSession, _among: object) -> list[str]:
        return [each for _, each in governed_datasets(own, at)]

    def load() -> _ByRole:
        totals = {name: ExposureCount() for name, holds in list_roles(session, at.instant).items() if holds}
        for counts in materialized(session, View(question if is_kept else None, search, governed)).values():
            for name, count in counts.items():
                total = totals.get(name) or totals.setdefault(name, ExposureCount())  # It may be granted meanwhile.
                total.kinds.update(count.kinds)
                total.restricted_fields += count.restricted_fields
        return dict(sorted(totals.items(), key=lambda item: (-item[1].kinds.total(), item[0])))

    return session.once(question, load)


def _by_dataset(exposures: Iterable[Exposure]) -> dict[str, _ByRole]:
    """By the dataset of the restricted field."""
    found: dict[str, _ByRole] = defaultdict(lambda: defaultdict(ExposureCount))
    restricted = set()
    for exposure in exposures:
        found[exposure.restricted.dataset.id][exposure.role].kinds[exposure.kind] += 1
        restricted.add((exposure.restricted, exposure.role))
    for each, role in restricted:
        found[each.dataset.id][role].restricted_fields += 1
    return found
