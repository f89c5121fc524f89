"""Words of the language that parse as column names: pseudo-columns, date parts and the like."""

import re

from sqlglot import Dialect, exp

from graph_lineage.sql.functions import function_name
from graph_lineage.sql.scopes import Scope

_PSEUDO_COLUMNS = re.compile(
    r"current_(catalog|path|role|schema|user)|(session|system)_user|localtime(stamp)?|utc_(date|time|timestamp)"
    r"|sys(date|timestamp)|(db|session)timezone|default|rownum|_?rowid_?|ora_rowscn|connect_by_is(leaf|cycle)"
    r"|ctid|tableoid|nextval|currval|_table_suffix|_partition(time|date)|_file_name|_metadata"
    r"|metadata\$\w+|\$\w+|input__file__name|block__offset__inside__file|grouping__id"
)
# Tables have columns of these names too, so each counts as a keyword only where no table can have it.
_MAYBE_PSEUDO_COLUMNS = frozenset(
    {"user", "uid", "oid", "xmin", "xmax", "cmin", "cmax", "filename", "file_row_number", "column_value"}
    | {"_file", "_path", "_part", "_partition_id", "_table", "_shard_num"}
)
_USER_IS_A_KEYWORD = frozenset({"postgres", "redshift", "tsql", "teradata", "oracle"})
_DATE_PARTS = re.compile(
    r"(sql_tsi_|iso_?)?(year|quarter|month|week|day|hour|minute|(milli|micro|nano)?second)s?"
    r"|day_?of_?(week|month|year)|weekday|epoch|dow|doy|yy(yy)?|qq|mm|wk|ww|dd|dw|dy|hh|mi|ss|ms"
    r"|(mon|tues|wednes|thurs|fri|satur|sun)day"
)
_DATE_FUNCTIONS = re.compile("date|time|day|week|trunc|extract")


def note_dialect(statement: exp.Expr, dialect: Dialect) -> None:
    """On each SELECT too, since a long UNION makes the way to the root long."""
    for node in (statement, *statement.find_all(exp.Select)):
        node.meta["dialect"] = type(dialect).__name__.lower()


def dialect_of(node: exp.Expr) -> str:
    marked = node if isinstance(node, exp.Select) else node.parent_select or node.root()
    return str(marked.meta.get("dialect", ""))


def is_date_part(word: str) -> bool:
    return bool(_DATE_PARTS.fullmatch(word.lower()))


def is_keyword(column: exp.Column, scope: Scope) -> bool:
    """A schema that lists the name has the last word."""
    name, quoted = column.name.lower(), column.this.quoted
    certain = _PSEUDO_COLUMNS.fullmatch(name) and (not quoted or name.startswith("$"))
    if column.table:
        source = scope.source(column.table)
        if source is None:
            return name in ("nextval", "currval") or column.parts[0].name.lower() == "_metadata"
        return source.listed(name) is None and bool(
            certain or (name in _MAYBE_PSEUDO_COLUMNS and source.positions_known)
        )
    if name == "level" and (select := column.parent_select) and select.args.get("connect"):
        return not quoted
    if certain or (name == "user" and not quoted and dialect_of(column) in _USER_IS_A_KEYWORD):
        return scope.listed(name) is None
    if quoted:
        # SQLite takes a name in double quotes for a string if no column has it.
        return scope.column(column.name) is None and dialect_of(column) == "sqlite"
    if is_date_part(name) and _is_unit(column):
        return column.arg_key == "unit" or scope.column(name) is None
    return name in _MAYBE_PSEUDO_COLUMNS and scope.column(name) is None


def _is_unit(column: exp.Column) -> bool:
    """Whether it stands where a date function could take its unit: the only argument is always a value."""
    call = column.parent
    if column.arg_key == "unit" or isinstance(call, exp.Week):
        return True
    return (
        call is not None and bool(_DATE_FUNCTIONS.search(function_name(call))) and len([*call.iter_expressions()]) > 1
    )
