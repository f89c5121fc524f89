"""Writes what events say about datasets, fields, jobs and sources."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import orjson

from graph_lineage.graph.packing import pack
from graph_lineage.graph.workspace import Workspace
from graph_lineage.model.delta import dataset_deltas
from graph_lineage.model.facts import EventFacts, SourceFact
from graph_lineage.model.mappings import Effect
from graph_lineage.model.merging import DEFINED, claim, merge_timeline
from graph_lineage.model.names import field_id, identity
from graph_lineage.model.records import DatasetRecord, JobRecord, SourceRecord
from graph_lineage.model.time import instant_of


def load_catalog(space: Workspace, events: Sequence[EventFacts]) -> None:
    """The jobs, and the datasets that are listed. Those that only lineage or a symlink names are read later."""
    space.datasets.load({name.id for name in {each.name for event in events for each in event.inputs + event.outputs}})
    names = {name for event in events if event.job for name in (event.job.name, *event.job.related)}
    space.jobs.load([name.id for name in names])


def write_documents(space: Workspace, events: Sequence[EventFacts]) -> None:
    offered = {document for event in events for document in event.documents}
    contents = space.documents.at_hand
    contents.update(document for document in offered if document.content)
    stated = (output.lineage for event in events for output in event.outputs if output.lineage)
    space.outlines.update((lineage.document.id, lineage.outline) for lineage in stated)
    unsure = {each for each, _ in offered if not space.stored_documents.get(each)}
    missing = {each for row in space.run("read/missing_documents", ids=list(unsure)) for each in row[0] or ()}
    if left_out := missing - contents.keys():
        for event in events:
            if event.recall and any(each in left_out and each not in contents for each, _ in event.documents):
                contents.update(event.recall())
    space.run("write/create_documents", rows=[{"id": each, "content": pack(contents[each])} for each in missing])
    for each in unsure:
        space.stored_documents.put(each, True)


class CatalogChanges:
    """Merges a batch into the records at once, and writes them in `save`, when the mappings have been added."""

    def __init__(self, space: Workspace, events: Sequence[EventFacts], answers: Sequence[EventFacts]) -> None:
        self._space = space
        self._new_fields: list[dict[str, Any]] = []
        self._respelled: list[dict[str, str]] = []
        self._removed_fields: list[str] = []
        self._new_aliases: list[dict[str, str]] = []
        self._search_changed: set[str] = set()
        self.split: set[str] = set()
        """Datasets in which one field has turned out to be two, so that their edges must be drawn again."""
        self.access_changed: set[str] = set()
        deltas = dataset_deltas([*events, *answers])
        space.datasets.load(deltas)
        for dataset_id, delta in deltas.items():
            self._merge_dataset(dataset_id, delta)
        self._merge_jobs(events)
        self._merge_sources(events)

    def _merge_dataset(self, dataset_id: str, delta: DatasetRecord) -> None:
        record = self._space.datasets.to_change(dataset_id, partial(DatasetRecord, delta.namespace, delta.name))
        joined = [each for each in delta.aliases if each not in record.aliases]
        self._new_aliases.extend({"one": dataset_id, "other": each} for each in joined if dataset_id < each)
        fields_differ = bool(delta.case_collisions or delta.flat) or not delta.fields.keys() <= record.fields.keys()
        fields_differ = fields_differ or len({each.casefold() for each in record.fields}) < len(record.fields)
        before, case_collisions = record.catalog().names if fields_differ else {}, record.case_collisions
        restated = _only_restates(record, delta)
        record.merge(delta)
        if fields_differ:
            self._note_fields(dataset_id, before, record.catalog().names)
        if before and record.case_collisions != case_collisions:
            self.split.add(dataset_id)
        if delta.notes:
            self._search_changed.add(dataset_id)
        if joined or fields_differ or not restated:
            self.access_changed.add(dataset_id)

    def _note_fields(self, dataset_id: str, before: dict[str, str], after: dict[str, str]) -> None:
        if after == before:
            return
        self._search_changed.add(dataset_id)
        if added := [key for key in after if key not in before]:
            ids, names = [field_id(dataset_id, key) for key in added], [after[key] for key in added]
            self._new_fields.append({"dataset": dataset_id, "ids": ids, "names": names})
        for key, name in before.items():
            if key not in after:
                self._removed_fields.append(field_id(dataset_id, key))
            elif after[key] != name:
                self._respelled.append({"id": field_id(dataset_id, key), "name": after[key]})

    def _merge_jobs(self, events: Sequence[EventFacts]) -> None:
        # Repeated runs share these parts, so that only the first and the last of them need merging.
        alike: dict[tuple[object, ...], list[EventFacts]] = {}
        for event in events:
            if job := event.job:
                parts = (job.name, job.parent, *job.related, id(job.facets), id(event.inputs), id(event.outputs))
                alike.setdefault(parts, []).append(event)
        for repeats in alike.values():
            stamps = [event.stamp for event in repeats]
            self._merge_job(repeats[0], min(stamps), max(stamps))

    def _merge_job(self, event: EventFacts, first: int, last: int) -> None:
        assert event.job
        for name in (*event.job.related, event.job.name):
            record = self._space.jobs.to_change(name.id, partial(JobRecord, *name))
            record.first_seen = min(record.first_seen, instant_of(first))
            record.last_seen = max(record.last_seen, instant_of(last))
        for facet, value in event.job.facets.items():
            claim(record.facets, facet, last, value)
        if event.job.parent:
            claim(record.links, "parent", last, event.job.parent.id)
        for side, datasets in (("inputs", event.inputs), ("outputs", event.outputs)):
            if datasets:
                claim(record.links, side, last, sorted({each.name.id for each in datasets}))

    def _merge_sources(self, events: Sequence[EventFacts]) -> None:
        stamps: dict[SourceFact, list[int]] = {}
        for event in events:
            for source in event.sources:
                stamps.setdefault(source, []).append(event.stamp)
        ids = {source: identity("source", source.namespace, source.alias) for source in stamps}
        self._space.sources.load(ids.values())
        for source, stated in stamps.items():
            record = self._space.sources.to_change(ids[source], partial(SourceRecord, source.namespace, source.alias))
            record.first_seen = min(record.first_seen, instant_of(min(stated)))
            for name, value in (("uri", source.uri), ("kind", source.kind)):
                if value:
                    claim(record.details, name, max(stated) + DEFINED * source.declared, value)
            if source.declared:
                merge_timeline(record.states, {"attached" if source.attached else "detached": stated})

    def save(self) -> None:
        run, datasets = self._space.run, self._space.datasets
        for kind, records in (("datasets", datasets), ("jobs", self._space.jobs), ("sources", self._space.sources)):
            rows = [{"id": each, "record": records.packed(each), **_names(records[each])} for each in records.new]
            run(f"write/create_{kind}", rows=rows)
            run(f"write/update_{kind}", rows=records.updates())
        searched = self._search_changed - datasets.new
        run(
            "write/update_search",
            rows=[{"id": each, "searchFields": _search_lines(datasets[each])} for each in searched],
        )
        run("write/create_aliases", rows=self._new_aliases)
        run("write/delete_fields", ids=self._removed_fields)
        run("write/create_fields", rows=self._new_fields)
        run("write/rename_fields", rows=self._respelled)


def _only_restates(record: DatasetRecord, delta: DatasetRecord) -> bool:
    """Whether runs merely repeat the schema and tags in force, so that the grants as drawn still hold."""
    if delta.tags or delta.schemas or delta.drops or len(record.run_schemas.keys() | delta.run_schemas.keys()) > 1:
        return False
    if record.aliases or record.drops or any(each.mapping.effect == Effect.DROP for each in record.mappings.values()):
        return False
    if not delta.run_tags and not delta.run_role_tags:
        return True
    tags = {**record.run_tags, **record.run_role_tags}
    repeated = {**delta.run_tags, **delta.run_role_tags}
    if len(repeated) > 1 or not repeated.keys() <= tags.keys():
        return False
    [(content, stamps)] = repeated.items()
    others = [stated[-1] for stated in (*tags.values(), *record.tags.values()) if stated is not tags[content]]
    return max(others, default=0) < tags[content][-1] <= min(stamps)


def _names(record: DatasetRecord | JobRecord | SourceRecord) -> dict[str, str]:
    names = {"namespace": record.namespace, "name": record.name, "searchName": record.name.casefold()}
    return {**names, "searchFields": _search_lines(record)} if isinstance(record, DatasetRecord) else names


def _search_lines(record: DatasetRecord) -> str:
    lines = set(record.fields)
    for place, (_, value) in record.notes.items():
        if value is not None:
            lines.update((orjson.loads(place)[2], value if isinstance(value, str) else ""))
    return "\n".join(["", *sorted({line.casefold() for line in lines if line}), ""])
