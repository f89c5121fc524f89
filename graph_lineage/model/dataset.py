"""A dataset under all its names, as the rest of the product sees it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from sys import intern
from typing import Any

import orjson

from graph_lineage.model.fields import FieldCatalog
from graph_lineage.model.force import InForce, in_force
from graph_lineage.model.mappings import Effect, StoredMapping
from graph_lineage.model.merging import latest
from graph_lineage.model.names import DatasetName, field_id
from graph_lineage.model.records import DatasetRecord
from graph_lineage.model.schema import Column
from graph_lineage.model.time import FOREVER, NOW, Rank, instant_of, stamp


class FieldView:
    """A view hands out one of these for each field, so they compare and hash by identity."""

    __slots__ = ("_id", "column", "dataset", "folded", "key", "known", "name")

    def __init__(self, dataset: "DatasetView", key: str, name: str) -> None:
        self.dataset = dataset
        self.key = key
        self.name = name
        self.folded = intern(name.casefold())
        self.known = key in dataset.catalog.names
        """Whether any event has named it."""
        self.column: Column | None = None
        """Its type and description, once they have been looked up."""
        self._id = ""

    @property
    def id(self) -> str:
        if not self._id:
            self._id = field_id(self.dataset.id, self.key)
        return self._id

    @property
    def label(self) -> str:
        return f"{self.dataset.name.name}.{self.name}"

    @property
    def sort_key(self) -> tuple[DatasetName, str]:
        return self.dataset.name, self.name

    @property
    def seen(self) -> tuple[int, int]:
        """When an event first and last named it."""
        record = self.dataset.record
        return self.dataset.catalog.seen.get(self.key, (record.first_seen, record.last_seen))

    def __repr__(self) -> str:
        return f"<{self.label}>"


class DatasetView:
    """The merged records of every name of one dataset. Never changed once made."""

    def __init__(self, members: Mapping[str, DatasetRecord]) -> None:
        self.members = members
        self.id = min(
            members, key=lambda each: (not members[each].preferred, members[each].namespace, members[each].name)
        )
        shown = members[self.id]
        self.name = DatasetName(shown.namespace, shown.name)
        self.record = shown if len(members) == 1 else _merged(self.name, members.values())
        self._fields: dict[str, FieldView] = {}
        self.derived: dict[Any, Any] = {}
        """For what readers work out from this view alone, and want to keep for as long as it lives."""

    @property
    def aliases(self) -> list[DatasetName]:
        return sorted(DatasetName(each.namespace, each.name) for key, each in self.members.items() if key != self.id)

    @cached_property
    def catalog(self) -> FieldCatalog:
        return self.record.catalog()

    @cached_property
    def current(self) -> InForce:
        return in_force(self.record, NOW)

    def field(self, spelling: str) -> FieldView:
        """The field that a name means, whether or not any event named it."""
        found = self._fields.get(spelling)
        if found is None:
            key = self.catalog.key(spelling)
            found = self._fields.get(key) or FieldView(self, key, self.catalog.names.get(key, spelling))
            found = self._fields[spelling] = self._fields.setdefault(key, found)
        return found

    def release(self) -> None:
        """Undoes the cycles between a view and its fields, once nobody compares those fields any more."""
        self._fields, self.derived = {}, {}

    def known_field(self, spelling: str) -> FieldView | None:
        key = self.catalog.key(spelling)
        return self.field(key) if key in self.catalog.names else None

    def is_read_by(self, stored: StoredMapping) -> bool:
        """Under any of its names."""
        return not self.members.keys().isdisjoint(stored.mapping.inputs)

    def asked_field(self, spelling: str) -> FieldView:
        """For a name that a user typed. One that no event named is not kept, so compare it by its key."""
        return self.known_field(spelling) or FieldView(self, self.catalog.key(spelling), spelling)

    def schema_id(self, instant: int = FOREVER) -> str:
        """The schema in force. A definition's outranks a run's, unless a DROP came between them."""
        limit = stamp(instant, Rank.CREATE)
        defined, ran = latest(self.record.schemas, limit), latest(self.record.run_schemas, limit, thinned=True)
        if defined and ran and any(instant_of(defined[0]) < at <= instant_of(ran[0]) for at in self._drop_instants):
            return ran[1]
        return (defined or ran or (0, ""))[1]

    @property
    def _drop_instants(self) -> list[int]:
        by_runs = (each.runs for each in self.record.mappings.values() if each.mapping.effect == Effect.DROP)
        return [*self.record.drops, *(at for runs in by_runs for at in (runs.first_stated, runs.last_ended))]

    @cached_property
    def schema_ids(self) -> list[str]:
        """Every schema that it has had, those that count most first."""
        timelines = (self.record.schemas, self.record.run_schemas)
        return [each for line in timelines for each in sorted(line, key=lambda key: (line[key][-1], key), reverse=True)]

    @property
    def tag_ids(self) -> list[str]:
        return [*self.record.tags, *self.record.run_tags, *self.record.run_role_tags]

    @cached_property
    def notes(self) -> dict[str, dict[tuple[str, str], Any]]:
        """By field key, people's notes by kind and name."""
        by_field: dict[str, dict[tuple[str, str], Any]] = {}
        for place, (_, value) in sorted(self.record.notes.items(), key=lambda item: (item[1][0], item[0])):
            spelling, kind, name = orjson.loads(place)
            by_field.setdefault(self.catalog.key(spelling), {})[kind, name] = value
        return {
            key: {name: value for name, value in notes.items() if value is not None} for key, notes in by_field.items()
        }

    def __repr__(self) -> str:
        return f"<{self.name.namespace} {self.name.name}>"


def _merged(name: DatasetName, records: Iterable[DatasetRecord]) -> DatasetRecord:
    merged = DatasetRecord(*name)
    for record in records:
        merged.merge(record)
    return merged


def views_of(
    ids: Iterable[str], load: Callable[[Sequence[str]], Mapping[str, DatasetRecord]]
) -> dict[str, DatasetView]:
    """Follow symlinks from these names, and give the view of every name reached. Unknown ids are left out."""
    records: dict[str, DatasetRecord] = {}
    wanted = set(ids)
    while wanted:
        loaded = load(list(wanted))
        records.update(loaded)
        wanted = {alias for record in loaded.values() for alias in record.aliases} - records.keys() - wanted
    views: dict[str, DatasetView] = {}
    for dataset_id in records:
        if dataset_id not in views:
            members = {dataset_id: records[dataset_id]}
            waiting = [dataset_id]
            while waiting:
                joined = [each for each in members[waiting.pop()].aliases if each in records and each not in members]
                members.update((each, records[each]) for each in joined)
                waiting.extend(joined)
            views.update(dict.fromkeys(members, DatasetView(dict(sorted(members.items())))))
    return views
