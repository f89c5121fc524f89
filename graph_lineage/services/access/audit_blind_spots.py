"""Where protected data may go on without an audit seeing it."""

from collections.abc import Collection, Iterable, Iterator

from graph_lineage.graph.read_catalog import list_unfed_views, list_unread_outputs
from graph_lineage.graph.read_lineage import writes
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model import reasons
from graph_lineage.model.dataset import DatasetView, FieldView
from graph_lineage.model.time import At
from graph_lineage.services.access.propagation import Propagation, Sources
from graph_lineage.services.access.protection import Protection
from graph_lineage.services.access.unlisted_outputs import unlisted_outputs
from graph_lineage.services.lineage.blind_spots import BlindSpot, BlindSpotKind, blind_spots, in_order, spots_of_gaps
from graph_lineage.services.lineage.gaps import Cause, Gap, gaps_into
from graph_lineage.services.lineage.likely_aliases import likely_aliases
from graph_lineage.services.lineage.nesting import shown
from graph_lineage.services.lineage.nodes import is_past, plain
from graph_lineage.services.lineage.untraced_outputs import untraced_outputs
from graph_lineage.services.lineage.walker import DatasetWalker, Direction
from graph_lineage.services.lineage.wording import some_names


class AuditBlindSpots:
    def __init__(self, session: ReadSession, at: At, protection: Protection) -> None:
        self._session, self._at, self._protection = session, at, protection

    def around(self, propagation: Propagation) -> list[BlindSpot]:
        """All that protected data meets, on the way back to its origins too."""
        found = [*blind_spots(self._session, propagation.walker), *self._without_grants(propagation)]
        near = {*_datasets(propagation.forward), *(spot.dataset for spot in found)}
        found += spots_of_gaps(self._session, self._with_unknown_inputs(near))
        found += unlisted_outputs(self._session, _datasets(map(plain, propagation.forward)), self._at)
        for view in self._unexplained_views(near):
            message = f"No event says what the view {view.name.name} reads, and protected data is in its namespace."
            found.append(BlindSpot(BlindSpotKind.NO_COLUMN_LINEAGE, view, message))
        return in_order(found)

    def of_datasets(self, views: Collection[DatasetView], sources: Sources) -> list[BlindSpot]:
        """Those that their own protected data meets, and those behind which other protected data may reach them."""
        return in_order([*self.around(self._propagate(views)), *self._on_the_way_to(views, sources)])

    def _propagate(self, views: Collection[DatasetView]) -> Propagation:
        return Propagation(self._session, self._at, self._protection.watched(views))

    def _on_the_way_to(self, views: Collection[DatasetView], sources: Sources) -> Iterator[BlindSpot]:
        """Past a blind spot a column may have any name, so from there on only dataset lineage tells what is near."""
        before, beside = (blind_spots(self._session, it) for it in (sources.walker_back, sources.walker_forward))
        feeding = self._reach(self._versions({spot.dataset for spot in before}, views), Direction.BACKWARD)
        known = feeding | _datasets(sources.upstream)
        unexplained = self._unexplained_views(known) | {gap.output for gap in self._with_unknown_inputs(known)}
        feeding |= unexplained & known
        siblings = self._reach({*feeding, *unexplained, *(spot.dataset for spot in beside)}, Direction.FORWARD)
        # No edge leads from these to what they read, so it may be any protected field.
        unlinked = unexplained or any(spot.kind is BlindSpotKind.ONLY_FAILED_RUNS for spot in before)
        propagation = self._propagate(self._protection.datasets() if unlinked else siblings | _datasets(sources.copies))
        wanted = feeding | (siblings & _datasets(propagation.backward))
        ungoverned = {*views, *_datasets(self._protection.sensitive.intersection(map(plain, sources.copies)))}
        for spot in self.around(propagation):
            if spot.dataset in (ungoverned if spot.kind is BlindSpotKind.NO_GRANTS else wanted):
                yield spot

    def _versions(self, wanted: set[DatasetView], ends: Collection[DatasetView]) -> set[DatasetView]:
        """Those datasets, also as they were when read on the way to the ends. One emptied since has no sources now."""
        upstream = self._walk(set(ends), Direction.BACKWARD) if wanted else ()
        return wanted | {node for node in upstream if plain(node) in wanted}

    def _reach(self, starts: set[DatasetView], direction: Direction) -> set[DatasetView]:
        return set(map(plain, self._walk(starts, direction)))

    def _walk(self, starts: set[DatasetView], direction: Direction) -> set[DatasetView]:
        """By dataset lineage, from a table to its likely aliases, and between untraced outputs and their inputs."""
        backward = direction is Direction.BACKWARD
        walker = DatasetWalker(self._session, self._at, deep=True)
        reached, level = set(starts), starts
        while level:
            views = set(map(plain, level))
            pairs = likely_aliases(self._session, views, self._at)
            aliases = (it for view in views for pair in pairs[view] for it in (pair.written, pair.unwritten))
            untraced = untraced_outputs(self._session, views, self._at, backward=backward)
            unlinked = (it for _, each in untraced for it in (each.sources if backward else [each.output]))
            level = {*(hop.far for hop in walker.step(level, direction)), *aliases, *unlinked} - reached
            reached |= level
        return reached

    def _without_grants(self, propagation: Propagation) -> Iterator[BlindSpot]:
        """Not at an origin: the data comes from there."""
        masks, describer = self._protection.masks, self._session.describer
        masks.load(_datasets(propagation.forward))
        unknown = [it for it in propagation.forward if not (is_past(it) or masks.are_known(it.dataset))]
        origins = propagation.only_upstream() if unknown else set()
        reached: dict[DatasetView, set[FieldView]] = {}
        for field in unknown:
            if plain(field) not in origins and not describer.is_dropped(field.dataset, self._at.instant):
                reached.setdefault(field.dataset, set()).add(shown(field))
        for view, fields in reached.items():
            names = some_names(field.name for field in fields)
            message = f"No role tags say who reads {view.name.name}, which has protected data in {names}."
            yield BlindSpot(BlindSpotKind.NO_GRANTS, view, message, fields.pop() if len(fields) == 1 else None)

    def _with_unknown_inputs(self, near: Iterable[DatasetView]) -> list[Gap]:
        """In their namespaces, SQL that may use a table to which no edge leads. In these, renamed columns."""
        near = set(near)
        outputs = list_unread_outputs(self._session, _namespaces(near), self._at)
        gaps = gaps_into(self._session, outputs, self._at)
        unread = (gap for view in outputs for gap in gaps[view] if gap.cause is Cause.UNREAD)
        return [gap for gap in unread if _hides_a_table(gap) or (gap.output in near and _renames_a_column(gap))]

    def _unexplained_views(self, near: Iterable[DatasetView]) -> set[DatasetView]:
        """In the namespaces of these. A table with no writer is an origin, but a view always reads something."""
        session, at = self._session, self._at
        views = list_unfed_views(session, _namespaces(near), at)
        stated = writes(session, views, at)
        session.describer.load_states(views, at.instant)
        return {
            view
            for view in views
            if not any(it.has_inputs or it.targets or it.unread for part in stated[view] for it in part)
            and not session.describer.is_dropped(view, at.instant)
        }


def _hides_a_table(gap: Gap) -> bool:
    """With no input listed, all SQL that is unread does, unless it only loads files or renames a column."""
    unread = gap.mapping.unread
    if gap.source is None:
        return unread not in (reasons.sentences([reasons.LOAD]), reasons.sentences([reasons.RENAMED_COLUMN]))
    return bool(reasons.among(unread, reasons.HIDING_A_TABLE))


def _renames_a_column(gap: Gap) -> bool:
    return bool(reasons.among(gap.mapping.unread, [reasons.RENAMED_COLUMN]))


def _namespaces(views: Iterable[DatasetView]) -> set[str]:
    return {it.namespace for view in views for it in (view.name, *view.aliases)}


def _datasets(fields: Iterable[FieldView]) -> set[DatasetView]:
    return {field.dataset for field in fields}
