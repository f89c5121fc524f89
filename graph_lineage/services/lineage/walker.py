"""One hop of field lineage from a whole frontier, in a fixed number of graph reads."""

from collections.abc import Iterable, Iterator, Mapping
from enum import Enum
from typing import NamedTuple

from graph_lineage.graph.reader import ReadSession
from graph_lineage.graph.timing import mappings_in_force
from graph_lineage.model.dataset import DatasetView, FieldView
from graph_lineage.model.lineage import IDENTITY, Flow, Lineage
from graph_lineage.model.mappings import StoredMapping
from graph_lineage.model.schema import Schema
from graph_lineage.model.time import When
from graph_lineage.services.lineage.flow_index import FlowIndex, decode_flow_index
from graph_lineage.services.lineage.nesting import Family, family, narrowed
from graph_lineage.services.lineage.renames import heirs, reused_after

# Makes a named tuple at a third of the cost of calling its class, which counts once for each edge.
_new = tuple.__new__
_NO_FLOWS = FlowIndex(Lineage())
_RENAMED = (IDENTITY._replace(description="the dataset was renamed"),)


class Direction(Enum):
    BACKWARD = "BACKWARD"
    FORWARD = "FORWARD"
    BOTH = "BOTH"


class Hop(NamedTuple):
    near: FieldView
    far: FieldView
    mapping: StoredMapping
    flow: Flow


