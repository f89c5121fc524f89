"""Everything known about one dataset name, job or source. Records merge, so order and repeats do not matter."""

from collections import defaultdict
from dataclasses import dataclass, field
from sys import intern
from typing import Any

import orjson

from graph_lineage.model.fields import FieldCatalog, SeenRange, widened
from graph_lineage.model.mappings import Mapping, Runs, StoredMapping
from graph_lineage.model.merging import Claims, Timeline, merge_claims, merge_timeline, union
from graph_lineage.model.names import identity
from graph_lineage.model.time import DAWN, FOREVER


def _encode(parts: dict[str, Any]) -> bytes:
    filled = {name: value for name, value in parts.items() if value or value == 0}
    return orjson.dumps(filled, option=orjson.OPT_SORT_KEYS, default=tuple)


@dataclass(eq=False)
class DatasetRecord:
    namespace: str
    name: str
    first_seen: int = FOREVER
    last_seen: int = DAWN
    last_defined: int = DAWN
    aliases: list[str] = field(default_factory=list)
    preferred: bool = False
    ignores_case: bool = False
    fields: dict[str, SeenRange] = field(default_factory=dict)
    case_collisions: list[str] = field(default_factory=list)
    flat: list[str] = field(default_factory=list)
    facets: Claims = field(default_factory=dict)
    notes: Claims = field(default_factory=dict)
    schemas: Timeline = field(default_factory=dict)
    run_schemas: Timeline = field(default_factory=dict)
    tags: Timeline = field(default_factory=dict)
    run_tags: Timeline = field(default_factory=dict)
    run_role_tags: Timeline = field(default_factory=dict)
    """Apart from `run_tags` because it is never thinned: grant history has to be exact."""
    governed: bool = False
    drops: list[int] = field(default_factory=list)
    """Instants at which a definition dropped it. A run's DROP is a mapping, as the run may yet fail."""
    truncations: list[int] = field(default_factory=list)
    definitions: dict[str, Timeline] = field(default_factory=dict)
    """By defining job, the ids of the mappings in force over time. An empty id ends the one before it."""
    mappings: dict[str, StoredMapping] = field(default_factory=dict)

    def catalog(self) -> FieldCatalog:
        return FieldCatalog(self.fields, self.case_collisions, self.flat)

    def see_fields(self, spellings: tuple[str, ...], sighting: SeenRange) -> None:
        merged: dict[SeenRange | None, SeenRange] = {None: sighting}
        for spelling in spellings:
            known = self.fields.get(spelling)
            if known not in merged:
                assert known is not None
                merged[known] = widened(known, sighting)
            self.fields[spelling] = merged[known]

    def merge(self, other: "DatasetRecord") -> None:
        self.first_seen = min(self.first_seen, other.first_seen)
        self.last_seen = max(self.last_seen, other.last_seen)
        self.last_defined = max(self.last_defined, other.last_defined)
        self.aliases = union(self.aliases, other.aliases)
        self.case_collisions = union(self.case_collisions, other.case_collisions)
        self.flat = union(self.flat, other.flat)
        self.preferred |= other.preferred
        self.ignores_case |= other.ignores_case
        self.governed |= other.governed
        for sighting, spellings in other._fields_by_sighting().items():
            self.see_fields(tuple(spellings), sighting)
        merge_claims(self.facets, other.facets)
        merge_claims(self.notes, other.notes)
        merge_timeline(self.schemas, other.schemas)
        merge_timeline(self.run_schemas, other.run_schemas, thinned=True)
        merge_timeline(self.tags, other.tags)
        merge_timeline(self.run_tags, other.run_tags, thinned=True)
        merge_timeline(self.run_role_tags, other.run_role_tags)
        if other.drops:
            self.drops = sorted({*self.drops, *other.drops})
        if other.truncations:
            self.truncations = sorted({*self.truncations, *other.truncations})
        for job, timeline in other.definitions.items():
            merge_timeline(self.definitions.setdefault(job, {}), timeline)
        self.mappings.update(other.mappings)

    def _fields_by_sighting(self) -> dict[SeenRange, list[str]]:
        groups = defaultdict(list)
        for spelling, sighting in self.fields.items():
            groups[sighting].append(spelling)
        return groups

    def encode(self) -> bytes:
        fields = sorted((sighting, sorted(names)) for sighting, names in self._fields_by_sighting().items())
        mappings = {
            each.id: (each.mapping, each.runs, each.current_fields, each.current_inputs)
            for each in self.mappings.values()
        }
        return _encode({**vars(self), "fields": fields, "mappings": mappings})

    @classmethod
    def decode(cls, content: bytes) -> "DatasetRecord":
        parts = orjson.loads(content)
        fields: dict[str, SeenRange] = {}
        for sighting, names in parts.get("fields", ()):
            fields.update(dict.fromkeys(map(intern, names), tuple(sighting)))
        mappings = {}
        for mapping_id, (mapping, runs, *flags) in parts.get("mappings", {}).items():
            mapping[3] = tuple(mapping[3])
            mappings[mapping_id] = StoredMapping(mapping_id, Mapping(*mapping), Runs(*runs), *flags)
        return cls(**{**parts, "fields": fields, "mappings": mappings})


@dataclass(eq=False)
class JobRecord:
    namespace: str
    name: str
    first_seen: int = FOREVER
    last_seen: int = DAWN
    facets: Claims = field(default_factory=dict)
    links: Claims = field(default_factory=dict)
    """`parent`: a job's id. `inputs` and `outputs`: dataset ids, from the last event that listed any."""
    definitions: dict[str, Timeline] = field(default_factory=dict)
    """By output, the mappings that JobEvents stated."""

    def encode(self) -> bytes:
        return _encode(vars(self))

    @classmethod
    def decode(cls, content: bytes) -> "JobRecord":
        return cls(**orjson.loads(content))


@dataclass(eq=False)
class SourceRecord:
    namespace: str
    name: str
    first_seen: int = FOREVER
    details: Claims = field(default_factory=dict)
    """`uri` and `kind`."""
    states: Timeline = field(default_factory=dict)
    """When it was `attached` and `detached`. Empty for a source that only datasets' facets name."""

    @property
    def id(self) -> str:
        return identity("source", self.namespace, self.name)

    def encode(self) -> bytes:
        return _encode(vars(self))

    @classmethod
    def decode(cls, content: bytes) -> "SourceRecord":
        return cls(**orjson.loads(content))
