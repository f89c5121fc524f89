"""What is read from a database's system catalogs. Roles, schemas and relations are known by their OIDs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

PUBLIC = 0
"""The OID that stands for every role, in privileges and policies."""

Acl = Mapping[str, Sequence[int]]
"""The grantees of each privilege, such as `select`."""


class Kind(StrEnum):
    """`pg_class.relkind`."""

    TABLE = "r"
    PARTITIONED = "p"
    FOREIGN = "f"
    VIEW = "v"
    MATERIALIZED = "m"
    SEQUENCE = "S"


class Role(NamedTuple):
    name: str
    is_superuser: bool
    bypasses_rls: bool
    inherits: Sequence[int]
    """The roles whose privileges it has without SET ROLE, directly or not."""

    @property
    def is_predefined(self) -> bool:
        return self.name.startswith("pg_")


class Schema(NamedTuple):
    name: str
    acl: Acl

    @property
    def is_system(self) -> bool:
        return self.name.startswith("pg_") or self.name == "information_schema"


class Column(NamedTuple):
    number: int
    name: str
    type: str
    comment: str | None
    acl: Acl


class Policy(NamedTuple):
    """A row security policy that applies to SELECT."""

    roles: Sequence[int]
    is_permissive: bool
    passes_all: bool


class Read(NamedTuple):
    """One place where a view's query names a relation."""

    relation: int
    columns: frozenset[int]
    """By number. 0 is the whole row, and `count(*)` has none."""
    always_checked: bool = True
    """Whether every SELECT from the view checks the privileges for it."""
    for_column: int | None = None
    """Otherwise, the column of the view that needs them, if that is known."""


class Function(NamedTuple):
    schema: str
    name: str


class Definition(NamedTuple):
    sql: str
    reads: Sequence[Read]
    functions: Sequence[Function]
    """Those that it calls, and that may read tables."""


@dataclass
class Relation:
    oid: int
    schema: Schema
    name: str
    kind: Kind
    owner: int
    acl: Acl
    comment: str | None
    is_partition: bool
    parents: Sequence[int]
    has_rls: bool
    forces_rls: bool
    is_security_invoker: bool
    columns: list[Column] = field(default_factory=list)
    policies: list[Policy] = field(default_factory=list)
    definition: Definition | None = None

    @property
    def is_imported(self) -> bool:
        """The rest matter only where a view reads them."""
        return not self.schema.is_system and self.kind is not Kind.SEQUENCE


@dataclass(frozen=True)
class Catalog:
    database: str
    roles: Mapping[int, Role]
    relations: Mapping[int, Relation]
