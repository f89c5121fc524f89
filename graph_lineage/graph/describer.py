"""A dataset's columns, tags, state and grants at any instant, and the facets of anything that has some."""

from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import orjson

from graph_lineage.graph.datetimes import bounds, from_text
from graph_lineage.graph.engine import Rows
from graph_lineage.model.catalog import Job, Run
from graph_lineage.model.dataset import DatasetView, FieldView
from graph_lineage.model.errors import TooLarge
from graph_lineage.model.grants import Grant
from graph_lineage.model.mappings import StoredMapping
from graph_lineage.model.runs import SQL_FACET
from graph_lineage.model.schema import Column
from graph_lineage.model.tags import Tag
from graph_lineage.model.time import DAWN, FOREVER, NOW, At, When, Window
from graph_lineage.model.validity import Condition
from graph_lineage.model.visibility import EffectiveAccess

if TYPE_CHECKING:
    from graph_lineage.graph.reader import ReadSession

Value = TypeVar("Value")
FacetOwner = DatasetView | Job | Run | StoredMapping

MOST_FACET_BYTES = 256 * 2**20


class SeenRange(NamedTuple):
    """When an event first and last named a field."""

    first: int
    last: int


class Tags(NamedTuple):
    """On a dataset and its fields. Role tags are grants instead."""

    stated: list[Tag]
    annotated: list[Tag]


