"""Keeps the Mapping nodes, their edges and the `current` flags in step with the datasets' records."""

from collections.abc import Iterable
from functools import cache
from typing import Any

from graph_lineage.graph import drawing
from graph_lineage.graph.describing import Describer
from graph_lineage.graph.workspace import Workspace
from graph_lineage.model.dataset import DatasetView, views_of
from graph_lineage.model.fields import field_key
from graph_lineage.model.force import definition_spans
from graph_lineage.model.lineage import Lineage, is_direct, is_masking
from graph_lineage.model.mappings import Effect, Mapping, Runs, StoredMapping
from graph_lineage.model.names import field_id
from graph_lineage.model.schema import Schema


class MappingChanges:
    def __init__(self, space: Workspace) -> None:
        self._space = space
        self._known: dict[Mapping, StoredMapping] = {}
        self._new: dict[str, StoredMapping] = {}
        self._removed: list[StoredMapping] = []
        self._flipped_fields: list[StoredMapping] = []
        self._flipped_inputs: list[StoredMapping] = []
        self._touched: set[str] = set()
        self._field_ids: dict[tuple[str, str], str] = {}
        self.drops_changed: set[str] = set()
        self.redefined: set[str] = set()

    def touch(self, dataset_id: str) -> None:
        self._touched.add(dataset_id)
        self._space.datasets.changed.add(dataset_id)

    def redefine(self, dataset_id: str) -> None:
        self.touch(dataset_id)
        self.redefined.add(dataset_id)

    def stored(self, mapping: Mapping) -> StoredMapping:
        """The mapping in its output's record, added if it is new."""
        stored = self._known.get(mapping)
        if stored is None:
            self.touch(mapping.output)
            mappings, mapping_id = self._space.datasets[mapping.output].mappings, mapping.id
            if mapping_id not in mappings:
                mappings[mapping_id] = self._new[mapping_id] = StoredMapping(mapping_id, mapping, Runs())
            if mapping.effect == Effect.DROP:
                self.drops_changed.add(mapping.output)
            stored = self._known[mapping] = mappings[mapping_id]
        return stored

    def remove(self, stored: StoredMapping) -> None:
        del self._space.datasets[stored.mapping.output].mappings[stored.id]
        self._removed.append(stored)

    def settle(self, also: Iterable[str]) -> dict[str, DatasetView]:
        """Work out what is current in every dataset that changed, and give their views."""
        views = views_of({*self._touched, *also}, self._space.datasets.load)
        for view in set(views.values()):
            fields, inputs = set(view.current.fields), set(view.current.inputs)
            for each in view.record.mappings.values():
                flags = (each in fields, each in inputs)
                if flags != (each.current_fields, each.current_inputs):
                    if each.id not in self._new:
                        self._flipped_fields.extend([each] * (flags[0] != each.current_fields))
                        self._flipped_inputs.extend([each] * (flags[1] != each.current_inputs))
                    each.current_fields, each.current_inputs = flags
                    self._space.datasets.changed.add(each.mapping.output)
        return views

    def save(self, split: set[str]) -> None:
        run, new = self._space.run, list(self._new.values())
        redrawn = [each for each in self._touching(split) if each.id not in self._new]
        for kind in ("flows", "keys"):
            run(
                f"write/delete_{kind}",
                rows=[_place(each) for each in (*self._removed, *redrawn) if each.mapping.lineage],
            )
            run(f"write/flag_{kind}", rows=[_place(each, each.current_fields) for each in self._flipped_fields])
        run("write/delete_feeds", rows=[_place(each) for each in self._removed if each.mapping.inputs])
        run("write/flag_feeds", rows=[_place(each, each.current_inputs) for each in self._flipped_inputs])
        run("write/delete_mappings", ids=[each.id for each in self._removed])
        drawn = [each for each in (*new, *redrawn) if each.mapping.lineage]
        self._space.documents.many({each.mapping.lineage for each in drawn}, Lineage.decode)
        self._space.jobs.load({each.mapping.job for each in new if each.mapping.job})
        self._space.datasets.load({source for each in drawn for source in each.mapping.inputs})
        run("write/create_mappings", rows=[self._mapping_row(each) for each in new])
        feeds = [
            {"source": source, "target": each.mapping.output, "mapping": each.id, "current": each.current_inputs}
            for each in new
            for source in each.mapping.inputs
        ]
        run("write/create_feeds", rows=feeds)
        self._draw(drawn)
        self._space.readers_changed.update(source for each in (*new, *self._removed) for source in each.mapping.inputs)

    def save_definition_spans(self, views: Iterable[DatasetView], describer: Describer) -> None:
        defined = [view for view in views if view.record.definitions]
        describer.load_drops(defined)
        spans = (each for view in defined for each in definition_spans(view.record, describer.drops(view)).items())
        self._space.run(
            "write/definition_spans", rows=[{"id": mapping, "spans": instants} for mapping, instants in spans]
        )

    def _touching(self, datasets: set[str]) -> list[StoredMapping]:
        readers = {each for _, outputs in self._space.run("read/readers", ids=list(datasets)) for each in outputs}
        return [
            each
            for record in self._space.datasets.load(datasets | readers).values()
            for each in record.mappings.values()
            if not datasets.isdisjoint((each.mapping.output, *each.mapping.inputs))
        ]

    def _mapping_row(self, stored: StoredMapping) -> dict[str, Any]:
        mapping, documents = stored.mapping, self._space.documents
        written: set[str] = set()
        if mapping.lineage and self._space.outline(mapping.lineage).has_keys:
            written.update(documents.one(mapping.lineage, Lineage.decode).targets)
            written.update(documents.one(mapping.schema, Schema.decode).top_level if mapping.schema else ())
        return {
            "id": stored.id,
            "output": mapping.output,
            "name": self._space.jobs[mapping.job].name if mapping.job else "definition",
            "job": mapping.job,
            "defined": mapping.defined,
            "effect": mapping.effect,
            "approximate": mapping.approximate,
            "inferred": mapping.inferred,
            "statesFields": mapping.states_fields,
            "fields": sorted({each.lower() for each in written}),
        }

    def _draw(self, mappings: list[StoredMapping]) -> None:
        flows: dict[StoredMapping, dict[tuple[str, str], tuple[bool, bool]]] = {each: {} for each in mappings}
        keys: dict[StoredMapping, dict[tuple[str, str], tuple[bool, bool]]] = {each: {} for each in mappings}
        marks_of = cache(lambda steps: (is_direct(steps), is_masking(steps)))
        for each in mappings:
            output = each.mapping.output
            lineage = self._space.documents.one(each.mapping.lineage, Lineage.decode)
            ids = {name: name.id for name in {flow.dataset for flow in lineage.flows}}
            for dataset, field, target, steps, _, _ in lineage.flows:
                ends = (self._field_id(ids[dataset], field), self._field_id(output, target) if target else output)
                edges, marks = (flows if target else keys)[each], marks_of(steps)
                twice = edges.get(ends)
                edges[ends] = (marks[0] or twice[0], marks[1] or twice[1]) if twice else marks
        drawing.create_flows(self._space.run, flows, grouped=self._space.grouped)
        self._space.run("write/create_keys", rows=drawing.edge_rows(keys))

    def _field_id(self, dataset_id: str, spelling: str) -> str:
        known = self._field_ids.get((dataset_id, spelling))
        if known is None:
            key = field_key(spelling, self._space.datasets[dataset_id].case_collisions)
            known = self._field_ids[dataset_id, spelling] = field_id(dataset_id, key)
        return known


def _place(stored: StoredMapping, current: bool = False) -> dict[str, Any]:
    return {"id": stored.id, "output": stored.mapping.output, "current": current}
