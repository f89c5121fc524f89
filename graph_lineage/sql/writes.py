"""What each kind of change writes: INSERT, SELECT INTO, UPDATE and MERGE."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from sqlglot import exp

from graph_lineage.model import reasons
from graph_lineage.sql.origins import Origins, Use
from graph_lineage.sql.queries import Queries
from graph_lineage.sql.relations import Column, Relation, side_by_side
from graph_lineage.sql.scopes import Scope
from graph_lineage.sql.tables import TableName, table_name
from graph_lineage.sql.targets import assigned_column, behind, changed_table, named_sources


class Write(NamedTuple):
    table: TableName
    rows: Relation
    """Its columns carry the table's own names."""
    creates: bool = False
    unread: str = ""
    """Why its columns may be wrong, or too few."""
    updates: bool = False
    """It changes rows that the table has."""
    keeps: bool = False
    """Although it creates the table, an earlier one may stay."""
    hides: bool = False
    """The table is none of the event's datasets, even if its name fits one."""


def named(table: TableName, rows: Relation, names: Sequence[str]) -> Write:
    return Write(table, rows.renamed(names), unread=reasons.STAR if names and not rows.positions_known else "")


def _target(node: exp.Expr) -> tuple[exp.Table, list[str]]:
    """The table of `t` or `t (a, b)`, and the columns named."""
    if not isinstance(node, exp.Schema):
        assert isinstance(node, exp.Table)
        return node, node.alias_column_names
    columns = (item.name for item in node.expressions if isinstance(item, exp.Identifier | exp.Column | exp.ColumnDef))
    return node.this, list(columns)