class Describer:
    """Each `load_*` reads for many at once what the methods after it would read for one."""

    def __init__(self, session: "ReadSession") -> None:
        self._session = session
        self._effective_access: dict[tuple[DatasetView, frozenset[str], int], EffectiveAccess] = {}
        self._contents: dict[str, str] = {}
        self._parsed: dict[str, Any] = {}
        self._facet_bytes = 0

    def _at(
        self, statement: str, views: Iterable[DatasetView], when: When, make: Callable[[DatasetView, Rows], Value]
    ) -> Mapping[DatasetView, Value]:
        """`make` gets the statement's rows for all of a dataset's names, without their first column."""

        def load(missing: list[DatasetView]) -> dict[DatasetView, Value]:
            by_member = {member: view for view in missing for member in view.members}
            rows: dict[DatasetView, list[Any]] = {view: [] for view in missing}
            for member, *row in self._session.read(statement, ids=list(by_member), **bounds(when)):
                rows[by_member[member]].append(row)
            return {view: make(view, found) for view, found in rows.items()}

        return self._session.cached((statement, when), views, load)

    def load_schemas(self, views: Iterable[DatasetView], instant: int = FOREVER) -> None:
        wanted = set(views)
        columns = self._at("read/columns", wanted, At(instant), _columns)
        self.load_seen(view.field(key) for view in wanted if not columns[view] for key in view.catalog.names)

    def columns(self, view: DatasetView, instant: int = FOREVER) -> dict[str, Column]:
        """By field key, the columns of the schema in force, in its order."""
        return self._at("read/columns", [view], At(instant), _columns)[view]

    def load_ever_listed(self, views: Iterable[DatasetView], instant: int) -> Mapping[DatasetView, set[str]]:
        """The keys of the fields that any schema had listed by then."""
        until_then = Window(DAWN, min(instant + 1, FOREVER))
        return self._at("read/columns", views, until_then, lambda view, rows: set(_columns(view, rows)))

    def fields(self, view: DatasetView, instant: int = FOREVER) -> list[FieldView]:
        """The schema's fields. With no schema, those that events had named by then."""
        if keys := self.columns(view, instant):
            return [view.field(key) for key in keys]
        ranges = self.load_seen(map(view.field, view.catalog.names))
        seen = sorted((ranges[view.field(key)].first, key) for key in view.catalog.names)
        return [view.field(key) for first_seen, key in seen if first_seen <= instant]

    def load_described(self, fields: Iterable[FieldView], instant: int) -> Mapping[FieldView, Column]:
        """Each with the type and the description of the last schema that had given it one by then."""

        def load(missing: list[FieldView]) -> dict[FieldView, Column]:
            schemas = self._at("read/columns", {each.dataset for each in missing}, At(instant), _columns)
            found = {each: schemas[each.dataset].get(each.key, Column(each.name)) for each in missing}
            lacking = {
                node: field
                for field, column in found.items()
                if (field.type and not column.type) or (field.description and not column.description)
                for node in field.node_ids
            }
            rows = self._session.read("read/earlier_columns", ids=list(lacking), **bounds(At(instant)))
            for node, _, kind, text in sorted(rows, key=lambda row: from_text(row[1]), reverse=True):
                later = found[lacking[node]]
                found[lacking[node]] = Column(later.path, later.type or kind, later.description or text)
            return found

        return self._session.cached(("described", instant), fields, load)

    def described(self, field: FieldView, instant: int = FOREVER) -> Column | FieldView:
        return field if instant == FOREVER else self.load_described([field], instant)[field]

    def load_seen(self, fields: Iterable[FieldView]) -> Mapping[FieldView, SeenRange]:
        def load(missing: list[FieldView]) -> dict[FieldView, SeenRange]:
            rows = self._session.read("read/fields", ids=[each for field in missing for each in field.node_ids])
            nodes = {row[0]: row[1:] for row in rows}
            return {field: _seen(field, [nodes[it] for it in field.node_ids if it in nodes]) for field in missing}

        return self._session.cached("fields", fields, load)

    def seen(self, field: FieldView) -> SeenRange:
        return self.load_seen([field])[field]

    def load_tags(self, views: Iterable[DatasetView], instant: int = FOREVER) -> Mapping[DatasetView, Tags]:
        return self._at("read/tags", views, At(instant), _tags)

    def tags(self, view: DatasetView, instant: int = FOREVER) -> Tags:
        return self.load_tags([view], instant)[view]

    def load_properties(
        self, views: Iterable[DatasetView], instant: int = FOREVER
    ) -> Mapping[DatasetView, dict[str, dict[str, Any]]]:
        return self._at("read/properties", views, At(instant), _properties)

    def properties(self, field: FieldView, instant: int = FOREVER) -> dict[str, Any]:
        """What people have noted about it."""
        return self.load_properties([field.dataset], instant)[field.dataset].get(field.key, {})

    def load_dated_facets(self, views: Iterable[DatasetView], instant: int) -> Mapping[DatasetView, dict[str, Any]]:
        """Those of `DATED_FACETS` that each had then, by name."""
        return self._at(
            "read/dataset_properties", views, At(instant), lambda _, rows: {name: orjson.loads(it) for name, it in rows}
        )

    def load_states(self, views: Iterable[DatasetView], instant: int = FOREVER) -> Mapping[DatasetView, set[str]]:
        return self._at("read/states", views, At(instant), lambda _, rows: {row[0] for row in rows})

    def is_dropped(self, view: DatasetView, instant: int = FOREVER) -> bool:
        return Condition.DROPPED in self.load_states([view], instant)[view]

    def is_governed(self, view: DatasetView, instant: int = FOREVER) -> bool:
        """Whether it had carried a role tag by then."""
        return Condition.GOVERNED in self.load_states([view], instant)[view]

    def load_grants(self, views: Iterable[DatasetView], when: When = NOW) -> Mapping[DatasetView, list[Grant]]:
        """By role at an instant, and oldest first in a window."""

        def grants(_: DatasetView, rows: Rows) -> list[Grant]:
            return sorted(set(map(_grant, rows)), key=lambda it: (isinstance(when, At) or it.since, it.role))

        return self._at("read/grants", views, when, grants)

    def grants(self, view: DatasetView, instant: int = FOREVER) -> list[Grant]:
        return self.load_grants([view], At(instant))[view]

    def effective_access(self, view: DatasetView, roles: Iterable[str], instant: int = FOREVER) -> EffectiveAccess:
        held = frozenset(roles)
        effective = self._effective_access.get((view, held, instant))
        if effective is None:
            grants = [each for each in self.grants(view, instant) if each.role in held]
            present = frozenset(self.columns(view, instant)) if view.catalog.nested else None
            effective = self._effective_access[view, held, instant] = EffectiveAccess(
                grants, view.catalog, present or None
            )
        return effective

    def facet_ids(self, owners: Iterable[FacetOwner]) -> list[dict[str, str]]:
        """For each owner, by name. A run has its job's SQL too, as `SQL_FACET`."""

        def load(missing: list[str]) -> dict[str, dict[str, str]]:
            linked: dict[str, dict[str, str]] = {each: {} for each in missing}
            for node, name, facet in self._session.read("read/linked_facets", ids=missing):
                linked[node][name] = facet
            return linked

        nodes = [(owner, list(owner.members) if isinstance(owner, DatasetView) else [owner.id]) for owner in owners]
        linked = self._session.cached("facets", (each for _, ids in nodes for each in ids), load)
        return [
            {
                name: facet
                for each in ids
                for name, facet in linked[each].items()
                if not isinstance(owner, DatasetView) or owner.stated_by(name) == each
            }
            for owner, ids in nodes
        ]

    def load_facets(self, owners: Iterable[FacetOwner], name: str | None = None) -> None:
        ids = {
            facet for linked in self.facet_ids(set(owners)) for key, facet in linked.items() if _is_wanted(key, name)
        }
        self.load_contents(ids)

    def load_contents(self, facet_ids: set[str]) -> None:
        self._contents.update(
            (row[0], row[1]) for row in self._session.read("read/facets", ids=list(facet_ids - self._contents.keys()))
        )

    def contents(self, facet_ids: Mapping[str, str]) -> dict[str, Any]:
        """Both are by name."""
        self.load_contents(set(facet_ids.values()))
        return {name: self._parse(facet) for name, facet in sorted(facet_ids.items()) if facet in self._contents}

    def facet(self, owner: FacetOwner, name: str) -> Any:
        self.load_facets([owner], name)
        return self._parse(self.facet_ids([owner])[0].get(name, ""))

    def facets(self, owner: FacetOwner) -> dict[str, Any]:
        self.load_facets([owner])
        linked = sorted(self.facet_ids([owner])[0].items())
        return {name: self._parse(facet) for name, facet in linked if name != SQL_FACET and facet in self._contents}

    def _parse(self, facet_id: str) -> Any:
        """None if a write has replaced it since this query began."""
        content = self._contents.get(facet_id, "null")
        self._facet_bytes += len(content)
        if self._facet_bytes > MOST_FACET_BYTES:
            raise TooLarge(f"the answer would hold more than {MOST_FACET_BYTES // 2**20} MB of facets; ask for less")
        if facet_id not in self._parsed:
            self._parsed[facet_id] = orjson.loads(content)
        return self._parsed[facet_id]


