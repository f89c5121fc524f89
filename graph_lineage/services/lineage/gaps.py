"""Which writes state no column lineage, or only part. docs/concepts.md gives the rules."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from enum import Enum, auto
from typing import NamedTuple

from graph_lineage.graph.read_blind_spots import absent_fields
from graph_lineage.graph.read_lineage import DatasetLink, InForce, Links, writes
from graph_lineage.graph.read_runs import mapping_runs
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.catalog import Run, RunState
from graph_lineage.model.dataset import DatasetView, FieldView
from graph_lineage.model.mappings import StoredMapping
from graph_lineage.model.time import FOREVER, When
from graph_lineage.services.lineage.left_out import left_out_fields, unlisted
from graph_lineage.services.lineage.nesting import family


class Cause(Enum):
    NO_LINEAGE = auto()
    OUTDATED = auto()
    """The same, where the field edges of the job's earlier run stay in force."""
    UNREAD = auto()
    """Its SQL gave no column lineage, or only part."""
    INPUT_LEFT_OUT = auto()
    FIELDS_LEFT_OUT = auto()


class Gap(NamedTuple):
    """What one write does not say about one of its inputs."""

    mapping: StoredMapping
    source: DatasetView | None
    """None where it lists no input."""
    output: DatasetView
    cause: Cause
    left_out: frozenset[FieldView] | None = None
    """The output's fields whose values may come from any field of the source. None for all of them."""
    open_ended: bool = False
    """The output may have fields that no event has named."""
    keys: bool = False
    """The source may hold join or filter keys, which bear on every field."""

    def may_copy(self, name: str) -> bool:
        """Whether the source's field of this name may flow into the output's."""
        if self.left_out is None or self.cause is Cause.INPUT_LEFT_OUT:
            return True
        return self.output.known_field(name) in self.left_out

    def hides(self, field: FieldView, *, backward: bool, indirect: bool) -> bool:
        """Backward, whether it may hide a source of the output's field. Forward, a target of the source's."""
        if self.left_out is None or (self.keys and indirect):
            return True
        members = family(field)[1]
        if not self.left_out.isdisjoint(members) if backward else self.left_out or self.open_ended:
            return True
        # An input that the lineage leaves out may be one side of a UNION.
        other = self.source if backward else self.output
        return self.cause is Cause.INPUT_LEFT_OUT and any(other and other.known_field(it.name) for it in members)


def by_write(gaps: Iterable[Gap]) -> dict[tuple[bool, DatasetView, str], list[Gap]]:
    """By whether SQL was left unread, the output and the job."""
    alike: dict[tuple[bool, DatasetView, str], list[Gap]] = {}
    for gap in dict.fromkeys(gaps):
        alike.setdefault((gap.cause is Cause.UNREAD, gap.output, gap.mapping.job), []).append(gap)
    return alike


def gaps_into(session: ReadSession, views: Iterable[DatasetView], when: When) -> Mapping[DatasetView, list[Gap]]:
    """Of the writes into each dataset that count at that time."""
    return session.cached(("gaps into", when), views, lambda missing: _GapFinder(session, missing, when).found())


def gaps_from(session: ReadSession, views: Iterable[DatasetView], when: When) -> Mapping[DatasetView, list[Gap]]:
    """Of the writes that read each dataset."""

    def load(missing: list[DatasetView]) -> dict[DatasetView, list[Gap]]:
        links = Links(session, when).of_datasets((each for view in missing for each in view.members), backward=False)
        found: dict[DatasetView, list[Gap]] = {view: [] for view in missing}
        for gap in gaps_at(session, (it for view in missing for each in view.members for it in links[each]), when):
            assert gap.source
            found[gap.source].append(gap)
        return found

    return session.cached(("gaps from", when), views, load)


def gaps_at(session: ReadSession, links: Iterable[DatasetLink], when: When) -> list[Gap]:
    """Of these dataset edges. Most are settled with no read."""
    doubtful = dict.fromkeys(link for link in links if not _is_whole(link))
    outputs = dict.fromkeys(link.target for link in doubtful)
    found = gaps_into(session, outputs, when)
    return [gap for view in outputs for gap in found[view] if (gap.source, view, gap.mapping) in doubtful]


def _is_whole(link: DatasetLink) -> bool:
    source, output, mapping = link
    return _names(mapping, source) and not (mapping.unread or unlisted(output, [mapping]))


def _names(mapping: StoredMapping, source: DatasetView) -> bool:
    return not source.members.keys().isdisjoint(mapping.sources)


def _is_exact(mapping: StoredMapping) -> bool:
    """Whether it is one whole statement, so that a field which it leaves out is one that it does not write."""
    return mapping.inferred or mapping.adds_up


