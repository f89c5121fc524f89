"""A dataset's columns, tags and grants at any instant: its view, with the documents that it points to."""

from collections.abc import Iterable
from typing import Any

import orjson

from graph_lineage.graph.documents import Documents
from graph_lineage.graph.engine import Execute
from graph_lineage.model.dataset import DatasetView, FieldView
from graph_lineage.model.errors import TooLarge
from graph_lineage.model.facts import STORED_FACET
from graph_lineage.model.grants import Grant, grant_history
from graph_lineage.model.mappings import Effect
from graph_lineage.model.merging import Claims, in_order
from graph_lineage.model.schema import Column, Schema
from graph_lineage.model.tags import Tag, TagStatement, TimedTags, tag_changes
from graph_lineage.model.time import FOREVER, instant_of
from graph_lineage.model.visibility import Sight

_SCHEMAS_SEARCHED = 20
MOST_FACET_BYTES = 256 * 2**20


class Describer:
    """Each `load_*` fetches for many datasets at once what the methods after it would fetch for one."""

    def __init__(self, documents: Documents, run: Execute, role_prefix: str) -> None:
        self._documents = documents
        self._run = run
        self._role_prefix = role_prefix
        self._parsed: dict[str, tuple[Any, int]] = {}
        self._facet_bytes = 0
        self._sights: dict[tuple[DatasetView, frozenset[str], int], Sight] = {}

    def load_schemas(self, views: Iterable[DatasetView], instant: int = FOREVER) -> None:
        self._documents.many({schema for view in set(views) if (schema := view.schema_id(instant))}, Schema.decode)

    def columns(self, view: DatasetView, instant: int = FOREVER) -> dict[str, Column]:
        """By field key, the columns of the schema in force, in its order."""
        return self._columns(view, view.schema_id(instant))

    def _columns(self, view: DatasetView, schema_id: str) -> dict[str, Column]:
        columns: dict[str, Column] | None = view.derived.get(("columns", schema_id))
        if columns is None:
            listed = self._documents.one(schema_id, Schema.decode).columns if schema_id else ()
            columns = view.derived["columns", schema_id] = {view.catalog.key(each.path): each for each in listed}
        return columns

    def fields(self, view: DatasetView, instant: int = FOREVER) -> list[FieldView]:
        """The schema's fields. With no schema, those that events had named by then."""
        keys: Iterable[str] = self.columns(view, instant)
        if not keys:
            seen = view.catalog.seen
            keys = sorted((key for key in seen if seen[key][0] <= instant), key=lambda key: (seen[key][0], key))
        return [view.field(key) for key in keys]

    def load_columns(self, fields: Iterable[FieldView]) -> None:
        views = {field.dataset for field in fields if field.column is None}
        self._documents.many({each for view in views for each in view.schema_ids[:_SCHEMAS_SEARCHED]}, Schema.decode)

    def column(self, field: FieldView) -> Column:
        """Its type and description, each from the last schema that gave one."""
        if field.column is None:
            kind = description = ""
            for schema_id in field.dataset.schema_ids[:_SCHEMAS_SEARCHED]:
                if listed := self._columns(field.dataset, schema_id).get(field.key):
                    kind, description = kind or listed.type, description or listed.description
            field.column = Column(field.name, kind, description)
        return field.column

    def load_tags(self, views: Iterable[DatasetView]) -> None:
        self._documents.many({each for view in set(views) for each in view.tag_ids}, TagStatement.decode)

    def tag_changes(self, view: DatasetView, *, roles: bool) -> list[tuple[int, tuple[Tag, ...]]]:
        changes: list[tuple[int, tuple[Tag, ...]]] | None = view.derived.get(("tags", roles))
        if changes is None:
            record = view.record
            stated = self._documents.many(view.tag_ids, TagStatement.decode)
            timelines = ((record.tags, True), (record.run_tags, False), (record.run_role_tags, False))
            timed = sorted((*point, defined) for timeline, defined in timelines for point in in_order(timeline))
            history = (TimedTags(instant_of(stamped), defined, stated[each]) for stamped, each, defined in timed)
            changes = list(tag_changes(history, record.drops, self._role_prefix, roles=roles))
            view.derived["tags", roles] = changes
        return changes

    def tags(self, view: DatasetView, instant: int = FOREVER, *, roles: bool = False) -> tuple[Tag, ...]:
        """The ordinary tags, or the role tags, on a dataset and its fields."""
        return next((tags for at, tags in reversed(self.tag_changes(view, roles=roles)) if at <= instant), ())

    def load_drops(self, views: Iterable[DatasetView]) -> None:
        unknown = {view for view in views if "drops" not in view.derived}
        dropping = {
            each.id: view
            for view in unknown
            for each in view.record.mappings.values()
            if each.mapping.effect == Effect.DROP and not each.mapping.defined
        }
        drops = {view: set(view.record.drops) for view in unknown}
        for mapping_id, stated, ended in self._run("read/application_times", ids=list(dropping)):
            drops[dropping[mapping_id]].update((stated, ended))
        for view in unknown:
            view.derived["drops"] = sorted(drops[view])

    def drops(self, view: DatasetView) -> list[int]:
        """Every instant at which a definition or a run dropped it."""
        if "drops" not in view.derived:
            self.load_drops([view])
        return list(view.derived["drops"])

    def load_grants(self, views: Iterable[DatasetView], instant: int = FOREVER) -> None:
        governed = {view for view in views if view.record.governed}
        self.load_tags(view for view in governed if "grants" not in view.derived)
        self.load_drops(governed)
        self.load_schemas(governed, instant)

    def grant_history(self, view: DatasetView) -> list[Grant]:
        history: list[Grant] | None = view.derived.get("grants") if view.record.governed else []
        if history is None:
            changes = self.tag_changes(view, roles=True)
            history = view.derived["grants"] = grant_history(changes, self.drops(view), self._role_prefix)
        return history

    def grants(self, view: DatasetView, instant: int = FOREVER) -> list[Grant]:
        return sorted((each for each in self.grant_history(view) if each.holds_at(instant)), key=lambda each: each.role)

    def is_governed(self, view: DatasetView, instant: int = FOREVER) -> bool:
        """Whether it had carried a role tag by then."""
        return view.record.governed and any(tags and at <= instant for at, tags in self.tag_changes(view, roles=True))

    def is_table_function(self, view: DatasetView) -> bool:
        """Its fields carry no tags, so nothing says who sees them."""
        if "function" not in view.derived:
            facet = self.facet(view.record.facets, "datasetType")
            kinds = [facet.get("datasetType"), facet.get("subType")] if isinstance(facet, dict) else []
            view.derived["function"] = any("FUNCTION" in str(kind).upper() for kind in kinds)
        return bool(view.derived["function"])

    def sight(self, view: DatasetView, roles: Iterable[str], instant: int = FOREVER) -> Sight:
        held = frozenset(roles)
        sight = self._sights.get((view, held, instant))
        if sight is None:
            grants = [each for each in self.grant_history(view) if each.role in held and each.holds_at(instant)]
            present = frozenset(self.columns(view, instant)) if view.catalog.nested else None
            sight = self._sights[view, held, instant] = Sight(grants, view.catalog, present or None)
        return sight

    def load_facets(self, claims: Iterable[Claims], name: str | None = None) -> None:
        values = (value for each in claims for key, (_, value) in each.items() if name in (None, key))
        self._documents.many({value[1:] for value in values if value.startswith(STORED_FACET)}, bytes)

    def facet(self, claims: Claims, name: str) -> Any:
        value: str = claims[name][1] if name in claims else ""
        if not value:
            return None
        if value not in self._parsed:
            content = self._documents.one(value[1:], bytes) if value.startswith(STORED_FACET) else value
            self._parsed[value] = (orjson.loads(content), len(content))
        facet, size = self._parsed[value]
        self._facet_bytes += size
        if self._facet_bytes > MOST_FACET_BYTES:
            raise TooLarge(f"the answer would hold more than {MOST_FACET_BYTES // 2**20} MB of facets; ask for less")
        return facet

    def facets(self, claims: Claims) -> dict[str, Any]:
        self.load_facets([claims])
        return {name: self.facet(claims, name) for name, (_, value) in sorted(claims.items()) if value}
