"""The fields that a change takes away, and the writes that still need them."""

from collections.abc import Collection, Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from graph_lineage.graph.read_blind_spots import absent_fields
from graph_lineage.graph.read_lineage import Links, references
from graph_lineage.model.dataset import DatasetView, FieldView
from graph_lineage.model.grants import EVERY_FIELD
from graph_lineage.model.mappings import StoredMapping
from graph_lineage.model.time import NOW
from graph_lineage.services.check.comparison import Comparison, in_force
from graph_lineage.services.check.sql_reader import SqlReader, SqlUsage
from graph_lineage.services.lineage.nesting import relatives
from graph_lineage.services.lineage.wording import writer_name


class Break(NamedTuple):
    field: FieldView
    """The one that goes. `*` where a whole dataset goes, and nothing says which of its fields are read."""
    dataset: DatasetView
    job: str
    message: str


class Removals:
    """A `*` does not break when a column goes. It passes the loss on, so its output's readers are judged next."""

    def __init__(self, change: Comparison, sql: SqlReader, stated: Mapping[DatasetView, Collection[str]]) -> None:
        """`stated` are all the columns of some datasets as the change gives them, in force or not."""
        self._change, self._session, self._sql = change, change.after, sql
        self.dropped = {it for it in change.changed if change.after.describer.is_dropped(it) and self._was_there(it)}
        self.gone: dict[DatasetView, dict[FieldView, None]] = {}
        self._breaks: dict[StoredMapping, list[Break]] = {}
        self._waiting: dict[StoredMapping, None] = {}
        self._users: dict[FieldView, set[str]] = {}
        """For each field that goes, the ids of the mappings with an edge from it or a reference to it."""
        self._read_whole: set[StoredMapping] = set()
        self._passed_on: dict[FieldView, tuple[StoredMapping, list[FieldView]]] = {}
        """For each field that goes only because a `*` no longer brings it: the write, and the fields it came from."""
        self._kept: dict[FieldView, bool] = {}
        absent_fields(change.after, change.changed, NOW)
        for view in change.changed:
            self._remove(view, self._lost(view, stated.get(view)))
        while self._waiting:
            readers, self._waiting = list(self._waiting), {}
            self._load(readers)
            for mapping in readers:
                self._breaks[mapping] = list(self._judge(mapping))

    @property
    def breaks(self) -> list[Break]:
        """One for each field, dataset and job."""
        found = {each[:3]: each for group in self._breaks.values() for each in group if not self._stays(each.field)}
        return sorted(found.values(), key=lambda it: (it.field.sort_key, it.dataset.name, it.message))

    @cached_property
    def explained(self) -> set[tuple[DatasetView, str]]:
        """The output and the job of each broken write whose SQL could be read whole but for the fields that go."""
        return {(each.dataset, each.job) for mapping in self._read_whole for each in self._breaks[mapping]}

    def _stays(self, field: FieldView) -> bool:
        """A write that breaks does not run, so its `*` takes no column from its output, nor from those beyond."""
        if field in self._passed_on and field not in self._kept:
            self._kept[field] = False  # Ends a circle.
            mapping, sources = self._passed_on[field]
            fails = not all(self._stays(each.field) for each in self._breaks[mapping])
            self._kept[field] = fails or all(map(self._stays, sources))
        return self._kept.get(field, False)

    def _was_there(self, view: DatasetView) -> bool:
        return not all(map(self._change.before.describer.is_dropped, self._change.earlier(view)))

    def _lost(self, view: DatasetView, stated: Collection[str] | None) -> list[FieldView]:
        """By the schema, or by the write itself: a catalogue may be older than the change."""
        change, held = self._change, self._change.fields_before(view)
        if view in self.dropped:
            return [*map(view.field, view.catalog.names)]
        new = change.new_writes(view)
        written = {view.field(name) for each in new for name in each.targets}
        absent = absent_fields(self._session, [view], NOW)[view]
        if any(change.before.describer.columns(old) for old in change.earlier(view)):
            lost = [it for it in held if it.key in absent.removed]
        else:
            lost = [it for it in held if it.key in absent.keys and it not in written]
        old_writes = change.writes_before(view)
        once_written = {view.field(name) for each in old_writes for name in each.targets}
        unwritten = [it for it in held if it not in written and not view.catalog.ancestors(it.key)]
        for mapping in new if unwritten else ():
            if (reading := self._sql.read(mapping, {})) and reading.creates:
                # A column that the earlier SQL did not explain either may come from a `*` over a partial schema.
                explained = (it for it in unwritten if it in once_written or not once_written)
                lost += (it for it in explained if it not in reading.creates)
        if stated is not None:
            kept = {it for field in (*written, *map(view.field, stated)) for it in (field, *relatives(field)[0])}
            jobs = {each.job for each in new}
            by_others = {view.field(name) for it in self._counting(view) if it.job not in jobs for name in it.targets}
            lost += (it for it in unwritten if it not in kept and it in once_written - by_others)
        return lost

    def _counting(self, view: DatasetView) -> list[StoredMapping]:
        return [each for each in in_force(self._session, [view]) if not self._is_superseded(each, view)]

    def _is_superseded(self, mapping: StoredMapping, output: DatasetView) -> bool:
        """A job's last run and its definition are in force side by side. Here only the one in the change counts."""
        new = self._change.new_writes(output) if output in self._change.changed else []
        if not new or mapping in new:
            return False
        if any(it.job == mapping.job and it.defined != mapping.defined for it in new):
            return True
        return self._is_view_definition(mapping, output) and any(self._creates(it) for it in new)

    def _is_view_definition(self, mapping: StoredMapping, output: DatasetView) -> bool:
        """Importers name such a job after its view. It never runs, and changes when a tool makes the view again."""
        if not (mapping.job and mapping.defined and mapping.has_sql):
            return False
        job = self._session.jobs([mapping.job])[mapping.job]
        return (job.namespace, job.name) in (output.name, *output.aliases)

    def _creates(self, mapping: StoredMapping) -> bool:
        return bool((reading := self._sql.read(mapping, self.gone)) and reading.creates)

    def _remove(self, view: DatasetView, fields: Collection[FieldView]) -> None:
        known = self.gone.get(view, {})
        new = [it for field in fields for it in (field, *relatives(field)[1]) if it not in known]
        if new or view in self.dropped:
            self.gone[view] = known | dict.fromkeys(new)
            readers = in_force(self._session, [view], backward=False)
            self._waiting |= dict.fromkeys(it for it in readers if not it.renamed_from)
            links = Links(self._session, NOW).of_fields((node for it in new for node in it.node_ids), backward=False)
            named = references(self._session, [view])[view]
            for field in new:
                edges = {link.mapping.id for node in field.node_ids for link in links[node]}
                self._users[field] = edges.union(named.get(field, ()))

    def _load(self, readers: list[StoredMapping]) -> None:
        session = self._session
        views = session.datasets({each for it in readers for each in (it.output, *it.inputs, *it.sources)})
        session.describer.load_states(views[it.output] for it in readers)
        session.jobs(it.job for it in readers if it.job)
        self._sql.load(readers)

    def _judge(self, mapping: StoredMapping) -> Iterator[Break]:
        session = self._session
        views = session.datasets([mapping.output, *mapping.inputs, *mapping.sources])
        output = views[mapping.output]
        if self._is_superseded(mapping, output) or session.describer.is_dropped(output):
            return
        inputs = [
            it for it in dict.fromkeys(views[each] for each in (*mapping.inputs, *mapping.sources)) if it in self.gone
        ]
        writer = writer_name(session, mapping.job, output)

        def broken(field: FieldView, what: str) -> Break:
            return Break(field, output, mapping.job, f"{writer} {what}")

        for view in self.dropped.intersection(inputs):
            for field in self._stored_uses(mapping, view) or [view.field(EVERY_FIELD)]:
                yield broken(field, f"reads {view.name.name}, which goes.")
        narrowed = [view for view in inputs if view not in self.dropped]
        stored = [field for view in narrowed for field in self._stored_uses(mapping, view)]
        gone = [field for view in narrowed for field in self.gone[view]]
        for field, reason in self._needed(mapping, output, gone, stored).items() if gone else ():
            yield broken(field, f"needs {field.name}, which {field.dataset.name.name} would no longer have.{reason}")

    def _stored_uses(self, mapping: StoredMapping, view: DatasetView) -> list[FieldView]:
        return [field for field in self.gone[view] if mapping.id in self._users[field]]

    def _needed(
        self, mapping: StoredMapping, output: DatasetView, gone: list[FieldView], stored: list[FieldView]
    ) -> dict[FieldView, str]:
        """Each with any further reason. An edge does not say whether a name or a `*` made it, so the SQL is asked."""
        whole = self._sql.read(mapping, self.gone)
        if whole is None:
            return dict.fromkeys(stored, "")
        # Where the SQL does not account for an edge, the edge stands.
        needed = dict.fromkeys((it for it in stored if it not in whole.uses), "")
        if not (used := [it for it in gone if it in whole.uses]):
            return needed
        if not whole.unread:
            self._read_whole.add(mapping)
        narrow = self._sql.read(mapping, self.gone, set(gone)) or SqlUsage()
        if narrow.creates:
            lost = [it for it in whole.creates if it not in narrow.creates]
            for field in lost:
                self._passed_on[field] = mapping, [it for it in used if it.key == field.key and it != field] or used
            self._remove(output, lost)
        if not narrow.unread:
            return needed | dict.fromkeys(self._needed_all_the_same(mapping, whole, narrow, used), "")
        named = [it for it in used if self._sql.may_name(mapping, it)]
        if len(named) > 1 and not (whole.unread or whole.guesses):
            alone = ((it, self._sql.read(mapping, self.gone, {it, *relatives(it)[1]})) for it in named)
            named = [field for field, reading in alone if reading and reading.unread] or named
        if not named and narrow.unread != whole.unread:  # As when one side of a UNION of two `*` loses a column.
            return needed | dict.fromkeys(used, f" {narrow.unread}")
        return needed | dict.fromkeys(named, "")

    def _needed_all_the_same(
        self, mapping: StoredMapping, whole: SqlUsage, narrow: SqlUsage, used: list[FieldView]
    ) -> list[FieldView]:
        """Where the SQL reads without complaint, and yet cannot do without a field.

        A member of a struct is then taken from the struct, as from JSON. A name is looked for in a table whose columns
        are unknown. And a `*` that fills a table by position gives it too few columns.
        """
        if not (whole.creates or narrow.creates):
            return used
        return [it for it in used if (whole.guesses or relatives(it)[0]) and self._sql.may_name(mapping, it)]
