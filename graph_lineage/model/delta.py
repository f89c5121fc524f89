"""A batch of events, folded into what it adds to each dataset's record."""

from collections.abc import Iterable

import orjson

from graph_lineage.model.facts import DatasetFacts, EventFacts
from graph_lineage.model.fields import SeenRange, widened
from graph_lineage.model.mappings import Effect
from graph_lineage.model.merging import DEFINED, claim, union
from graph_lineage.model.names import DatasetName
from graph_lineage.model.records import DatasetRecord
from graph_lineage.model.time import Rank, instant_of, rank_of

_NEVER_REPLACED_BY_A_RUN = frozenset({"schema", "datasetType", "tags"})
_Span = tuple[int, int]
"""A first and a last instant."""


def dataset_deltas(events: Iterable[EventFacts]) -> dict[str, DatasetRecord]:
    folding = _Folding()
    for event in events:
        folding.add(event)
    return folding.finish()


class _Folding:
    def __init__(self) -> None:
        self._records: dict[str, DatasetRecord] = {}
        # Repeated runs name the same lists of fields, so each list is spread over its fields only once.
        self._sightings: dict[tuple[DatasetRecord, tuple[str, ...]], SeenRange] = {}
        # They also share their facts, so each is described once, with all its stamps.
        self._statements: dict[tuple[int, bool, bool], tuple[DatasetFacts, list[int]]] = {}

    def add(self, event: EventFacts) -> None:
        defined, failed = event.run is None, rank_of(event.stamp) in (Rank.FAIL, Rank.ABORT)
        for facts in event.inputs:
            self._statements.setdefault((id(facts), False, False), (facts, []))[1].append(event.stamp)
        for facts in event.outputs:
            self._statements.setdefault((id(facts), defined, failed), (facts, []))[1].append(event.stamp)
        for name, note in event.notes:
            record = self._seen(name, (instant_of(event.stamp),) * 2)
            claim(record.notes, orjson.dumps(note[:3]).decode(), event.stamp, note.value)

    def finish(self) -> dict[str, DatasetRecord]:
        for (_, defined, unwritten), (facts, stamps) in self._statements.items():
            self._describe(facts, stamps, defined=defined, unwritten=unwritten)
        for (record, spellings), sighting in self._sightings.items():
            record.see_fields(spellings, sighting)
        return self._records

    def _seen(self, name: DatasetName, span: _Span) -> DatasetRecord:
        dataset_id = name.id
        record = self._records.get(dataset_id)
        if record is None:
            record = self._records[dataset_id] = DatasetRecord(*name)
        if span[0] < record.first_seen:
            record.first_seen = span[0]
        if span[1] > record.last_seen:
            record.last_seen = span[1]
        return record

    def _see(self, record: DatasetRecord, spellings: tuple[str, ...], span: _Span, listed: int = 0) -> None:
        key = (record, spellings)
        known = self._sightings.get(key)
        self._sightings[key] = widened(known, (*span, listed)) if known else (*span, listed)

    def _describe(self, facts: DatasetFacts, stamps: list[int], *, defined: bool, unwritten: bool) -> None:
        """`unwritten`: an output of a run that failed, which never got the schema and tags that the event lists."""
        stamp = max(stamps)
        span = (instant_of(min(stamps)), instant_of(stamp))
        record = self._seen(facts.name, span)
        record.ignores_case |= facts.ignores_case
        weight = stamp + DEFINED if defined else stamp
        for name, value in facts.facets.items():
            claim(record.facets, name, weight if name in _NEVER_REPLACED_BY_A_RUN else stamp, value)
        dropping = facts.lifecycle == Effect.DROP
        if defined and dropping:
            record.drops.extend(map(instant_of, stamps))
        elif defined:
            record.last_defined = max(record.last_defined, span[1])
        if defined and facts.lifecycle == Effect.TRUNCATE:
            record.truncations.extend(map(instant_of, stamps))
        if schema := facts.schema:
            self._see(record, schema.paths, span, weight)
            record.case_collisions = union(record.case_collisions, schema.case_collisions)
            record.flat = union(record.flat, schema.flat)
            if not facts.partial_schema and not unwritten:
                (record.schemas if defined else record.run_schemas).setdefault(schema.document.id, []).extend(stamps)
        if (tags := facts.tags) and not dropping and not unwritten:
            self._see(record, tags.paths, span)
            record.governed |= tags.has_role_tags
            timeline = record.tags if defined else record.run_role_tags if tags.has_role_tags else record.run_tags
            timeline.setdefault(tags.document.id, []).extend(stamps)
        if lineage := facts.lineage:
            self._see(record, lineage.targets, span)
            for source, fields in lineage.sources.items():
                self._see(self._seen(source, span), fields, span)
        if facts.renamed_from:
            self._seen(facts.renamed_from, span)
        for alias in facts.aliases:
            other = self._seen(alias.name, span)
            (other if alias.preferred else record).preferred = True
            record.aliases = union(record.aliases, [alias.name.id])
            other.aliases = union(other.aliases, [facts.name.id])
