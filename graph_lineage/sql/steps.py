"""What a script's statements come to, once they are parsed."""

from typing import NamedTuple

from sqlglot import exp

from graph_lineage.sql.tables import TableName


class Unread(NamedTuple):
    reason: str
    targets: tuple[TableName, ...] | None = None
    """The tables that it may write. None is any."""


Step = exp.Expr | Unread
