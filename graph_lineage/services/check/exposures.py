"""The exposures that a change opens and closes. One of an exposure's two fields then lies at or beyond the change."""

from typing import NamedTuple

from graph_lineage.graph.read_catalog import list_roles, list_tag_keys
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.dataset import DatasetView
from graph_lineage.model.time import FOREVER, NOW
from graph_lineage.services.access.exposures import Exposure, ExposureSearch
from graph_lineage.services.check.comparison import Comparison, in_force
from graph_lineage.services.lineage.blind_spots import BlindSpot
from graph_lineage.services.lineage.nodes import plain
from graph_lineage.services.lineage.walker import DatasetWalker, Direction


class ExposureChanges(NamedTuple):
    opened: list[Exposure]
    closed: list[Exposure]
    """Their fields are those of the graph without the change."""
    blind_spots: list[BlindSpot]


def exposure_changes(change: Comparison, sensitive_tags: tuple[str, ...]) -> ExposureChanges:
    after, before = change.after, change.before
    if not change.changed or not (list_roles(after, FOREVER) or list_tag_keys(after)):
        return ExposureChanges([], [], [])
    views = downstream(after, set(change.changed))
    before.find_datasets(member for view in views for member in view.members)
    earlier = downstream(before, {old for view in views for old in change.earlier(view)})
    later = after.datasets(old.id for old in earlier)
    search = ExposureSearch(after, NOW, sensitive_tags, datasets=views.union(later[old.id] for old in earlier))
    new = {(it.role, it.restricted, it.exposed): it for it in search.after()}
    found = ExposureSearch(before, NOW, sensitive_tags, datasets=earlier).after() if earlier else ()
    old = {(it.role, change.later(it.restricted), change.later(it.exposed)): it for it in found}
    opened = [exposure for key, exposure in new.items() if key not in old]
    return ExposureChanges(opened, [exposure for key, exposure in old.items() if key not in new], search.blind_spots)


def downstream(session: ReadSession, starts: set[DatasetView]) -> set[DatasetView]:
    """With the starts. The walker adds the rules for virtual and staging tables, and may leave the latter out."""
    walker = DatasetWalker(session, NOW, deep=True)
    reached, level = set(starts), starts
    while level:
        outputs = [each.output for each in in_force(session, map(plain, level), backward=False)]
        views = session.datasets(outputs)
        level = {
            *(hop.far for hop in walker.step(level, Direction.FORWARD)),
            *map(views.__getitem__, outputs),
        } - reached
        reached |= level
    return set(map(plain, reached))
