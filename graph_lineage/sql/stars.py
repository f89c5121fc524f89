"""`*` and its relatives, with EXCEPT, REPLACE, RENAME and patterns."""

import re
from collections.abc import Callable
from dataclasses import replace
from fnmatch import fnmatchcase

from sqlglot import exp

from graph_lineage.sql.keywords import dialect_of
from graph_lineage.sql.origins import Origins, Use, through, unknown
from graph_lineage.sql.relations import Column, Relation, made_of, unknown_table, unpacked
from graph_lineage.sql.scopes import Scope

ValueOf = Callable[[exp.Expr, Scope], Origins]
_UNREAD = unknown_table("it chooses or names columns by a rule that is not read")


def is_star(node: exp.Expr) -> bool:
    if isinstance(node, exp.Column | exp.Dot):
        return node.is_star
    return isinstance(node, exp.Star | exp.Columns | exp.Apply)


def expanded(node: exp.Expr, scope: Scope, value_of: ValueOf) -> Relation:
    if isinstance(node, exp.Apply):
        # ClickHouse names each result after the function and the column.
        return made_of(through(expanded(node.this, scope, value_of).origins, Use.TRANSFORMATION) | _UNREAD.origins)
    if isinstance(node, exp.Columns):
        return _columns(node.this, scope, value_of)
    if isinstance(node, exp.Dot):
        star, rows = node.expression, _owner(node.this.unnest(), scope, value_of)
    elif isinstance(node, exp.Column):
        *qualifiers, star = (part.copy() if isinstance(part, exp.Identifier) else part for part in node.parts)
        owner = exp.Column(**dict(zip(("this", "table", "db", "catalog"), reversed(qualifiers), strict=False)))
        rows = _owner(owner, scope, value_of)
    else:
        star, rows = node, scope.rows
    return _modified(replace(rows, keys=frozenset()), star, scope, value_of)


def _owner(node: exp.Expr, scope: Scope, value_of: ValueOf) -> Relation:
    """What stands before `.*`: a table or a struct."""
    if isinstance(node, exp.Column):
        parts = [part.name for part in node.parts]
        is_member = len(parts) > 1 and scope.source(*parts[:-1]) is not None
        if not is_member and (source := scope.source(*parts)):
            return source
    return unpacked(value_of(node, scope))


def _columns(choice: exp.Expr, scope: Scope, value_of: ValueOf) -> Relation:
    """DuckDB's and ClickHouse's `COLUMNS(...)`."""
    if is_star(choice):
        return expanded(choice, scope, value_of)
    if isinstance(choice, exp.Array) and all(item.is_string for item in choice.expressions):
        return Relation(tuple(Column(it.name, value_of(exp.column(it.name), scope)) for it in choice.expressions))
    try:
        found = _matching(scope.rows, re.compile(choice.name).search) if choice.is_string else _UNREAD
    except re.error:
        return _UNREAD
    fits_none = choice.is_string and not (found.columns or found.keys) and dialect_of(choice) == "duckdb"
    return found.keyed(unknown("a pattern in COLUMNS fits no column")) if fits_none else found


def _matching(rows: Relation, fits: Callable[[str], object]) -> Relation:
    return Relation(tuple(column for column in rows.columns if fits(column.name)), keys=rows.unexpanded)


def _modified(rows: Relation, star: exp.Expr, scope: Scope, value_of: ValueOf) -> Relation:
    own = Scope(rows=rows)
    if pattern := star.text("ilike").casefold():
        glob = pattern.replace("%", "*").replace("_", "?")
        rows = _matching(rows, lambda name: fnmatchcase(name.casefold(), glob))
    changed = {}
    for item in star.args.get("replace") or ():
        # The statement needs the column that it replaces, as it does one that it leaves out.
        value_of(exp.column(item.alias), own)
        changed[item.alias.casefold()] = Column(item.alias, value_of(item, scope))
    for item in star.args.get("rename") or ():
        changed[item.this.name.casefold()] = Column(item.alias, value_of(exp.column(item.this.name), own))
    for item in star.args.get("except_") or ():
        qualified = isinstance(item, exp.Dot) or item.text("table")
        origins = value_of(item, scope if qualified else own)
        if qualified and rows.listed(item.name) is not None:
            others = (it for it in rows.columns if it.origins != origins or it.name.casefold() != item.name.casefold())
            rows = replace(rows, columns=tuple(others))
        else:
            rows = rows.without([item.name])
    unlisted = rows.without(changed).unlisted
    kept = [changed.pop(column.name.casefold(), column) for column in rows.columns]
    return Relation((*kept, *changed.values()), unlisted, rows.keys)
