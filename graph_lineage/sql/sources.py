"""A FROM clause: its tables, joins and lateral views."""

from collections.abc import Callable
from dataclasses import replace

from sqlglot import exp

from graph_lineage.sql.keywords import dialect_of
from graph_lineage.sql.limits import Budget
from graph_lineage.sql.origins import Use, through, together
from graph_lineage.sql.pivots import matched, pivoted
from graph_lineage.sql.relations import Chance, Column, Relation, made_of, side_by_side, unknown_table
from graph_lineage.sql.scopes import Scope
from graph_lineage.sql.structs import CONSTANT, elements
from graph_lineage.sql.table_functions import generated
from graph_lineage.sql.tables import TableName, table_name
from graph_lineage.sql.values import Values, output_name

_VALUES_COLUMNS = {"duckdb": ("col", 0), "mysql": ("column_", 0), "spark": ("col", 1), "databricks": ("col", 1)}
_USING_KEEPS_PLACE = ("duckdb", "sqlite")
"""Elsewhere `*` gives the columns of a USING first."""


class Sources:
    def __init__(
        self,
        table: Callable[[TableName], Relation],
        query: Callable[[exp.Expr, Scope], Relation],
        values: Values,
        budget: Budget,
    ) -> None:
        self._table = table
        self._query = query
        self._values = values
        self._budget = budget

    def add(self, node: exp.Expr, scope: Scope) -> None:
        """Brings one item of a FROM clause into the scope, with the joins that hang on it."""
        scope.rows = side_by_side([scope.rows, self._item(node, scope)])
        self.add_joins(node, scope)

    def add_joins(self, owner: exp.Expr, scope: Scope) -> None:
        clauses = [*(owner.args.get("laterals") or ()), *(owner.args.get("joins") or ())]
        if owner.args.get("laterals") and owner.args.get("joins"):
            # A lateral view may stand before a join or after it, and each may read the other.
            clauses.sort(key=_start)
        for clause in clauses:
            if not isinstance(clause, exp.Join):
                self.add(clause, scope)
            elif clause.kind == "ARRAY":
                self._array_join(clause, scope)
            else:
                self._join(clause, scope)
            self._budget.spend(len(scope.rows.columns) + len(scope.rows.keys))

    def _join(self, join: exp.Join, scope: Scope) -> None:
        left = scope.rows
        right = self._group(join.this, scope) if join.this.args.get("joins") else self._item(join.this, scope)
        scope.rows = side_by_side([left, right])
        shared = [name.name for name in join.args.get("using") or ()]
        keys = self._values.of_all([join.args.get("on"), join.args.get("match_condition")], scope, Use.JOIN)
        if join.method == "NATURAL":
            shared = [column.name for column in left.columns if right.listed(column.name) is not None]
            keys |= through(scope.rows.unexpanded, Use.JOIN)
        compared = together(side.column(name) for name in shared for side in (left, right))
        self._values.named |= compared
        if join.kind in ("SEMI", "ANTI"):
            scope.rows = right.keyed(left.keys) if join.side == "RIGHT" else left.keyed(right.keys)
        elif shared:
            givers = {"RIGHT": [right], "FULL": [left, right]}.get(join.side, [left])
            merged = Relation(tuple(Column(name, together(side.column(name) for side in givers)) for name in shared))
            first = side_by_side([merged, left.without(shared)])
            if dialect_of(join) in _USING_KEEPS_PLACE:
                places = {column.name.casefold(): at for at, column in enumerate(left.columns)}
                in_place = sorted(first.columns, key=lambda column: places.get(column.name.casefold(), 0))
                first = replace(first, columns=tuple(in_place))
            scope.rows = side_by_side([first, right.without(shared)])
        scope.rows = scope.rows.keyed(keys | through(compared, Use.JOIN))

    def _array_join(self, join: exp.Join, scope: Scope) -> None:
        """ClickHouse's UNNEST. Without an alias, the element takes the array's name."""
        arrays = (join.this, *join.expressions)
        made = Relation(tuple(Column(output_name(it), elements(self._values.of(it, scope))) for it in arrays))
        scope.rows = side_by_side([scope.rows.without(column.name for column in made.columns), made])

    def _group(self, node: exp.Expr, scope: Scope) -> Relation:
        """Joins that are nested in another. Their tables stay in reach by name."""
        group = scope.inner()
        self.add(node, group)
        scope.sources |= group.sources
        scope.qualified |= group.qualified
        scope.aliases |= group.aliases
        return group.rows

    def _item(self, node: exp.Expr, scope: Scope) -> Relation:
        """The rows of one item, which the scope then knows by its alias."""
        node = node.this if isinstance(node, exp.Final) else node
        alias, rows = _alias(node), self._rows(node, scope)
        for pivot in node.args.get("pivots") or ():
            rows = pivoted(rows, pivot, scope, self._values, alias)
            alias = pivot.alias or alias
        self._budget.spend(1 + len(rows.columns))
        element = scope.aliases.get(alias.casefold()) if _call(node) else None
        # After the alias of an UNNEST, any name may be a member of the element.
        named = side_by_side([rows, made_of(element or CONSTANT, Chance.POSSIBLE)]) if element is not None else rows
        if alias or not _is_group(node):
            scope.sources[alias.casefold() or f"#{len(scope.sources)}"] = named
        name = table_name(node) if isinstance(node, exp.Table) else ()
        scope.qualified |= {".".join(name[at:]).casefold(): rows for at in range(len(name) - 1)}
        return rows

    def _rows(self, node: exp.Expr, scope: Scope) -> Relation:
        inner = node.this if isinstance(node, exp.Lateral) else node
        if isinstance(node, exp.MatchRecognize):
            return matched(self._group(node.this, scope), node, self._values)
        if _is_group(node):
            return self._group(node.this, scope).renamed(node.alias_column_names)
        if isinstance(inner, exp.Query | exp.Values):
            # In DuckDB a subquery is lateral without the word.
            outside = (
                scope
                if isinstance(node, exp.Lateral) or dialect_of(node) == "duckdb"
                else Scope(scope.outer, scope.ctes)
            )
            rows = self._query(inner.this if isinstance(inner, exp.Subquery) else inner, outside)
            if isinstance(inner.unnest(), exp.Values):
                stem, first = _VALUES_COLUMNS.get(dialect_of(node), ("column", 1))
                rows = rows.renamed([f"{stem}{first + at}" for at in range(len(rows.columns))])
            return rows.renamed(node.alias_column_names or inner.alias_column_names)
        if calls := node.args.get("rows_from"):
            each = [generated(_call(it) or it, (), _alias(node) or "unnest", scope, self._values) for it in calls]
            return side_by_side(each).renamed(node.alias_column_names)
        if call := _call(node):
            names = node.alias_column_names or call.alias_column_names
            return generated(call, names, _alias(node), scope, self._values)
        if isinstance(node, exp.AtIndex):
            array, position = node.this.this, node.expression
            unnest = exp.Unnest(expressions=[array.copy()], offset=position.copy())
            return generated(unnest, [node.this.alias], "", scope, self._values)
        if not isinstance(node, exp.Table):
            return unknown_table("a FROM clause has a form that is not read")
        name = table_name(node)
        if len(name) == 1 and name[0].casefold() in scope.ctes:
            return scope.ctes[name[0].casefold()].renamed(node.alias_column_names)
        return self._table(name).renamed(node.alias_column_names)


def _start(clause: exp.Expr) -> int:
    return min((int(name.meta.get("start", 0)) for name in clause.find_all(exp.Identifier)), default=0)


def _is_group(node: exp.Expr) -> bool:
    """Whether parentheses hold tables or joins, and no query."""
    if not isinstance(node, exp.Subquery):
        return False
    inner = node.this
    if isinstance(inner, exp.Subquery):
        return bool(inner.alias or inner.args.get("joins") or inner.args.get("pivots")) or _is_group(inner)
    return isinstance(inner, exp.Table | exp.Unnest | exp.Lateral | exp.MatchRecognize)


def _call(node: exp.Expr) -> exp.Expr | None:
    """The table function that the item calls."""
    call = node.this if isinstance(node, exp.Table | exp.Lateral | exp.TableFromRows) else node
    call = call.expression if isinstance(call, exp.Dot) else call
    return call if isinstance(call, exp.Func) else None


def _alias(node: exp.Expr) -> str:
    if isinstance(node, exp.Lateral):
        return str(node.alias or node.this.alias)
    if call := _call(node):
        return str(node.alias or (call.name if isinstance(call, exp.Anonymous) else ""))
    return str(node.alias or (table_name(node)[-1] if isinstance(node, exp.Table) else ""))
