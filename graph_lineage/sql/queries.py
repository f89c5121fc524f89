"""Works out the relation that a query gives, from the inside out."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from sqlglot import exp

from graph_lineage.sql.functions import aggregate_name
from graph_lineage.sql.keywords import dialect_of
from graph_lineage.sql.limits import Budget
from graph_lineage.sql.origins import Origins, Use, through, together
from graph_lineage.sql.pivots import pivoted
from graph_lineage.sql.relations import Column, Relation, filtered_by, side_by_side, stacked, unknown_table, unpacked
from graph_lineage.sql.scopes import Scope
from graph_lineage.sql.sources import Sources
from graph_lineage.sql.stars import expanded, is_star
from graph_lineage.sql.structs import member_names
from graph_lineage.sql.table_functions import generated
from graph_lineage.sql.tables import TableName
from graph_lineage.sql.values import Values, output_name

_FILTERS = ("prewhere", "where", "having", "qualify", "connect", "limit", "offset")
_ALIASES_IN_ANY_ORDER = ("clickhouse", "teradata")
_ALIASES_IN_JOINS = (*_ALIASES_IN_ANY_ORDER, "snowflake", "sqlite")


class Queries:
    def __init__(self, table: Callable[[TableName], Relation], budget: Budget) -> None:
        self._budget = budget
        self.values = Values(self.rows, budget)
        self.sources = Sources(table, self.rows, self.values, budget)

    def rows(self, query: exp.Expr, outer: Scope) -> Relation:
        scope = self.scope_of(query, outer)
        if isinstance(query, exp.Select):
            rows = self._select(query, scope)
        elif isinstance(query, exp.SetOperation):
            rows = self._set_operation(query, scope)
        elif isinstance(query, exp.Subquery | exp.Paren):
            rows = self._ordered(self.rows(query.this, scope), query, scope)
        elif isinstance(query, exp.Pivot):
            self.sources.add(query.this, scope)
            rows = pivoted(scope.rows, query, scope, self.values, query.this.alias_or_name)
        elif isinstance(query, exp.Table):
            self.sources.add(query, scope)
            rows = scope.rows
        elif isinstance(query, exp.Values):
            cells = zip(*(row.expressions or [row] for row in query.expressions), strict=False)
            rows = Relation(tuple(Column("", self.values.of_all(column, scope, Use.IDENTITY)) for column in cells))
        else:
            rows = unknown_table("a query has a form that is not read")
        self._budget.spend(1 + len(rows.keys) + sum(1 + len(column.origins) for column in rows.columns))
        return rows

    def names_in(self, statement: exp.Expr) -> Origins:
        """Once a statement has been followed: what its names stand for, with those in the conditions of a DELETE."""
        if isinstance(statement, exp.Delete) and isinstance(statement.this, exp.Table):
            scope = self.scope_of(statement, Scope())
            for source in (statement.this, *(statement.args.get("using") or ())):
                self.sources.add(source, scope)
            self.values.of_all(map(statement.args.get, ("where", "order")), scope, Use.FILTER)
        named, self.values.named = self.values.named, set()
        return frozenset(named)

    def scope_of(self, statement: exp.Expr, outer: Scope) -> Scope:
        """A new scope that holds the statement's CTEs."""
        scope = outer.inner()
        for cte in getattr(statement.args.get("with_"), "expressions", ()):
            name, names, body = cte.alias.casefold(), cte.alias_column_names, cte.this
            if cte.args.get("scalar"):
                scope.macros[name] = body
                continue
            if not _is_recursive(cte):
                scope.ctes = {**scope.ctes, name: self.rows(body, scope).renamed(names)}
                continue
            # Origins only grow, and there are finitely many, so going round until nothing changes ends.
            previous, rows = None, self.rows(body.unnest().this, scope).renamed(names)
            while rows != previous:
                scope.ctes = {**scope.ctes, name: rows}
                previous, rows = rows, self.rows(body, scope).renamed(names)
        return scope

    def _set_operation(self, query: exp.SetOperation, scope: Scope) -> Relation:
        chain = [query]
        while isinstance(chain[-1].this, exp.SetOperation) and not chain[-1].this.args.get("with_"):
            chain.append(chain[-1].this)
        rows = self.rows(chain[-1].this, scope)
        for operation in reversed(chain):
            other = self.rows(operation.expression, scope)
            if isinstance(operation, exp.Except):
                rows = filtered_by(rows, other)
            else:
                rows = stacked(rows, other, by_name=bool(operation.args.get("by_name")))
            self._budget.spend(len(rows.keys) + sum(len(column.origins) for column in rows.columns))
        return self._ordered(rows, query, scope)

    def _ordered(self, rows: Relation, query: exp.Expr, outer: Scope) -> Relation:
        """With the ORDER BY that follows a set operation or parentheses."""
        return rows.keyed(self._keys(_items(query, "order"), Scope(outer, outer.ctes, rows=rows), rows, Use.SORT))

    def _select(self, select: exp.Select, scope: Scope) -> Relation:
        self._from(select, scope)
        scope.windows = {window.name.casefold(): window for window in select.args.get("windows") or ()}
        rows = side_by_side([self._projection(item, scope) for item in select.expressions])
        if select.text("kind") == "VALUE" and not isinstance(select.parent, exp.Array):
            rows = unpacked(rows.origins) if member_names(rows.origins) else rows
        for name, origins in dict(reversed(rows.columns)).items():
            # Where two tables have a name, the later clauses mean the one that is selected.
            if len(scope.rows.all_listed(name)) > 1:
                scope.aliases.setdefault(name.casefold(), origins)
        distinct_on = getattr(select.args.get("distinct"), "args", {}).get("on")
        grouping = [*_items(select, "group"), *(distinct_on.expressions if distinct_on else ())]
        sorting = [item for clause in ("order", "sort", "cluster") for item in _items(select, clause)]
        keys = (
            scope.rows.keys
            | rows.keys
            | self.values.of_all(map(select.args.get, _FILTERS), scope, Use.FILTER)
            | self._keys(grouping, scope, rows, Use.GROUP_BY)
            | self._keys(sorting, scope, rows, Use.SORT)
        )
        if (group := select.args.get("group")) and group.args.get("all"):
            plain = (item for item in select.expressions if not any(map(aggregate_name, item.walk())))
            keys |= self.values.of_all(plain, scope, Use.GROUP_BY)
        # These change no result, but their columns have to exist.
        self.values.of_all([*scope.windows.values(), *_items(select, "distribute")], scope, Use.IDENTITY)
        return replace(rows.numbered() if dialect_of(select) == "duckdb" else rows, keys=keys)

    def _from(self, select: exp.Select, scope: Scope) -> None:
        dialect, macros = dialect_of(select), dict(scope.macros)
        aliases = {item.alias.casefold(): item.this for item in select.expressions if isinstance(item, exp.Alias)}
        if source := select.args.get("from_"):
            self.sources.add(source.this, scope)
        if dialect == "clickhouse":
            # A name that several tables have is that of the first.
            scope.aliases |= {name.casefold(): origins for name, origins in scope.rows.columns}
        # Only for tables with schemas: in any other, a column may have the alias's name.
        if dialect in _ALIASES_IN_JOINS and scope.rows.positions_known:
            scope.macros = aliases | macros
        self.sources.add_joins(select, scope)
        if dialect not in _ALIASES_IN_ANY_ORDER or not scope.rows.positions_known:
            scope.macros = macros

    def _keys(self, items: Iterable[exp.Expr], scope: Scope, selected: Relation, use: Use) -> Origins:
        """GROUP BY and ORDER BY may also name a selected column, or give its position."""

        def origins(item: exp.Expr) -> Origins:
            item = item.this if isinstance(item, exp.Ordered) else item
            if isinstance(item, exp.Rollup | exp.Cube | exp.GroupingSets | exp.Tuple):
                return together(map(origins, item.expressions))
            if isinstance(item, exp.Literal) and item.is_int:
                return selected.at(int(item.name))
            if isinstance(item, exp.Var | exp.Column) and item.sql().upper() == "ALL":
                return selected.origins
            is_name = use is Use.SORT and isinstance(item, exp.Column) and not item.table
            found = selected.listed(item.name) if is_name else None
            if found is None:
                return self.values.of(item, scope)
            self.values.named |= found
            return found

        return through(together(map(origins, items)), use)

    def _projection(self, item: exp.Expr, scope: Scope) -> Relation:
        if is_star(item):
            self._budget.spend(len(scope.rows.columns))
            return expanded(item, scope, self.values.of)
        if isinstance(item, exp.Aliases):
            return generated(item.this, [alias.name for alias in item.aliases], "", scope.inner(), self.values)
        if isinstance(item, exp.Explode | exp.Inline | exp.Stack):
            return generated(item, (), "", scope.inner(), self.values)
        if isinstance(item, exp.QueryTransform):
            origins = self.values.of_all(item.expressions, scope, Use.TRANSFORMATION)
            names = [column.name for column in getattr(item.args.get("schema"), "expressions", ())] or ["key", "value"]
            return Relation(tuple(Column(name, origins) for name in names))
        column = Column(output_name(item), self.values.of(item, scope))
        if isinstance(item, exp.Alias):
            scope.aliases[column.name.casefold()] = column.origins
        return Relation((column,))


def _items(query: exp.Expr, clause: str) -> list[exp.Expr]:
    node = query.args.get(clause)
    return list(node.iter_expressions()) if node else []


def _is_recursive(cte: exp.CTE) -> bool:
    """Several dialects have no RECURSIVE keyword, so the shape decides: only a later branch names the CTE."""
    body = cte.this.unnest()

    def names_itself(branch: exp.Expr) -> bool:
        return any(
            not table.db and table.name.casefold() == cte.alias.casefold() for table in branch.find_all(exp.Table)
        )

    return isinstance(body, exp.Union) and names_itself(body.expression) and not names_itself(body.this)