class Writes:
    def __init__(self, queries: Queries, columns_of: Callable[[TableName], Sequence[str]]) -> None:
        self._queries = queries
        self._columns_of = columns_of

    def of(self, statement: exp.Expr) -> Iterator[Write]:
        if isinstance(statement, exp.MultitableInserts):
            yield from self._several_inserts(statement)
        elif isinstance(statement, exp.Insert):
            yield from self._insert(statement, self._queries.scope_of(statement, Scope()))
        elif isinstance(statement, exp.Update):
            yield from self._update(statement, self._queries.scope_of(statement, Scope()))
        elif isinstance(statement, exp.Merge):
            yield from self._merge(statement, self._queries.scope_of(statement, Scope()))
        elif into := statement.find(exp.Into):
            yield Write(table_name(into.this), self._queries.rows(statement, Scope()), creates=True)

    def _insert(self, insert: exp.Insert, scope: Scope, rows: Relation | None = None) -> Iterator[Write]:
        table, names = _target(insert.this)
        name = table_name(table)
        if rows is None:
            query = insert.expression or insert.args.get("source")
            rows = self._queries.rows(query, scope) if query else Relation()
        write = Write(name, rows)
        if not insert.args.get("by_name"):
            partition = table.args.get("partition") or insert.args.get("partition")
            write = self._placed(rows, name, names, partition.expressions if partition else ())
        yield write
        if (conflict := insert.args.get("conflict")) and conflict.expressions:
            yield from self._upsert(insert, table, write.rows, scope)

    def _upsert(self, insert: exp.Insert, table: exp.Table, incoming: Relation, outer: Scope) -> Iterator[Write]:
        conflict, query = insert.args["conflict"], insert.expression
        if conflict.args.get("duplicate") and isinstance(query, exp.Select) and query.args.get("from_"):
            # MySQL also has the query's tables in reach.
            outer = self._queries.scope_of(query, outer)
            self._queries.sources.add(query.args["from_"].this, outer)
            self._queries.sources.add_joins(query, outer)
        scope, alone = outer.inner(), table.copy()
        alone.set("alias", exp.TableAlias(this=exp.to_identifier(table.alias)) if table.alias else None)
        self._queries.sources.add(alone, scope)
        scope.sources |= dict.fromkeys(filter(None, ("excluded", query and query.alias.casefold())), incoming)
        for call in list(conflict.find_all(exp.Anonymous)):
            if call.name.lower() in ("values", "value") and call.expressions:
                call.replace(exp.column(call.expressions[0].name, table="excluded"))
        yield from self._assigned(insert, conflict.expressions, scope, self._filter(conflict, scope))

    def _placed(
        self, rows: Relation, table: TableName, names: Sequence[str], partition: Sequence[exp.Expr] = ()
    ) -> Write:
        """Inserted columns go by position. The query's own names stand in where the table's cannot be known."""
        if names:
            dynamic = [item.name for item in partition if not isinstance(item, exp.EQ) and item.name not in names]
            return named(table, rows, [*names, *dynamic])
        fixed = {item.this.name.casefold() for item in partition if isinstance(item, exp.EQ)}
        names = [name for name in self._columns_of(table) if name.casefold() not in fixed]
        if not rows.positions_known:
            return Write(table, rows, unread=reasons.STAR)
        given, listed = [column.name.casefold() for column in rows.columns], [name.casefold() for name in names]
        if len(names) == len(given) or given == listed[: len(given)]:
            return Write(table, rows.renamed(names[: len(given)]))
        if len(names) > len(given) and not set(given) <= set(listed):
            rows = rows.renamed(names[: len(given)])
        return Write(table, rows, unread=(reasons.COUNT if names else reasons.POSITION) if rows.origins else "")

    def _several_inserts(self, statement: exp.MultitableInserts) -> Iterator[Write]:
        """Hive's `FROM t INSERT ... INSERT ...`, and `INSERT ALL` of Oracle and Snowflake."""
        source, condition = statement.args["source"], None
        for clause in statement.expressions:
            insert = clause.this if isinstance(clause, exp.ConditionalInsert) else clause
            scope = self._queries.scope_of(statement, Scope())
            if isinstance(insert.expression, exp.Select) and not insert.expression.args.get("from_"):
                insert.expression.set("from_", exp.From(this=source.copy()))
                yield from self._insert(insert, scope)
                continue
            self._queries.sources.add(source, scope)
            rows = self._queries.rows(insert.expression, scope) if insert.expression else scope.rows
            # One WHEN governs every INTO up to the next, and the last one bears on the ELSE.
            condition = (clause.expression if clause is not insert else None) or condition
            keys = scope.rows.keys | self._queries.values.of_all([condition], scope, Use.FILTER)
            yield from self._insert(insert, scope, rows.keyed(keys))

    def _filter(self, clause: exp.Expr, scope: Scope) -> Origins:
        return self._queries.values.of_all(map(clause.args.get, ("condition", "where")), scope, Use.FILTER)

    def _update(self, update: exp.Update, scope: Scope) -> Iterator[Write]:
        if changed_table(update) is update.this:
            self._queries.sources.add(update.this, scope)
        if source := update.args.get("from_"):
            self._queries.sources.add(source.this, scope)
        yield from self._assigned(update, update.expressions, scope, scope.rows.keys | self._filter(update, scope))

    def _assigned(self, change: exp.Expr, items: Sequence[exp.Expr], scope: Scope, keys: Origins) -> Iterator[Write]:
        """A SET clause, which in MySQL may change several tables."""
        columns: dict[TableName, list[Column]] = {}
        for item in items:
            if not isinstance(item, exp.EQ) or isinstance(item.this, exp.Parameter):
                continue
            targets, value = [item.this.unnest()], item.expression
            if isinstance(item.this, exp.Tuple):
                targets = item.this.expressions
                rows = self._queries.rows(value, scope) if isinstance(value, exp.Query) else self._row(value, scope)
                keys |= rows.keys
            else:
                rows = Relation((Column("", self._queries.values.of(value, scope)),))
            for position, target in enumerate(targets, 1):
                table, name = assigned_column(change, target, self._columns_of)
                columns.setdefault(table, []).append(Column(name, rows.at(position)))
        for table, assigned in columns.items():
            yield Write(table, Relation(tuple(assigned), keys=keys), updates=True)

    def _row(self, row: exp.Expr, scope: Scope) -> Relation:
        is_row = isinstance(row, exp.Tuple) or (isinstance(row, exp.Anonymous) and row.name.lower() == "row")
        cells = row.expressions if is_row else [row]
        return side_by_side(
            [Relation((Column(cell.output_name, self._queries.values.of(cell, scope)),)) for cell in cells]
        )

    def _merge(self, merge: exp.Merge, scope: Scope) -> Iterator[Write]:
        target, _ = behind(named_sources(merge)[0], "", merge)
        assert isinstance(target, exp.Table)
        table, incoming = table_name(target), scope.inner()
        self._queries.sources.add(merge.args["using"], incoming)
        self._queries.sources.add(merge.this, scope)
        existing = scope.rows
        scope.sources |= incoming.sources
        scope.qualified |= incoming.qualified
        scope.rows = side_by_side([existing, incoming.rows])
        compared = [merge.args.get("on")]
        compared += [
            exp.column(it.name, table=alias) for it in merge.args.get("using_cond") or () for alias in scope.sources
        ]
        keys = scope.rows.keys | self._queries.values.of_all(compared, scope, Use.JOIN)
        for when in merge.args["whens"].expressions:
            action = when.args["then"]
            # Without a match only one side has a row, so a name that both have is that side's.
            reach = scope if when.args.get("matched") else incoming
            if when.args.get("source"):
                reach = Scope(scope, scope.ctes, rows=existing)
            keys |= self._filter(when, reach) | self._filter(action, reach)
            if isinstance(action, exp.Insert | exp.Update):
                yield from self._merged(merge, action, table, reach, incoming.rows)
        yield Write(table, Relation(keys=keys), updates=True)

    def _merged(
        self, merge: exp.Merge, action: exp.Expr, table: TableName, scope: Scope, incoming: Relation
    ) -> Iterator[Write]:
        listed, row = self._columns_of(table), action.expression
        columns = action.this.expressions if isinstance(action.this, exp.Tuple) else []
        if columns and isinstance(columns[0], exp.Anonymous):
            # Where VALUES may be a function's name, `INSERT VALUES (...)` parses as a list of one column.
            row, columns = exp.Tuple(expressions=columns[0].expressions), []
        names = [column.name for column in columns]
        if isinstance(action, exp.Insert) and row:
            yield self._placed(self._row(row, scope), table, names)
        elif any(isinstance(item, exp.EQ) for item in action.iter_expressions()):
            yield from self._assigned(merge, list(action.iter_expressions()), scope, frozenset())
        elif not (star := action.find(exp.Star)) and incoming.positions_known and len(listed) == len(incoming.columns):
            yield self._placed(incoming, table, names)
        else:
            # `INSERT *` and `UPDATE SET *` copy the columns that the target has, by name.
            wanted = {name.casefold() for name in listed}
            extra = [name for name, _ in incoming.columns if wanted and name.casefold() not in wanted]
            excepted = [item.name for item in (star and star.args.get("except_")) or ()]
            yield Write(table, incoming.without([*extra, *excepted]), unread="" if star else reasons.POSITION)