class _GapFinder:
    """Takes the same few reads for any number of datasets."""

    def __init__(self, session: ReadSession, views: list[DatasetView], when: When) -> None:
        self._session, self._views, self._when = session, views, when
        self._writes: Mapping[DatasetView, InForce] = writes(session, views, when)
        inputs = [(view, mapping) for view in views for mapping in self._writes[view].inputs]
        self._named = session.datasets(each for _, mapping in inputs for each in mapping.inputs)
        streamed = (each for view, it in inputs if it.has_inputs and not it.inputs for each in view.members)
        self._streams = Links(session, when).of_datasets(streamed, backward=True)
        stating = {view: self._writes[view].fields for view in views if self._writes[view].fields}
        self._absent, self._left_out = absent_fields(session, stating, when), left_out_fields(session, stating, when)
        untraced = [view for view, it in inputs if not it.states_fields and self._writes[view].fields]
        compared = {it for view in set(untraced) for part in self._writes[view] for it in part}
        self._runs = mapping_runs(session, compared, when, 1)

    def found(self) -> dict[DatasetView, list[Gap]]:
        return {view: list(self._into(view)) for view in self._views}

    def _into(self, view: DatasetView) -> Iterator[Gap]:
        self._session.time_left()
        stating = self._writes[view].fields
        stated, left_out = set(stating), self._left_out.get(view, frozenset())
        for mapping in self._writes[view].inputs:
            sources = self._sources(view, mapping)
            if mapping not in stated:
                yield from self._of_untraced(view, mapping, sources, stating)
            elif mapping.unread:
                yield from (Gap(mapping, it, view, Cause.UNREAD) for it in _or_none(sources))
            else:
                yield from self._of_stated(view, mapping, sources, left_out)

    def _sources(self, view: DatasetView, mapping: StoredMapping) -> list[DatasetView]:
        """A long stream's inputs are on its dataset edges alone."""
        if mapping.inputs or not mapping.has_inputs:
            return list(dict.fromkeys(self._named[each] for each in mapping.inputs))
        links = (link for member in view.members for link in self._streams[member])
        return list(dict.fromkeys(link.source for link in links if link.mapping is mapping))

    def _of_stated(
        self, view: DatasetView, mapping: StoredMapping, sources: list[DatasetView], left_out: frozenset[FieldView]
    ) -> Iterator[Gap]:
        if left_out and mapping.columns:
            own = {view.field(name) for name in mapping.columns}
            left_out = frozenset(field for field in left_out if not own.isdisjoint(family(field)[1]))
        exact = _is_exact(mapping)
        for source in sources:
            if mapping.renamed_from in source.members:
                continue
            if source is not view and not _names(mapping, source):
                open_ended = self._absent[view].since == FOREVER and not exact
                if left_out or not exact or any(map(view.known_field, source.catalog.names.values())):
                    yield Gap(mapping, source, view, Cause.INPUT_LEFT_OUT, left_out, open_ended, keys=not exact)
            elif left_out and not exact:
                yield Gap(mapping, source, view, Cause.FIELDS_LEFT_OUT, left_out)

    def _of_untraced(
        self, view: DatasetView, mapping: StoredMapping, sources: list[DatasetView], stating: list[StoredMapping]
    ) -> Iterator[Gap]:
        """Of a write that gives dataset edges alone."""
        speaking = [each for each in stating if self._speaks_for(each, mapping)]
        unread = mapping.unread or mapping.has_sql
        for source in _or_none(sources) if mapping.unread else sources:
            if source is None:
                is_known = bool(speaking)
            else:
                is_known = any(source is view or _names(each, source) for each in speaking)
                is_known |= _names(mapping, source) and not mapping.unread
            if not is_known:
                outdated = any(each.job == mapping.job and source and _names(each, source) for each in stating)
                cause = Cause.UNREAD if unread else Cause.OUTDATED if outdated else Cause.NO_LINEAGE
                yield Gap(mapping, source, view, cause)

    def _speaks_for(self, stated: StoredMapping, untraced: StoredMapping) -> bool:
        """Whether the two are reports of one write, so that the column lineage of one holds for the other."""
        if stated.defined:
            return stated.job == untraced.job or not (stated.job or stated.writable or stated.renamed_from)
        if untraced.defined:
            return untraced.job in ("", stated.job)
        theirs, ours = (next(iter(self._runs.get(each.id, ())), None) for each in (stated, untraced))
        if not (theirs and ours):
            return False
        # A batch states its column lineage when it ends.
        is_under_way = ours.state is RunState.RUNNING and untraced.runs.open_since == FOREVER
        return theirs.id == ours.id or (is_under_way and stated.job == untraced.job) or _is_nested(theirs, ours)


def _is_nested(one: Run, other: Run) -> bool:
    """As when a task lists its datasets, and the Spark job that it starts states their columns."""
    return any((a.job, a.run_id) in (b.parent, b.root) for a, b in ((one, other), (other, one)))


def _or_none(sources: Collection[DatasetView]) -> Collection[DatasetView | None]:
    return sources or [None]
