"""What a script's statements come to, once they are parsed."""

from enum import Enum, auto
from typing import NamedTuple

from sqlglot import exp

from graph_lineage.sql.tables import TableName


class Unread(NamedTuple):
    reason: str
    targets: tuple[TableName, ...] | None = None
    """The tables that it may write. None is any."""


class Change(NamedTuple):
    """An INSERT, UPDATE, MERGE, DELETE or SELECT INTO."""

    statement: exp.Expr
    conditional: bool = False


class Result(NamedTuple):
    """A query whose rows go to the client, or to the files at a path."""

    query: exp.Expr
    path: TableName = ()


class Create(NamedTuple):
    table: TableName
    columns: tuple[str, ...] = ()
    query: exp.Expr | None = None
    with_data: bool = True
    """False if the query only gives the columns."""
    temporary: bool = False
    external: bool = False
    keeps: bool = False
    """It may not run, or the table may be there already."""


class Assign(NamedTuple):
    variables: tuple[str, ...]
    query: exp.Expr | None
    bare: bool
    keeps: bool


class How(Enum):
    RENAME = auto()
    SWAP = auto()
    APPEND = auto()


class Move(NamedTuple):
    """Rows go from one table to another as they are."""

    how: How
    source: TableName
    target: TableName


class AlterColumn(NamedTuple):
    """With no old name it is added, and with no new one it is dropped."""

    table: TableName
    old: str
    new: str


class Touch(NamedTuple):
    """A statement that puts no value into these tables."""

    tables: tuple[TableName, ...]
    empties: bool = False


class Use(NamedTuple):
    """Where names that are not qualified are looked for. With None, the database stays as it is."""

    database: str | None
    schema: str


Step = Unread | Change | Result | Create | Assign | Move | AlterColumn | Touch | Use
