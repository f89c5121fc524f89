"""What the rows of a grants file give to each role."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from graph_lineage.importers.grants.table import Row
from graph_lineage.importers.names import name_part
from graph_lineage.model.grants import EVERY_FIELD

_PUBLIC = "PUBLIC"
_ALL = ("select", "insert", "update", "delete", "truncate", "references")
_MEANINGS = {"all": _ALL, "all privileges": _ALL, "ownership": (*_ALL, "ownership"), "read": ("select",)}
_PRIVILEGES = {
    *_ALL,
    *("trigger", "maintain", "rule", "create", "alter", "drop", "index", "create view", "show view", "grant option"),
    *("applybudget", "evolve schema", "rebuild", "monitor", "operate", "modify", "select error table", "usage"),
}
_TABLE_KIND = re.compile(r"(?:[A-Z]+ )*(?:TABLE|VIEW)|STREAM")
_ROLE_KINDS = ("ROLE", "ACCOUNT ROLE", "DATABASE ROLE", "APPLICATION ROLE")
_SYSTEM_SCHEMAS = ("information_schema", "pg_catalog")
_MYSQL_CATALOG = "def"


class BadRow(Exception):
    pass


@dataclass
class Access:
    privileges: set[str] = field(default_factory=set)
    readable: set[str] = field(default_factory=set)
    """Columns, or `EVERY_FIELD`."""

    def add(self, other: "Access") -> None:
        self.privileges |= other.privileges
        self.readable |= other.readable


@dataclass
class Grants:
    namespace: str
    database: str = ""
    schema: str = ""
    """These two complete the names that lack them."""
    direct: dict[str, dict[str, Access]] = field(default_factory=dict)
    """By dataset, and then by role."""
    members: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    """For each role, those that it is granted to."""
    roles: set[str] = field(default_factory=set)
    catalogs: set[str] = field(default_factory=set)
    """The databases whose `information_schema` the rows come from. Empty text for rows from anywhere else."""
    skipped: Counter[str] = field(default_factory=Counter)

    def add(self, row: Row) -> None:
        """Raises BadRow."""
        if row.problem:
            raise BadRow(row.problem)
        cells = row.cells
        kind = _words(cells.get("kind", "TABLE")).upper()
        for key, what in (("role", "role"), ("privilege", "privilege"), ("kind", "kind of object")):
            if cells.get(key) == "":
                raise BadRow(f"it has no {what}")
        if cells.get("namespace", "") not in ("", self.namespace):
            raise BadRow(f"its namespace is {cells['namespace']}, and --namespace is {self.namespace}")
        if (deleted := cells.get("deleted", "")) and not re.search(r"\d", deleted):
            raise BadRow(f"DELETED_ON is {deleted}, which is neither empty nor a time")
        role = _role(cells["role"], cells.get("role_kind", ""), cells)
        self.catalogs.add("" if "kind" in cells else cells.get("database", ""))
        if _TABLE_KIND.fullmatch(kind):
            self._add_privileges(role, cells)
        elif kind in _ROLE_KINDS and not deleted:
            if not cells["table"]:
                raise BadRow("it does not name the role that is granted")
            if _words(cells["privilege"]) == "usage":  # To own a role is not to hold it.
                self.members[_role(cells["table"], kind, cells)].add(role)
        elif not deleted:
            self.skipped[f"on a {kind}"] += 1
        if deleted:
            self.skipped["revoked"] += 1
        else:
            self.roles.add(role)

    def _add_privileges(self, role: str, cells: Mapping[str, str]) -> None:
        name, privileges = self._dataset(cells), _privileges(cells["privilege"])
        column = cells.get("column") or EVERY_FIELD
        if cells.get("schema", "").lower() in _SYSTEM_SCHEMAS:
            self.skipped["in a system schema"] += 1
            return
        roles = self.direct.setdefault(name, {})
        if not cells.get("deleted"):
            roles.setdefault(role, Access()).add(Access(privileges, {column} if "select" in privileges else set()))

    def _dataset(self, cells: Mapping[str, str]) -> str:
        table, schema, database = cells["table"], cells.get("schema"), cells.get("database")
        if not table:
            raise BadRow("it has no dataset")
        if schema == "" and "." not in table and not self.schema:
            raise BadRow(f"it has no schema for {table}")
        if database == "" and "." not in table and not self.database:
            raise BadRow(f"it has no database for {table}")
        if schema:
            parts = [name_part(schema), name_part(table)]
        else:
            parts = re.findall(r'(?:"[^"]*"|[^.])+', table)
            if ".".join(parts) != table and "/" not in table:
                raise BadRow(f"a part of the name {table} is empty")
            parts = [self.schema] * (len(parts) == 1 and bool(self.schema)) + [table]
        database = self.database if database in (None, "", _MYSQL_CATALOG) else database
        name = ".".join(parts)
        return f"{name_part(database)}.{name}" if database and re.sub(r'"[^"]*"', "", name).count(".") < 2 else name

    def effective(self) -> dict[str, dict[str, Access]]:
        """A role also has what its roles have, and what PUBLIC has."""
        holders = {role: self._holders(role) for role in self.roles}
        found: dict[str, dict[str, Access]] = {}
        for dataset, roles in self.direct.items():
            found[dataset] = defaultdict(Access)
            for role, access in roles.items():
                for holder in holders[role]:
                    found[dataset][holder].add(access)
        return found

    def _holders(self, role: str) -> set[str]:
        found, pending = {role}, [role]
        while pending:
            pending += (new := self.members.get(pending.pop(), set()) - found)
            found |= new
        return found | self.roles if _PUBLIC in map(str.upper, found) else found


def _words(text: str) -> str:
    return " ".join(text.replace("_", " ").lower().split())


def _role(name: str, kind: str, cells: Mapping[str, str]) -> str:
    """Each of Snowflake's databases may have a role of the same name."""
    if _words(kind) == "database role" and "." not in name and cells.get("database"):
        return f"{cells['database']}.{name}"
    return name


def _privileges(cell: str) -> set[str]:
    listed = [_words(each) for each in re.split("[,;]", cell)]
    if unknown := [each for each in listed if each not in _PRIVILEGES and each not in _MEANINGS]:
        raise BadRow(f"{unknown[0].upper() or cell} is no privilege on a table, as SELECT, INSERT and ALL are")
    return {meant for each in listed for meant in _MEANINGS.get(each, (each,))}
