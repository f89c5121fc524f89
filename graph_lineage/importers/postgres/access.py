"""What each role can do with a relation after SET ROLE, by PostgreSQL's rules."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from graph_lineage.importers.postgres.catalog import PUBLIC, Acl, Catalog, Column, Kind, Read, Relation

Roles = frozenset[int]

PUBLIC_NAME = "public"
"""PostgreSQL reserves it, so no real role has it."""

_NOBODY: Roles = frozenset()
_PRIVILEGES = ("select", "insert", "update", "delete", "truncate")
_PREDEFINED = {
    "pg_read_all_data": ("usage", "select"),
    "pg_write_all_data": ("usage", "insert", "update", "delete"),
}


class RoleAccess(NamedTuple):
    role: str
    privileges: list[str]
    columns: list[str] | None
    """Those that it can select. None is the whole relation, columns added later included."""
    row_filtered: bool


class _Outcome(NamedTuple):
    """Of running a view's query, by the role that asks."""

    allowed: Roles
    filtered: Roles


class Access:
    def __init__(self, catalog: Catalog) -> None:
        self._relations, roles = catalog.relations, catalog.roles
        self.names = {PUBLIC: PUBLIC_NAME} | {oid: it.name for oid, it in roles.items() if not it.is_predefined}
        """The roles to report. Predefined ones count only through their members."""
        self._everyone = frozenset({PUBLIC, *roles})
        self._superusers = frozenset(oid for oid, role in roles.items() if role.is_superuser)
        self._bypassing = self._superusers | {oid for oid, role in roles.items() if role.bypasses_rls}
        self._heirs: defaultdict[int, set[int]] = defaultdict(set, {PUBLIC: set(self._everyone)})
        for oid, role in roles.items():
            for grantee in (oid, *role.inherits):
                self._heirs[grantee].add(oid)
        self._predefined = {oid: _PREDEFINED[role.name] for oid, role in roles.items() if role.name in _PREDEFINED}
        self._views: dict[int, _Outcome] = {}
        for view in _innermost_first(catalog):
            self._views[view.oid] = self._run(view, [read for read in _reads(view) if read.always_checked])

    def to(self, relation: Relation) -> list[RoleAccess]:
        """Of the roles that can do anything with it, by name."""
        in_schema = self._holders(relation.schema.acl, "usage")
        holders = {each: self._of_any_column(relation, each) for each in _PRIVILEGES}
        readers = {column.name: self._readers(relation, column) for column in relation.columns}
        reading_all = self._holders(relation.acl, "select").intersection(*readers.values())
        holders["select"] = reading_all.union(*readers.values())
        filtered = self._outcome(relation).filtered | self._row_filtered(relation)
        found = (
            RoleAccess(
                self.names[role],
                [each for each in _PRIVILEGES if role in holders[each]],
                None if role in reading_all else [name for name, roles in readers.items() if role in roles],
                role in filtered and role in holders["select"],
            )
            for role in in_schema.intersection(_NOBODY.union(*holders.values()), self.names)
        )
        return sorted(found)

    def _heirs_of(self, grantees: Iterable[int]) -> Roles:
        return _NOBODY.union(*(self._heirs[each] for each in grantees))

    def _holders(self, acl: Acl, privilege: str) -> Roles:
        predefined = (oid for oid, privileges in self._predefined.items() if privilege in privileges)
        return self._superusers | self._heirs_of((*acl.get(privilege, ()), *predefined))

    def _of_any_column(self, relation: Relation, privilege: str) -> Roles:
        grantees = (each for column in relation.columns for each in column.acl.get(privilege, ()))
        return self._holders(relation.acl, privilege) | self._heirs_of(grantees)

    def _readers(self, relation: Relation, column: Column) -> Roles:
        granted = self._holders(relation.acl, "select") | self._heirs_of(column.acl.get("select", ()))
        subqueries = [read for read in _reads(relation) if read.for_column == column.number]
        return granted & self._outcome(relation).allowed & self._run(relation, subqueries).allowed

    def _outcome(self, relation: Relation) -> _Outcome:
        if not _reads(relation):
            return _Outcome(self._everyone, _NOBODY)
        return self._views.get(relation.oid, _Outcome(_NOBODY, _NOBODY))

    def _run(self, view: Relation, reads: Iterable[Read]) -> _Outcome:
        """Schemas need no USAGE here. A `security_invoker` view checks the role that asks even inside another view."""
        allowed, filtered = self._everyone, _NOBODY
        for read in reads:
            source = self._relations[read.relation]
            inner = self._outcome(source)
            allowed &= inner.allowed & self._as_checked(view, self._privileged(source, read.columns))
            filtered |= inner.filtered | self._as_checked(view, self._row_filtered(source))
        return _Outcome(allowed, filtered)

    def _as_checked(self, view: Relation, roles: Roles) -> Roles:
        """What holds for an ordinary view's owner holds for all its readers."""
        if view.is_security_invoker:
            return roles
        return self._everyone if view.owner in roles else _NOBODY

    def _privileged(self, relation: Relation, numbers: frozenset[int]) -> Roles:
        if not numbers:
            return self._of_any_column(relation, "select")
        grantees = {column.number: column.acl.get("select", ()) for column in relation.columns}
        needed = (numbers - {0}).union(grantees if 0 in numbers else ()) or numbers
        by_columns = self._everyone.intersection(*(self._heirs_of(grantees.get(each, ())) for each in needed))
        return self._holders(relation.acl, "select") | by_columns

    def _row_filtered(self, table: Relation) -> Roles:
        if not table.has_rls:
            return _NOBODY
        opened = (role for it in table.policies if it.is_permissive and it.passes_all for role in it.roles)
        narrowed = (role for it in table.policies if not (it.is_permissive or it.passes_all) for role in it.roles)
        owners = self._heirs_of(() if table.forces_rls else [table.owner])
        return self._everyone - self._bypassing - owners - (self._heirs_of(opened) - self._heirs_of(narrowed))


def _reads(relation: Relation) -> list[Read]:
    """A materialised view is read like a table."""
    return list(relation.definition.reads) if relation.definition and relation.kind is Kind.VIEW else []


def _innermost_first(catalog: Catalog) -> Iterator[Relation]:
    """Without the views that lead back to themselves, since nobody can read those."""
    sources = {oid: {read.relation for read in _reads(each)} for oid, each in catalog.relations.items()}
    order = TopologicalSorter(sources)
    with suppress(CycleError):
        order.prepare()
    while ready := order.get_ready():
        yield from (catalog.relations[oid] for oid in ready if sources[oid])
        order.done(*ready)