class Walker:
    def __init__(self, session: ReadSession, when: When, *, indirect: bool = True) -> None:
        self._session = session
        self._when = when
        self._indirect = indirect
        self._indexes: dict[str, FlowIndex] = {"": _NO_FLOWS}
        self.approximate: dict[StoredMapping, None] = {}
        """The writes met on the way whose producer said that it left edges out."""

    def step(self, frontier: Iterable[FieldView], direction: Direction) -> Iterator[Hop]:
        by_dataset: dict[DatasetView, list[FieldView]] = {}
        for field in frontier:
            by_dataset.setdefault(field.dataset, []).append(field)
        return self._backward(by_dataset) if direction is Direction.BACKWARD else self._forward(by_dataset)

    def _load(self, mappings: list[StoredMapping]) -> None:
        documents = self._session.documents
        if missing := {each.mapping.lineage for each in mappings if each.mapping.lineage not in self._indexes}:
            self._indexes.update(documents.many(missing, decode_flow_index))
        if self._indirect:
            documents.many({each.mapping.schema for each in mappings if each.mapping.schema}, Schema.decode)

    def _note_approximate(self, mappings: Iterable[StoredMapping]) -> None:
        for stored in mappings:
            if stored.mapping.approximate:
                self.approximate[stored] = None

    def _backward(self, frontier: dict[DatasetView, list[FieldView]]) -> Iterator[Hop]:
        in_force = mappings_in_force(self._session, frontier, self._when)
        mappings = [each for found in in_force.values() for each in found.fields]
        self._load(mappings)
        views = self._session.datasets([source for each in mappings for source in each.mapping.inputs])
        for view, fields in frontier.items():
            found = in_force[view]
            self._note_approximate(found.fields + found.inputs)
            families = [family(field) for field in fields] if found.fields else []
            for stored in found.fields:
                yield from self._into(view, families, stored, views)

    def _into(
        self, view: DatasetView, families: list[Family], stored: StoredMapping, views: Mapping[str, DatasetView]
    ) -> list[Hop]:
        index, indirect, has_collisions = (
            self._indexes[stored.mapping.lineage],
            self._indirect,
            view.record.case_collisions,
        )
        keys = [(source, flow) for source, flow, direct in index.by_target.get("", ()) if indirect or direct]
        hops = []
        for field, members, parents in families:
            for named in members:
                for source, flow, direct in index.by_target.get(named.folded, ()):
                    if (indirect or direct) and (not has_collisions or view.field(flow.target) is named):
                        far = views[source].field(flow.field)
                        if named in parents:
                            far = narrowed(far, flow, field, named)
                        hops.append(_new(Hop, (field, far, stored, flow)))
            if keys and not self._fields_written(stored, view).keys().isdisjoint(members):
                hops += [_new(Hop, (field, views[source].field(flow.field), stored, flow)) for source, flow in keys]
            if stored.mapping.renamed_from and field.folded not in index.targets:
                old = views[stored.mapping.renamed_from]
                if old is not view and (inherited_field(self._session, old, field.name) or not old.catalog.names):
                    hops += self._back_across_rename(field, old.field(field.name), stored)
        return hops

    def _back_across_rename(self, field: FieldView, before: FieldView, rename: StoredMapping) -> list[Hop]:
        if then := reused_after(self._session, before.dataset, field.dataset, rename, self._when):
            return [hop._replace(near=field) for hop in self._as_of(then).step([before], Direction.BACKWARD)]
        return [_across_rename(field, before, rename, before.dataset)]

    def _into_heirs(self, fields: list[FieldView], old: DatasetView) -> Iterator[Hop]:
        """What flowed into a name before it was renamed away and used again."""
        for new, then in heirs(self._session, old, self._when):
            for hop in self._as_of(then).step(fields, Direction.FORWARD):
                if hop.far.dataset is old:
                    yield hop._replace(far=new.field(hop.far.name))

    def _as_of(self, instant: When) -> "Walker":
        return Walker(self._session, instant, indirect=self._indirect)

    def _forward(self, frontier: dict[DatasetView, list[FieldView]]) -> Iterator[Hop]:
        readers = self._session.readers(frontier)
        in_force = mappings_in_force(self._session, (each for fed in readers.values() for each in fed), self._when)
        reading: list[tuple[DatasetView, DatasetView, StoredMapping]] = []
        for view, fed in readers.items():
            for output in fed:
                found = in_force[output]
                reads = [each for each in found.fields if view.is_read_by(each)]
                self._note_approximate(reads + [each for each in found.inputs if view.is_read_by(each)])
                reading += [(view, output, each) for each in reads]
                yield from self._into_heirs(frontier[view], output)
        self._load([stored for _, _, stored in reading])
        families = {view: [family(field) for field in fields] for view, fields in frontier.items()}
        for view, output, stored in reading:
            yield from self._out_of(view, families[view], stored, output)

    def _out_of(
        self, view: DatasetView, families: list[Family], stored: StoredMapping, output: DatasetView
    ) -> Iterator[Hop]:
        index, indirect, has_collisions = (
            self._indexes[stored.mapping.lineage],
            self._indirect,
            view.record.case_collisions,
        )
        for flows in filter(None, map(index.by_source.get, view.members)):
            for field, members, parents in families:
                for named in members:
                    for _, flow, direct in flows.get(named.folded, ()):
                        if not (indirect or direct) or (has_collisions and view.field(flow.field) is not named):
                            continue
                        if not flow.target:
                            written = self._fields_written(stored, output)
                            yield from [_new(Hop, (field, far, stored, flow)) for far in written]
                        elif named in parents:
                            yield Hop(field, narrowed(output.field(flow.target), flow, field, named), stored, flow)
                        else:
                            yield _new(Hop, (field, output.field(flow.target), stored, flow))
        renamed = stored.mapping.renamed_from in view.members and output is not view
        if renamed and not reused_after(self._session, view, output, stored, self._when):
            for field, _, _ in families:
                if field.folded not in index.targets:
                    yield _across_rename(field, output.field(field.name), stored, view)

    def _fields_written(self, stored: StoredMapping, output: DatasetView) -> dict[FieldView, None]:
        """The fields that a key of the whole write bears on: those named in its lineage or its schema."""
        written: dict[FieldView, None] | None = output.derived.get(stored)
        if written is None:
            mapping = stored.mapping
            listed = self._session.documents.one(mapping.schema, Schema.decode).top_level if mapping.schema else ()
            names = (*listed, *self._indexes[mapping.lineage].lineage.targets)
            written = output.derived[stored] = dict.fromkeys(map(output.field, names))
        return written


def _across_rename(near: FieldView, far: FieldView, stored: StoredMapping, old: DatasetView) -> Hop:
    return Hop(near, far, stored, Flow(old.name, near.name, near.name, _RENAMED))


def inherited_field(session: ReadSession, view: DatasetView, name: str) -> FieldView | None:
    """The field, if an event named it in this dataset or in one that was renamed to it."""
    seen, waiting = {view}, [view]
    while waiting:
        named = waiting.pop()
        if known := named.known_field(name):
            return view.field(known.name)
        old_ids = [each.mapping.renamed_from for each in named.record.mappings.values() if each.mapping.renamed_from]
        views = session.datasets(old_ids)
        waiting.extend({views[each] for each in old_ids} - seen)
        seen.update(waiting)
    return None