def _is_wanted(facet: str, wanted: str | None) -> bool:
    return facet != SQL_FACET if wanted is None else facet == wanted


def _columns(view: DatasetView, rows: Rows) -> dict[str, Column]:
    in_order = sorted(rows, key=lambda row: row[0])
    return {view.catalog.key(name): Column(name, kind or "", text or "") for _, name, kind, text in in_order}


def _seen(field: FieldView, nodes: Rows) -> SeenRange:
    first = min((from_text(node[0]) for node in nodes), default=field.dataset.first_seen)
    return SeenRange(first, max((from_text(node[1]) for node in nodes), default=field.dataset.last_seen))


def _tags(view: DatasetView, rows: Rows) -> Tags:
    found: dict[bool, set[Tag]] = {False: set(), True: set()}
    for key, value, source, field, annotated in rows:
        found[annotated].add(Tag(key, value or "", source or "", field and view.field(field).name))
    return Tags(sorted(found[False]), sorted(found[True]))


def _properties(view: DatasetView, rows: Rows) -> dict[str, dict[str, Any]]:
    found: dict[str, dict[str, Any]] = {}
    for field, key, text in sorted(rows, key=lambda row: row[1]):
        found.setdefault(view.catalog.key(field), {})[key] = orjson.loads(text)
    return found


def _grant(row: Any) -> Grant:
    role, capabilities, visible, masked, hidden, row_filtered, since, until = row
    paths = (tuple(visible), tuple(masked), tuple(hidden))
    return Grant(role, tuple(capabilities), row_filtered, *paths, since, FOREVER if until is None else until)
